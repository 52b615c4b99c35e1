//! Rewrites of machine code: AGPR folds, clauses and scheduling. Each explains what it did.
//!
//! A transform changes a [`lanescope_ir::edit::Edit`] and returns its [`Remark`]s.

mod bundler;
mod clause;
mod fold;
mod refusal;
mod remark;
pub mod schedule;
mod wording;

pub use bundler::bundle_clauses;
pub use clause::{Clause, ClauseEnd, Clauses, Excess, Load, LoadKind, form_clauses};
pub use fold::{NoFold, fold_agprs};
pub use lanescope_terms::options::{ClauseOptions, FoldOptions, Hint, PressureCheck};
pub use refusal::Refusal;
pub use remark::{Outcome, Reason, Remark};
