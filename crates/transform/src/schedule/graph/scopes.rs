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
    let avoided: Vec<u32> = tuple(function, avoided)?.collect::<Option<_>>()?;
    let mut covered_domains = FxHashMap::default();
    for scope in tuple(function, within)? {
        let domain = tuple(function, scope?)?.nth(1)??;
        *covered_domains.entry(domain).or_insert(true) &= avoided.contains(&scope?);
    }
    Some(covered_domains.into_values().any(|covered| covered))
}

/// The items of `!number = !{…}`: `None` for one that is not a numbered node.
fn tuple(function: &Function, number: u32) -> Option<impl Iterator<Item = Option<u32>>> {
    let tuples = &function.header.metadata_tuples;
    let (_, items) = tuples[tuples.binary_search_by_key(&number, |tuple| tuple.0).ok()?];
    Some(function.text(items).split(", ").map(|item| item.strip_prefix('!')?.parse().ok()))
}
