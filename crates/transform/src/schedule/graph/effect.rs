//! How far an instruction's effects hold it in place.

use lanescope_ir::{Function, Inst};
use lanescope_target::OpcodeFlags as F;

use super::access::Access;
use crate::schedule::asm::InlineAsm;
use crate::schedule::manual_waits::ManualWaits;

pub(super) enum Effect<'a> {
    None,
    /// Crosses accesses but no ordering point, as arithmetic that may raise an exception does.
    BetweenOrderingPoints,
    OrderingPoint,
    Access(Access<'a>),
}

impl<'a> Effect<'a> {
    pub fn of(function: &'a Function, inst: Inst, waits: &ManualWaits) -> Self {
        if has_side_effects(function, inst) {
            return Self::OrderingPoint;
        }
        let is_counted = waits.may_count(function, inst);
        if function.is(inst, F::LOADS | F::STORES) {
            match Access::of(function, inst) {
                None => return Self::OrderingPoint,
                Some(access) if is_counted || !access.is_constant() => return Self::Access(access),
                Some(_) => {}
            }
        }
        if is_counted || waits.names_result(function, inst) || may_trap(function, inst) {
            Self::BetweenOrderingPoints
        } else {
            Self::None
        }
    }
}

fn has_side_effects(function: &Function, inst: Inst) -> bool {
    match &*function.opcode(inst).name {
        // Its mask says what it holds.
        "SCHED_BARRIER" => false,
        // LLVM leaves the flag off a few waits.
        name if name.starts_with("S_WAIT") => true,
        _ => {
            function.is(inst, F::SIDE_EFFECTS)
                || InlineAsm::of(function, inst).is_some_and(|asm| asm.has_effects())
        }
    }
}

fn may_trap(function: &Function, inst: Inst) -> bool {
    function.is(inst, F::FP_EXCEPTION)
        && !function.text(function.insts[inst].modifiers).contains("nofpexcept")
}
