//! What the page works out from an answer that it already has, between frames, so that a drag or a
//! key never waits for the worker. It sums and searches what `protocol` holds, and finds no new fact.

mod curves;
mod moves;
mod range;
mod source_rows;
mod stops;

pub use curves::{ByLayer, Curves};
pub use moves::{Dependence, Moves, Reach};
pub use range::RangeFigures;
pub use source_rows::{SourceRow, Stroke, lines_without_text, source_rows};
pub use stops::{next_stop, peaks};
