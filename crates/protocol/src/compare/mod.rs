//! Messages and reports of the Compare view.

mod step;

use serde::{Deserialize, Serialize};

pub use step::Step;

crate::query::queries!(Compare:);

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {}
