//! Why a transform may not touch a function at all.

use lanescope_ir::{Form, Function, RegisterName};
use lanescope_target::{Processor, Target};
use thiserror::Error;

use crate::Remark;
use crate::schedule::FixedOrder;

const FOR_FOLDS: &str = "Take the MIR earlier, with `llc -stop-before=si-fold-operands`.";

#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum Refusal {
    #[error("Transforms rewrite MIR, and this is not MIR. Get it with `llc -stop-before=PASS`.")]
    NotMir,
    #[error(
        "Some of this function's text was not understood, so a rewrite could break it. Fix the lines that \
         the diagnostics name."
    )]
    NotUnderstood,
    #[error("The rules depend on the processor, and the input names none. Choose one.")]
    NoProcessor,

    #[error("{} has no AGPRs, so there is nothing to fold.", .0.name())]
    NoAgprs(Processor),
    #[error("The folds need SSA form, and {0} is written more than once. {FOR_FOLDS}")]
    NotSsa(RegisterName),
    #[error("The folds need SSA form, and this function has no virtual registers. {FOR_FOLDS}")]
    FoldsAfterAllocation,

    #[error("{} has no XNACK, so it never replays loads and needs no soft clauses.", .0.name())]
    NoXnack(Processor),
    #[error("XNACK is off, so loads are never replayed and need no soft clauses.")]
    XnackOff,
    #[error("llc forms no clauses in an optnone function.")]
    ClausesUnoptimised,
    #[error(
        "Clause hints are for the register allocator, and this function has no virtual registers. Take the MIR \
         earlier, with `llc -stop-before=si-form-memory-clauses`."
    )]
    ClausesAfterAllocation,
    #[error(
        "A bundle defines its results a second time, so it cannot stand beside PHIs. Take the MIR later, with \
         `llc -stop-before=si-form-memory-clauses`."
    )]
    BundleBesidePhis,

    #[error(
        "The bundler runs after register allocation, and {0} is still virtual. Take the MIR later, with \
         `llc -stop-before=si-post-ra-bundler`."
    )]
    StillVirtual(RegisterName),
    #[error("llc bundles nothing in an optnone function.")]
    BundlesUnoptimised,

    #[error(
        "Nothing is reordered: some of this function was not understood, so its dependences are not known."
    )]
    UnknownDependences,
    #[error("{}", .0.explain())]
    FixedOrder(FixedOrder),
}

/// Declines assembly or a report. Assembly's waits and hazards are already fixed.
pub(crate) fn not_mir(function: &Function) -> Option<Refusal> {
    matches!(function.form, Form::Assembly | Form::Report).then_some(Refusal::NotMir)
}

/// The target of a function that may be rewritten.
pub(crate) fn rewritable(function: &Function) -> Result<Target, Refusal> {
    if let Some(refusal) = not_mir(function) {
        return Err(refusal);
    }
    if function.approximate && function.form != Form::Fragment {
        return Err(Refusal::NotUnderstood);
    }
    function.target().ok_or(Refusal::NoProcessor)
}

/// The remark that declines to reorder a function.
pub(crate) fn not_reorderable(function: &Function) -> Option<Remark> {
    not_mir(function)
        .or_else(|| function.approximate.then_some(Refusal::UnknownDependences))
        .or_else(|| FixedOrder::of_function(function).map(Refusal::FixedOrder))
        .map(Remark::from)
}
