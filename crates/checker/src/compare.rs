//! Holds the trace of a rewritten function against the original's.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kind::Kind;
use crate::symbol::Symbol;
use crate::walk::{Step, Trace};

/// How a rewrite changed the program. Lines are those of the rewritten text, except where noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// The blocks or their successors differ.
    ControlFlow,
    /// The original never gives this opcode these values.
    Value { line: u32 },
    /// An access or a barrier crossed a barrier.
    BarrierOrder { line: u32 },
    /// An access crossed a store that it may overlap.
    MemoryOrder { line: u32 },
    /// It uses a load that the original had waited for by then.
    Unwaited { line: u32 },
    /// The store or barrier on this line of the original is gone.
    Lost { line: u32 },
}

/// A rewrite may drop or repeat a computation or a load, but may make up none.
pub(crate) fn traces(before: &Trace, after: &Trace) -> Result<(), Difference> {
    let mut by_action: FxHashMap<Symbol, Vec<&Step>> = FxHashMap::default();
    for step in &before.steps {
        by_action.entry(step.action).or_default().push(step);
    }
    for step in &after.steps {
        find_original(step, by_action.get(&step.action).cloned().unwrap_or_default())?;
    }
    lost_effect(before, after).map_or(Ok(()), |line| Err(Difference::Lost { line }))
}

/// Narrows the original's steps with the same action, and names the test that leaves none.
fn find_original(step: &Step, mut candidates: Vec<&Step>) -> Result<(), Difference> {
    let line = step.line;
    let mut require = |holds: &dyn Fn(&Step) -> bool, otherwise| {
        candidates.retain(|original| holds(original));
        if candidates.is_empty() { Err(otherwise) } else { Ok(()) }
    };
    if step.kind != Kind::Move {
        require(&|_| true, Difference::Value { line })?;
        require(&|original| original.barriers == step.barriers, Difference::BarrierOrder { line })?;
        require(&|original| original.stores == step.stores, Difference::MemoryOrder { line })?;
    }
    if !step.unwaited.is_empty() {
        let was_as_early =
            |original: &Step| step.unwaited.iter().all(|load| original.unwaited.contains(load));
        require(&was_as_early, Difference::Unwaited { line })?;
    }
    Ok(())
}

/// The line of the first store or barrier that `after` lacks. One that it repeats needs no search:
/// the second follows a store or a barrier that the original does not have there.
fn lost_effect(before: &Trace, after: &Trace) -> Option<u32> {
    let kept: FxHashSet<Symbol> = after.steps.iter().map(Step::identity).collect();
    let mut effects = before.steps.iter().filter(|step| matches!(step.kind, Kind::Store | Kind::Barrier));
    effects.find(|step| !kept.contains(&step.identity())).map(|step| step.line)
}
