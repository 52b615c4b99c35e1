//! How far an instruction can be dragged, by the dependences that the engine listed.

use std::ops::RangeInclusive;

use lanescope_protocol::schedule::Listing;

/// What holds one node on its side of another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependence {
    /// The other node's position.
    pub position: usize,
    pub node: u32,
    reason: u32,
}

/// How far one node can move in an order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reach {
    pub node: u32,
    pub position: usize,
    pub span: RangeInclusive<usize>,
    /// Each with the nearest first.
    pub above: Vec<Dependence>,
    pub below: Vec<Dependence>,
}

pub trait Moves {
    fn reason(&self, dependence: &Dependence) -> &str;

    /// `None` if the order lacks the node.
    fn reach(&self, order: &[u32], node: u32) -> Option<Reach>;

    /// Moves a node as near to position `to` as it may go. If that is not all the way, says why.
    fn move_node(&self, order: &mut [u32], node: u32, to: isize) -> Option<String>;
}

impl Moves for Listing {
    fn reason(&self, dependence: &Dependence) -> &str {
        self.reasons.get(dependence.reason as usize).map_or("", String::as_str)
    }

    fn reach(&self, order: &[u32], node: u32) -> Option<Reach> {
        let mut positions = vec![0; order.len()];
        for (position, node) in order.iter().enumerate() {
            *positions.get_mut(*node as usize)? = position;
        }
        let position = *positions.get(node as usize)?;
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for &[from, to, reason] in self.edges.iter().filter(|edge| edge[..2].contains(&node)) {
            let (side, node) = if to == node { (&mut above, from) } else { (&mut below, to) };
            side.push(Dependence { position: *positions.get(node as usize)?, node, reason });
        }
        for side in [&mut above, &mut below] {
            side.sort_unstable_by_key(|dependence| dependence.position.abs_diff(position));
        }
        let first = above.first().map_or(0, |stop| stop.position + 1).min(position);
        let last = below.first().map_or(order.len(), |stop| stop.position).max(position + 1) - 1;
        Some(Reach { node, position, span: first..=last, above, below })
    }

    fn move_node(&self, order: &mut [u32], node: u32, to: isize) -> Option<String> {
        let reach = self.reach(order, node)?;
        let reached = to.clamp(*reach.span.start() as isize, *reach.span.end() as isize);
        match reached as usize {
            end if end < reach.position => order[end..=reach.position].rotate_right(1),
            end => order[reach.position..=end].rotate_left(1),
        }
        let (stops, side, edge) =
            if to < reached { (&reach.above, "below", "top") } else { (&reach.below, "above", "bottom") };
        (to != reached).then(|| match stops.first() {
            Some(stop) => {
                format!(
                    "Line {} must stay {side} line {}: {}.",
                    self.line(node),
                    self.line(stop.node),
                    self.reason(stop)
                )
            }
            None => format!("Line {} is at the {edge} of its region.", self.line(node)),
        })
    }
}
