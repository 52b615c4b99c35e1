//! Messages and reports of the Resources view.

mod detail;
mod map;
mod occupancy;
mod report;

use serde::{Deserialize, Serialize};

pub use detail::{AgprAnswers, DefsOnly, Mention, Reasons, ResourceDetail, SpillSlot};
pub use lanescope_terms::{Basis, SpillCount, SpillKind, SpillTotals};
pub use map::{FileMap, RegisterMap, Role, Share};
pub use occupancy::{Axis, Curve, HeldRegisters, OccupancyPanel};
pub use report::{Allocation, CallReport, ResourceFlags, ResourceReport};

use crate::Settings;

/// Asks for the chosen function's figures, their reasons, and its calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub report: ResourceReport,
    pub detail: ResourceDetail,
    pub relatives: Relatives,
}

/// All that a function reaches by calls, and all that reaches it. Empty if that is nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Relatives {
    /// The function itself, then the nearest first.
    pub members: Vec<Relative>,
    /// Caller and callee, as positions in `members`.
    pub calls: Vec<(usize, usize)>,
    /// Whether some are left out.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Relative {
    /// `index` is its position in the input, and `title` its shortened name.
    Function {
        index: usize,
        title: String,
        report: Box<ResourceReport>,
    },
    External {
        title: String,
    },
    Indirect,
}

/// Asks for the chosen function's register files. Only allocated code has them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MapRegisters;

/// Asks what occupancy some counts would give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calculate {
    /// The target of a kernel that has no input. `None` takes the chosen function's.
    pub settings: Option<Settings>,
    pub registers: HeldRegisters,
}

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub defs_only: bool,
    /// Counts that the user put in place of the function's own.
    pub registers: Option<HeldRegisters>,
    /// How often "Show more" was pressed under the spill slots.
    pub more_spills: u32,
}

/// A size to which the launch may add is `?` or `256+`.
fn show_size(known: u32, is_open: bool) -> String {
    match (is_open, known) {
        (false, _) => known.to_string(),
        (true, 0) => "?".into(),
        (true, _) => format!("{known}+"),
    }
}
