//! What part an instruction plays in a trace.

use lanescope_ir::{Function, Inst};
use lanescope_target::OpcodeFlags as F;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Passes values on unchanged. A rewrite may add or remove these freely.
    Move,
    /// Its results follow from its operands alone.
    Computation,
    Load,
    Store,
    /// Keeps its place among its like, and among all loads and stores.
    Barrier,
}

const MOVES: [&str; 5] =
    ["COPY", "REG_SEQUENCE", "V_ACCVGPR_READ_B32_e64", "V_ACCVGPR_WRITE_B32_e64", "V_ACCVGPR_MOV_B32"];
/// These are moves unless they make a constant.
const PLAIN_MOVES: [&str; 4] = ["V_MOV_B32_e32", "V_MOV_B64_PSEUDO", "S_MOV_B32", "S_MOV_B64"];
const ORDERINGS: [&str; 7] =
    ["volatile", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

impl Kind {
    /// `None` for what only guides the compiler or the debugger.
    pub fn of(function: &Function, inst: Inst) -> Option<Self> {
        let (name, operands) = (&*function.opcode(inst).name, function.operands(inst));
        let is = |flags| function.is(inst, flags);
        let has_result = operands.iter().any(|operand| operand.is_def());
        if is(F::DEBUG) || matches!(name, "BUNDLE" | "SCHED_BARRIER") || (name == "KILL" && !has_result) {
            return None;
        }
        let reads_register = operands.get(1).is_some_and(|source| function.dwords(source) > 0);
        Some(if MOVES.contains(&name) || (PLAIN_MOVES.contains(&name) && reads_register) {
            Self::Move
        } else if is(F::SIDE_EFFECTS | F::CALL | F::TERMINATOR) || name.starts_with("S_WAIT") {
            Self::Barrier
        } else if name == "INLINEASM" {
            of_inline_assembly(function, inst)
        } else if is(F::LOADS | F::STORES) {
            of_access(function, inst)
        } else {
            Self::Computation
        })
    }
}

fn of_inline_assembly(function: &Function, inst: Inst) -> Kind {
    let text = function.text(function.insts[inst].text);
    let after_code = text.rsplit('"').next().unwrap_or(text);
    let bits = after_code.split(", ").nth(1).and_then(|field| field.split(' ').next()?.parse::<u32>().ok());
    let effects = [("sideeffect", 1), ("mayload", 8), ("maystore", 16)];
    let has =
        |(word, bit): &(&str, u32)| bits.map_or_else(|| after_code.contains(word), |bits| bits & bit != 0);
    if effects.iter().any(has) { Kind::Barrier } else { Kind::Computation }
}

fn of_access(function: &Function, inst: Inst) -> Kind {
    let described = memory_operands(function, inst);
    let says = |operand: &str, wanted: &str| operand.split([' ', '(']).any(|word| word == wanted);
    let is_ordered = |operand: &&str| ORDERINGS.iter().any(|ordering| says(operand, ordering));
    if described.is_empty() || described.iter().any(is_ordered) {
        Kind::Barrier
    } else if function.is(inst, F::STORES) {
        Kind::Store
    } else if described.iter().all(|operand| says(operand, "dereferenceable") && says(operand, "invariant")) {
        Kind::Computation
    } else {
        Kind::Load
    }
}

/// Each without its outer brackets.
pub(crate) fn memory_operands(function: &Function, inst: Inst) -> Vec<&str> {
    let trailer = function.text(function.insts[inst].trailer);
    let list = trailer.split_once(":: (").and_then(|(_, list)| list.strip_suffix(')'));
    list.map_or(Vec::new(), |list| list.split("), (").collect())
}
