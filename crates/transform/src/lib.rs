//! Rewrites of machine code: AGPR folds, clauses and scheduling. Each explains what it did.
//!
//! A transform changes a [`lanescope_ir::edit::Edit`] and returns its [`Remark`]s.

mod remark;
pub mod schedule;

pub use remark::{Outcome, Remark};
