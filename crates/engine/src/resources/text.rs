//! `lanescope resources` as text and CSV.

use std::io::{self, Write};

use lanescope_protocol::resources::{
    DefsOnly, Mention, OccupancyPanel, RegisterMap, ResourceDetail, ResourceReport, SpillKind, SpillSlot,
};
use lanescope_protocol::wording::{count, title};

use super::Resources;
use crate::render::{Origin, csv, inert_cell, target_phrase, verdict_lines};

/// More spill slots than this are listed only on request.
const SLOTS_SHOWN: usize = 8;

pub const CSV_HEADING: &str = "function,basis,vgprs,agprs,total_vgprs,sgprs,scratch_bytes,vgpr_spills,sgpr_spills,\
    lds_bytes,occupancy,limiter,exact,llvm_occupancy,occupancy_is_at_most,allocated_vgprs,path,label,spilled_from\n";

pub fn csv_row(
    out: &mut impl Write,
    resources: &Resources<'_>,
    index: usize,
    origin: Origin<'_>,
) -> io::Result<()> {
    let report = &resources.report(index);
    let read_summary =
        || resources.input.visit(index, |analysis| analysis.kept_summary().0.spilled_from.clone());
    let spilled_from = (report.vgpr_spills > Some(0)).then(read_summary).flatten();
    let ResourceReport { vgprs, agprs, total_vgprs, sgprs, scratch_bytes, vgpr_spills, sgpr_spills, .. } =
        *report;
    let figures = [vgprs, agprs, total_vgprs, sgprs, scratch_bytes, vgpr_spills, sgpr_spills];
    let name = title(&report.name, report.pass.as_deref());
    let ResourceReport { basis, lds_bytes, occupancy, limiter, exact, .. } = *report;
    let added = (
        report.llvm_occupancy,
        !report.unknown.is_empty(),
        report.allocated_vgprs,
        origin.cells(),
        spilled_from,
    );
    csv(out, |table| {
        table.serialize((inert_cell(&name), basis, figures, lds_bytes, occupancy, limiter, exact, added))
    })
}

/// One function's figures with their reasons.
pub fn resources_text(
    out: &mut impl Write,
    resources: &Resources<'_>,
    index: usize,
    with_defs_only: bool,
    every_spill: bool,
) -> io::Result<()> {
    let (report, detail, map) = resources.input.visit(index, |analysis| {
        let map = analysis.register_map(resources.parts(index).1);
        (resources.report_of(index, analysis), resources.detail_of(index, analysis), map)
    });
    write!(out, "{}: {}", report.title(), if report.entry { "entry function" } else { "callable function" })?;
    if let Some(target) = &report.target {
        write!(out, ", {}", target_phrase(target))?;
    }
    writeln!(out)?;
    verdict_lines(out, &detail.verdict)?;
    figures(out, &report, &detail)?;
    match (&detail.occupancy_panel, report.occupancy) {
        (Some(panel), _) => panel_text(out, panel)?,
        (None, Some(waves)) => writeln!(out, "  Occupancy: {}, as reported", count(waves, "wave"))?,
        (None, None) => {}
    }
    if report.target.is_none() {
        writeln!(out, "  The input names no processor. Give --cpu for the occupancy and its limiter.")?;
    }
    report.unknown.iter().try_for_each(|unknown| writeln!(out, "  {}", unknown.advice()))?;
    detail.notes.iter().try_for_each(|note| writeln!(out, "  {note}"))?;
    map.map_or(Ok(()), |map| allocation(out, &map))?;
    spills(out, &report, &detail.spill_slots, if every_spill { usize::MAX } else { SLOTS_SHOWN })?;
    detail.defs_only.filter(|_| with_defs_only).map_or(Ok(()), |counts| defs_only(out, &counts))
}

fn located(mention: &Mention) -> String {
    mention.line.map_or_else(|| mention.text.clone(), |line| format!("{}, line {line}", mention.text))
}

fn figures(out: &mut impl Write, report: &ResourceReport, detail: &ResourceDetail) -> io::Result<()> {
    let reasons = &detail.set_by;
    let has_agprs = report.agprs.is_some_and(|agprs| agprs > 0);
    let rows = [
        ("VGPRs", report.show_count(report.vgprs), &reasons.vgprs, true),
        ("AGPRs", report.show_count(report.agprs), &reasons.agprs, has_agprs),
        ("Total", report.show_count(report.total_vgprs), &reasons.total_vgprs, has_agprs),
        ("SGPRs", report.show_count(report.sgprs), &reasons.sgprs, true),
        ("Scratch", report.show_scratch(), &reasons.scratch_bytes, true),
    ];
    for (name, figure, reason, _) in rows.into_iter().filter(|row| row.3) {
        writeln!(out, "  {name:<8}{figure:>6}  {}", located(reason))?;
    }
    let flags: Vec<&str> = report.flags.names().collect();
    let callees: Vec<&str> = report.calls.iter().map(|call| call.title().unwrap_or("(indirect)")).collect();
    for (name, list) in
        [("Flags", flags), ("Calls", callees)].into_iter().filter(|(_, list)| !list.is_empty())
    {
        writeln!(out, "  {name}: {}", list.join(", "))?;
    }
    Ok(())
}

pub fn panel_text(out: &mut impl Write, panel: &OccupancyPanel) -> io::Result<()> {
    let next = panel.next_step.map(|step| format!(" · {}", step.sentence())).unwrap_or_default();
    writeln!(out, "  Occupancy: {}{next}", panel.verdict())?;
    for curve in &panel.curves {
        writeln!(out, "    {:<17}{:>7}  {}", curve.axis.title(), curve.show_value(), curve.sentence())?;
    }
    panel.notes.iter().try_for_each(|note| writeln!(out, "  {note}"))
}

fn allocation(out: &mut impl Write, map: &RegisterMap) -> io::Result<()> {
    for file in &map.files {
        let shares: Vec<String> =
            file.shares().map(|share| format!("{} {}", share.registers, share.role.name())).collect();
        writeln!(out, "  {} at line {}: {}", file.title(), file.peak_line, shares.join(", "))?;
    }
    Ok(())
}

fn spills(out: &mut impl Write, report: &ResourceReport, slots: &[SpillSlot], most: usize) -> io::Result<()> {
    for sentence in SpillKind::ALL.into_iter().filter_map(|kind| report.spills.sentence(kind)) {
        writeln!(out, "  {sentence}")?;
    }
    for slot in slots.iter().take(most) {
        let (spills, reloads) = (slot.spill_lines.len() as u32, slot.reload_lines.len() as u32);
        write!(
            out,
            "    {:<14} depth {}, {}, {}",
            slot.slot,
            slot.loop_depth,
            count(spills, "spill"),
            count(reloads, "reload")
        )?;
        if let Some(place) = &slot.source {
            write!(out, "; from {}", place.with_variable(slot.variable.as_deref()))?;
        }
        match slot.made_by.as_ref().and_then(|made_by| made_by.line) {
            Some(line) => writeln!(out, "; made at line {line}")?,
            None => writeln!(out)?,
        }
    }
    match slots.len().saturating_sub(most) {
        0 => Ok(()),
        more => writeln!(out, "    and {more} more; --spills lists them all"),
    }
}

fn defs_only(out: &mut impl Write, counts: &DefsOnly) -> io::Result<()> {
    let DefsOnly { vgprs, agprs, sgprs, .. } = *counts;
    writeln!(
        out,
        "  Counting defs only: {}, {}, {}",
        count(vgprs, "VGPR"),
        count(agprs, "AGPR"),
        count(sgprs, "SGPR")
    )?;
    if counts.overrun_count > 0 {
        writeln!(out, "  That would under-allocate for {}:", count(counts.overrun_count, "instruction"))?;
    }
    counts.overruns.iter().try_for_each(|overrun| writeln!(out, "    {}", located(overrun)))
}
