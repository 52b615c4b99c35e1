//! Two builds' sources, with each line's change.

use std::io::{self, Write};

use lanescope_protocol::source::{
    HOW_TO_GET_LINES, LinePair, PairLines, SourceLine, SourceReport, SourceText, compared_peaks, file_name,
};

use super::pairing::pair_lines;
use crate::render::{Style, Table};

/// The lines whose registers at the peak, or whose spills, differ.
pub fn source_changes_text(
    out: &mut impl Write,
    title: &str,
    sides: [(&SourceReport, Option<&SourceText>); 2],
    style: Style,
) -> io::Result<()> {
    let reports = sides.map(|(report, _)| report);
    if reports.iter().any(|report| report.lines.is_empty()) {
        return style.paragraph(out, &format!("{title}: {HOW_TO_GET_LINES}"));
    }
    let [old_name, new_name] = sides.map(|(report, text)| {
        text.and_then(|text| text.from.as_deref()).unwrap_or(file_name(report.file().unwrap_or_default()))
    });
    let texts = sides.map(|(_, text)| text.filter(|text| text.doubt.is_none()));
    for ((side, name), (_, text)) in [("old", old_name), ("new", new_name)].into_iter().zip(sides) {
        let lack = text.map_or(Some(format!("{name} was not found.")), SourceText::mismatch);
        lack.map_or(Ok(()), |lack| style.paragraph(out, &format!("{title}, {side} build: {lack}")))?;
    }
    let Some(PairLines([old, new])) = PairLines::of(sides) else {
        return style
            .paragraph(out, "Lines are paired by their text. Name each text's folder with --source-root.");
    };
    let lines = texts.map(|text| text.map(|text| text.text.lines().collect::<Vec<_>>()).unwrap_or_default());
    let (mut table, mut is_empty) = (Table::new(&["Old", "New", "Holds", "Spills", "Source"], 0..4), true);
    let without_line = [Some(0); 2];
    for numbers in pair_lines([&old, &new])
        .into_iter()
        .filter(|pair| !pair.has_moved_away())
        .map(LinePair::compared)
        .chain([without_line])
    {
        let figured = [0, 1].map(|side| reports[side].line(numbers[side]?));
        let figures = |figure: fn(&SourceLine) -> u32| figured.map(|line| line.map_or(0, figure));
        let changes = [figures(|line| line.held), figures(|line| line.vgpr_spills)];
        if changes.iter().all(|[old, new]| old == new) {
            continue;
        }
        let text =
            [1, 0].into_iter().find_map(|side| lines[side].get((numbers[side]? as usize).checked_sub(1)?));
        let text = text.map_or_else(
            || format!("({})", figured[1].or(figured[0]).map(SourceLine::title).unwrap_or_default()),
            |text| text.trim().into(),
        );
        let numbers = numbers.map(|number| {
            number.filter(|number| *number > 0).map(|number| number.to_string()).unwrap_or_default()
        });
        let changes =
            changes.map(|[old, new]| if old == new { new.to_string() } else { format!("{old} → {new}") });
        table.row(numbers.into_iter().chain(changes).chain([text]));
        is_empty = false;
    }
    if is_empty {
        return style.paragraph(
            out,
            &format!("{title}: no line of {new_name} holds or spills more or less than in {old_name}."),
        );
    }
    let manner = if texts.contains(&None) { "with lines paired by their variables" } else { "line by line" };
    style.paragraph(out, &format!("{title}: from {old_name} to {new_name}, {manner}"))?;
    style.table(out, &table)?;
    compared_peaks(reports).map_or(Ok(()), |peaks| style.paragraph(out, &peaks))
}
