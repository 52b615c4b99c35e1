//! What the sweep does on meeting a copy: it forwards the source, and erases a copy left unread.

use cranelift_entity::SecondaryMap;
use lanescope_ir::{Inst, Operand, OperandKind, VReg};
use lanescope_target::{Bank, OpcodeFlags};

use super::Folder;
use super::ssa::{Ssa, Value};
use crate::{Outcome, Remark};

const MOVES: [&str; 13] = [
    "V_MOV_B32_e32",
    "V_MOV_B32_e64",
    "V_MOV_B64_PSEUDO",
    "V_MOV_B64_e32",
    "V_MOV_B64_e64",
    "S_MOV_B32",
    "S_MOV_B64",
    "S_MOV_B64_IMM_PSEUDO",
    "V_ACCVGPR_READ_B32_e64",
    "V_ACCVGPR_WRITE_B32_e64",
    "V_ACCVGPR_MOV_B32",
    "AV_MOV_B32_IMM_PSEUDO",
    "AV_MOV_B64_IMM_PSEUDO",
];

impl Ssa<'_, '_> {
    pub fn is_copy(&self, inst: Inst) -> bool {
        self.is(inst, OpcodeFlags::COPY) && self.operands(inst).len() >= 2
    }

    pub fn is_copy_or_move(&self, inst: Inst) -> bool {
        let count = self.operands(inst).len();
        self.is_copy(inst) || ((2..=3).contains(&count) && MOVES.contains(&&*self.opcode(inst).name))
    }

    /// The COPY that defines a register.
    pub fn defining_copy(&self, reg: VReg) -> Option<Inst> {
        self.def(reg).filter(|def| self.is_copy(*def))
    }
}

/// llc rewrites a copy of a copy to read the first one's source, which decides what a later PHI
/// sees. That is no AGPR fold, so it is followed here and left out of the text.
#[derive(Default)]
pub(super) struct Forwarding(SecondaryMap<Inst, Option<Value>>);

impl Forwarding {
    /// What a copy reads by now in llc, if that is virtual.
    pub fn source(&self, ssa: &Ssa<'_, '_>, copy: Inst) -> Option<Value> {
        self.0[copy].or_else(|| Value::of(&ssa.operands(copy)[1]))
    }

    pub fn is_forwarded(&self, copy: Inst) -> bool {
        self.0[copy].is_some()
    }

    fn forward(&mut self, ssa: &Ssa<'_, '_>, copy: Inst, result: VReg) {
        let Some(source) = self.source(ssa, copy).filter(|_| ssa.operands(copy).len() == 2) else { return };
        // llc turns an AGPR copy of a sequence of whole registers into a REG_SEQUENCE instead.
        let is_part = |operand: &Operand| matches!(operand.kind, OperandKind::Virtual { sub: Some(_), .. });
        let is_rebuilt = |def| ssa.is_sequence(def) && !ssa.operands(def).iter().any(is_part);
        let copies_sequence = source.sub.is_none() && ssa.def(source.reg).is_some_and(is_rebuilt);
        if copies_sequence && ssa.bank(result) == Some(Bank::Agpr) {
            return;
        }
        for (reader, index) in ssa.readers(result) {
            let whole = matches!(ssa.operands(reader)[index].kind, OperandKind::Virtual { sub: None, .. });
            if ssa.is_copy(reader) && index == 1 && whole && ssa.result(reader).is_some() {
                self.0[reader] = Some(source);
            }
        }
    }
}

impl Folder<'_, '_> {
    pub(super) fn visit_copy(&mut self, copy: Inst, result: VReg) {
        if self.ssa.is_abandoned(result) {
            self.erase_chain(copy);
        } else if self.ssa.is_copy(copy) {
            self.forwarding.forward(&self.ssa, copy, result);
        }
    }

    /// Erases an unread copy, and the copies behind it that only it read.
    pub(super) fn erase_chain(&mut self, copy: Inst) {
        let mut next = Some(copy);
        while let Some((copy, result)) = next.and_then(|copy| Some((copy, self.abandoned_result(copy)?))) {
            next = self.ssa.operands(copy)[1].vreg().and_then(|source| self.ssa.def(source));
            self.ssa.remove(copy);
            if !self.ssa.is_new(copy) {
                let message = format!(
                    "Nothing reads {} after the fold, so its copy goes.",
                    self.ssa.vregs[result].name
                );
                self.remarks.push(Remark::new(Outcome::Applied, [copy], message));
            }
        }
    }

    fn abandoned_result(&self, inst: Inst) -> Option<VReg> {
        let ssa = &self.ssa;
        let in_bundle =
            || ssa.insts[inst].bundled || ssa.next(inst).is_some_and(|next| ssa.insts[next].bundled);
        let erasable = || ssa.is_placed(inst) && ssa.is_copy_or_move(inst) && !in_bundle();
        ssa.result(inst).filter(|result| ssa.is_abandoned(*result) && erasable())
    }

    /// Removes or points out the copies that were visited before they lost their last reader.
    pub(super) fn finish_dead_copies(&mut self) {
        for inst in self.ssa.insts.keys() {
            let Some(result) = self.abandoned_result(inst) else { continue };
            if self.options.remove_dead_copies {
                self.erase_chain(inst);
            } else {
                let name = &self.ssa.vregs[result].name;
                let message =
                    format!("Nothing reads {name} after the fold. llc leaves this copy to a later pass.");
                self.remarks.push(Remark::new(Outcome::Note, [inst], message));
            }
        }
    }
}
