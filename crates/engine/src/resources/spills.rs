use std::cmp::Reverse;
use std::collections::BTreeMap;

use lanescope_analysis::spills::{Producers, Slot};
use lanescope_ir::Arrange;
use lanescope_protocol::resources::{SpillKind, SpillSlot};

use super::reasons::at_instruction;
use crate::Analysis;

pub(super) fn slots(analysis: Analysis<'_>) -> Vec<SpillSlot> {
    let (function, spills, loops) = (analysis.function, &analysis.demand().spills, analysis.loops);
    if spills.all.is_empty() {
        return Vec::new();
    }
    let points = analysis.liveness.points.by_inst();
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
            source: None,
            variable: None,
        });
        slot.loop_depth = slot.loop_depth.max(depth);
        if !spill.is_reload && slot.spill_lines.is_empty() {
            slot.made_by = producers.of(spill).map(|inst| at_instruction(function, inst));
            if let Some(((_, makers), point)) = analysis.attribution().zip(points[spill.inst]) {
                let (value, site) =
                    makers.of_spill(analysis.explainer(), spill, point).first().copied().unwrap_or_default();
                slot.source = analysis.source_of_site(site);
                slot.variable = value.and_then(|value| analysis.variable_of(value)).map(Into::into);
            }
        }
        let lines = if spill.is_reload { &mut slot.reload_lines } else { &mut slot.spill_lines };
        lines.push(function.insts[spill.inst].line);
    }
    let mut slots: Vec<SpillSlot> = slots.into_values().collect();
    slots.arrange_by_key(|slot| Reverse(slot.loop_depth));
    slots
}
