use serde::{Deserialize, Serialize};

use crate::Column;

/// A region's instructions and dependences. They cross once, so that a drag never waits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub start: u32,
    /// By node.
    pub lines: Column<u32>,
    pub texts: Vec<String>,
    /// The node above, the node below, and an index into `reasons`.
    pub edges: Column<[u32; 3]>,
    /// Clauses about "the earlier" and "the later" of two instructions.
    pub reasons: Vec<String>,
}

impl Listing {
    pub fn line(&self, node: u32) -> u32 {
        self.lines.get(node as usize).copied().unwrap_or(0)
    }

    pub fn text(&self, node: u32) -> &str {
        self.texts.get(node as usize).map_or("", String::as_str)
    }
}
