use lanescope_analysis::Liveness;
use lanescope_ir::Function;
use lanescope_target::LaneMask;

use super::graph::{Edge, Graph};
use super::load::Load;
use super::region::{Node, Region, Regions};
use super::touches::{Touch, Touches};
use super::values::Values;

/// One region with all that holds in any legal order of it.
pub struct Dag {
    pub region: Region,
    pub graph: Graph,
    pub(super) touches: Touches,
    pub(super) values: Values,
}

/// Why a list of nodes is no legal order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It does not name each node once.
    NotAPermutation,
    Reverses(Edge),
}

impl Dag {
    /// Panics if there is no such region.
    pub fn new(function: &Function, liveness: &Liveness, regions: &Regions, index: usize) -> Self {
        let region = regions.all[index].clone();
        let touches = Touches::new(function, liveness, regions, &region);
        let graph = Graph::new(function, liveness, &region, &touches, &regions.manual_waits);
        Self { values: Values::new(&touches), region, graph, touches }
    }

    pub fn check(&self, order: &[Node]) -> Result<(), Refusal> {
        let mut positions = vec![usize::MAX; self.graph.nodes().len()];
        for (position, &node) in order.iter().enumerate() {
            *positions.get_mut(node as usize).ok_or(Refusal::NotAPermutation)? = position;
        }
        if order.len() != positions.len() || positions.contains(&usize::MAX) {
            return Err(Refusal::NotAPermutation);
        }
        let is_reversed = |edge: &&Edge| positions[edge.from as usize] > positions[edge.to as usize];
        self.graph.edges().iter().find(is_reversed).map_or(Ok(()), |edge| Err(Refusal::Reverses(*edge)))
    }

    /// The load at each instruction of a legal order.
    pub fn profile(&self, order: &[Node]) -> Vec<Load> {
        let locals = self.touches.locals.iter();
        let mut live =
            locals.fold(self.touches.untouched, |sum, local| sum + local.unit.over(local.live_out));
        let mut profile = Vec::with_capacity(order.len());
        self.recede(order, |node, lanes| {
            let (mut reading, mut writing) = (live, live);
            for touch in self.touches.of(node) {
                let (unit, below) = (self.touches.local(touch).unit, lanes[touch.local as usize]);
                let above = touch.recede(below);
                let early = if touch.early_clobber { touch.written } else { LaneMask::NONE };
                reading += unit.over(above | early) - unit.over(below);
                writing += unit.over(below | touch.written) - unit.over(below);
                live += unit.over(above) - unit.over(below);
            }
            profile.push(reading.max(writing));
        });
        profile.reverse();
        profile
    }

    pub fn peak(&self, order: &[Node]) -> Load {
        self.profile(order).into_iter().fold(Load::default(), Load::max)
    }

    /// Visits an order from the bottom, with the lanes of each local that are live below the node.
    pub(super) fn recede(&self, order: &[Node], mut visit: impl FnMut(Node, &[LaneMask])) {
        let mut lanes: Vec<LaneMask> = self.touches.locals.iter().map(|local| local.live_out).collect();
        for &node in order.iter().rev() {
            visit(node, &lanes);
            let recede =
                |touch: &Touch| lanes[touch.local as usize] = touch.recede(lanes[touch.local as usize]);
            self.touches.of(node).iter().for_each(recede);
        }
    }
}
