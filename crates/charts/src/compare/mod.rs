//! What the Compare view draws: both curves with their difference, the ranges that changed, and
//! the lines of the diff. The horizontal axis counts the comparison's rows.

mod chart;
mod lines;
mod ranges;

pub use chart::{Chart, Curves, Series};
pub use lines::{Line, Lines};
pub use ranges::Ranges;
