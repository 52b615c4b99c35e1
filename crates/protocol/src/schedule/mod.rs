//! Messages and reports of the Schedule view.
//!
//! A *node* is an instruction or bundle of a region, numbered from 0 in the order of the input. A
//! *position* is a place in some other order.

mod board;
mod listing;
mod state;
mod work;

use serde::{Deserialize, Serialize};

pub use board::{Board, Candidate, Floor, Picking};
pub use listing::Listing;
pub use state::{Estimate, Figure, Mode, State};
pub use work::{Picks, RegionId, Reordering, Subject};

use crate::compare::Step;
use crate::workspace::BuildId;

/// What the view shows in this state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Show {
    /// The build that is open.
    pub build: BuildId,
    pub state: State,
    /// A point. It chooses the region, unless one is pinned. Without it, the latest order does, or else the peak.
    pub cursor: Option<u32>,
}

/// Ties work that names no function to the chosen one. The answer is the same with that done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bind {
    pub build: BuildId,
    pub state: State,
    pub steps: Vec<Step>,
}

/// The instructions and dependences of the region that starts at this point.
#[derive(Debug, Serialize, Deserialize)]
pub struct List(pub u32);

/// How low one figure can go in the region that starts at this point.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindFloor(pub u32, pub Figure);

/// The state's picks, and then its estimate's until none is left.
#[derive(Debug, Serialize, Deserialize)]
pub struct Finish(pub Show);
