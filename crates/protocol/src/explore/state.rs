use serde::{Deserialize, Serialize};

use super::{Bank, Origin};
use crate::link::Scroll;
use crate::{Resource, Tracker};

/// What a link keeps of the Explore view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub stacking: Stacking,
    /// The tracker whose `amdgpu-print-rp` figures are drawn over the true ones.
    pub llvm: Option<Tracker>,
    pub order: RowOrder,
    pub filter: ValueFilter,
    /// The values whose timeline rows are opened into lanes, each as a [`super::Selection`].
    pub opened: Vec<String>,
    /// What the inspector lists. `None` follows the verdict.
    pub resource: Option<Resource>,
    pub timeline_scroll: Option<Scroll>,
    pub tab: Tab,
    pub grouping: Grouping,
    /// The label of the group whose values alone are listed.
    pub group: Option<String>,
    /// How often "Show more" was pressed under the values.
    pub more: u32,
    /// The headings of the advice and copies that are unfolded.
    pub unfolded: Vec<String>,
}

/// Of the inspector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tab {
    #[default]
    Live,
    Problems,
    Llvm,
}

/// Of the values that are live at the cursor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grouping {
    #[default]
    Origin,
    Role,
    Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stacking {
    #[default]
    Bank,
    Origin,
    Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowOrder {
    /// What is live at the peak first, largest first; then the rest as they start.
    #[default]
    Peak,
    Start,
    Size,
    Length,
    Bank,
    Origin,
    /// Grouped by the source line that made them, the line that holds most first.
    Source,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ValueFilter {
    /// A physical register, part of a value's name, or part of the opcode of an instruction that writes it.
    pub search: String,
    pub bank: Option<Bank>,
    pub origin: Option<Origin>,
    /// In 32-bit registers.
    pub least_size: u32,
    /// In instructions.
    pub least_length: u32,
    pub live_at_cursor: bool,
}
