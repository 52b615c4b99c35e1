//! Why a transform may not touch a function at all.

use lanescope_ir::{Form, Function};
use lanescope_target::Target;

use crate::schedule::FixedOrder;
use crate::{Outcome, Remark};

/// The remark that declines assembly or a report. Assembly's waits and hazards are already fixed.
pub(crate) fn not_mir(function: &Function) -> Option<Remark> {
    let why = "Transforms rewrite MIR, and this is not MIR. Get it with `llc -stop-before=PASS`.";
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
    function.target().ok_or_else(unknown)
}

/// The remark that declines to reorder a function.
pub(crate) fn not_reorderable(function: &Function) -> Option<Remark> {
    let why =
        "Nothing is reordered: some of this function was not understood, so its dependences are not known.";
    not_mir(function)
        .or_else(|| function.approximate.then(|| Remark::about_function(Outcome::Declined, why)))
        .or_else(|| {
            let fixed = FixedOrder::of_function(function)?;
            Some(Remark::about_function(Outcome::Declined, fixed.explain()))
        })
}
