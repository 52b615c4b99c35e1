//! Messages and reports of the Passes view.

use serde::{Deserialize, Serialize};

crate::query::queries!(Passes:);

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {}
