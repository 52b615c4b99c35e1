//! Messages and reports of the Schedule view.
//!
//! A *node* is an instruction or bundle of a region, numbered from 0 in the order of the input. A
//! *position* is a place in some other order.

mod board;
mod listing;
mod state;

use serde::{Deserialize, Serialize};

pub use board::{Board, Candidate, Floor, Picking};
pub use listing::Listing;
pub use state::{Estimate, Figure, Mode, Reordering, State};

/// What the view shows in this state. The point is the cursor's, for a state that names no region.
#[derive(Debug, Serialize, Deserialize)]
pub struct Show(pub State, pub u32);

/// The instructions and dependences of the region that starts at this point.
#[derive(Debug, Serialize, Deserialize)]
pub struct List(pub u32);

/// How low one figure can go in the region that starts at this point.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindFloor(pub u32, pub Figure);

/// The state's picks, and then its estimate's until none is left.
#[derive(Debug, Serialize, Deserialize)]
pub struct Finish(pub State, pub u32);
