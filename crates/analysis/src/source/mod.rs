//! Attributes instructions, live registers and spills to lines of the author's source.
//!
//! An instruction *runs* on a line of its inlining chain. A register belongs to the line that *made* its
//! value, behind any copies and spills.

mod lifetimes;
mod lines;
mod makers;
mod names;
mod tally;

pub use lines::{Line, Lines};
pub use makers::{Makers, Site};
pub use names::Names;
pub use tally::Tally;
