//! Messages and reports of the Compare view.

use serde::{Deserialize, Serialize};

crate::query::queries!(Compare:);

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {}
