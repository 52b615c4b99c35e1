use serde::{Deserialize, Serialize};

use crate::explore::Bank;

/// What a tracker does as it crosses one instruction. "From" and "to" follow its direction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TraceStep {
    pub line: u32,
    pub sentence: String,
    /// For each bank in use, the sum that gives the new pressure: "3 + 2 − 1 = 4".
    pub sums: Vec<(Bank, String)>,
    /// Those that the instruction touches, then the others that are live.
    pub values: Vec<TracedValue>,
    /// How many live values were left off the end.
    pub omitted: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedValue {
    pub register: String,
    pub bank: Bank,
    #[serde(with = "crate::lanes::hexadecimal")]
    pub class_lanes: u64,
    #[serde(with = "crate::lanes::hexadecimal")]
    pub from: u64,
    #[serde(with = "crate::lanes::hexadecimal")]
    pub to: u64,
    /// "defines 0xF", "reads 0x3", "frees 0x3".
    pub effects: Vec<String>,
}
