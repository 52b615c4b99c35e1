//! The three separate questions about AGPRs, and what leaving them out of the tables saves.

use lanescope_ir::{Function, Inst};
use lanescope_target::{AgprFile, Bank, Budget};

use crate::{AgprSkipping, Registers};

/// Whether register allocation may bring in AGPRs that the code does not ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MayAddAgprs {
    NoneOnProcessor,
    AlreadyAllocated,
    /// The budget leaves them no room.
    NoRoom,
    UpTo(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgprFacts {
    /// `None` while the processor is not known, as is `may_add` before allocation.
    pub file: Option<AgprFile>,
    /// The first instruction with an AGPR operand, physical or virtual.
    pub first_use: Option<Inst>,
    pub may_add: Option<MayAddAgprs>,
    /// The length of a per-register table, with skipping and without.
    pub slots: u32,
    pub slots_unskipped: u32,
}

impl AgprFacts {
    pub fn new(function: &Function, is_allocated: bool) -> Self {
        let target = function.target();
        let names_agpr = |inst: &Inst| {
            function.operands(*inst).iter().any(|operand| function.bank(operand) == Some(Bank::Agpr))
        };
        let may_add = match target {
            Some(target) if target.processor.agprs() == AgprFile::None => Some(MayAddAgprs::NoneOnProcessor),
            _ if is_allocated => Some(MayAddAgprs::AlreadyAllocated),
            _ => target.map(|target| match Budget::new(target, function.header.launch).bank_limits().1 {
                0 => MayAddAgprs::NoRoom,
                agprs => MayAddAgprs::UpTo(agprs),
            }),
        };
        let [slots, slots_unskipped] = [AgprSkipping::On, AgprSkipping::Off]
            .map(|skipping| Registers::new(function, skipping, 0).count() as u32);
        let has_any =
            slots == slots_unskipped || function.vregs.values().any(|reg| reg.bank == Some(Bank::Agpr));
        Self {
            file: target.map(|target| target.processor.agprs()),
            first_use: if has_any { function.layout().find(names_agpr) } else { None },
            may_add,
            slots,
            slots_unskipped,
        }
    }
}
