use lanescope_protocol::passes::History;

/// A pass that changed nothing gets this share of the width of one that did.
const UNCHANGED_SHARE: f64 = 0.3;
const WIDEST: f64 = 110.0;

/// Where each pass stands across the chart, in CSS pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// The left edge of each pass, then the right edge of the last.
    edges: Vec<f64>,
}

impl Columns {
    pub fn new(history: &History, width: f64) -> Self {
        let (left, right_margin) = if width < 600.0 { (54.0, 34.0) } else { (62.0, 104.0) };
        let shares = history.passes.iter().map(|pass| if pass.changed { 1.0 } else { UNCHANGED_SHARE });
        let unit = ((width - left - right_margin) / shares.clone().sum::<f64>()).clamp(0.0, WIDEST);
        let rights = shares.scan(left, |edge, share| {
            *edge += share * unit;
            Some(*edge)
        });
        Self { edges: [left].into_iter().chain(rights).collect() }
    }

    /// The left and right edges of a pass.
    pub fn span(&self, index: usize) -> Option<(f64, f64)> {
        Some((*self.edges.get(index)?, *self.edges.get(index.checked_add(1)?)?))
    }

    pub fn at(&self, x: f64) -> Option<usize> {
        self.edges
            .partition_point(|edge| *edge <= x)
            .checked_sub(1)
            .filter(|index| index + 1 < self.edges.len())
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (f64, f64)> {
        self.edges.windows(2).map(|edges| (edges[0], edges[1]))
    }

    pub(super) fn ends(&self) -> (f64, f64) {
        (self.edges[0], self.edges[self.edges.len() - 1])
    }
}
