//! Answers for the Resources view and its commands.

/// What the worker keeps between this view's questions.
#[derive(Default)]
pub(crate) struct Memory {}
