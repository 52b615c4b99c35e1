//! Messages and reports of the Compare view.

mod comparison;
mod figures;
mod panes;
mod step;

use serde::{Deserialize, Serialize};

pub use comparison::{
    Cell, Change, ChangedValue, ClauseSpan, Comparison, Mark, Outcome, Remark, Row, Side, Stretch,
    ValueChange,
};
pub use figures::{ChangeReport, Copies, Crossing, FigureRow, Figures, RemarkReport};
pub use lanescope_terms::options::{self, ClauseOptions, FoldOptions, Hint, PressureCheck};
pub use panes::{Details, Panes, Unfolded};
pub use step::Step;

use crate::Settings;
use crate::source::LineVariable;
use crate::workspace::{BuildId, StatedLaunch};

/// The chosen function against the result of these steps. Here and below, the build is the one that is open.
#[derive(Debug, Serialize, Deserialize)]
pub struct Apply(pub BuildId, pub Vec<Step>);

/// The whole input, with these steps applied to the chosen function.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rewrite(pub BuildId, pub Vec<Step>);

/// The result of the steps, then of forming clauses with no hint, with KILLs and with bundles.
#[derive(Debug, Serialize, Deserialize)]
pub struct CompareHints(pub BuildId, pub Vec<Step>, pub ClauseOptions);

/// The chosen function against its partner in another build.
#[derive(Debug, Serialize, Deserialize)]
pub struct CompareBuild(pub Other);

/// The functions of another build that the chosen one may be compared with.
#[derive(Debug, Serialize, Deserialize)]
pub struct SurveyBuild(pub Other);

#[derive(Debug, Serialize, Deserialize)]
pub struct BuildOverview {
    /// The titles of the other build's functions, and which of them the chosen one is compared with.
    pub functions: Vec<String>,
    pub partner: Option<usize>,
}

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub steps: Vec<Step>,
    pub panes: Panes,
    /// `None` suits the width of the window.
    pub layout: Option<Layout>,
    /// While there is one, the input is compared with it and not with the result of the steps.
    pub other: Option<Other>,
}

/// Makes the request's file the other build of later queries.
#[derive(Debug, Serialize, Deserialize)]
pub struct OpenOther {
    pub launch: StatedLaunch,
    pub variables: Vec<LineVariable>,
    pub settings: Settings,
}

/// The build that the one shown is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Other {
    #[serde(default)]
    pub build: BuildId,
    /// Whether it is the old side, so that the input is the new one.
    pub is_before: bool,
    /// A function of the input and one of this build, by position, to compare whatever their names.
    #[serde(default)]
    pub pairing: Option<[usize; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    SideBySide,
    Unified,
}
