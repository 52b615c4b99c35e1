//! A comparison as text: its figures, then a unified diff with each remark under its line.

use std::io::{self, Write};
use std::ops::Range;

use lanescope_protocol::compare::{Change, Comparison, Figures, Remark};

const CONTEXT: u32 = 2;

pub fn comparison_text(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    let [before, after] = [0, 1].map(|side| &comparison.sides[side].figures);
    let target =
        after.summary.target.as_ref().map(|target| format!(" on {}", target.processor)).unwrap_or_default();
    let inferred = if comparison.inferred { " (pairs are inferred)" } else { "" };
    writeln!(out, "{}{target}: {}{inferred}", after.summary.title(), comparison.tally())?;
    if !before.summary.exact || !after.summary.exact {
        writeln!(out, "  Some text was not understood, so the figures are approximate.")?;
    }
    figures(out, before, after)?;
    comparison.general_remarks().iter().try_for_each(|general| remark(out, 2, general))?;

    let subjects =
        comparison.remarks.iter().filter_map(|remark| remark.rows.first()).map(|row| *row..row + 1);
    comparison.hunks(CONTEXT, subjects).into_iter().try_for_each(|rows| hunk(out, comparison, rows))?;
    crossings(out, comparison)
}

fn figures(out: &mut impl Write, before: &Figures, after: &Figures) -> io::Result<()> {
    let table = Figures::table(&[before, after]);
    let width = table.iter().map(|row| row.label.chars().count()).max().unwrap_or(0);
    writeln!(out, "  {:width$}  before   after", "")?;
    for row in table {
        let line =
            format!("  {:width$} {:7} {:7}  {}", row.label, row.values[0], row.values[1], row.difference());
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn remark(out: &mut impl Write, indent: usize, remark: &Remark) -> io::Result<()> {
    writeln!(out, "{:indent$}{}: {}", "", remark.outcome.label(), remark.message)
}

fn hunk(out: &mut impl Write, comparison: &Comparison, rows: Range<u32>) -> io::Result<()> {
    let block = comparison.block_of(rows.start);
    let depth =
        block.filter(|block| block.loop_depth > 0).map(|block| format!(", loop depth {}", block.loop_depth));
    writeln!(out, "@@ {}{}", block.map_or("", |block| &block.name), depth.unwrap_or_default())?;
    for index in rows {
        let row = &comparison.rows[index as usize];
        let is_same = row.change() == Change::Same;
        for side in (usize::from(is_same)..2).filter(|side| row.cells[*side].is_present()) {
            let [old, new] = [0, 1].map(|own| {
                if is_same || own == side { row.cells[own].line.to_string() } else { String::new() }
            });
            let (sign, indent) = (row.change().sign(side), 2 * row.cells[side].depth as usize);
            writeln!(
                out,
                "{sign}{old:>6} {new:>6}  {:indent$}{}",
                "",
                comparison.text(index as usize, side)
            )?;
        }
        comparison.remarks_on(index).iter().try_for_each(|own| remark(out, 20, own))?;
    }
    Ok(())
}

fn crossings(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    let is_changed = !comparison.change_starts().is_empty();
    for (side, when) in comparison.sides.iter().zip([", before", ", after"]).take(1 + usize::from(is_changed))
    {
        if !side.crossings.is_empty() {
            writeln!(
                out,
                "Copies between AGPRs and VGPRs inside loops{}:",
                if is_changed { when } else { "" }
            )?;
        }
        for crossing in &side.crossings {
            let at = crossing.cause_line.map(|line| format!(" (line {line})")).unwrap_or_default();
            let (line, depth) = (crossing.line, crossing.loop_depth);
            writeln!(out, "  line {line}, depth {depth}, {}: {}{at}", crossing.heading(), crossing.cause)?;
        }
    }
    Ok(())
}
