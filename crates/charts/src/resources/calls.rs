//! The call graph round one function, in columns from callers to callees.

use std::collections::BTreeMap;

use lanescope_protocol::resources::ResourceReport;

use crate::{Painter, Rect};

/// More boxes than this are no longer a picture.
const MOST_NODES: usize = 48;
const BOX: (f64, f64) = (168.0, 40.0);
const GAP: (f64, f64) = (56.0, 18.0);
const MARGIN: f64 = 16.0;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Callee {
    /// A position among the input's functions.
    Function(usize),
    External(String),
    Indirect,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub callee: Callee,
    pub rect: Rect,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallGraph {
    pub nodes: Vec<Node>,
    /// Caller and callee, as positions in `nodes`.
    edges: Vec<(usize, usize)>,
    pub width: f64,
    pub height: f64,
    /// Whether some callers or callees are left out.
    pub is_cut: bool,
}

fn callees(function: &ResourceReport) -> impl Iterator<Item = Callee> {
    function.calls.iter().map(|call| match (call.function, call.title()) {
        (Some(index), _) => Callee::Function(index),
        (None, Some(name)) => Callee::External(name.into()),
        (None, None) => Callee::Indirect,
    })
}

impl CallGraph {
    /// All that `chosen` reaches and all that reaches it, the nearest first. Empty if that is nothing.
    pub fn around(functions: &[ResourceReport], chosen: usize) -> Self {
        let (members, is_cut) = relatives(functions, chosen);
        let positions: BTreeMap<&Callee, usize> = members.iter().zip(0..).collect();
        let mut edges = Vec::new();
        for (from, member) in members.iter().enumerate() {
            let called = function_of(functions, member).into_iter().flat_map(callees);
            edges.extend(called.filter_map(|callee| Some((from, *positions.get(&callee)?))));
        }
        if edges.is_empty() {
            return Self::default();
        }
        let mut filled = [0u32; MOST_NODES];
        let nodes = members.iter().zip(columns(members.len(), &edges)).map(|(callee, column)| {
            let (left, top) = (
                MARGIN + column as f64 * (BOX.0 + GAP.0),
                MARGIN + f64::from(filled[column]) * (BOX.1 + GAP.1),
            );
            filled[column] += 1;
            Node { callee: callee.clone(), rect: Rect::new(left, top, left + BOX.0, top + BOX.1) }
        });
        let nodes: Vec<Node> = nodes.collect();
        let extent = |edge: fn(&Node) -> f64| nodes.iter().map(edge).fold(0.0, f64::max) + MARGIN;
        Self {
            width: extent(|node| node.rect.right),
            height: extent(|node| node.rect.bottom),
            nodes,
            edges,
            is_cut,
        }
    }

    /// Draws the arrows; the boxes are the page's buttons. A call that closes a cycle is red.
    pub fn draw(&self, painter: &Painter<'_>) {
        for &(from, to) in &self.edges {
            let (from, to) = (self.nodes[from].rect, self.nodes[to].rect);
            let color = if to.left > from.left { painter.palette.muted } else { painter.palette.danger };
            let (start, end) = ((from.right, from.middle()), (to.left - 5.0, to.middle()));
            // An arrow that passes other columns runs in the gap above its target's row.
            let lane = to.top - GAP.1 / 2.0;
            let bend = if to.left > from.left { GAP.0 / 2.0 } else { 10.0 };
            let corners = match to.left - from.right {
                distance if distance > 0.0 && distance <= GAP.0 => {
                    vec![start, (start.0 + 8.0, start.1), (end.0 - 8.0, end.1), end]
                }
                _ => vec![
                    start,
                    (start.0 + 10.0, start.1),
                    (start.0 + bend, lane),
                    (to.left - bend - 4.0, lane),
                    (end.0 - 9.0, end.1),
                    end,
                ],
            };
            painter.path(corners, color, 1.0);
            painter.polygon(
                [(end.0 - 1.0, end.1 - 4.0), (end.0 + 5.0, end.1), (end.0 - 1.0, end.1 + 4.0)],
                color,
            );
        }
    }
}

fn function_of<'a>(functions: &'a [ResourceReport], callee: &Callee) -> Option<&'a ResourceReport> {
    if let Callee::Function(index) = callee { functions.get(*index) } else { None }
}

fn relatives(functions: &[ResourceReport], chosen: usize) -> (Vec<Callee>, bool) {
    let mut members = vec![(Callee::Function(chosen), [true, true])];
    let mut position = 0;
    while let Some((member, [goes_down, goes_up])) = members.get(position).cloned() {
        let below = function_of(functions, &member).filter(|_| goes_down).into_iter().flat_map(callees);
        let calls_member =
            |caller: &usize| goes_up && callees(&functions[*caller]).any(|callee| callee == member);
        let above = (0..functions.len()).filter(calls_member).map(Callee::Function);
        for found in
            below.map(|callee| (callee, [true, false])).chain(above.map(|caller| (caller, [false, true])))
        {
            if members.iter().all(|(member, _)| *member != found.0) {
                if members.len() == MOST_NODES {
                    return (members.into_iter().map(|(member, _)| member).collect(), true);
                }
                members.push(found);
            }
        }
        position += 1;
    }
    (members.into_iter().map(|(member, _)| member).collect(), false)
}

/// Puts each node right of its callers. In a cycle, the node with the fewest callers left goes first.
fn columns(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut placed: Vec<Option<usize>> = vec![None; count];
    let callers = |node: usize| {
        edges.iter().filter(move |(from, to)| *to == node && *from != node).map(|(from, _)| *from)
    };
    for _ in 0..count {
        let rank = |node: &usize| {
            let waiting = callers(*node).filter(|caller| placed[*caller].is_none()).count();
            (waiting > 0, callers(*node).all(|caller| placed[caller].is_none()), waiting)
        };
        if let Some(next) = (0..count).filter(|node| placed[*node].is_none()).min_by_key(rank) {
            placed[next] =
                Some(callers(next).filter_map(|caller| placed[caller]).max().map_or(0, |column| column + 1));
        }
    }
    placed.into_iter().flatten().collect()
}
