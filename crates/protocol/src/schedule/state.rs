use serde::{Deserialize, Serialize};

use crate::Tracker;
use crate::explore::Bank;

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// The function that `region`, `picks` and `orders` are about. `None` is whichever is shown.
    pub function: Option<String>,
    /// A point of the region. `None` follows the cursor.
    pub region: Option<u32>,
    pub mode: Mode,
    /// `None` is the one that costs the function most.
    pub figure: Option<Figure>,
    /// [`Tracker::Upward`] picks from the bottom.
    pub direction: Tracker,
    /// Nodes, in the order of their picking.
    pub picks: Vec<u32>,
    /// What picks when the user does not.
    pub estimate: Estimate,
    pub orders: Vec<Reordering>,
}

/// An order that the user made for one region.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reordering {
    /// The region's first point.
    pub start: u32,
    /// Its nodes from the top.
    pub order: Vec<u32>,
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
    /// The same without what was done to another function.
    pub fn about(self, function: &str) -> Self {
        if self.function.as_ref().is_none_or(|own| own == function) {
            return self;
        }
        Self { function: None, region: None, picks: Vec::new(), orders: Vec::new(), ..self }
    }

    pub fn order_of(&self, start: u32) -> Option<&[u32]> {
        self.orders.iter().find(|made| made.start == start).map(|made| &made.order[..])
    }

    /// The input's own order is not kept.
    pub fn set_order(&mut self, start: u32, order: Vec<u32>) {
        self.orders.retain(|made| made.start != start);
        self.orders.extend((!order.is_sorted()).then_some(Reordering { start, order }));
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
