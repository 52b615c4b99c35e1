//! Where counting only results would hand a function fewer registers than it touches.

use lanescope_ir::{Function, Inst, Operand, OperandFlags};
use lanescope_target::{OpcodeFlags, PhysReg, RegFile};

use super::Counts;

/// An instruction that reads past the end of the allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overrun {
    pub inst: Inst,
    pub reg: PhysReg,
}

/// The reads that `counts` do not cover, in layout order. Arguments are left out: whoever wrote
/// them is charged for them.
pub fn overruns(function: &Function, counts: &Counts) -> Vec<Overrun> {
    let mut covered = *counts;
    let live_ins = function.blocks.values().take(1).flat_map(|entry| &entry.live_ins);
    for reg in live_ins.filter(|reg| reg.file().bank().is_some()) {
        covered[reg.file()].raise(reg.end(), super::Origin::Inputs);
    }
    let passes_on = OpcodeFlags::META | OpcodeFlags::CALL | OpcodeFlags::RETURN;
    let beyond = RegFile::COUNTED.map(|file| {
        u32::from(file.units().start).saturating_add(covered[file].registers)..u32::from(file.units().end)
    });
    let is_beyond =
        |reg: &PhysReg| beyond.iter().any(|units| units.contains(&u32::from(reg.units().end - 1)));
    let is_stack_pointer = |reg: &PhysReg| reg.count() == 1 && reg.overlaps(PhysReg::STACK_POINTER);
    let overrun = |inst| {
        let explicit =
            function.operands(inst).iter().filter(|operand| !operand.flags.contains(OperandFlags::IMPLICIT));
        let reg =
            explicit.filter_map(Operand::physical).find(|reg| is_beyond(reg) && !is_stack_pointer(reg))?;
        Some(Overrun { inst, reg })
    };
    function.layout().filter(|inst| !function.is(*inst, passes_on)).filter_map(overrun).collect()
}
