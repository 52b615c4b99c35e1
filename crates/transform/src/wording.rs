//! Pieces of text that the transforms share.

use lanescope_ir::edit::Edit;
use lanescope_ir::{Function, Inst, Operand, OperandKind, VReg};
use lanescope_target::SubReg;

/// `%3` or `%3.sub1`.
pub(crate) fn register(function: &Function, reg: VReg, sub: Option<SubReg>) -> String {
    let name = &function.vregs[reg].name;
    sub.map_or_else(|| name.to_string(), |sub| format!("{name}.{}", sub.name()))
}

/// A register operand without its flags and class.
pub(crate) fn operand_name(function: &Function, operand: &Operand) -> String {
    match operand.kind {
        OperandKind::Virtual { reg, sub } => register(function, reg, sub),
        _ => function.physical_name(operand).unwrap_or_default().into(),
    }
}

pub(crate) fn class_name(function: &Function, reg: VReg) -> &'static str {
    function.vregs[reg].class.map_or("no class", |class| class.name())
}

/// "a", "a and b", "a, b and c"; a long list is cut.
pub(crate) fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] if items.len() <= 5 => format!("{} and {last}", most.join(", ")),
        _ => format!("{} and {} more", items[..4].join(", "), items.len() - 4),
    }
}

/// An instruction's `debug-location !6` and its memory operands; either may be empty.
pub(crate) fn split_trailer<'a>(edit: &'a Edit<'_>, inst: Inst) -> (&'a str, &'a str) {
    let trailer = edit.trailer(inst);
    let (before, memory) = trailer.split_once("::").unwrap_or((trailer, ""));
    (before.find("debug-location").map_or("", |at| before[at..].trim_ascii_end()), memory.trim_ascii())
}
