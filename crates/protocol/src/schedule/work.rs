//! What the user has made in a region, tied to the instructions that it was made for.

use serde::{Deserialize, Serialize};

use crate::Tracker;
use crate::explore::FunctionId;
use crate::workspace::BuildId;

/// One function of one build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    pub build: BuildId,
    pub function: FunctionId,
}

/// Names a region for as long as its instructions stay as they are, wherever edits move it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RegionId {
    pub subject: Subject,
    /// Of the text of its instructions.
    pub checksum: u32,
}

/// An order that the user made for one region.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reordering {
    /// `None` until [`super::Bind`] has seen it: it is for the region at `start`.
    #[serde(default)]
    pub region: Option<RegionId>,
    /// The region's first point, when the order was made.
    pub start: u32,
    /// Its nodes from the top.
    pub order: Vec<u32>,
}

impl Reordering {
    pub fn is_unbound(&self) -> bool {
        self.region.is_none()
    }

    pub fn is_for(&self, subject: &Subject) -> bool {
        self.region.as_ref().is_some_and(|region| region.subject == *subject)
    }
}

/// The picks in one region, from one of its ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Picks {
    pub region: RegionId,
    /// The region's first point, when they were made.
    pub start: u32,
    pub direction: Tracker,
    /// In the order of their picking.
    pub nodes: Vec<u32>,
}
