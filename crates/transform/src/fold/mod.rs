//! The AGPR folds of `si-fold-operands`: PHIs, REG_SEQUENCEs, loads, and gfx908's lane caching.
//!
//! One sweep visits the reachable blocks depth first. Each fold sees the results of earlier ones.

mod cache;
mod copies;
mod load;
mod no_fold;
mod phi;
mod sequence;
mod ssa;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_ir::edit::Edit;
use lanescope_ir::{Block, Function, Inst, Operand, OperandKind, VReg};
use lanescope_target::{AgprFile, Bank, OpcodeFlags, RegClass};
use lanescope_terms::options::FoldOptions;

use crate::refusal::rewritable;
use crate::{Outcome, Reason, Refusal, Remark};
use copies::Forwarding;
pub use no_fold::NoFold;
use ssa::Ssa;

pub fn fold_agprs(edit: &mut Edit<'_>, options: FoldOptions) -> Vec<Remark> {
    Folder::new(edit, options).map_or_else(|refusal| vec![refusal.into()], Folder::sweep)
}

struct Folder<'e, 'f> {
    ssa: Ssa<'e, 'f>,
    forwarding: Forwarding,
    /// For a part of a REG_SEQUENCE, the operand at the start of the copies behind it.
    chain_starts: SecondaryMap<VReg, Option<Operand>>,
    options: FoldOptions,
    file: AgprFile,
    /// Without an AGPR in the function, one remark says more than a refusal on every load.
    explains_refusals: bool,
    /// PHIs and loads that are left alone because their class is `av_*`.
    already_av: u32,
    remarks: Vec<Remark>,
}

impl<'e, 'f> Folder<'e, 'f> {
    fn new(edit: &'e mut Edit<'f>, options: FoldOptions) -> Result<Self, Refusal> {
        let processor = rewritable(edit)?.processor;
        if processor.agprs() == AgprFile::None {
            return Err(Refusal::NoAgprs(processor));
        }
        let explains_refusals = edit.operand_pool.iter().any(|operand| match operand.kind {
            OperandKind::Virtual { reg, .. } => edit.vregs[reg].bank == Some(Bank::Agpr),
            OperandKind::Physical(reg) => reg.file().bank() == Some(Bank::Agpr),
            _ => false,
        });
        Ok(Self {
            ssa: Ssa::new(edit)?,
            forwarding: Forwarding::default(),
            chain_starts: SecondaryMap::new(),
            options,
            file: processor.agprs(),
            explains_refusals,
            already_av: 0,
            remarks: Vec::new(),
        })
    }

    fn sweep(mut self) -> Vec<Remark> {
        for block in depth_first(&self.ssa) {
            let mut next = self.ssa.first(block);
            while let Some(inst) = next {
                // Read first, so the copy that follows a block's last PHI is never visited, as in llc.
                next = self.ssa.next(inst);
                if self.ssa.is_placed(inst) {
                    self.visit(inst);
                }
            }
            if self.file == AgprFile::Separate {
                self.cache_lanes(block);
            }
        }
        self.finish_dead_copies();
        self.remarks.extend(self.overview());
        self.ssa.commit();
        self.remarks
    }

    fn visit(&mut self, inst: Inst) {
        let Some(result) = self.ssa.result(inst) else { return };
        let unified = self.file == AgprFile::Unified;
        let (is_phi, is_load) = (self.ssa.is(inst, OpcodeFlags::PHI), self.ssa.is(inst, OpcodeFlags::LOADS));
        let decision = match self.ssa.bank(result) {
            _ if self.ssa.is_copy_or_move(inst) => return self.visit_copy(inst, result),
            Some(Bank::Av) if is_phi || (is_load && unified) => {
                self.already_av += 1;
                let class = crate::wording::class_name(&self.ssa, result);
                Err(NoFold::EitherBank { class })
            }
            Some(Bank::Vgpr) if is_phi => self.fold_phi(inst, result),
            Some(Bank::Vgpr) if unified && is_load => self.fold_load(inst, result),
            Some(Bank::Vgpr) if unified && self.ssa.is_sequence(inst) => self.fold_sequence(inst, result),
            _ => return,
        };
        if let Some(why) = decision.err().filter(|_| self.explains_refusals || is_phi) {
            let noun = if is_load { "load" } else { &self.ssa.opcode(inst).name };
            let message = format!("The {noun} of {} does not fold: {why}.", self.ssa.vregs[result].name);
            self.remarks.push(Remark::new(Outcome::Declined, [inst], message).because(Reason::NoFold(why)));
        }
    }

    /// What explains a small or empty change.
    fn overview(&self) -> Vec<Remark> {
        let mut notes = Vec::new();
        if self.ssa.insts.len() > self.ssa.original().insts.len() {
            notes.push(
                "The folds add copies, and both ends of each count as pressure here. llc coalesces many of them \
                 later, so the moves inside loops say more than the peak does."
                    .into(),
            );
        }
        if self.already_av > 0 {
            notes.push(format!(
                "From gfx90a on, LLVM 22's own output seldom folds, because instruction selection already \
                 gives PHIs and loads av_* classes: {} here. MIR for gfx908, or from LLVM 19, shows the folds.",
                self.already_av
            ));
        }
        if !self.remarks.iter().any(|remark| remark.outcome == Outcome::Applied) {
            notes.push(match (self.explains_refusals, self.remarks.is_empty(), self.file) {
                (false, ..) => "Nothing folds: this function uses no AGPRs.".into(),
                (_, false, _) => "Nothing folds. The remark on each candidate says why.".into(),
                (.., AgprFile::Separate) => {
                    "Nothing folds: there is no VGPR PHI, and gfx908 folds neither loads nor REG_SEQUENCEs."
                        .into()
                }
                _ => "Nothing folds: no PHI, REG_SEQUENCE or load has a VGPR result.".into(),
            });
        }
        notes.into_iter().map(|note| Remark::about_function(Outcome::Note, note)).collect()
    }
}

/// The AGPR class of the same size and alignment.
fn agpr_twin(class: RegClass) -> Option<RegClass> {
    let aligned = class.is_aligned() || class.bank() == Bank::Sgpr;
    RegClass::holding(Bank::Agpr, class.bits(), aligned).filter(|twin| twin.bits() == class.bits())
}

/// The reachable blocks in preorder, each successor list followed in order.
fn depth_first(function: &Function) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), EntitySet::new());
    let mut pending: Vec<Block> = function.blocks.keys().take(1).collect();
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            order.push(block);
            pending.extend(function.blocks[block].successors.iter().rev());
        }
    }
    order
}
