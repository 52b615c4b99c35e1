use std::ops::Range;

use bitflags::bitflags;
use cranelift_entity::entity_impl;
use lanescope_target::{OpcodeFacts, PhysReg, SubReg};

use crate::{Block, Span, VReg};

/// An instruction's identity. It survives edits and reordering.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// One of the distinct opcodes of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Opcode(u32);
entity_impl!(Opcode, "opcode");

#[derive(Clone, Debug)]
pub struct OpcodeData {
    pub name: Box<str>,
    pub facts: OpcodeFacts,
}

#[derive(Clone, Debug)]
pub struct InstData {
    pub opcode: Opcode,
    /// Indexes into the function's operand pool.
    pub operands: Range<u32>,
    /// How many operands stand before the `=`.
    pub results: u16,
    /// Whether it belongs to the bundle of the instruction before it.
    pub bundled: bool,
    pub marks: Marks,
    /// The line in the input, from 1.
    pub line: u32,
    /// The whole instruction, without indentation, comment or bundle brace.
    pub text: Span,
    /// Words before the opcode, such as `nofpexcept`.
    pub modifiers: Span,
    /// What follows the operands: `debug-location !6 :: (load (s32))`.
    pub trailer: Span,
}

bitflags! {
    /// What an instruction's comment, modifiers or memory operands say that its opcode does not.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// llc's comment calls it a spill to scratch, or a reload.
        const SCRATCH_SPILL = 1 << 0;
        /// llc's comment says that of its clause, whose members need not all be spills.
        const IN_SPILL_CLAUSE = 1 << 1;
        /// llc's comment says that an AGPR stands in for a stack slot.
        const AGPR_SPILL = 1 << 2;
        const KERNEL_ARGUMENT = 1 << 3;
        /// A buffer load into LDS, which assembly tells only by a modifier.
        const LOADS_TO_LDS = 1 << 4;
        /// It has a DPP control. Assembly may leave `_dpp` off the mnemonic.
        const DPP = 1 << 5;
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct OperandFlags: u16 {
        const DEF = 1 << 0;
        const IMPLICIT = 1 << 1;
        const UNDEF = 1 << 2;
        const DEAD = 1 << 3;
        const KILLED = 1 << 4;
        const EARLY_CLOBBER = 1 << 5;
        /// Reads a result of its own bundle.
        const INTERNAL = 1 << 6;
        const DEBUG = 1 << 7;
        const RENAMABLE = 1 << 8;
        /// Written with `(tied-def N)`. Ties that the opcode implies are in its facts.
        const TIED = 1 << 9;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Virtual {
        reg: VReg,
        sub: Option<SubReg>,
    },
    Physical(PhysReg),
    Block(Block),
    /// An immediate, symbol, register mask or anything else that stays as text.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub kind: OperandKind,
    pub flags: OperandFlags,
    /// The operand with its flags, class and type.
    pub text: Span,
}

impl Operand {
    #[inline]
    pub fn is_def(&self) -> bool {
        self.flags.contains(OperandFlags::DEF)
    }

    #[inline]
    pub fn is_implicit(&self) -> bool {
        self.flags.contains(OperandFlags::IMPLICIT)
    }

    /// Whether a register operand needs the value that its register held before the instruction.
    #[inline]
    pub fn reads_value(&self) -> bool {
        !self.flags.intersects(
            OperandFlags::DEF | OperandFlags::UNDEF | OperandFlags::INTERNAL | OperandFlags::DEBUG,
        )
    }

    #[inline]
    pub fn vreg(&self) -> Option<VReg> {
        match self.kind {
            OperandKind::Virtual { reg, .. } => Some(reg),
            _ => None,
        }
    }
}
