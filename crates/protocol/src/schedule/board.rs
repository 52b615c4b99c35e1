use serde::{Deserialize, Serialize};

use super::{Figure, RegionId};
use crate::{Column, Tracker};

/// One region in one order. Its numbers are all in `figure`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    /// The first points and labels of the regions to offer: this one, and those that peak highest.
    pub regions: Vec<(u32, String)>,
    pub region: RegionId,
    pub start: u32,
    /// The figures that mean something in this function.
    pub figures: Vec<Figure>,
    pub figure: Figure,
    /// Nodes from the top.
    pub order: Column<u32>,
    /// The pressure at each position.
    pub pressure: Column<u32>,
    /// The same in the order of the input.
    pub input_pressure: Column<u32>,
    /// False where the state's picks or order do not fit the region, and are set aside.
    pub fits: bool,
    /// The regions of this function that have picks or an order, and have since been edited.
    pub edited: Vec<RegionId>,
    /// False where no region of the function may be reordered, as in allocated code.
    pub is_reorderable: bool,
    /// What the user must know to trust the figures.
    pub warning: Option<String>,
    /// In [`super::Mode::Pick`].
    pub picking: Option<Picking>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picking {
    pub direction: Tracker,
    /// The state's picks, as far as they are legal.
    pub picks: Column<u32>,
    /// What is live beyond each pick, by each [`super::Estimate`] and then in truth.
    pub trail: Column<[u32; 4]>,
    /// In the order of the input. Of a long list, the part nearest to the picks.
    pub ready: Vec<Candidate>,
    pub ready_count: u32,
    /// The next few picks of the state's estimate.
    pub plan: Column<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    pub node: u32,
    /// What would be live beyond it, by each [`super::Estimate`].
    pub estimates: [u32; 3],
    pub truth: u32,
}

/// How low one figure of a region can go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Floor {
    pub start: u32,
    pub figure: Figure,
    /// No order gets below it.
    pub bound: u32,
    pub best_peak: u32,
    pub best_order: Column<u32>,
    /// Whether nothing in the region may move. Then `bound` and `best_peak` only repeat its peak.
    pub is_fixed: bool,
    /// Says whether the input's peak is forced.
    pub finding: String,
}

impl Picking {
    /// The positions that the picks fill, in a region of `count` nodes.
    pub fn filled(&self, count: usize) -> std::ops::Range<usize> {
        match self.direction {
            Tracker::Upward => count.saturating_sub(self.picks.len())..count,
            Tracker::Downward => 0..self.picks.len(),
        }
    }

    /// What the estimate picks after `picks`, which may be some steps ahead of this answer.
    pub fn next_after(&self, picks: &[u32]) -> Option<u32> {
        self.plan.strip_prefix(picks.strip_prefix(&self.picks[..])?)?.first().copied()
    }
}
