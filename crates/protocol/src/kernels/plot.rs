use serde::{Deserialize, Serialize};

/// The listed kernels, by registers and waves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    /// In the order of their first rows.
    pub spots: Vec<Spot>,
    /// From old to new, each once, in the order of their first rows.
    pub arrows: Vec<Arrow>,
    /// Set where there were too many spots or arrows to give them all.
    pub is_cut: bool,
    /// Where all have one processor and wave size: its name, and the last register count of each step with its waves.
    pub processor: Option<String>,
    pub steps: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub registers: u32,
    pub waves: u32,
}

/// The kernels that are at one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub place: Place,
    pub count: u32,
    pub spilling: u32,
    /// Set where the waves of every one are an upper bound.
    pub is_at_most: bool,
    /// The position of the first of them in the table, and its name and label.
    pub position: u32,
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arrow {
    pub from: Place,
    pub to: Place,
}
