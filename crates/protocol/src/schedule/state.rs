use serde::{Deserialize, Serialize};

use super::{Picks, RegionId, Reordering, Subject};
use crate::Tracker;
use crate::explore::Bank;
use crate::link::Scroll;

/// What a link keeps of this view. It holds the work on every function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub mode: Mode,
    /// `None` is the one that costs the function most.
    pub figure: Option<Figure>,
    /// [`Tracker::Upward`] picks from the bottom.
    pub direction: Tracker,
    /// What picks when the user does not.
    pub estimate: Estimate,
    /// The latest last.
    pub orders: Vec<Reordering>,
    pub picked: Vec<Picks>,
    /// Regions that stay open wherever the cursor goes, one at most in a function, with their first points.
    pub pinned: Vec<(RegionId, u32)>,
    pub scroll: Option<Scroll>,

    // Lesson files and release 0.1 name a region by its place alone. [`super::Bind`] moves these to the above.
    /// The function that they, and orders that name none, are about. `None` is whichever is shown.
    pub function: Option<String>,
    /// A point of the region.
    pub region: Option<u32>,
    /// Nodes, in the order of their picking.
    pub picks: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Pick,
    Move,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Figure {
    /// VGPRs and AGPRs together.
    Vector,
    #[default]
    Vgpr,
    Agpr,
    Sgpr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Estimate {
    WholeClass,
    OldIntervals,
    #[default]
    Operands,
}

impl State {
    pub fn has_unbound_work(&self) -> bool {
        self.region.is_some() || !self.picks.is_empty() || self.orders.iter().any(Reordering::is_unbound)
    }

    pub fn orders_for(&self, subject: &Subject) -> Vec<Reordering> {
        self.orders.iter().filter(|made| made.is_for(subject)).cloned().collect()
    }

    pub fn replace_orders(&mut self, subject: &Subject, orders: Vec<Reordering>) {
        self.orders.retain(|made| !made.is_for(subject));
        self.orders.extend(orders);
    }

    pub fn order_of(&self, region: &RegionId) -> Option<&[u32]> {
        self.orders.iter().find(|made| made.region.as_ref() == Some(region)).map(|made| &made.order[..])
    }

    /// The input's own order is not kept.
    pub fn set_order(&mut self, region: &RegionId, start: u32, order: Vec<u32>) {
        self.orders.retain(|made| made.region.as_ref() != Some(region));
        if !order.is_sorted() {
            self.orders.push(Reordering { region: Some(region.clone()), start, order });
        }
    }

    /// In the present direction.
    pub fn picks_of(&self, region: &RegionId) -> &[u32] {
        let found =
            self.picked.iter().find(|picks| picks.region == *region && picks.direction == self.direction);
        found.map_or(&[], |picks| &picks.nodes)
    }

    /// Pins the region too.
    pub fn set_picks(&mut self, region: &RegionId, start: u32, nodes: Vec<u32>) {
        let direction = self.direction;
        self.picked.retain(|picks| picks.region != *region || picks.direction != direction);
        if !nodes.is_empty() {
            self.picked.push(Picks { region: region.clone(), start, direction, nodes });
        }
        self.unpin(&region.subject);
        self.pinned.push((region.clone(), start));
    }

    pub fn unpin(&mut self, subject: &Subject) {
        self.pinned.retain(|(region, _)| region.subject != *subject);
    }
}

impl Figure {
    pub fn label(self) -> &'static str {
        ["Vector", "VGPR", "AGPR", "SGPR"][self as usize]
    }

    pub fn noun(self) -> &'static str {
        if self == Self::Vector { "vector register" } else { self.label() }
    }

    /// The bank whose colour it has.
    pub fn bank(self) -> Bank {
        [Bank::Vgpr, Bank::Vgpr, Bank::Agpr, Bank::Sgpr][self as usize]
    }
}

impl Estimate {
    pub const ALL: [Self; 3] = [Self::WholeClass, Self::OldIntervals, Self::Operands];

    pub fn label(self) -> &'static str {
        ["Whole class", "Old intervals", "Operands"][self as usize]
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::WholeClass => {
                "LLVM's default. One live lane costs its whole class; av_* values, and values that the region \
                 never names, cost nothing."
            }
            Self::OldIntervals => {
                "Takes a register's lanes from where the instruction stood in the old order, and carries the \
                 error on. Physical registers cost nothing."
            }
            Self::Operands => {
                "Takes lanes from the operands, as -amdgpu-use-amdgpu-trackers does. Physical registers cost \
                 nothing."
            }
        }
    }
}
