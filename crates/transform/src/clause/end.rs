//! What ends a clause, or keeps a load out of any.

use std::fmt;

use thiserror::Error;

/// Each reads as a clause of a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum ClauseEnd {
    #[error("the block ends")]
    BlockEnds,
    #[error("{opcode} comes next")]
    OtherInstruction { opcode: Box<str> },
    #[error("a {} load comes next", .0.name())]
    OtherKind(LoadKind),
    #[error("the length limit is {0}")]
    LengthLimit(u32),
    #[error("{0} also stores")]
    AlsoStores(Load),
    #[error("{0} reads the register of its own result")]
    ReadsOwnResult(Load),
    #[error("{0} has a tied operand")]
    TiedOperand(Load),
    #[error("{0} has a stack slot as an operand")]
    StackOperand(Load),
    #[error("the next load writes {register}, which an earlier one reads")]
    WritesEarlierInput { register: String },
    #[error("the next load reads {register}, which an earlier one writes")]
    ReadsEarlierResult { register: String },
    #[error("the next load would bring the pressure to {0}")]
    PressureOfNext(Excess),
    #[error("the pressure at it is {0}")]
    PressureOfFirst(Excess),
    #[error("llc charges it with the peak since the previous load that it tried: {0}")]
    EarlierPeak(Excess),
}

/// The load that cannot join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Load {
    #[error("it")]
    First,
    #[error("the next load")]
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadKind {
    Scalar,
    Vector,
}

impl LoadKind {
    pub fn name(self) -> &'static str {
        if self == Self::Scalar { "scalar" } else { "vector" }
    }
}

/// The limit that a pressure breaks. A clause may fill `limit` of the `allocatable` registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    Vector { needed: u32, limit: u32, allocatable: u32 },
    Scalar { needed: u32, limit: u32, allocatable: u32 },
    Occupancy { vector: u32, scalar: u32, least: u32, waves: u32 },
}

impl fmt::Display for Excess {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Vector { needed, limit, allocatable } | Self::Scalar { needed, limit, allocatable } => {
                let noun = if matches!(self, Self::Vector { .. }) { "vector registers" } else { "SGPRs" };
                let share = if limit == allocatable { "all of" } else { "half" };
                write!(
                    out,
                    "{needed} {noun}, over the limit of {limit} ({share} the {allocatable} allocatable)"
                )
            }
            Self::Occupancy { vector, scalar, least, waves } => write!(
                out,
                "{vector} vector registers and {scalar} SGPRs, which cuts occupancy from {least} to {waves}"
            ),
        }
    }
}
