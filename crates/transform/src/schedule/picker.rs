//! Schedules a region one pick at a time, and says what each candidate would do to pressure.

use std::collections::BTreeSet;

use lanescope_analysis::{Direction, Liveness, Pressure, Tracker};
use lanescope_target::{Bank, LaneMask};

use super::dag::Dag;
use super::region::Node;
use super::touches::{Local, Touch};

/// What is live between the picked instructions and the rest, by four accounts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Estimates {
    /// LLVM's generic tracker. One live lane costs its whole class, `av_*` classes cost nothing,
    /// and registers that the region never names are missed.
    pub whole_class: Pressure,
    /// Virtual registers, with lanes from the live intervals of the old order.
    pub old_intervals: Pressure,
    /// Virtual registers, with lanes from the operands.
    pub operands: Pressure,
    /// Lanes from the operands, physical registers included.
    pub truth: Pressure,
}

/// A register's live lanes.
#[derive(Clone, Copy, Default)]
struct Lanes {
    exact: LaneMask,
    by_old_intervals: LaneMask,
}

impl Estimates {
    /// In the order of the fields.
    pub fn all(self) -> [Pressure; 4] {
        [self.whole_class, self.old_intervals, self.operands, self.truth]
    }

    fn replace(&mut self, local: &Local, old: Lanes, new: Lanes) {
        let class = |lanes: Lanes| if lanes.exact.is_empty() { 0 } else { local.lanes.dwords() };
        self.whole_class.replace(local.bank.filter(|bank| *bank != Bank::Av), class(old), class(new));
        self.truth.replace(local.bank, old.exact.dwords(), new.exact.dwords());
        let bank = local.bank.filter(|_| local.is_virtual());
        self.operands.replace(bank, old.exact.dwords(), new.exact.dwords());
        self.old_intervals.replace(bank, old.by_old_intervals.dwords(), new.by_old_intervals.dwords());
    }
}

pub struct Picker<'a> {
    dag: &'a Dag,
    direction: Direction,
    picks: Vec<Node>,
    ready: BTreeSet<Node>,
    /// By node: the dependences that still hold it back.
    waiting: Vec<usize>,
    /// By value: its readers that are not picked yet. Going down, it dies with the last.
    unread: Vec<usize>,
    lanes: Vec<Lanes>,
    estimates: Estimates,
}

impl<'a> Picker<'a> {
    /// [`Direction::Upward`] fills the region from the bottom.
    pub fn new(dag: &'a Dag, liveness: &Liveness, direction: Direction) -> Self {
        let upward = direction == Direction::Upward;
        let nodes = dag.graph.nodes();
        let mut edge = Tracker::before(liveness, dag.region.point(if upward { nodes.end - 1 } else { 0 }));
        if upward {
            edge.advance(dag.region.point(nodes.end - 1));
        }
        let virtual_lanes: Vec<_> =
            edge.live().filter(|live| liveness.registers.is_virtual(live.reg)).collect();
        let operands = liveness.cost(virtual_lanes);

        let mut named = Estimates::default();
        let lanes = dag.touches.locals.iter().map(|local| {
            let exact = if upward { local.live_out } else { local.live_in };
            let lanes = Lanes { exact, by_old_intervals: exact };
            named.replace(local, Lanes::default(), lanes);
            lanes
        });
        let lanes = lanes.collect();
        let holding_back = |node| if upward { dag.graph.below(node) } else { dag.graph.above(node) }.len();
        Self {
            dag,
            direction,
            picks: Vec::new(),
            ready: nodes.clone().filter(|node| holding_back(*node) == 0).collect(),
            waiting: nodes.map(holding_back).collect(),
            unread: (0..dag.values.all.len()).map(|value| dag.values.readers.get(value).len()).collect(),
            lanes,
            estimates: Estimates { old_intervals: operands, operands, truth: edge.pressure(), ..named },
        }
    }

    pub fn picks(&self) -> &[Node] {
        &self.picks
    }

    /// The nodes that may be picked next, in the order of the input.
    pub fn ready(&self) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator {
        self.ready.iter().copied()
    }

    pub fn estimates(&self) -> Estimates {
        self.estimates
    }

    /// What [`Self::estimates`] would be after picking a ready node. It looks only at the node's
    /// own operands.
    pub fn speculate(&self, node: Node) -> Estimates {
        let (touches, mut estimates) = (&self.dag.touches, self.estimates);
        for (index, touch) in touches.range(node).zip(touches.of(node)) {
            estimates.replace(
                touches.local(touch),
                self.lanes[touch.local as usize],
                self.lanes_past(index, touch),
            );
        }
        estimates
    }

    /// Returns false, and changes nothing, if the node is not ready.
    pub fn pick(&mut self, node: Node) -> bool {
        if !self.ready.remove(&node) {
            return false;
        }
        let Dag { touches, values, graph, .. } = self.dag;
        self.estimates = self.speculate(node);
        for (index, touch) in touches.range(node).zip(touches.of(node)) {
            self.lanes[touch.local as usize] = self.lanes_past(index, touch);
            values.read_by(index).iter().for_each(|value| self.unread[*value as usize] -= 1);
        }
        let upward = self.direction == Direction::Upward;
        for edge in if upward { graph.above(node) } else { graph.below(node) } {
            let next = if upward { edge.from } else { edge.to };
            self.waiting[next as usize] -= 1;
            if self.waiting[next as usize] == 0 {
                self.ready.insert(next);
            }
        }
        self.picks.push(node);
        true
    }

    /// The whole region from the top: the picks at their end, and the rest as the input has them.
    pub fn order(&self) -> Vec<Node> {
        let is_left = |node: &Node| self.waiting[*node as usize] > 0 || self.ready.contains(node);
        let (left, picks) = (self.dag.graph.nodes().filter(is_left), self.picks.iter().copied());
        match self.direction {
            Direction::Upward => left.chain(picks.rev()).collect(),
            Direction::Downward => picks.chain(left).collect(),
        }
    }

    fn lanes_past(&self, index: usize, touch: &Touch) -> Lanes {
        let Lanes { exact, by_old_intervals } = self.lanes[touch.local as usize];
        if self.direction == Direction::Upward {
            let was_live =
                if touch.named.is_empty() { LaneMask::NONE } else { touch.recede(touch.old_live_after) };
            return Lanes {
                exact: touch.recede(exact),
                by_old_intervals: (by_old_intervals - touch.written) | was_live,
            };
        }
        let Dag { touches, values, .. } = self.dag;
        // The lanes of those values that outlive `readers` more reads.
        let outliving = |list: &[u32], readers: usize| {
            list.iter().fold(LaneMask::NONE, |lanes, &value| {
                let data = values.all[value as usize];
                let lives = data.live_out || self.unread[value as usize] > readers;
                if lives { lanes | touches.cells[data.cell] } else { lanes }
            })
        };
        let kept = (exact - touch.read) | outliving(values.read_by(index), 1);
        Lanes {
            exact: (kept - touch.written) | outliving(values.written_by(index), 0),
            by_old_intervals: (by_old_intervals | touch.written) & touch.old_live_after,
        }
    }
}
