//! A complete order with its load at every position, kept up to date as stretches are rearranged.

use std::ops::Range;

use super::problem::Problem;
use crate::schedule::load::Load;
use crate::schedule::region::Node;

/// In place of a span's first or last node, where it reaches past that end of the region.
pub(super) const OUTSIDE: Node = Node::MAX;

pub(super) struct Layout<'a> {
    pub problem: &'a Problem,
    pub order: Vec<Node>,
    positions: Vec<u32>,
    /// By span: the nodes that open and close it.
    pub ends: Vec<[Node; 2]>,
    /// By node.
    changes: Vec<Load>,
    /// By position, and one entry more.
    pub before: Vec<Load>,
}

impl<'a> Layout<'a> {
    pub fn new(problem: &'a Problem, order: Vec<Node>) -> Self {
        let count = order.len();
        let mut layout = Self {
            problem,
            order,
            positions: vec![0; count],
            ends: vec![[OUTSIDE; 2]; problem.spans.len()],
            changes: vec![Load::default(); count],
            before: vec![problem.entry; count + 1],
        };
        layout.refresh(0..count, 0..problem.spans.len() as u32);
        layout
    }

    #[inline]
    pub fn at(&self, position: usize) -> Load {
        self.problem.at(self.order[position], self.before[position], self.before[position + 1])
    }

    pub fn peak(&self) -> Load {
        (0..self.order.len()).fold(Load::default(), |peak, position| peak.max(self.at(position)))
    }

    /// Whether a span opens or closes within `stretch`. If not, no permutation of that can change it.
    pub fn has_end_in(&self, span: u32, stretch: &Range<usize>) -> bool {
        let mut positions =
            self.ends[span as usize].iter().filter_map(|end| self.positions.get(*end as usize));
        positions.any(|position| stretch.contains(&(*position as usize)))
    }

    /// Catches up after `order` has been permuted within `stretch`. `spans` are all those whose
    /// pins have changed places with each other.
    pub fn refresh(&mut self, stretch: Range<usize>, spans: impl Iterator<Item = u32>) {
        stretch.clone().for_each(|position| self.positions[self.order[position] as usize] = position as u32);
        for index in spans.map(|span| span as usize) {
            let span = &self.problem.spans[index];
            let positions = self.problem.pins.get(index).iter().map(|pin| self.positions[*pin as usize]);
            let (first, last) =
                positions.fold((u32::MAX, 0), |(first, last), at| (first.min(at), last.max(at)));
            let sides = [(span.opens, first, span.weight), (span.closes, last, -span.weight)];
            for (end, (is_inside, position, change)) in self.ends[index].iter_mut().zip(sides) {
                let node = self.order[position as usize];
                if is_inside && *end != node {
                    if let Some(old) = self.changes.get_mut(std::mem::replace(end, node) as usize) {
                        *old -= change;
                    }
                    self.changes[node as usize] += change;
                }
            }
        }
        for position in stretch {
            self.before[position + 1] = self.before[position] + self.changes[self.order[position] as usize];
        }
    }
}
