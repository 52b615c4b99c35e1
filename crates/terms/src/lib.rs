//! The small types that both the core and its reports use, each with its serialised form and its
//! wording. They are declared here so that neither side keeps a twin, and the page needs no analysis.

mod goals;
mod occupancy;
pub mod options;
mod registers;
pub mod source;
mod spills;
pub mod wording;

pub use goals::{Goal, NextStep, Outcome};
pub use occupancy::{Limiter, Unknown};
pub use registers::{Basis, Resource};
pub use spills::{SpillCount, SpillKind, SpillTotals};
