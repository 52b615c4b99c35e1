//! Rewrites of machine code: AGPR folds, clauses and scheduling. Each explains what it did.

pub mod schedule;
