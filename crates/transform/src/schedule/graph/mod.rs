//! What forbids a reorder. An order is legal exactly when every edge points forwards in it.

mod access;
mod barriers;
mod effect;
mod memory;
mod registers;
mod scopes;

use std::ops::Range;

use lanescope_analysis::{Grouped, Liveness, Register};
use lanescope_ir::Function;

use super::fixed_order::FixedOrder;
use super::manual_waits::ManualWaits;
use super::region::{Node, Region};
use super::touches::Touches;

/// Why one instruction must stay above another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    ReadAfterWrite(Register),
    WriteAfterRead(Register),
    WriteAfterWrite(Register),
    /// One stores, and nothing proves the two accesses apart.
    Memory,
    /// One has side effects, is volatile or atomic, or does not say what memory it touches.
    OrderingPoint,
    /// One is a `SCHED_BARRIER` with this mask.
    Barrier(u32),
    /// There are too many pairs to compare, so the two are kept in order unexamined.
    Assumed,
    /// Nothing in the region may move.
    Fixed(FixedOrder),
}

impl Dependence {
    /// A clause about the two instructions, without its full stop.
    pub fn describe(self, function: &Function) -> String {
        let name = |register: Register| register.name(function);
        match self {
            Self::ReadAfterWrite(reg) => format!("the earlier writes {}, which the later reads", name(reg)),
            Self::WriteAfterRead(reg) => {
                format!("the earlier reads {}, which the later overwrites", name(reg))
            }
            Self::WriteAfterWrite(reg) => format!("both write {}", name(reg)),
            Self::Memory => "one is a store, and they may touch the same memory".into(),
            Self::OrderingPoint => {
                "one has side effects, is volatile or atomic, or has no memory operand".into()
            }
            Self::Assumed => "the region has too many accesses to tell them all apart".into(),
            Self::Fixed(fixed) => fixed.reason().into(),
            Self::Barrier(mask) => {
                format!("SCHED_BARRIER mask {mask:#x} does not let this kind of instruction cross")
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub why: Dependence,
}

pub struct Graph {
    count: Node,
    above: Grouped<Edge>,
    below: Grouped<Edge>,
}

impl Graph {
    pub(super) fn new(
        function: &Function,
        liveness: &Liveness,
        region: &Region,
        touches: &Touches,
        waits: &ManualWaits,
    ) -> Self {
        let count = region.nodes().end;
        let mut edges = Edges { all: Vec::new(), to: 0, latest: vec![0; count as usize] };
        let mut registers = registers::Registers::new(touches);
        let mut memory = memory::Memory::new(function, waits);
        let mut barriers = barriers::Barriers::default();
        for node in region.nodes() {
            edges.to = node;
            registers.add(&mut edges);
            for &inst in liveness.points.insts(region.point(node)) {
                barriers.add(function, inst, &mut edges);
                memory.add(inst, &mut edges);
            }
            if let Some((fixed, previous)) = region.fixed_order.zip(node.checked_sub(1)) {
                edges.add(previous, Dependence::Fixed(fixed));
            }
        }
        let by = |end: fn(&Edge) -> Node| {
            Grouped::by(count as usize, &edges.all, |edge| (end(edge) as usize, *edge))
        };
        Self { count, above: by(|edge| edge.to), below: by(|edge| edge.from) }
    }

    pub fn nodes(&self) -> Range<Node> {
        0..self.count
    }

    /// The edges that end at `node`.
    pub fn above(&self, node: Node) -> &[Edge] {
        self.above.get(node as usize)
    }

    /// The edges that start at `node`.
    pub fn below(&self, node: Node) -> &[Edge] {
        self.below.get(node as usize)
    }

    /// Whether some accesses keep their order only because nothing proves them apart.
    pub fn orders_accesses(&self) -> bool {
        self.edges().iter().any(|edge| edge.why == Dependence::Memory)
    }

    pub fn edges(&self) -> &[Edge] {
        self.above.all()
    }
}

/// Collects the edges into one node at a time, keeping the first reason for each pair.
struct Edges {
    all: Vec<Edge>,
    to: Node,
    /// The latest node that each node has an edge to.
    latest: Vec<Node>,
}

impl Edges {
    fn add(&mut self, from: Node, why: Dependence) {
        if from != self.to && std::mem::replace(&mut self.latest[from as usize], self.to) != self.to {
            self.all.push(Edge { from, to: self.to, why });
        }
    }
}
