//! Messages and reports of the Compare view.

mod comparison;
mod figures;
mod step;

use serde::{Deserialize, Serialize};

pub use comparison::{
    Cell, Change, ChangedValue, ClauseSpan, Comparison, Mark, Outcome, Remark, Row, Side, Stretch,
    ValueChange,
};
pub use figures::{ChangeReport, Copies, Crossing, FigureRow, Figures, RemarkReport};
pub use step::{ClauseSettings, FoldSettings, Hint, PressureCheck, Step};

crate::query::queries!(Compare:
    Apply => Comparison,
    Rewrite => String,
    CompareHints => [Figures; 3],
);

/// The chosen function against the result of these steps.
#[derive(Debug, Serialize, Deserialize)]
pub struct Apply(pub Vec<Step>);

/// The whole input, with these steps applied to the chosen function.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rewrite(pub Vec<Step>);

/// The result of the steps, then of forming clauses with no hint, with KILLs and with bundles.
#[derive(Debug, Serialize, Deserialize)]
pub struct CompareHints(pub Vec<Step>, pub ClauseSettings);

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub steps: Vec<Step>,
    /// `None` suits the width of the window.
    pub layout: Option<Layout>,
    /// While there is one, the input is compared with it and not with the result of the steps.
    pub other: Option<Build>,
}

/// Another version of the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    pub name: String,
    pub text: std::sync::Arc<str>,
    /// Whether it is the old side, so that the input is the new one.
    pub is_before: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    SideBySide,
    Unified,
}
