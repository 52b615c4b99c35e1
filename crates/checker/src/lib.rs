//! Checks that a rewritten function does what the original did. Only tests use it.
//!
//! Both versions run symbolically along the same paths, and their traces are compared. It knows
//! nothing of liveness, regions or dependence graphs, and must never depend on `transform` or
//! `analysis`: a rule that is wrong there has to be written wrongly a second time to pass here.

mod compare;
mod footprint;
mod kind;
mod paths;
mod registers;
mod symbol;
mod waits;
mod walk;

use lanescope_ir::{Function, Module};

pub use compare::Difference;
use walk::Trace;

/// The first difference that any path shows.
pub fn check(before: &Function, after: &Function) -> Result<(), Difference> {
    let successors = |function: &Function| -> Vec<_> {
        function.blocks.values().map(|block| block.successors.clone()).collect()
    };
    if successors(before) != successors(after) {
        return Err(Difference::ControlFlow);
    }
    for path in paths::covering(before) {
        compare::traces(&Trace::along(before, &path), &Trace::along(after, &path))?;
    }
    Ok(())
}

/// Panics with the first difference and its line, unless each function does what it did.
#[track_caller]
pub fn assert_equivalent(before: &Module, after: &Module) {
    assert_eq!(before.functions.len(), after.functions.len(), "the number of functions changed");
    for (old, new) in before.functions.iter().zip(&after.functions) {
        if let Err(difference) = check(old, new) {
            panic!(
                "{}: {difference:?}\nbefore:\n{}\nafter:\n{}",
                old.name,
                old.text(old.body),
                new.text(new.body)
            );
        }
    }
}

/// The lines that may use a load's result before a wait has covered it. Code that llc has finished
/// has none, except where it knows that a load into LDS fills some other part.
pub fn unwaited_lines(function: &Function) -> Vec<u32> {
    let traces = paths::covering(function).into_iter().map(|path| Trace::along(function, &path));
    let early_steps = traces.flat_map(|trace| trace.steps).filter(|step| !step.unwaited.is_empty());
    let mut lines: Vec<u32> = early_steps.map(|step| step.line).collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}
