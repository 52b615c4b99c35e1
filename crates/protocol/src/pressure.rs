use serde::{Deserialize, Serialize};

use crate::{Banks, Summary};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tracker {
    #[default]
    Upward,
    Downward,
}

/// One function of `lanescope pressure`. Its lists are type parameters, so that they can be worked
/// out as they are written.
#[derive(Clone, Debug, Serialize)]
pub struct PressureReport<Blocks> {
    #[serde(flatten)]
    pub summary: Summary,
    pub tracker: Tracker,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<Blocks>,
}

#[derive(Clone, Debug, Serialize)]
pub struct BlockPressure<'a, Instructions> {
    pub name: &'a str,
    pub line: u32,
    pub loop_depth: u32,
    pub live_in: Vec<LiveRegister>,
    pub live_out: Vec<LiveRegister>,
    pub live_through: Vec<LiveRegister>,
    pub instructions: Instructions,
}

#[derive(Clone, Debug, Serialize)]
pub struct LiveRegister {
    pub register: String,
    /// In hexadecimal: a 64-bit mask does not fit a JSON number.
    pub lanes: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct InstructionPressure<'a> {
    pub line: u32,
    pub before: Banks,
    pub at: Banks,
    pub text: &'a str,
}
