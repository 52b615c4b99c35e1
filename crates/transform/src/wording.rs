//! Pieces of text that the transforms share.

use lanescope_ir::edit::Edit;
use lanescope_ir::{Form, Function, Inst, Operand, OperandKind, VReg};
use lanescope_target::{SubReg, Target};

use crate::{Outcome, Remark};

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

/// The remark that declines assembly or a report. Assembly's waits and hazards are already fixed.
pub(crate) fn not_mir(function: &Function) -> Option<Remark> {
    let why = "Only MIR can be rewritten. Make some with llc -stop-before=machine-scheduler.";
    matches!(function.form, Form::Assembly | Form::Report)
        .then(|| Remark::about_function(Outcome::Declined, why))
}

/// The target of a function that may be rewritten, or the remark that says why it may not.
pub(crate) fn rewritable(function: &Function) -> Result<Target, Remark> {
    let decline = |why| Remark::about_function(Outcome::Declined, why);
    not_mir(function).map_or(Ok(()), Err)?;
    if function.approximate && function.form != Form::Fragment {
        return Err(decline(
            "Some of this function's text was not understood, so a rewrite could break it. Fix the lines that \
             the diagnostics name.",
        ));
    }
    let unknown = || decline("The rules depend on the processor, and the input names none. Choose one.");
    function.header.target.map(|(target, _)| target).ok_or_else(unknown)
}
