use std::cmp::Reverse;
use std::collections::BTreeMap;

use lanescope_analysis::Loops;
use lanescope_analysis::resources::{self as analysis, Producers, Slot, Spills};
use lanescope_ir::{Arrange, Function};
use lanescope_protocol::resources::{SpillKind, SpillSlot, SpillTotals};

use super::reasons::{at_instruction, short_name};

fn kind(kind: analysis::SpillKind) -> SpillKind {
    match kind {
        analysis::SpillKind::Scratch => SpillKind::Scratch,
        analysis::SpillKind::Lane => SpillKind::Lane,
        analysis::SpillKind::Agpr => SpillKind::Agpr,
    }
}

/// Each spill and reload with its loop depth.
fn with_depths<'a>(
    function: &'a Function,
    spills: &'a Spills,
    loops: &'a Loops,
) -> impl Iterator<Item = (&'a analysis::Spill, u32)> {
    function.blocks.iter().flat_map(move |(block, data)| {
        data.insts.iter().filter_map(move |inst| Some((spills.of(*inst)?, loops.depth(block))))
    })
}

pub(super) fn totals(function: &Function) -> SpillTotals {
    let mut totals = SpillTotals::default();
    let spills = Spills::new(function);
    if spills.all.is_empty() {
        return totals;
    }
    for (spill, depth) in with_depths(function, &spills, &Loops::new(function)) {
        let count = totals.of_mut(kind(spill.kind));
        *(if spill.is_reload { &mut count.reloaded } else { &mut count.spilt }) += spill.registers;
        count.in_loops += if depth > 0 { spill.registers } else { 0 };
    }
    totals
}

pub(super) fn slots(function: &Function, spills: &Spills, loops: &Loops) -> Vec<SpillSlot> {
    let producers = Producers::new(function, spills);
    let mut slots: BTreeMap<(SpillKind, Slot), SpillSlot> = BTreeMap::new();
    for (spill, depth) in with_depths(function, spills, loops) {
        let slot = slots.entry((kind(spill.kind), spill.slot)).or_insert_with(|| SpillSlot {
            kind: kind(spill.kind),
            slot: slot_name(function, spill.slot),
            loop_depth: 0,
            spill_lines: Vec::new(),
            reload_lines: Vec::new(),
            made_by: None,
        });
        slot.loop_depth = slot.loop_depth.max(depth);
        if !spill.is_reload && slot.spill_lines.is_empty() {
            slot.made_by = producers.of(spill).map(|inst| at_instruction(function, inst));
        }
        let lines = if spill.is_reload { &mut slot.reload_lines } else { &mut slot.spill_lines };
        lines.push(function.insts[spill.inst].line);
    }
    let mut slots: Vec<SpillSlot> = slots.into_values().collect();
    slots.arrange_by_key(|slot| Reverse(slot.loop_depth));
    slots
}

fn slot_name(function: &Function, slot: Slot) -> String {
    match slot {
        Slot::Stack(id) => format!("%stack.{id}"),
        Slot::Offset(bytes) => format!("offset {bytes}"),
        Slot::Lane(Ok(reg), lane) => format!("{} lane {lane}", short_name(reg)),
        Slot::Lane(Err(reg), lane) => format!("{} lane {lane}", function.vregs[reg].name),
        Slot::Agpr(reg) => short_name(reg),
    }
}
