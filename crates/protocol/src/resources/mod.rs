//! Messages and reports of the Resources view.

use serde::{Deserialize, Serialize};

crate::query::queries!(Resources:);

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {}
