//! A figure that no order of a region gets below.
//!
//! When a node runs, all its ancestors have run and none of its descendants has. So the least load
//! over all such states bounds the peak, whichever node is asked. That least load is a minimum cut.

use lanescope_ir::Arrange;

use super::cut::Network;
use super::layout::Layout;
use super::problem::Problem;
use crate::schedule::load::Gauge;
use crate::schedule::region::Node;

/// How many nodes are screened at once: one for each bit.
const BATCH: usize = u64::BITS as usize;

/// The bound that costs nothing to find: either end of the region, or its largest unread result.
pub(super) fn local(problem: &Problem, gauge: Gauge) -> i32 {
    let extra = problem.extras.iter().flatten().map(|extra| extra[gauge]).max().unwrap_or(0);
    problem.entry[gauge].max(problem.exit[gauge]).max(problem.through(gauge) + extra)
}

/// Raises `known` by asking the nodes that are under most load in `layout`: no other can raise it
/// further than its load there. It screens many, and finds the cut at the most promising.
pub(super) fn by_cuts(layout: &Layout<'_>, gauge: Gauge, known: i32, steps: &mut i64) -> i32 {
    let problem = layout.problem;
    let at = |position: usize| layout.at(position)[gauge];
    let mut high: Vec<usize> = (0..problem.len()).filter(|position| at(*position) > known).collect();
    high.arrange_by_key(|position| -at(*position));
    // Half of them are the highest, and half are spread over the rest.
    let half = (*steps / 64 / problem.len() as i64).clamp(1, 64) as usize * BATCH / 2;
    let stride = high.len().saturating_sub(half).div_ceil(half).max(1);
    let sample: Vec<usize> =
        high.iter().take(half).chain(high.iter().skip(half).step_by(stride)).copied().collect();

    let mut screened = Vec::new();
    for batch in sample.chunks(BATCH) {
        let nodes: Vec<Node> = batch.iter().map(|position| layout.order[*position]).collect();
        let forced = forced_loads(layout, &nodes, gauge);
        *steps -= 8 * problem.len() as i64;
        for (&position, sides) in batch.iter().zip(forced) {
            screened.extend(
                [false, true].map(|is_written| (sides[usize::from(is_written)], position, is_written)),
            );
        }
    }
    let mut bound = screened.iter().map(|entry| entry.0).fold(known, i32::max);
    screened.arrange_by_key(|&(forced, position, _)| (-forced, -at(position)));
    let mut network = None;
    for (_, position, is_written) in screened {
        let (node, side) = (layout.order[position], usize::from(is_written));
        let extra = problem.extras[node as usize][side][gauge];
        if *steps > 0 && layout.before[position + side][gauge] + extra > bound {
            let network = network.get_or_insert_with(|| Network::new(problem, gauge));
            bound = bound.max(network.least_load(node, is_written, steps) + extra);
        }
    }
    bound
}

/// For each of up to 64 nodes, the load that is certain while it reads and once it has written:
/// spans that must have opened and cannot have closed.
fn forced_loads(layout: &Layout<'_>, nodes: &[Node], gauge: Gauge) -> Vec<[i32; 2]> {
    let problem = layout.problem;
    let mut own = vec![0u64; problem.len()];
    nodes.iter().enumerate().for_each(|(bit, node)| own[*node as usize] = 1 << bit);
    // By node: the asked nodes that it must precede, and those that it must follow.
    let (mut precedes, mut follows) = (vec![0u64; problem.len()], vec![0u64; problem.len()]);
    let gather = |sets: &[u64], nodes: &[Node]| {
        nodes.iter().fold(0, |all, node| all | sets[*node as usize] | own[*node as usize])
    };
    for node in layout.order.iter().map(|node| *node as usize) {
        follows[node] = gather(&follows, problem.above.get(node));
    }
    for node in layout.order.iter().rev().map(|node| *node as usize) {
        precedes[node] = gather(&precedes, problem.below.get(node));
    }

    let through = problem.through(gauge);
    let mut loads: Vec<[i32; 2]> =
        nodes.iter().map(|node| problem.extras[*node as usize].map(|extra| extra[gauge] + through)).collect();
    for (index, span) in problem.spans.iter().enumerate().filter(|(_, span)| span.weight[gauge] > 0) {
        let any = |sets: &[u64]| problem.pins.get(index).iter().fold(0, |all, pin| all | sets[*pin as usize]);
        let opened = if span.opens { any(&precedes) } else { u64::MAX };
        let pending = if span.closes { any(&follows) } else { u64::MAX };
        for (side, mut set) in
            [opened & (pending | any(&own)), (opened | any(&own)) & pending].into_iter().enumerate()
        {
            while set != 0 {
                loads[set.trailing_zeros() as usize][side] += span.weight[gauge];
                set &= set - 1;
            }
        }
    }
    loads
}
