//! Everything that is serialised: the command line's JSON, worker messages and links.

mod column;
pub mod compare;
mod diagnostic;
pub mod explore;
pub mod lanes;
pub mod learn;
pub mod link;
pub mod passes;
mod pressure;
mod query;
mod report;
pub mod resources;
pub mod schedule;
mod settings;
mod summary;
pub mod wording;

pub use column::Column;
pub use diagnostic::{Diagnostic, Severity};
pub use pressure::{BlockPressure, InstructionPressure, LiveRegister, PressureReport, Tracker};
pub use query::{Answers, Query, Request, decode, encode};
pub use report::ExplainReport;
pub use settings::{Bounds, Settings};
pub use summary::{
    Banks, BudgetReport, Goal, Limiter, Outcome, Place, Resource, Summary, TargetReport, TargetSource,
};
