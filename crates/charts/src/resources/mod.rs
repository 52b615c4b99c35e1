//! Charts of the Resources view.

pub mod calls;
pub mod map;
pub mod occupancy;
