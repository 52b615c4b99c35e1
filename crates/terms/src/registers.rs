//! Which registers a figure counts, and on what evidence.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resource {
    #[default]
    Vector,
    Scalar,
}

impl Resource {
    pub fn noun(self) -> &'static str {
        if self == Self::Vector { "vector register" } else { "SGPR" }
    }
}

/// What the counts rest on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The physical registers of allocated code.
    #[default]
    Allocated,
    /// Peak pressure before allocation, in this order of instructions, up to where the allocator would spill.
    Pressure,
    /// Remarks or metadata, with no code.
    Reported,
}
