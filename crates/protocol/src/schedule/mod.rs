//! Messages and reports of the Schedule view.

use serde::{Deserialize, Serialize};

crate::query::queries!(Schedule:);

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {}
