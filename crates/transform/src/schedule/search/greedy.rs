//! List schedulers. Each takes a legal order as its guide, and costs about one pass over the graph.

use std::collections::BinaryHeap;

use super::frontier::Frontier;
use super::problem::Problem;
use crate::schedule::load::{Gauge, Load};
use crate::schedule::region::Node;

#[derive(Clone, Copy, Debug)]
pub(super) enum Heuristic {
    /// Follows the guide.
    Guided,
    /// Computes each final result in turn, and its operands just before it.
    OnDemand,
    /// The same, with the operand that needs most registers first, as Sethi and Ullman would.
    HardestFirst,
    /// Takes the candidate that adds least, and among equals the first in the guide.
    Cheapest,
    /// Takes the candidate that adds least, and among equals the one most recently woken.
    CheapestRecent,
}

impl Heuristic {
    pub const ALL: [Self; 5] =
        [Self::Guided, Self::OnDemand, Self::HardestFirst, Self::Cheapest, Self::CheapestRecent];

    pub fn run(self, start: &Frontier<'_>, guide: &[Node], gauge: Gauge) -> Vec<Node> {
        let problem = start.problem;
        let mut ranks = vec![0; guide.len()];
        (0..).zip(guide).for_each(|(rank, node)| ranks[*node as usize] = rank);
        match self {
            Self::Guided => eagerly(start.clone(), guide),
            Self::OnDemand => {
                eagerly(start.clone(), &depth_first(problem, guide, |node| (0, ranks[node as usize])))
            }
            Self::HardestFirst => {
                let needs = needs(problem, guide, gauge);
                let key = |node: Node| (-needs[node as usize], ranks[node as usize]);
                eagerly(start.clone(), &depth_first(problem, guide, key))
            }
            Self::Cheapest => cheapest(start.clone(), gauge, |node, _| (0, -ranks[node as usize])),
            Self::CheapestRecent => {
                cheapest(start.clone(), gauge, |node, time| (time, -ranks[node as usize]))
            }
        }
    }
}

/// Follows `guide`, but places a node as soon as it is ready and adds nothing.
fn eagerly(mut frontier: Frontier<'_>, guide: &[Node]) -> Vec<Node> {
    let mut woken: Vec<Node> = guide.iter().rev().copied().filter(|node| frontier.is_ready(*node)).collect();
    for &next in guide {
        while let Some(node) = woken.pop() {
            if frontier.is_ready(node) && frontier.changes[node as usize].fits(Load::default()) {
                frontier.place(node, &mut woken);
            }
        }
        if !frontier.is_placed(next) {
            frontier.place(next, &mut woken);
        }
    }
    frontier.order
}

/// A post-order from the nodes that nothing follows, visiting predecessors by rising `key`.
fn depth_first(problem: &Problem, guide: &[Node], key: impl Fn(Node) -> (i32, i32)) -> Vec<Node> {
    let last_nodes = guide.iter().rev().filter(|node| problem.below.get(**node as usize).is_empty());
    let mut stack: Vec<(Node, bool)> = last_nodes.map(|node| (*node, false)).collect();
    let (mut order, mut is_entered) = (Vec::with_capacity(guide.len()), vec![false; guide.len()]);
    while let Some((node, is_complete)) = stack.pop() {
        if is_complete {
            order.push(node);
        } else if !std::mem::replace(&mut is_entered[node as usize], true) {
            stack.push((node, true));
            let first = stack.len();
            let pending =
                problem.above.get(node as usize).iter().filter(|above| !is_entered[**above as usize]);
            stack.extend(pending.map(|above| (*above, false)));
            stack[first..].sort_unstable_by_key(|(above, _)| std::cmp::Reverse(key(*above)));
        }
    }
    order
}

/// For each node, the registers that computing it would need beyond its result, were the graph a tree.
fn needs(problem: &Problem, guide: &[Node], gauge: Gauge) -> Vec<i32> {
    let (mut needs, mut results) = (vec![0i32; guide.len()], vec![0; guide.len()]);
    let mut is_open: Vec<bool> = problem.spans.iter().map(|span| !span.opens).collect();
    let mut operands = Vec::new();
    for node in guide.iter().map(|node| *node as usize) {
        for span in problem.spans_of.get(node).iter().map(|span| *span as usize) {
            if !std::mem::replace(&mut is_open[span], true) {
                results[node] += problem.spans[span].weight[gauge];
            }
        }
        operands.extend(
            problem.above.get(node).iter().map(|above| (needs[*above as usize], results[*above as usize])),
        );
        operands.sort_unstable();
        let (mut held, mut most) = (0i32, results[node]);
        for (need, result) in operands.drain(..).rev() {
            held = held.saturating_add(result);
            most = most.max(held.saturating_add(need));
        }
        needs[node] = most - results[node];
    }
    needs
}

/// `tie` ranks equal candidates, highest first, from the node and the time at which it woke.
fn cheapest(mut frontier: Frontier<'_>, gauge: Gauge, tie: impl Fn(Node, u32) -> (u32, i32)) -> Vec<Node> {
    let mut woken: Vec<Node> =
        (0..frontier.problem.len() as Node).filter(|node| frontier.is_ready(*node)).collect();
    let mut queue = BinaryHeap::new();
    loop {
        queue.extend(woken.drain(..).map(|node| {
            let change = frontier.changes[node as usize];
            let cost = 4 * change[gauge] + change[Gauge::Vector] + change[Gauge::Sgpr];
            (-cost, tie(node, frontier.order.len() as u32), node)
        }));
        match queue.pop() {
            Some((.., node)) if frontier.is_ready(node) => frontier.place(node, &mut woken),
            Some(_) => {}
            None => return frontier.order,
        }
    }
}
