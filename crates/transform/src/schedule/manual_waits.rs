//! Loads that the source waits for by itself: those in inline assembly, and those into LDS.
//!
//! Such a wait counts the memory instructions above it, and nothing but their order ties it to the
//! readers below it.

use cranelift_entity::EntitySet;
use lanescope_ir::{Function, Inst, VReg};
use lanescope_target::OpcodeFlags;

use super::asm::InlineAsm;

pub(super) const LDS_TRANSFER: OpcodeFlags = OpcodeFlags::WRITES_LDS.union(OpcodeFlags::READS_LDS);

#[derive(Default)]
pub(super) struct ManualWaits {
    has_loads: bool,
    /// What inline assembly loads.
    results: EntitySet<VReg>,
}

impl ManualWaits {
    pub fn new(function: &Function) -> Self {
        let mut found = Self::default();
        for inst in function.layout() {
            found.has_loads |= function.is(inst, LDS_TRANSFER);
            if InlineAsm::of(function, inst).is_some_and(|asm| asm.loads()) {
                found.has_loads = true;
                let results = function.operands(inst).iter().filter(|operand| operand.is_def());
                found.results.extend(results.filter_map(|operand| operand.vreg()));
            }
        }
        found
    }

    /// Whether a wait may count on this instruction's place. Scalar loads return in any order, so
    /// none counts on them.
    pub fn may_count(&self, function: &Function, inst: Inst) -> bool {
        self.has_loads && function.is(inst, OpcodeFlags::VECTOR_MEMORY | OpcodeFlags::LDS)
    }

    /// Whether the instruction names a register that may still be loading.
    pub fn names_result(&self, function: &Function, inst: Inst) -> bool {
        let mut registers = function.operands(inst).iter().filter_map(|operand| operand.vreg());
        self.has_loads && registers.any(|reg| self.results.contains(reg))
    }
}
