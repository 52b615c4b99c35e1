//! Copies into vector registers, above all between AGPRs and VGPRs, and why each is there.

mod cause;
mod in_loops;

use lanescope_ir::{Function, Inst, Operand, OperandFlags, OperandKind};
use lanescope_target::{Bank, OpcodeFlags};

pub use cause::{Cause, Tracer};
pub use in_loops::{LoopCopy, in_loops};

use crate::operation::{Kind, Operations};

/// A copy into vector registers that is no [`Crossing`].
#[derive(Clone, Copy, Debug)]
pub struct PlainCopy {
    pub inst: Inst,
    result: Operand,
    pub is_from_sgprs: bool,
    /// In 32-bit registers.
    pub registers: u32,
}

impl PlainCopy {
    /// Those of `insts`. Before the coalescer has run, nearly all would be noise, so there are none.
    pub fn among(function: &Function, insts: impl Iterator<Item = Inst>) -> Vec<Self> {
        let has_sequences = function.opcodes.values().any(|opcode| &*opcode.name == "REG_SEQUENCE");
        if function.has_any(OpcodeFlags::PHI) || has_sequences {
            return Vec::new();
        }
        let operations = Operations::new(function);
        let real = insts
            .filter(|inst| !function.is(*inst, OpcodeFlags::META) && Crossing::of(function, *inst).is_none());
        let moves = real
            .flat_map(|inst| operations.of(inst))
            .filter(|operation| matches!(operation.kind, Kind::Move | Kind::Assembles));
        let copies = moves.filter_map(|operation| {
            let result = *operation.operands().next().filter(|result| result.is_def())?;
            let source = operation
                .sources()
                .filter(|source| source.reads_value())
                .find_map(|source| function.bank(source))?;
            let copy = Self {
                inst: operation.inst,
                result,
                is_from_sgprs: source == Bank::Sgpr,
                registers: function.dwords(&result),
            };
            (function.bank(&result)? != Bank::Sgpr).then_some(copy)
        });
        copies.collect()
    }
}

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

/// A `COPY`, or one of the moves that it becomes after allocation.
pub fn is_copy(function: &Function, inst: Inst) -> bool {
    const MOVES: [&str; 4] = ["V_MOV_B", "S_MOV_B", "V_PK_MOV_B", "V_ACCVGPR_"];
    let name = &*function.opcode(inst).name;
    let starts_name =
        |start: &&str| name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let reads_register = || {
        let source = function.operands(inst).get(if name.starts_with("V_PK") { 2 } else { 1 });
        source.is_some_and(|source| {
            matches!(source.kind, OperandKind::Virtual { .. } | OperandKind::Physical(_))
        })
    };
    function.is(inst, OpcodeFlags::COPY)
        || (MOVES.iter().any(starts_name) && !name.contains("dpp") && reads_register())
}
