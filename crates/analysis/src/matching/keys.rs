//! Hashes of an instruction's surroundings, from the widest to the narrowest.

use cranelift_entity::SecondaryMap;
use lanescope_ir::Inst;

use super::graph::Graph;

/// Order matters: `mix(mix(h, a), b)` is not `mix(mix(h, b), a)`.
#[inline]
pub(super) fn mix(hash: u64, value: u64) -> u64 {
    let product = (hash.rotate_left(23) ^ value)
        .wrapping_add(0x632b_e59b_d9b4_e019)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (product ^ product >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// All the code that it is connected to, and the blocks that hold it.
    Everything,
    /// Both of the next two.
    Whole,
    /// Everything that its operands are computed from.
    Ancestors,
    /// Everything that its results go into.
    Descendants,
    /// The instructions up to three edges away, whichever operands the edges are.
    Wide,
    Near,
    /// Only itself.
    Shape,
    Family,
    Nothing,
}

type Table = SecondaryMap<Inst, u64>;

pub(super) struct Keys([Table; 9]);

impl Keys {
    pub fn new(graph: &Graph) -> Self {
        let shape = table(graph, |inst| graph.nodes[inst].shape);
        let family = table(graph, |inst| graph.nodes[inst].family);
        let placed = table(graph, |inst| mix(shape[inst], graph.nodes[inst].block_rank.into()));
        let everything = (0..2).fold(placed, |keys, _| ancestors(graph, &descendants(graph, &keys)));
        let (ancestors, descendants) = (ancestors(graph, &shape), descendants(graph, &shape));
        let whole = table(graph, |inst| mix(ancestors[inst], descendants[inst]));
        let near = widened(graph, &shape);
        let wide = widened(graph, &widened(graph, &near));
        Self([everything, whole, ancestors, descendants, wide, near, shape, family, Table::new()])
    }

    #[inline]
    pub fn get(&self, reach: Reach, inst: Inst) -> u64 {
        self.0[reach as usize][inst]
    }
}

fn table(graph: &Graph, key: impl Fn(Inst) -> u64) -> Table {
    let mut table = Table::with_capacity(graph.order.len());
    graph.order.iter().for_each(|inst| table[*inst] = key(*inst));
    table
}

/// A writer later in the order, as round a loop, counts by its shape alone.
fn ancestors(graph: &Graph, shape: &Table) -> Table {
    let mut keys = shape.clone();
    for &inst in &graph.order {
        let own = mix(shape[inst], graph.nodes[inst].inputs);
        keys[inst] = graph.reads(inst).iter().fold(own, |key, edge| mix(key, keys[edge.origin]));
    }
    keys
}

fn descendants(graph: &Graph, shape: &Table) -> Table {
    let mut keys = Table::new();
    for &inst in graph.order.iter().rev() {
        let key = mix(shape[inst], keys[inst]);
        keys[inst] = key;
        for edge in graph
            .reads(inst)
            .iter()
            .filter(|edge| graph.nodes[edge.writer].position < graph.nodes[inst].position)
        {
            keys[edge.writer] = keys[edge.writer].wrapping_add(mix(key, edge.operand.into()));
        }
    }
    keys
}

/// Takes in the neighbours one edge further away. Sums keep their order out of it.
fn widened(graph: &Graph, keys: &Table) -> Table {
    let mut around = Table::new();
    for edge in graph.order.iter().flat_map(|inst| graph.reads(*inst)) {
        around[edge.user] = around[edge.user].wrapping_add(mix(1, keys[edge.origin]));
        around[edge.origin] = around[edge.origin].wrapping_add(mix(2, keys[edge.user]));
    }
    table(graph, |inst| mix(keys[inst], around[inst]))
}
