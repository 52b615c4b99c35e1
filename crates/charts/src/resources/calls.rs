//! The call graph round one function, in columns from callers to callees.

use lanescope_protocol::resources::Relatives;

use crate::{Painter, Rect};

const BOX: (f64, f64) = (168.0, 40.0);
const GAP: (f64, f64) = (56.0, 18.0);
const MARGIN: f64 = 16.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallGraph {
    /// One for each of the relatives.
    pub boxes: Vec<Rect>,
    calls: Vec<(usize, usize)>,
    pub width: f64,
    pub height: f64,
}

impl CallGraph {
    pub fn new(Relatives { members, calls, .. }: &Relatives) -> Self {
        let mut filled = vec![0u32; members.len()];
        let boxes = columns(members.len(), calls).into_iter().map(|column| {
            let (left, top) = (
                MARGIN + column as f64 * (BOX.0 + GAP.0),
                MARGIN + f64::from(filled[column]) * (BOX.1 + GAP.1),
            );
            filled[column] += 1;
            Rect::new(left, top, left + BOX.0, top + BOX.1)
        });
        let boxes: Vec<Rect> = boxes.collect();
        let extent = |edge: fn(&Rect) -> f64| boxes.iter().map(edge).fold(0.0, f64::max) + MARGIN;
        Self {
            width: extent(|rect| rect.right),
            height: extent(|rect| rect.bottom),
            boxes,
            calls: calls.clone(),
        }
    }

    /// Draws the arrows; the boxes are the page's buttons. A call that closes a cycle is red.
    pub fn draw(&self, painter: &Painter<'_>) {
        for &(from, to) in &self.calls {
            let (from, to) = (self.boxes[from], self.boxes[to]);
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
