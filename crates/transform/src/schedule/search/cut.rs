//! The least load at one node over all orders, as a maximum flow.
//!
//! The source's side of a cut is the set of nodes that have run. Unlimited arcs from each node to
//! its predecessors keep that set legal, and each span is one arc that is cut when the span has
//! pins on both sides.

use lanescope_analysis::Grouped;

use super::problem::Problem;
use crate::schedule::load::Gauge;
use crate::schedule::region::Node;

const UNLIMITED: i32 = i32::MAX / 2;
const UNREACHED: u32 = u32::MAX;

pub(super) struct Network<'a> {
    problem: &'a Problem,
    through: i32,
    /// Arcs come in pairs, so that `arc ^ 1` is the reverse of `arc`.
    heads: Vec<u32>,
    capacities: Vec<i32>,
    arcs_from: Grouped<u32>,
    /// Stand for what is above the region and below it.
    top: u32,
    bottom: u32,
    // The state of one flow.
    spare: Vec<i32>,
    is_sink: Vec<bool>,
    depths: Vec<u32>,
    next_arcs: Vec<u32>,
}

impl<'a> Network<'a> {
    pub fn new(problem: &'a Problem, gauge: Gauge) -> Self {
        let (top, bottom) = (problem.len() as u32, problem.len() as u32 + 1);
        let (mut heads, mut capacities) = (Vec::new(), Vec::new());
        let mut link = |from: u32, to: u32, capacity: i32| {
            heads.extend([to, from]);
            capacities.extend([capacity, 0]);
        };
        for node in 0..top {
            problem.above.get(node as usize).iter().for_each(|above| link(node, *above, UNLIMITED));
        }
        let mut vertices = bottom + 1;
        for (index, span) in problem.spans.iter().enumerate().filter(|(_, span)| span.weight[gauge] > 0) {
            let (opened, pending) = (vertices, vertices + 1);
            vertices += 2;
            link(opened, pending, span.weight[gauge]);
            let pins = problem.pins.get(index);
            if span.opens { pins } else { std::slice::from_ref(&top) }
                .iter()
                .for_each(|pin| link(*pin, opened, UNLIMITED));
            if span.closes { pins } else { std::slice::from_ref(&bottom) }
                .iter()
                .for_each(|pin| link(pending, *pin, UNLIMITED));
        }
        let arcs: Vec<u32> = (0..heads.len() as u32).collect();
        let vertices = vertices as usize;
        Self {
            problem,
            through: problem.through(gauge),
            arcs_from: Grouped::by(vertices, &arcs, |arc| (heads[*arc as usize ^ 1] as usize, *arc)),
            heads,
            capacities,
            top,
            bottom,
            spare: Vec::new(),
            is_sink: vec![false; vertices],
            depths: vec![0; vertices],
            next_arcs: vec![0; vertices],
        }
    }

    /// The least load just before `node`, or just after it. If the steps run out the figure is
    /// lower, and still a bound.
    pub fn least_load(&mut self, node: Node, is_written: bool, steps: &mut i64) -> i32 {
        let (above, below) = (self.problem.above.get(node as usize), self.problem.below.get(node as usize));
        let own = std::slice::from_ref(&node);
        let (mut sources, mut sinks) =
            if is_written { (own.to_vec(), below.to_vec()) } else { (above.to_vec(), own.to_vec()) };
        sources.push(self.top);
        self.is_sink.fill(false);
        self.is_sink[self.bottom as usize] = true;
        while let Some(sink) = sinks.pop() {
            if !std::mem::replace(&mut self.is_sink[sink as usize], true) {
                sinks.extend(self.problem.below.get(sink as usize));
            }
        }
        self.spare.clone_from(&self.capacities);
        let mut flow = 0;
        while *steps > 0 {
            *steps -= 2 * self.heads.len() as i64;
            self.measure_depths(&sources);
            self.next_arcs.fill(0);
            match sources.iter().map(|source| self.saturate(*source, steps)).sum::<i32>() {
                0 => break,
                more => flow += more,
            }
        }
        self.through + flow
    }

    fn measure_depths(&mut self, sources: &[u32]) {
        self.depths.fill(UNREACHED);
        sources.iter().for_each(|source| self.depths[*source as usize] = 0);
        let mut queue = std::collections::VecDeque::from_iter(sources.iter().map(|source| *source as usize));
        while let Some(vertex) = queue.pop_front() {
            for arc in self.arcs_from.get(vertex).iter().map(|arc| *arc as usize) {
                let head = self.heads[arc] as usize;
                if self.spare[arc] > 0 && self.depths[head] == UNREACHED {
                    self.depths[head] = self.depths[vertex] + 1;
                    queue.extend((!self.is_sink[head]).then_some(head));
                }
            }
        }
    }

    /// Sends all the flow that it can from one source along arcs that lead deeper.
    fn saturate(&mut self, source: u32, steps: &mut i64) -> i32 {
        let (mut path, mut sent) = (Vec::<usize>::new(), 0);
        loop {
            let vertex = path.last().map_or(source, |arc| self.heads[*arc]) as usize;
            if self.is_sink[vertex] {
                let amount = path.iter().map(|arc| self.spare[*arc]).min().unwrap_or(0);
                for &arc in &path {
                    self.spare[arc] -= amount;
                    self.spare[arc ^ 1] += amount;
                }
                sent += amount;
                *steps -= path.len() as i64;
                if *steps <= 0 {
                    return sent;
                }
                path.truncate(path.iter().position(|arc| self.spare[*arc] == 0).unwrap_or(0));
            } else if let Some(arc) =
                self.arcs_from.get(vertex).get(self.next_arcs[vertex] as usize).map(|arc| *arc as usize)
            {
                if self.spare[arc] > 0 && self.depths[self.heads[arc] as usize] == self.depths[vertex] + 1 {
                    path.push(arc);
                } else {
                    self.next_arcs[vertex] += 1;
                }
            } else if let Some(arc) = path.pop() {
                self.next_arcs[self.heads[arc ^ 1] as usize] += 1;
            } else {
                return sent;
            }
        }
    }
}
