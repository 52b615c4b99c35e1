//! The rows of the Source pane.

use lanescope_protocol::source::{Lifetime, LinePair, SourceLine, SourcePlace, SourceReport};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceRow {
    /// The line of the chosen file that it is, or lies under. Zero for the rows after that file.
    pub number: u32,
    /// A position in [`SourceReport::lines`], unless the line has no code.
    pub line: Option<usize>,
    /// For what a line inlined: the position in each [`SourceLine::inlined`] that leads to it.
    pub inlined: Vec<usize>,
}

impl SourceRow {
    pub fn figures<'a>(&self, report: &'a SourceReport) -> Option<&'a SourceLine> {
        self.inlined
            .iter()
            .try_fold(report.lines.get(self.line?)?, |outer, position| outer.inlined.get(*position))
    }
}

/// Each of the `text_lines` of the chosen file, and each line with code beyond them. Then those of other
/// files, and last what has no line.
pub fn source_rows(report: &SourceReport, text_lines: u32, opened: &[SourcePlace]) -> Vec<SourceRow> {
    let (mut rows, mut next) = (Vec::new(), 1);
    let bare = |number| SourceRow { number, line: None, inlined: Vec::new() };
    let own = report.own_count();
    for (position, line) in report.lines.iter().enumerate().skip(1) {
        let number = if position < own { line.line } else { 0 };
        let end = if position < own { line.line.min(text_lines + 1) } else { text_lines + 1 };
        rows.extend((next..end).map(bare));
        next = next.max(end).max(number.saturating_add(1));
        let row = SourceRow { number, line: Some(position), inlined: Vec::new() };
        add_with_inlined(&mut rows, row, if opened.contains(&line.place()) { &line.inlined } else { &[] });
    }
    rows.extend((next..=text_lines).map(bare));
    if report.lines.first().is_some_and(|none| none.instructions + none.held + none.vgpr_spills > 0) {
        rows.push(SourceRow { number: 0, line: Some(0), inlined: Vec::new() });
    }
    rows
}

fn add_with_inlined(rows: &mut Vec<SourceRow>, row: SourceRow, inlined: &[SourceLine]) {
    rows.push(row.clone());
    for (position, inner) in inlined.iter().enumerate() {
        let inlined = [&row.inlined[..], &[position]].concat();
        add_with_inlined(rows, SourceRow { inlined, ..row }, &inner.inlined);
    }
}

/// What a lifetime draws beside one row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stroke {
    pub from_above: bool,
    pub to_below: bool,
    pub is_made: bool,
    pub is_used: bool,
}

impl Stroke {
    /// `made` is the number of the line that makes the values.
    pub fn new(lifetime: &Lifetime, made: u32, row: &SourceRow) -> Self {
        let first = lifetime.uses.first().map_or(made, |first| made.min(*first));
        let (last, number) = (lifetime.until.max(made), row.number);
        let to_below = (first..last).contains(&number);
        if !row.inlined.is_empty() {
            return Self { from_above: to_below, to_below, ..Self::default() };
        }
        Self {
            from_above: number > first && number <= last,
            to_below,
            is_made: number == made,
            is_used: number != made && lifetime.uses.binary_search(&number).is_ok(),
        }
    }
}

/// The lines with code of two builds, for want of their texts. They are paired only if `are_one_text`.
pub fn lines_without_text(reports: [&SourceReport; 2], are_one_text: bool) -> Vec<LinePair> {
    let numbers =
        reports.map(|report| report.lines[..report.own_count()].iter().skip(1).map(|line| line.line));
    if !are_one_text {
        let [old, new] = numbers.map(Iterator::collect::<Vec<u32>>);
        let row = |index: usize| LinePair {
            lines: [old.get(index).copied(), new.get(index).copied()],
            moved: None,
        };
        return (0..old.len().max(new.len())).map(row).collect();
    }
    let all: std::collections::BTreeSet<u32> = numbers.into_iter().flatten().collect();
    all.into_iter().map(|number| LinePair { lines: [Some(number); 2], moved: None }).collect()
}
