use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["note", "warning", "error"][*self as usize])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// From 1. Zero for the input as a whole.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    pub width: u32,
    pub message: String,
}

impl Diagnostic {
    /// An error that has no line.
    pub fn about_input(message: String) -> Self {
        Self { severity: Severity::Error, line: 0, column: 0, width: 0, message }
    }
}
