//! Messages and reports of the Schedule view.

use serde::{Deserialize, Serialize};

crate::query::queries!(Schedule:);

/// An order that the user made for one region.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reordering {
    /// The region's first point.
    pub start: u32,
    /// Its instructions from the top, each by its position in the input's region, from 0.
    pub order: Vec<u32>,
}

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {}
