//! Who calls whom, and how figures spread from callees to callers.

use lanescope_ir::{Arrange, Function, Inst, Module};
use lanescope_target::OpcodeFlags;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A position among the module's functions.
    Defined(usize),
    External(String),
    Indirect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: Callee,
    /// The first instruction that makes this call.
    pub inst: Inst,
    /// Whether every call to it is a tail call.
    pub tail: bool,
}

pub struct CallGraph {
    calls: Vec<Vec<Call>>,
    callers: Vec<Vec<usize>>,
}

impl CallGraph {
    pub fn new(module: &Module) -> Self {
        // Of several dumps of one function, the last is nearest to the final code.
        let by_name: FxHashMap<&str, usize> =
            module.functions.iter().enumerate().map(|(index, function)| (&*function.name, index)).collect();
        let calls: Vec<Vec<Call>> =
            module.functions.iter().map(|caller| calls_of(caller, &by_name)).collect();
        let mut graph = Self { callers: vec![Vec::new(); calls.len()], calls };
        for caller in 0..graph.calls.len() {
            for callee in graph.defined_callees(caller).collect::<Vec<_>>() {
                graph.callers[callee].push(caller);
            }
        }
        graph
    }

    /// One entry for each distinct callee.
    pub fn calls(&self, caller: usize) -> &[Call] {
        &self.calls[caller]
    }

    pub fn defined_callees(&self, caller: usize) -> impl Iterator<Item = usize> {
        self.calls[caller].iter().filter_map(|call| match call.callee {
            Callee::Defined(callee) => Some(callee),
            _ => None,
        })
    }

    pub(super) fn is_called(&self, callee: usize) -> bool {
        !self.callers[callee].is_empty()
    }

    pub(super) fn calls_unknown(&self, caller: usize) -> bool {
        self.calls[caller].iter().any(|call| !matches!(call.callee, Callee::Defined(_)))
    }

    /// For each function, the one with the largest value among itself and all that it reaches.
    /// Flooding callers from the largest value down visits each edge once, cycles or not.
    pub(super) fn largest_reached(&self, value: impl Fn(usize) -> u32) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.calls.len()).collect();
        order.arrange_by_key(|&function| std::cmp::Reverse(value(function)));
        let mut largest = vec![usize::MAX; order.len()];
        for source in order {
            let mut work = vec![source];
            while let Some(function) = work.pop() {
                if largest[function] == usize::MAX {
                    largest[function] = if value(function) == value(source) { function } else { source };
                    work.extend(&self.callers[function]);
                }
            }
        }
        largest
    }

    /// Each function's callees without the edges that close a cycle, and an order with callees
    /// first. LLVM drops such an edge when it emits the caller, so document order decides which.
    pub(super) fn without_cycles(&self) -> (Vec<Vec<usize>>, Vec<usize>) {
        let count = self.calls.len();
        let mut kept: Vec<Vec<usize>> = Vec::with_capacity(count);
        let mut kept_callers: Vec<Vec<usize>> = vec![Vec::new(); count];
        for caller in 0..count {
            let mut above = FxHashSet::from_iter([caller]);
            let calls_earlier = self.defined_callees(caller).any(|callee| callee < caller);
            let mut work = Vec::from_iter(calls_earlier.then_some(caller));
            while let Some(function) = work.pop() {
                work.extend(kept_callers[function].iter().filter(|next| above.insert(**next)));
            }
            let callees: Vec<usize> =
                self.defined_callees(caller).filter(|callee| !above.contains(callee)).collect();
            callees.iter().for_each(|&callee| kept_callers[callee].push(caller));
            kept.push(callees);
        }
        let mut waiting: Vec<usize> = kept.iter().map(Vec::len).collect();
        let mut order: Vec<usize> = (0..count).filter(|&function| waiting[function] == 0).collect();
        for position in 0..count {
            for &caller in &kept_callers[order[position]] {
                waiting[caller] -= 1;
                order.extend((waiting[caller] == 0).then_some(caller));
            }
        }
        (kept, order)
    }
}

fn calls_of(function: &Function, by_name: &FxHashMap<&str, usize>) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    let mut positions = FxHashMap::default();
    for inst in function.layout().filter(|inst| function.is(*inst, OpcodeFlags::CALL)) {
        let callee = function.callee(inst).map_or(Callee::Indirect, |name| {
            by_name.get(name).map_or_else(|| Callee::External(name.into()), |index| Callee::Defined(*index))
        });
        let tail = function.is(inst, OpcodeFlags::RETURN);
        let position = *positions.entry(callee.clone()).or_insert(calls.len());
        match calls.get_mut(position) {
            Some(earlier) => earlier.tail &= tail,
            None => calls.push(Call { callee, inst, tail }),
        }
    }
    calls
}
