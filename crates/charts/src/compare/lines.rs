//! The lines of a diff, with its unchanged stretches folded.

use std::ops::Range;

use lanescope_protocol::compare::{Change, Comparison, Layout, Outcome};

const CONTEXT: u32 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    /// Rows that are not shown.
    Fold(Range<u32>),
    /// A row with both its sides.
    Pair(u32),
    /// One side of a row.
    Single(u32, usize),
    /// A remark under its row, by its position among that row's remarks.
    Remark(u32, usize),
}

impl Line {
    /// The length of its longest text, in bytes.
    pub fn length(&self, comparison: &Comparison) -> usize {
        match *self {
            Self::Fold(_) => 0,
            Self::Pair(row) | Self::Single(row, _) => {
                comparison.text(row as usize, 0).len().max(comparison.text(row as usize, 1).len())
            }
            Self::Remark(row, index) => comparison.remarks_on(row)[index].message.len(),
        }
    }

    pub fn row(&self) -> u32 {
        match *self {
            Self::Fold(Range { start: row, .. })
            | Self::Pair(row)
            | Self::Single(row, _)
            | Self::Remark(row, _) => row,
        }
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Lines(pub Vec<Line>);

impl Lines {
    /// `opened` are rows that the reader has unfolded. With `refusals`, so is every row with a remark.
    pub fn new(comparison: &Comparison, layout: Layout, opened: &[Range<u32>], refusals: bool) -> Self {
        let remarks =
            comparison.remarks.iter().filter(|remark| refusals || remark.outcome <= Outcome::Applied);
        // A clause is shown whole, from its first load to its hint.
        let subjects = remarks.filter_map(|remark| {
            let first = *remark.rows.first()?;
            let adjacent = (first..).zip(&remark.rows).take_while(|(expected, row)| expected == *row);
            Some(first..first + adjacent.count() as u32)
        });
        let (mut lines, mut done, end) = (Vec::new(), 0, comparison.rows.len() as u32);
        let hunks = comparison.hunks(CONTEXT, subjects.chain(opened.iter().cloned()));
        for hunk in hunks.into_iter().chain(std::iter::once(end..end)) {
            lines.extend((done < hunk.start).then_some(Line::Fold(done..hunk.start)));
            done = hunk.end;
            for index in hunk {
                let row = &comparison.rows[index as usize];
                if layout == Layout::SideBySide {
                    lines.push(Line::Pair(index));
                } else {
                    let sides = usize::from(row.change() == Change::Same)..2;
                    lines.extend(
                        sides
                            .filter(|side| row.cells[*side].is_present())
                            .map(|side| Line::Single(index, side)),
                    );
                }
                lines.extend(
                    (0..comparison.remarks_on(index).len()).map(|remark| Line::Remark(index, remark)),
                );
            }
        }
        Self(lines)
    }

    /// The lines that show a row, its remarks included. Empty where it is folded.
    pub fn of_row(&self, row: u32) -> Range<usize> {
        let range =
            self.0.partition_point(|line| line.row() < row)..self.0.partition_point(|line| line.row() <= row);
        if matches!(self.0.get(range.start), Some(Line::Fold(_))) { range.start..range.start } else { range }
    }
}
