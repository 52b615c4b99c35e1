//! SGPRs that wait in the lanes of a VGPR.

use cranelift_entity::EntityRef;
use lanescope_ir::{Function, Inst};
use lanescope_target::{Bank, OpcodeFlags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Slot, Spill, SpillKind};

fn moves_lanes(opcode: &str) -> bool {
    const NAMES: [&str; 4] =
        ["V_WRITELANE_B32", "V_READLANE_B32", "SI_SPILL_S32_TO_VGPR", "SI_RESTORE_S32_FROM_VGPR"];
    let name = opcode.strip_suffix("_e64").unwrap_or(opcode);
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// A move between an SGPR and a constant lane of a VGPR, given an opcode that [`moves_lanes`].
fn lane_access(function: &Function, inst: Inst) -> Option<Spill> {
    let [result, source, lane, ..] = function.operands(inst) else { return None };
    let (scalar, vector) =
        if function.bank(result) == Some(Bank::Vgpr) { (source, result) } else { (result, source) };
    let lane = function.text(lane.text).parse().ok()?;
    let slot = match vector.physical() {
        Some(reg) => Slot::Lane(reg, lane),
        None => Slot::VirtualLane(vector.vreg()?, lane),
    };
    let is_register = scalar.physical().is_some() || scalar.vreg().is_some();
    is_register.then(|| Spill::new(function, inst, SpillKind::Lane, slot, *scalar))
}

/// The accesses of the lanes that hold spills: those of a register set aside for it, and those that
/// the function both writes and reads back.
pub(super) fn find(function: &Function) -> FxHashMap<Inst, Spill> {
    let moves: Vec<bool> = function.opcodes.values().map(|opcode| moves_lanes(&opcode.name)).collect();
    if !moves.contains(&true) {
        return FxHashMap::default();
    }
    let accesses: Vec<Spill> = function
        .layout()
        .filter(|inst| moves[function.insts[*inst].opcode.index()])
        .filter_map(|inst| lane_access(function, inst))
        .collect();
    let set_aside = &function.header.info.whole_wave_vgprs;
    let read: FxHashSet<Slot> =
        accesses.iter().filter(|spill| spill.is_reload).map(|spill| spill.slot).collect();
    let is_proof = |spill: &&Spill| {
        let is_set_aside = matches!(spill.slot, Slot::Lane(reg, _) if set_aside.contains(&reg));
        function.is(spill.inst, OpcodeFlags::SPILL)
            || (!spill.is_reload && (is_set_aside || read.contains(&spill.slot)))
    };
    let slots: FxHashSet<Slot> = accesses.iter().filter(is_proof).map(|spill| spill.slot).collect();
    accesses
        .into_iter()
        .filter(|spill| slots.contains(&spill.slot))
        .map(|spill| (spill.inst, spill))
        .collect()
}
