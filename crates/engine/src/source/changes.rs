//! Two builds' sources, with each line's change.

use std::io::{self, Write};

use lanescope_protocol::source::{
    HOW_TO_GET_LINES, LinePair, SourceLine, SourceReport, SourceText, file_name,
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
    let [old_name, new_name] = reports.map(|report| file_name(report.file().unwrap_or_default()));
    let texts = match sides {
        [(_, Some(old)), (_, Some(new))] => [old, new],
        _ if reports.iter().any(|report| report.lines.is_empty()) => {
            return style.paragraph(out, &format!("{title}: {HOW_TO_GET_LINES}"));
        }
        [(_, old), _] => {
            let name = if old.is_none() { old_name } else { new_name };
            return style.paragraph(
                out,
                &format!("{title}: {name} was not found. Name its folder with --source-root."),
            );
        }
    };
    // Lines are paired by their text, so with the wrong text every pair could be wrong.
    if let Some(warning) = texts.iter().find_map(|text| text.warning()) {
        style.paragraph(out, &format!("{title}: {warning}"))?;
    }
    let texts = texts.map(|text| text.text.as_str());
    let lines = texts.map(|text| text.lines().collect::<Vec<_>>());
    let (mut table, mut is_empty) = (Table::new(&["Old", "New", "Holds", "Spills", "Source"], 0..4), true);
    let without_line = [Some(0); 2];
    for numbers in pair_lines(texts)
        .into_iter()
        .filter(|pair| !pair.has_moved_away())
        .map(LinePair::compared)
        .chain([without_line])
    {
        let figures = |figure: fn(&SourceLine) -> u32| {
            [0, 1].map(|side| {
                numbers[side]
                    .and_then(|number| reports[side].position_of(number))
                    .map_or(0, |at| figure(&reports[side].lines[at]))
            })
        };
        let changes = [figures(|line| line.held), figures(|line| line.vgpr_spills)];
        if changes.iter().all(|[old, new]| old == new) {
            continue;
        }
        let text =
            [1, 0].into_iter().find_map(|side| lines[side].get((numbers[side]? as usize).checked_sub(1)?));
        let numbers = numbers.map(|number| {
            number.filter(|number| *number > 0).map(|number| number.to_string()).unwrap_or_default()
        });
        let changes =
            changes.map(|[old, new]| if old == new { new.to_string() } else { format!("{old} → {new}") });
        table.row(
            numbers
                .into_iter()
                .chain(changes)
                .chain([text.map_or("(no source line)", |text| text.trim()).into()]),
        );
        is_empty = false;
    }
    if is_empty {
        return style.paragraph(
            out,
            &format!("{title}: no line of {new_name} holds or spills more or less than in {old_name}."),
        );
    }
    style.paragraph(out, &format!("{title}: from {old_name} to {new_name}, line by line"))?;
    style.table(out, &table)
}
