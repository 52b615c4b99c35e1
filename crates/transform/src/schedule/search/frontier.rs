//! A partial order, with what each remaining node would do to the load if it came next.

use super::problem::Problem;
use crate::schedule::load::Load;
use crate::schedule::region::Node;

#[derive(Clone)]
pub(super) struct Frontier<'a> {
    pub problem: &'a Problem,
    pub order: Vec<Node>,
    pub live: Load,
    /// By node: the change in `live` if it came next. It only falls as others are placed.
    pub changes: Vec<Load>,
    /// By node: its unplaced predecessors, or [`PLACED`].
    waiting: Vec<u32>,
    /// By span: how many pins are not placed, and the XOR of them, which names the last.
    left: Vec<(u32, Node)>,
}

const PLACED: u32 = u32::MAX;

impl<'a> Frontier<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut changes = vec![Load::default(); problem.len()];
        let left = problem.spans.iter().enumerate().map(|(index, span)| {
            let pins = problem.pins.get(index);
            if span.opens {
                pins.iter().for_each(|pin| changes[*pin as usize] += span.weight);
            } else if let [only] = pins {
                changes[*only as usize] -= span.weight;
            }
            (pins.len() as u32, pins.iter().fold(0, |all, pin| all ^ pin))
        });
        let left = left.collect();
        let waiting = (0..problem.len()).map(|node| problem.above.get(node).len() as u32).collect();
        Self {
            problem,
            order: Vec::with_capacity(problem.len()),
            live: problem.entry,
            changes,
            waiting,
            left,
        }
    }

    pub fn is_ready(&self, node: Node) -> bool {
        self.waiting[node as usize] == 0
    }

    pub fn is_placed(&self, node: Node) -> bool {
        self.waiting[node as usize] == PLACED
    }

    /// The load at `node` if it came next.
    pub fn at(&self, node: Node) -> Load {
        self.problem.at(node, self.live, self.live + self.changes[node as usize])
    }

    /// Adds to `woken` each node that becomes ready, or is ready and becomes cheaper.
    pub fn place(&mut self, node: Node, woken: &mut Vec<Node>) {
        self.order.push(node);
        self.live += self.changes[node as usize];
        self.waiting[node as usize] = PLACED;
        for &span in self.problem.spans_of.get(node as usize) {
            let left = &mut self.left[span as usize];
            *left = (left.0 - 1, left.1 ^ node);
            self.relieved(span, node, |frontier, pin, weight| {
                frontier.changes[pin as usize] -= weight;
                woken.extend(frontier.is_ready(pin).then_some(pin));
            });
        }
        for &next in self.problem.below.get(node as usize) {
            self.waiting[next as usize] -= 1;
            woken.extend(self.is_ready(next).then_some(next));
        }
    }

    /// Takes back the latest [`Self::place`].
    pub fn undo(&mut self) {
        let Some(node) = self.order.pop() else { return };
        self.problem.below.get(node as usize).iter().for_each(|next| self.waiting[*next as usize] += 1);
        for &span in self.problem.spans_of.get(node as usize) {
            self.relieved(span, node, |frontier, pin, weight| frontier.changes[pin as usize] += weight);
            let left = &mut self.left[span as usize];
            *left = (left.0 + 1, left.1 ^ node);
        }
        self.waiting[node as usize] = 0;
        self.live -= self.changes[node as usize];
    }

    /// Visits the pins that need no longer open a span, or that now close it, with `placed` placed.
    #[inline]
    fn relieved(&mut self, index: u32, placed: Node, mut visit: impl FnMut(&mut Self, Node, Load)) {
        let (span, pins) = (&self.problem.spans[index as usize], self.problem.pins.get(index as usize));
        let (left, last) = self.left[index as usize];
        if span.opens && left as usize + 1 == pins.len() {
            pins.iter().filter(|pin| **pin != placed).for_each(|pin| visit(self, *pin, span.weight));
        }
        if span.closes && left == 1 {
            visit(self, last, span.weight);
        }
    }
}
