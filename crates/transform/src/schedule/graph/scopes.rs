//! `!alias.scope` and `!noalias`, which `restrict` pointers leave on memory operands.

use lanescope_ir::Function;
use rustc_hash::FxHashMap;

/// The numbers of a memory operand's two scope lists.
#[derive(Clone, Copy, Default)]
pub(super) struct ScopeLists {
    pub within: Option<u32>,
    pub apart_from: Option<u32>,
}

pub(super) struct Scopes<'a> {
    function: &'a Function,
    answers: FxHashMap<(u32, u32), bool>,
}

impl<'a> Scopes<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self { function, answers: FxHashMap::default() }
    }

    pub fn are_apart(&mut self, one: ScopeLists, other: ScopeLists) -> bool {
        let function = self.function;
        [one.within.zip(other.apart_from), other.within.zip(one.apart_from)].into_iter().flatten().any(
            |lists| *self.answers.entry(lists).or_insert_with(|| excludes(function, lists).unwrap_or(false)),
        )
    }
}

/// Whether, in some domain, every scope that one access is within is a scope that the other avoids.
fn excludes(function: &Function, (within, avoided): (u32, u32)) -> Option<bool> {
    let lists = &function.header.alias_scopes;
    let avoided = lists.get(&avoided)?;
    let mut covered_domains = FxHashMap::default();
    for scope in lists.get(&within)? {
        *covered_domains.entry(scope.domain).or_insert(true) &= avoided.contains(scope);
    }
    Some(covered_domains.into_values().any(|covered| covered))
}
