//! Reordering instructions within a region. `docs/scheduling.md` states the rules.
//!
//! [`Regions`] cuts a function at its boundaries. A [`Dag`] holds what is true of one region in any
//! order. On it, a [`Picker`] speculates pick by pick, and a [`Search`] looks for a low peak and
//! for a bound below which there is none.

mod asm;
mod dag;
pub(crate) mod fixed_order;
mod graph;
mod load;
mod manual_waits;
mod min_pressure;
mod picker;
mod priorities;
mod region;
mod reorder;
mod search;
mod touches;
mod values;

pub use dag::{Dag, Refusal};
pub use fixed_order::FixedOrder;
pub use graph::{Dependence, Edge, Graph};
pub use load::{Gauge, Load};
pub use min_pressure::{OVERLAP_CAVEAT, min_pressure};
pub use picker::{Estimates, Picker};
pub use priorities::Priorities;
pub use region::{Node, Region, Regions};
pub use reorder::reorder;
pub use search::{Goal, Search};
