//! Exact search: depth first over the sets of placed nodes, under a falling ceiling.

use rustc_hash::FxHashSet;

use super::Goal;
use super::frontier::Frontier;
use super::problem::Problem;
use crate::schedule::load::Load;
use crate::schedule::region::Node;

pub(super) const MOST_NODES: usize = u128::BITS as usize;

pub(super) struct Outcome {
    /// The best order that beat the ceiling, with its peak in the goal's gauge.
    pub best: Option<(Vec<Node>, i32)>,
    /// Whether the search ran to its end, so that nothing is better.
    pub is_proven: bool,
}

/// Looks for orders whose peak is below `ceiling`, down to `floor`, for at most `steps`.
pub(super) fn search(problem: &Problem, goal: Goal, ceiling: i32, floor: i32, steps: &mut i64) -> Outcome {
    let mut limit = goal.caps;
    limit[goal.gauge] = ceiling - 1;
    let most = problem.spans.iter().fold(problem.entry, |sum, span| sum + span.weight)
        + problem.extras.iter().flatten().fold(Load::default(), |most, extra| most.max(*extra));
    let mut searcher = Searcher {
        frontier: Frontier::new(problem),
        limit,
        harmless: most.zip(limit, |most, limit| if most <= limit { i32::MAX } else { 0 }),
        dead_ends: FxHashSet::default(),
        woken: Vec::new(),
        steps,
    };
    let ready = (0..problem.len() as Node).filter(|node| searcher.frontier.is_ready(*node));
    let ready = ready.fold(0, |set, node| set | 1 << node);
    let mut best = None;
    // A dead end under one ceiling is one under every lower ceiling.
    while searcher.limit[goal.gauge] >= floor && searcher.complete(0, ready) {
        let order = searcher.frontier.order.clone();
        let mut peak = 0;
        for &node in order.iter().rev() {
            searcher.frontier.undo();
            peak = peak.max(searcher.frontier.at(node)[goal.gauge]);
        }
        searcher.limit[goal.gauge] = peak - 1;
        best = Some((order, peak));
    }
    Outcome { best, is_proven: *searcher.steps > 0 }
}

struct Searcher<'a> {
    frontier: Frontier<'a>,
    limit: Load,
    /// A change that fits this raises no gauge that could reach its limit.
    harmless: Load,
    dead_ends: FxHashSet<u128>,
    woken: Vec<Node>,
    steps: &'a mut i64,
}

impl Searcher<'_> {
    /// Completes the frontier's order within the limit, or leaves it as it was.
    fn complete(&mut self, placed: u128, ready: u128) -> bool {
        if ready == 0 {
            return true;
        }
        *self.steps -= 16 + 2 * i64::from(ready.count_ones());
        let fitting = members(ready).filter(|node| self.frontier.at(*node).fits(self.limit));
        // The load of a set is submodular. So a node that fits and adds nothing can go first in
        // any completion without raising it, and no other choice need be tried.
        let free = fitting.clone().find(|node| self.frontier.changes[*node as usize].fits(self.harmless));
        if free.is_none() && self.dead_ends.contains(&placed) {
            return false;
        }
        let choices = free.map_or_else(|| fitting.fold(0, |set, node| set | 1 << node), |node| 1 << node);
        for node in members(choices) {
            if *self.steps <= 0 {
                return false;
            }
            self.frontier.place(node, &mut self.woken);
            let ready = self.woken.drain(..).fold(ready & !(1 << node), |set, node| set | 1 << node);
            if self.complete(placed | 1 << node, ready) {
                return true;
            }
            self.frontier.undo();
        }
        if free.is_none() {
            self.dead_ends.insert(placed);
        }
        false
    }
}

fn members(set: u128) -> impl Iterator<Item = Node> + Clone {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(u128::trailing_zeros)
}
