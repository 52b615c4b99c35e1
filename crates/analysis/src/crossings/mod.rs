//! Copies between AGPRs and VGPRs, and what keeps each value in VGPRs.

mod cause;

use lanescope_ir::{Function, Inst, Operand, OperandFlags};
use lanescope_target::{Bank, OpcodeFlags};

pub use cause::{Cause, Tracer};

/// An instruction that moves registers from one vector bank to the other. An `av_*` register is in
/// neither until it is allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crossing {
    pub inst: Inst,
    pub into: Bank,
    /// In 32-bit registers.
    pub registers: u32,
    /// The first operand that comes from the other bank.
    source: usize,
}

impl Crossing {
    pub fn of(function: &Function, inst: Inst) -> Option<Self> {
        let operands = function.operands(inst);
        let into = function.bank(operands.first().filter(|first| first.is_def())?)?;
        let from = match into {
            Bank::Vgpr => Bank::Agpr,
            Bank::Agpr => Bank::Vgpr,
            Bank::Sgpr | Bank::Av => return None,
        };
        let crosses = |operand: &Operand| {
            operand.reads_value()
                && !operand.flags.contains(OperandFlags::IMPLICIT)
                && function.bank(operand) == Some(from)
        };
        let source = operands.iter().position(crosses).filter(|_| only_moves(function, inst))?;
        let sizes =
            operands.iter().filter(|operand| crosses(operand)).map(|operand| function.dwords(operand));
        // A PHI takes one input at a time.
        let registers = if function.is(inst, OpcodeFlags::PHI) { sizes.max()? } else { sizes.sum() };
        Some(Self { inst, into, registers, source })
    }
}

/// Whether an instruction's result is made of its operands, unchanged.
fn only_moves(function: &Function, inst: Inst) -> bool {
    let name = &*function.opcode(inst).name;
    function.is(inst, OpcodeFlags::COPY | OpcodeFlags::PHI)
        || matches!(name, "REG_SEQUENCE" | "INSERT_SUBREG")
        || name.get(..10).is_some_and(|start| start.eq_ignore_ascii_case("V_ACCVGPR_"))
}
