use lanescope_ir::Inst;

use crate::{ClauseEnd, NoFold, Refusal};

/// What a transform decided about some instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Applied,
    Declined,
    /// Neither: context that the reader needs.
    Note,
    /// The result may cost more than it saves, or fail to compile.
    Warning,
}

/// Why a transform went no further. The remark's message says it in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Refusal(Refusal),
    NoFold(NoFold),
    ClauseEnd(ClauseEnd),
}

/// One decision and its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub outcome: Outcome,
    /// Ids of the edit, so new and removed instructions too. The first is the subject. Empty for
    /// a remark about the whole function.
    pub insts: Vec<Inst>,
    /// Whole sentences. They name registers and never lines, which move.
    pub message: String,
    pub reason: Option<Reason>,
}

impl Remark {
    pub fn new(outcome: Outcome, insts: impl IntoIterator<Item = Inst>, message: impl Into<String>) -> Self {
        Self { outcome, insts: insts.into_iter().collect(), message: message.into(), reason: None }
    }

    pub fn about_function(outcome: Outcome, message: impl Into<String>) -> Self {
        Self::new(outcome, [], message)
    }

    pub(crate) fn because(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }
}

impl From<Refusal> for Remark {
    fn from(refusal: Refusal) -> Self {
        Self::about_function(Outcome::Declined, refusal.to_string()).because(Reason::Refusal(refusal))
    }
}
