use serde::{Deserialize, Serialize};

use super::SourcePlace;
use crate::link::Scroll;

/// What a link keeps of the Source pane, and of the listing beside it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// `None` shows the source wherever its text is at hand.
    pub layout: Option<Layout>,
    pub chosen: Option<Chosen>,
    /// The lines that are opened into what they inlined.
    pub opened: Vec<SourcePlace>,
    pub scroll: Option<Scroll>,
    /// Whether the listing shows `.loc`, `DBG_VALUE` and their like.
    pub shows_debug_lines: bool,
}

impl State {
    /// The choices alone, for other code.
    pub fn without_places(&self) -> Self {
        Self { layout: self.layout, shows_debug_lines: self.shows_debug_lines, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    Source,
    Both,
    Listing,
}

/// A line that the user chose. Once the cursor moves, the line that runs there takes its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chosen {
    pub place: SourcePlace,
    pub cursor: Option<u32>,
}
