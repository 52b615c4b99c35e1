//! Messages and reports of the Explore view.

use serde::{Deserialize, Serialize};

crate::query::queries!(Explore:);

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {}
