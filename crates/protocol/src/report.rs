use serde::Serialize;

use crate::explore::Explanation;
use crate::{Diagnostic, Summary};

/// The envelope of every JSON output.
#[derive(Clone, Debug, Serialize)]
pub struct Report<'a, F> {
    pub version: u32,
    /// In input order.
    pub functions: &'a [F],
    pub diagnostics: &'a [Diagnostic],
}

impl<'a, F> Report<'a, F> {
    pub fn new(functions: &'a [F], diagnostics: &'a [Diagnostic]) -> Self {
        Self { version: 1, functions, diagnostics }
    }
}

/// One function of `lanescope explain`.
#[derive(Clone, Debug, Serialize)]
pub struct ExplainReport {
    #[serde(flatten)]
    pub summary: Summary,
    pub explanation: Explanation,
}
