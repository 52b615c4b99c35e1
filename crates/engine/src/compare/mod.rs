//! Answers for the Compare view and its commands.

mod chain;

/// What the worker keeps between this view's questions.
#[derive(Default)]
pub(crate) struct Memory {}
