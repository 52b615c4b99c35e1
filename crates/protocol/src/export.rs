//! The texts that views save, each as the command line prints it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::compare::Comparison;
use crate::kernels::Arrangement;
use crate::passes::History;
use crate::source::SourceText;

#[derive(Debug, Serialize, Deserialize)]
pub struct Print {
    pub report: Report,
    /// These two are of the build that is open.
    pub path: String,
    pub label: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    // These three are of the chosen function: `pressure` twice, and `explain`.
    PressureCsv,
    PressureJson,
    ExplanationMarkdown,
    /// `source` of the chosen function, with its text.
    SourceMarkdown(Option<SourceText>),
    SourceCsv,
    /// `apply --diff`, or the same of two builds.
    Diff(Box<Comparison>),
    PassesCsv(Arc<History>),
    /// `resources --spills`, of the chosen function.
    Resources {
        defs_only: bool,
    },
    ResourcesCsv,
    /// Every row that is listed.
    KernelsCsv(Arrangement),
}
