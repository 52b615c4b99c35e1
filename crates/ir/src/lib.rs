//! Machine code as Lanescope holds it: typed ids, one operand pool, and spans into the source.
//!
//! Analyses read this and return side tables; nothing here knows about liveness or how input is recognised.

pub mod edit;
mod function;
mod header;
mod instruction;
pub mod locations;
mod order;
mod span;
mod stated;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use function::{Block, BlockData, Form, Function, RegisterName, VReg, VRegData};
pub use header::{
    AliasScope, AliasScopes, Argument, Attributes, Frame, FunctionInfo, Header, StackObject, StackObjectKind,
    TargetSource,
};
pub use instruction::{Inst, InstData, Marks, Opcode, OpcodeData, Operand, OperandFlags, OperandKind};
pub use order::Arrange;
pub use span::Span;
pub use stated::{Figure, Stated};

/// Everything that one input holds.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The input without its paste decorations. Its lines are numbered as the input's are.
    pub source: Arc<String>,
    pub functions: Vec<Function>,
    /// Where the embedded LLVM IR lies. Only `import` reads what is there.
    pub embedded_ir: Option<Span>,
    /// Functions that the embedded IR declares without a body.
    pub declarations: FxHashMap<String, Attributes>,
    /// The version of HSA code object that the embedded IR asks for, such as 5.
    pub code_object_version: Option<u32>,
}
