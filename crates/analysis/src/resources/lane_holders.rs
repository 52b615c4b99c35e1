//! LLVM spills SGPRs to the lanes of the highest VGPRs that it may use. Once the frame is laid out,
//! it renumbers those to the lowest that are free. Until then their numbers cost nothing.

use lanescope_ir::{Function, Inst, Operand};
use lanescope_target::{OpcodeFlags, PhysReg, RegFile};

use super::in_file;

pub(super) struct LaneHolders {
    /// Each with an instruction that spills to it.
    temporary: Vec<(PhysReg, Inst)>,
}

impl LaneHolders {
    pub fn new(function: &Function) -> Self {
        const SPILL_TO_LANE: &str = "SI_SPILL_S32_TO_VGPR";
        let mut temporary: Vec<(PhysReg, Inst)> = Vec::new();
        if !function.opcodes.values().any(|opcode| &*opcode.name == SPILL_TO_LANE) {
            return Self { temporary };
        }
        for inst in function.layout().filter(|inst| &*function.opcode(*inst).name == SPILL_TO_LANE) {
            let holder = function.operands(inst).first().and_then(|result| in_file(result, RegFile::Vgpr));
            if let Some(holder) = holder.filter(|holder| temporary.iter().all(|(known, _)| known != holder)) {
                temporary.push((holder, inst));
            }
        }
        // A real store of one is the prologue's, so the frame is laid out and the numbers are final.
        let saves_holder = |inst: Inst| {
            let mut stored = function.explicit_operands(inst).filter_map(Operand::physical);
            function.is(inst, OpcodeFlags::STORES)
                && !function.is(inst, OpcodeFlags::SPILL)
                && stored.any(|reg| temporary.iter().any(|(holder, _)| *holder == reg))
        };
        if function.layout().any(saves_holder) {
            temporary.clear();
        }
        Self { temporary }
    }

    #[inline]
    pub fn is_temporary(&self, reg: PhysReg) -> bool {
        self.temporary.iter().any(|(holder, _)| *holder == reg)
    }

    /// The VGPRs up to the last holder, once each has taken the lowest free number.
    pub fn count_once_renumbered(&self, function: &Function) -> Option<(u32, Inst)> {
        let (_, inst) = *self.temporary.last()?;
        let mut is_taken = vec![false; RegFile::Vgpr.units().len()];
        let named = function.operand_pool.iter().filter_map(|operand| in_file(operand, RegFile::Vgpr));
        for reg in named.filter(|reg| !self.is_temporary(*reg)) {
            is_taken[reg.index() as usize..reg.end() as usize].fill(true);
        }
        let mut free = (1..).zip(is_taken).filter(|(_, is_taken)| !is_taken);
        Some((free.nth(self.temporary.len() - 1)?.0, inst))
    }
}
