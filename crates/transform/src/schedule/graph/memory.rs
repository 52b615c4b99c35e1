//! Dependences through memory and side effects.

use lanescope_ir::{Function, Inst};

use super::access::Access;
use super::effect::Effect;
use super::scopes::Scopes;
use super::{Dependence, Edges};
use crate::schedule::manual_waits::ManualWaits;
use crate::schedule::region::Node;

/// After this many pairs, one access is ordered with all the others and the count starts again.
/// That keeps the cost linear in a region with thousands of stores.
const MOST_PAIRS: usize = 1 << 20;

struct Store {
    /// Its position in [`Memory::accesses`].
    index: usize,
    /// One bit for each access that is known to stay above it.
    above: Vec<u64>,
}

pub(super) struct Memory<'a> {
    function: &'a Function,
    waits: &'a ManualWaits,
    scopes: Scopes<'a>,
    ordering_point: Option<Node>,
    /// What has come since `ordering_point`, and must stay above the next.
    held: Vec<Node>,
    /// What every later access stays below.
    fence: Option<(Node, Dependence)>,
    /// Since `fence`.
    accesses: Vec<(Node, Access<'a>)>,
    stores: Vec<Store>,
    pairs: usize,
}

impl<'a> Memory<'a> {
    pub fn new(function: &'a Function, waits: &'a ManualWaits) -> Self {
        Self {
            function,
            waits,
            scopes: Scopes::new(function),
            ordering_point: None,
            held: Vec::new(),
            fence: None,
            accesses: Vec::new(),
            stores: Vec::new(),
            pairs: 0,
        }
    }

    pub fn add(&mut self, inst: Inst, edges: &mut Edges) {
        match Effect::of(self.function, inst, self.waits) {
            Effect::None => {}
            Effect::BetweenOrderingPoints => {
                self.ordering_point.inspect(|point| edges.add(*point, Dependence::OrderingPoint));
                self.held.push(edges.to);
            }
            Effect::OrderingPoint => {
                self.held.drain(..).for_each(|node| edges.add(node, Dependence::OrderingPoint));
                self.ordering_point = Some(edges.to);
                self.raise_fence(Dependence::OrderingPoint, edges);
            }
            Effect::Access(_) if self.pairs > MOST_PAIRS => self.raise_fence(Dependence::Assumed, edges),
            Effect::Access(access) => self.add_access(access, edges),
        }
    }

    fn raise_fence(&mut self, why: Dependence, edges: &mut Edges) {
        let earlier = self.fence.replace((edges.to, why)).map(|(fence, _)| fence);
        self.accesses.drain(..).map(|(node, _)| node).chain(earlier).for_each(|node| edges.add(node, why));
        self.stores.clear();
        self.pairs = 0;
    }

    /// Looks from the nearest access upwards, and skips those that a store already holds above.
    fn add_access(&mut self, access: Access<'a>, edges: &mut Edges) {
        self.fence.inspect(|(fence, why)| edges.add(*fence, *why));
        let index = self.accesses.len();
        let mut above =
            vec![0u64; if access.stores || !self.stores.is_empty() { index.div_ceil(64) } else { 0 }];
        let mut order_after = |earlier: usize, implied: &[u64]| {
            let (node, other) = &self.accesses[earlier];
            if above[earlier / 64] >> (earlier % 64) & 1 == 0 && access.may_overlap(other, &mut self.scopes) {
                edges.add(*node, Dependence::Memory);
                above[earlier / 64] |= 1 << (earlier % 64);
                above.iter_mut().zip(implied).for_each(|(own, implied)| *own |= implied);
            }
        };
        self.stores.iter().rev().for_each(|store| order_after(store.index, &store.above));
        self.pairs += self.stores.len();
        if access.stores {
            (0..index)
                .filter(|earlier| !self.accesses[*earlier].1.stores)
                .for_each(|load| order_after(load, &[]));
            self.pairs += index;
            self.stores.push(Store { index, above });
        }
        self.accesses.push((edges.to, access));
    }
}
