//! Tells the registers that a function saves for its caller from its own spills.

use lanescope_ir::{Function, Inst, Operand};
use lanescope_target::{OpcodeFlags, PhysReg, RegFile};
use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::stack_pointers;
use super::{Slot, Spill, SpillKind};
use crate::resources::is_entry;

/// Arguments arrive in v0 to v31, and in s0 to s29.
const ARGUMENT_VGPRS: u32 = 32;
const ARGUMENT_SGPRS: u32 = 30;

/// A save stores, in the first block, what a register held on entry. It is reloaded only to return.
pub(super) fn mark(function: &Function, spills: &mut [Spill]) {
    let Some(entry) = function.blocks.values().next().filter(|_| !spills.is_empty() && !is_entry(function))
    else {
        return;
    };
    let by_inst: FxHashMap<Inst, &Spill> = spills.iter().map(|spill| (spill.inst, spill)).collect();
    // The inactive lanes of these are saved even where the register is an argument's.
    let lane_holders: FxHashSet<PhysReg> = spills
        .iter()
        .filter_map(|spill| if let Slot::Lane(reg, _) = spill.slot { Some(reg) } else { None })
        .collect();
    let is_callers = |reg: PhysReg| match reg.file() {
        RegFile::Sgpr => reg.index() >= ARGUMENT_SGPRS,
        RegFile::Vgpr => reg.index() >= ARGUMENT_VGPRS || lane_holders.contains(&reg),
        file => file == RegFile::Agpr,
    };

    let mut saves = FxHashSet::default();
    let mut last_writers: FxHashMap<u16, Inst> = FxHashMap::default();
    for &inst in &entry.insts {
        if let Some(spill) = by_inst.get(&inst).filter(|spill| !spill.is_reload)
            && let Some(reg) = spill.value.physical()
        {
            let writer = last_writers.get(&reg.units().start);
            if writer.map_or(is_callers(reg), |writer| copies_frame_pointer(function, *writer)) {
                saves.insert(spill.slot);
            }
        }
        let results = function.explicit_operands(inst).filter(|operand| operand.is_def());
        last_writers
            .extend(results.filter_map(Operand::physical).flat_map(PhysReg::units).map(|unit| (unit, inst)));
    }
    for block in function.blocks.values() {
        if !block.insts.last().is_some_and(|last| function.is(*last, OpcodeFlags::RETURN)) {
            for reload in
                block.insts.iter().filter_map(|inst| by_inst.get(inst)).filter(|spill| spill.is_reload)
            {
                saves.remove(&reload.slot);
            }
        }
    }
    for spill in spills.iter_mut().filter(|spill| spill.kind != SpillKind::Agpr) {
        spill.is_for_caller = saves.contains(&spill.slot);
    }
}

fn copies_frame_pointer(function: &Function, inst: Inst) -> bool {
    let is_move =
        function.is(inst, OpcodeFlags::COPY) || function.opcode(inst).name.eq_ignore_ascii_case("S_MOV_B32");
    let source = function.operands(inst).get(1).and_then(Operand::physical);
    is_move && stack_pointers().any(|pointer| Some(pointer) == source)
}
