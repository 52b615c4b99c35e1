use std::io::{self, Write};

use cranelift_entity::EntityRef;
use lanescope_protocol::wording::count;
use lanescope_protocol::{Banks, Summary, TargetReport, Tracker, Verdict};

use super::{Origin, inert_cell, padded};
use crate::Analysis;
use crate::pressure::banks;

pub(crate) fn target_phrase(target: &TargetReport) -> String {
    format!("{} (from {}), wave{}", target.processor, target.source.describe(), target.wave_size)
}

pub(crate) fn verdict_lines(out: &mut impl Write, verdict: &Verdict) -> io::Result<()> {
    writeln!(out, "  {}", verdict.line())?;
    verdict.remedy.iter().try_for_each(|remedy| writeln!(out, "  {remedy}"))
}

/// The function's name, verdict and peaks, with whatever qualifies them.
pub fn headline(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    let size = if summary.reported().is_some() {
        "no code".into()
    } else {
        count(summary.instruction_count, "instruction")
    };
    write!(out, "{}: {size}", summary.title())?;
    if let Some(target) = &summary.target {
        write!(out, ", {}", target_phrase(target))?;
    }
    writeln!(out)?;
    verdict_lines(out, &summary.verdict)?;
    if summary.reported().is_none() {
        let Banks { sgpr, vgpr, agpr } = summary.peak;
        writeln!(
            out,
            "  Bank peaks: {}, {}, {}",
            count(sgpr, "SGPR"),
            count(vgpr, "VGPR"),
            count(agpr, "AGPR")
        )?;
    }
    if !summary.exact {
        writeln!(out, "  Some of its text was not understood, so the figures are approximate.")?;
    }
    if summary.target.is_none() {
        writeln!(
            out,
            "  The input names no processor. Give --cpu for the occupancy and the register limit."
        )?;
    }
    summary.verdict.notes.iter().try_for_each(|note| writeln!(out, "  {note}"))
}

pub fn pressure_text(
    out: &mut impl Write,
    analysis: Analysis<'_>,
    tracker: Tracker,
    in_full: bool,
) -> io::Result<()> {
    let summary = analysis.summary(tracker);
    headline(out, &summary)?;
    if !in_full {
        return Ok(());
    }
    let peak_line = summary.peak_of(summary.focus()).1.line;
    writeln!(out, "\n{:>8}{:>18}{:>18}", "", "────── before ──", "────── at ──────")?;
    writeln!(out, "{:>8}{}", "line", "  SGPR  VGPR  AGPR".repeat(2))?;
    let Analysis { function, liveness, loops, .. } = analysis;
    for block in function.blocks.keys() {
        let depth =
            Some(loops.depth(block)).filter(|depth| *depth > 0).map(|depth| format!(", loop depth {depth}"));
        writeln!(out, "{}{}", function.block_name(block), depth.unwrap_or_default())?;
        for row in analysis.instructions(block, tracker) {
            padded(out, row.line, 8)?;
            bank_columns(out, row.before)?;
            bank_columns(out, row.at)?;
            out.write_all(if row.line == peak_line { b" * " } else { b"   " })?;
            out.write_all(row.text.as_bytes())?;
            out.write_all(b"\n")?;
        }
        let (leaving, through) =
            (liveness.cost(liveness.live_out(block)), liveness.cost(liveness.live_through(block)));
        for (title, pressure) in [("live-out", leaving), ("through", through)] {
            write!(out, "{title:>8}")?;
            bank_columns(out, banks(pressure))?;
            out.write_all(b"\n")?;
        }
    }
    Ok(())
}

fn bank_columns(out: &mut impl Write, banks: Banks) -> io::Result<()> {
    [banks.sgpr, banks.vgpr, banks.agpr].into_iter().try_for_each(|figure| padded(out, figure, 6))
}

pub fn pressure_csv_header(in_full: bool) -> &'static str {
    match in_full {
        true => {
            "function,block,line,sgpr_before,vgpr_before,agpr_before,sgpr,vgpr,agpr,exact,instruction,path,label,source\n"
        }
        false => {
            "function,instructions,sgpr,vgpr,agpr,vector,occupancy,exact,demand,vgpr_spills,sgpr_spills,llvm_occupancy,occupancy_is_at_most,path,label,source,spilled_from\n"
        }
    }
}

/// One row for each instruction or, if not `in_full`, one for the function.
pub fn pressure_csv(
    out: &mut impl Write,
    analysis: Analysis<'_>,
    origin: Origin<'_>,
    tracker: Tracker,
    in_full: bool,
) -> io::Result<()> {
    let (name, exact) = (inert_cell(&analysis.function.name), !analysis.function.approximate);
    let origin = origin.cells();
    let places =
        analysis.source_lines().into_iter().flat_map(|lines| lines.all().map(|line| lines.place(line)));
    let sources: Vec<String> = places
        .map(
            |place| if place.line == 0 { String::new() } else { inert_cell(&place.to_string()).into_owned() },
        )
        .collect();
    super::csv(out, |table| {
        if !in_full {
            let summary @ Summary { instruction_count, peak, peak_vector, occupancy, .. } =
                analysis.summary(tracker);
            let spilling = (summary.demand, summary.vgpr_spills, summary.sgpr_spills);
            let waves = (summary.llvm_occupancy, !summary.unknown.is_empty());
            table.serialize((
                &name,
                instruction_count,
                peak,
                peak_vector,
                occupancy,
                exact,
                spilling,
                waves,
                &origin,
                [summary.demand_source.map(|place| place.to_string()), summary.spilled_from]
                    .map(|cell| cell.map(|text| inert_cell(&text).into_owned())),
            ))?;
        }
        for block in analysis.function.blocks.keys().filter(|_| in_full) {
            let block_name = inert_cell(analysis.function.block_name(block));
            for (row, point) in
                analysis.instructions(block, tracker).zip(analysis.liveness.points.of_block(block))
            {
                table.serialize((
                    &name,
                    &block_name,
                    row.line,
                    row.before,
                    row.at,
                    exact,
                    inert_cell(row.text),
                    &origin,
                    sources.get(analysis.line_of_point(point).index()),
                ))?;
            }
        }
        Ok(())
    })
}
