//! Control flow, liveness and pressure. Every analysis reads the IR and returns tables of its own.

mod access;
pub mod crossings;
mod dataflow;
mod demand;
pub mod explain;
mod flow;
mod grouped;
mod live_sets;
mod liveness;
mod llvm_view;
mod loops;
pub mod matching;
mod packed;
mod points;
mod pressure;
mod registers;
pub mod resources;
mod segments;
mod tracker;

pub use access::Access;
pub use demand::{Demand, Goal, Outcome, Resource};
pub use flow::Predecessors;
pub use grouped::Grouped;
pub use live_sets::{LiveLanes, LiveSet};
pub use liveness::Liveness;
pub use llvm_view::{LlvmRow, LlvmView, Quirks};
pub use loops::{Loop, Loops};
pub use points::{Instant, Point, Points};
pub use pressure::{Direction, Peak, Peaks, Pressure, Step};
pub use registers::{AgprSkipping, Reg, Register, Registers};
pub use segments::{Segment, Segments};
pub use tracker::Tracker;
