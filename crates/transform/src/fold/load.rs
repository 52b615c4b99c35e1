//! Loads straight into AGPRs what is only ever copied there.

use lanescope_ir::{Inst, VReg};
use lanescope_target::{Bank, RegClass};
use rustc_hash::FxHashSet;

use super::{Folder, NoFold, agpr_twin};
use crate::wording::list;
use crate::{Outcome, Remark};

impl Folder<'_, '_> {
    pub(super) fn fold_load(&mut self, load: Inst, result: VReg) -> Result<(), NoFold> {
        if self.ssa.reader_count(result) == 0 {
            return Err(NoFold::Unread);
        }
        let routed = self.routes(result)?;
        let opcode = self.ssa.opcode(load);
        if !opcode.facts.operands().next().is_some_and(|facts| facts.accepts(Bank::Agpr)) {
            return Err(NoFold::CannotWriteAgpr { opcode: opcode.name.clone() });
        }
        let twins: Option<Vec<RegClass>> =
            routed.iter().map(|reg| agpr_twin(self.ssa.class(*reg)?)).collect();
        let twins = twins.ok_or(NoFold::NoClassOfSize)?;
        routed.iter().zip(twins).for_each(|(reg, twin)| self.ssa.set_class(*reg, twin));

        let names: Vec<String> = routed.iter().map(|reg| self.ssa.vregs[*reg].name.to_string()).collect();
        let mut message =
            format!("The load of {} folds: it is only copied, so it can write AGPRs.", names[0]);
        if names.len() > 1 {
            message += &format!(" On its way, {} changed bank too.", list(&names[1..]));
        }
        let defs = routed.iter().filter_map(|reg| self.ssa.def(*reg));
        self.remarks.push(Remark::new(Outcome::Applied, defs, message));
        Ok(())
    }

    /// The result, and every register that it passes through before it reaches an AGPR.
    fn routes(&self, result: VReg) -> Result<Vec<VReg>, NoFold> {
        let ssa = &self.ssa;
        let (mut routed, mut seen) = (vec![result], FxHashSet::default());
        let mut done = 0;
        while let Some(&reg) = routed.get(done) {
            done += 1;
            for (reader, _) in ssa.readers(reg) {
                let (name, opcode) = (&ssa.vregs[reg].name, &ssa.opcode(reader).name);
                if !ssa.is_copy(reader) && !ssa.is_sequence(reader) {
                    return Err(NoFold::NotOnlyCopied { opcode: opcode.clone(), register: name.clone() });
                }
                let next = ssa.result(reader).ok_or_else(|| NoFold::GoesToPhysical(name.clone()))?;
                if ssa.bank(next) != Some(Bank::Agpr) && seen.insert(next) {
                    routed.push(next);
                }
            }
        }
        Ok(routed)
    }
}
