use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::link::Scroll;
use crate::schedule::Figure;

/// What a link keeps of the charts, the lists and the diff.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Panes {
    /// The registers that the chart counts. `None` takes those that change most.
    pub figure: Option<Figure>,
    /// The rows at the chart's left and right edges.
    pub zoom: Option<(f64, f64)>,
    /// Tells apart the rows at the cursor's line, such as those of added instructions.
    pub row: Option<u32>,
    pub timeline_scroll: Option<Scroll>,
    /// `None` suits what is compared.
    pub details: Option<Details>,
    /// Lists only these remarks.
    pub outcome: Option<Outcome>,
    /// Lists the copies in loops of the old side.
    pub copies_before: bool,
    /// How often "Show more" was pressed.
    pub more: u32,
    /// Whether refusals are unfolded. `None` unfolds them where nothing changed.
    pub refusals: Option<bool>,
    pub unfolded: Unfolded,
    pub diff_scroll: Option<Scroll>,
    /// Whether the sources stand in place of the instructions. `None` has them for two builds, where both are at hand.
    pub shows_sources: Option<bool>,
    pub source_scroll: Option<Scroll>,
}

impl Panes {
    /// The choices alone, for other code.
    pub fn without_places(self) -> Self {
        let Self { figure, details, outcome, copies_before, refusals, shows_sources, .. } = self;
        Self { figure, details, outcome, copies_before, refusals, shows_sources, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Details {
    Summary,
    /// Between two builds, the values to blame.
    Remarks,
    Copies,
}

/// The unchanged rows that the reader has opened.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Unfolded {
    /// How many rows the comparison had. One with another number starts folded.
    pub of_rows: u32,
    pub rows: Vec<std::ops::Range<u32>>,
}
