use std::cmp::Reverse;
use std::collections::BTreeMap;

use lanescope_analysis::Loops;
use lanescope_analysis::spills::{Producers, Slot, Spills};
use lanescope_ir::{Arrange, Function};
use lanescope_protocol::resources::{SpillKind, SpillSlot};

use super::reasons::at_instruction;

pub(super) fn slots(function: &Function, spills: &Spills, loops: &Loops) -> Vec<SpillSlot> {
    let producers = Producers::new(function, spills);
    let mut slots: BTreeMap<(SpillKind, Slot), SpillSlot> = BTreeMap::new();
    for (spill, depth) in spills.with_depths(function, loops) {
        let slot = slots.entry((spill.kind, spill.slot)).or_insert_with(|| SpillSlot {
            kind: spill.kind,
            slot: spill.slot.name(function),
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
