//! Two functions on one axis of *rows*. A row is a block label or an instruction, in one function
//! or in both. The diff, the chart and the timeline all count in rows.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Crossing, Figures};
use crate::difference::Difference;
use crate::explore::{Bank, BlockSpan};
use crate::source::SourceReport;
use crate::wording::count;
use crate::{Banks, Column};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    /// Whether instructions were paired by likeness, so that a pair may be wrong.
    pub inferred: bool,
    /// What is to blame, where two builds are compared.
    pub difference: Option<Difference>,
    /// The side that is the input, and so has the cursor's lines.
    pub input_side: usize,
    /// Before and after, as in every pair here.
    pub sides: [Side; 2],
    pub rows: Column<Row>,
    /// Their `points` are rows.
    pub blocks: Vec<BlockSpan>,
    /// Those that changed bank, then those that a hint holds, then the largest other changes.
    pub values: Vec<ChangedValue>,
    /// How many smaller changes `values` leaves out.
    pub more_values: u32,
    /// In order.
    pub clauses: Vec<ClauseSpan>,
    /// Those about the whole function, then the rest by their first row.
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Side {
    pub figures: Figures,
    /// The cells' texts, end to end.
    pub text: String,
    /// The changed parts of `text`, in order.
    pub marks: Column<Mark>,
    /// The copies between AGPRs and VGPRs inside loops.
    pub crossings: Vec<Crossing>,
    pub source: SourceReport,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Mark {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub cells: [Cell; 2],
    /// An index into [`Change::ALL`].
    pub change: u32,
    /// For a moved instruction, the row of its other place.
    pub partner: u32,
}

impl Row {
    pub fn change(&self) -> Change {
        Change::ALL[self.change as usize]
    }
}

/// One side of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    /// Zero where this side has nothing in the row.
    pub line: u32,
    /// Where its text ends; it starts where the previous row's ends.
    pub text_end: u32,
    /// 0 for a label, 1 for an instruction, 2 for one inside a bundle.
    pub depth: u32,
    /// The source line that runs here, as a position in [`SourceReport::lines`].
    pub source: u32,
    /// At the instruction or, where there is none, between its neighbours.
    pub pressure: Banks,
}

impl Cell {
    pub fn is_present(&self) -> bool {
        self.line != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Same,
    Changed,
    Removed,
    Added,
    MovedAway,
    MovedHere,
}

impl Change {
    pub const ALL: [Self; 6] =
        [Self::Same, Self::Changed, Self::Removed, Self::Added, Self::MovedAway, Self::MovedHere];

    pub fn is_move(self) -> bool {
        matches!(self, Self::MovedAway | Self::MovedHere)
    }

    /// What a diff puts before a line of this side.
    pub fn sign(self, side: usize) -> char {
        match self {
            Self::Same => ' ',
            Self::MovedAway => '<',
            Self::MovedHere => '>',
            _ if side == 0 => '-',
            _ => '+',
        }
    }
}

/// A register whose bank or live range differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedValue {
    pub change: ValueChange,
    pub names: [String; 2],
    pub banks: [Bank; 2],
    /// In 32-bit registers.
    pub size: u32,
    pub live: [Vec<Stretch>; 2],
    /// Where more of it is live afterwards, and by how much.
    pub gained: Vec<Stretch>,
    /// The row at which the change shows first.
    pub row: u32,
}

/// A run of half rows: `2r` while row `r` reads, and `2r + 1` once it has written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    pub start: u32,
    pub end: u32,
    pub registers: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ValueChange {
    Bank,
    HeldByKill,
    HeldByBundle,
    Longer,
    Shorter,
}

impl ChangedValue {
    /// "%5", or "%5 → %9".
    pub fn name(&self) -> String {
        if self.names[0] == self.names[1] { self.names[0].clone() } else { self.names.join(" → ") }
    }

    pub fn describe(&self) -> String {
        match self.change {
            ValueChange::Bank => format!("{} → {}", self.banks[0].label(), self.banks[1].label()),
            ValueChange::HeldByKill => "held by KILL".into(),
            ValueChange::HeldByBundle => "in a bundle".into(),
            ValueChange::Longer => "longer".into(),
            ValueChange::Shorter => "shorter".into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClauseSpan {
    pub rows: Range<u32>,
    pub length: u32,
    /// For a bundle that needs more whole registers at once than the allocator has: both figures.
    pub overfull: Option<(u32, u32)>,
}

/// A decision of a transform.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// An index into the chain.
    pub step: u32,
    pub outcome: Outcome,
    /// The first is its subject. Empty for a remark about the whole function.
    pub rows: Vec<u32>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Warning,
    Applied,
    Declined,
    Note,
}

impl Outcome {
    pub const ALL: [Self; 4] = [Self::Warning, Self::Applied, Self::Declined, Self::Note];

    pub fn label(self) -> &'static str {
        ["warning", "applied", "declined", "note"][self as usize]
    }
}

impl Comparison {
    fn text_range(&self, row: usize, side: usize) -> Range<u32> {
        let end = |row: usize| self.rows[row].cells[side].text_end;
        row.checked_sub(1).map_or(0, end)..end(row)
    }

    pub fn text(&self, row: usize, side: usize) -> &str {
        let range = self.text_range(row, side);
        &self.sides[side].text[range.start as usize..range.end as usize]
    }

    /// A cell's text in pieces, each with whether it changed.
    pub fn pieces(&self, row: usize, side: usize) -> Vec<(&str, bool)> {
        let (Side { text, marks, .. }, range) = (&self.sides[side], self.text_range(row, side));
        let own = marks[marks.partition_point(|mark| mark.start < range.start)..].iter();
        let own = own.take_while(|mark| mark.start < range.end).flat_map(|mark| [mark.start, mark.end]);
        let edges: Vec<u32> = [range.start].into_iter().chain(own).chain([range.end]).collect();
        let pieces = edges.windows(2).map(|edges| &text[edges[0] as usize..edges[1] as usize]);
        pieces.zip([false, true].into_iter().cycle()).filter(|(piece, _)| !piece.is_empty()).collect()
    }

    /// The first row of each run of changed ones.
    pub fn change_starts(&self) -> Vec<u32> {
        let is_changed = |row: usize| self.rows[row].change() != Change::Same;
        let starts =
            (0..self.rows.len()).filter(|row| is_changed(*row) && (*row == 0 || !is_changed(row - 1)));
        starts.map(|row| row as u32).collect()
    }

    /// The changed rows with `context` rows round each, and the `also` rows, merged and in order.
    pub fn hunks(&self, context: u32, also: impl IntoIterator<Item = Range<u32>>) -> Vec<Range<u32>> {
        let changed = (0u32..).zip(self.rows.iter()).filter(|(_, row)| row.change() != Change::Same);
        let mut wanted: Vec<Range<u32>> =
            changed.map(|(row, _)| row.saturating_sub(context)..row + context + 1).chain(also).collect();
        wanted.sort_by_key(|range| range.start);
        let mut hunks: Vec<Range<u32>> = Vec::new();
        for range in wanted {
            let end = range.end.min(self.rows.len() as u32);
            // Hiding one row would save nothing.
            match hunks.last_mut().filter(|last| range.start <= last.end + 1) {
                Some(last) => last.end = last.end.max(end),
                None => hunks.extend((range.start < end).then_some(range.start..end)),
            }
        }
        hunks
    }

    pub fn general_remarks(&self) -> &[Remark] {
        &self.remarks[..self.remarks.partition_point(|remark| remark.rows.is_empty())]
    }

    /// The remarks whose subject is this row.
    pub fn remarks_on(&self, row: u32) -> &[Remark] {
        let from = |row| self.remarks.partition_point(|remark| remark.rows.first() < Some(&row));
        &self.remarks[from(row)..from(row + 1)]
    }

    /// The row of a line on one side: the last at or before it.
    pub fn row_at_line(&self, side: usize, line: u32) -> u32 {
        let reached = |row: &Row| row.cells[side].is_present() && row.cells[side].line <= line;
        let rows = self.rows.iter().zip(0..).filter(|(row, _)| reached(row));
        rows.max_by_key(|(row, _)| row.cells[side].line).map_or(0, |(_, index)| index)
    }

    /// The line of a row on one side or, where it has none there, of the nearest row above.
    pub fn line_near(&self, side: usize, row: u32) -> u32 {
        let above = self.rows.iter().take(row as usize + 1).rev();
        let mut lines = above.chain(self.rows.iter()).map(|row| row.cells[side].line);
        lines.find(|line| *line != 0).unwrap_or(self.sides[side].figures.summary.first_line)
    }

    pub fn block_of(&self, row: u32) -> Option<&BlockSpan> {
        BlockSpan::holding(&self.blocks, row)
    }

    /// "4 values changed bank, 2 held by KILL".
    pub fn values_heading(&self) -> String {
        let number = |wanted: &[ValueChange]| {
            self.values.iter().filter(|value| wanted.contains(&value.change)).count() as u32
        };
        let kinds = [
            (number(&[ValueChange::Bank]), "changed bank"),
            (number(&[ValueChange::HeldByKill]), "held by KILL"),
            (number(&[ValueChange::HeldByBundle]), "held by a bundle"),
            (number(&[ValueChange::Longer, ValueChange::Shorter]) + self.more_values, "longer or shorter"),
        ];
        let parts = kinds
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, what)| format!("{} {what}", count(*number, "value")));
        let cut = if self.more_values > 0 { " (the largest are shown)" } else { "" };
        parts.collect::<Vec<_>>().join(", ") + cut
    }

    /// "4 changed, 8 added, 5 removed".
    pub fn tally(&self) -> String {
        let kinds = [
            (Change::Changed, "changed"),
            (Change::Added, "added"),
            (Change::Removed, "removed"),
            (Change::MovedHere, "moved"),
        ];
        let counted =
            kinds.map(|(change, word)| (self.rows.iter().filter(|row| row.change() == change).count(), word));
        let parts: Vec<String> = counted
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, word)| format!("{count} {word}"))
            .collect();
        if parts.is_empty() { "no change".into() } else { parts.join(", ") }
    }
}
