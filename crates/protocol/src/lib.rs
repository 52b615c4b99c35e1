//! Everything that is serialised: the command line's JSON, worker messages and links.

mod budget;
pub mod check;
mod column;
pub mod compare;
mod diagnostic;
pub mod difference;
mod error;
pub mod explore;
pub mod figures;
pub mod lanes;
pub mod learn;
pub mod link;
pub mod passes;
mod pressure;
mod queries;
mod query;
mod report;
pub mod resources;
pub mod schedule;
mod settings;
mod summary;
mod verdict;
pub mod wording;
pub mod workspace;

pub use budget::BudgetReport;
pub use column::Column;
pub use diagnostic::{Diagnostic, Severity};
pub use error::{ArchiveError, Error, LessonError, LinkError, LogError, SettingsError, WorkerError};
pub use lanescope_terms::{Goal, Limiter, NextStep, Outcome, Resource, Unknown};
pub use pressure::{BlockPressure, InstructionPressure, LiveRegister, PressureReport, Tracker};
pub use queries::dispatch;
pub use query::{Answers, Query, Request, decode, encode};
pub use report::ExplainReport;
pub use settings::{Bounds, Settings};
pub use summary::{Banks, Place, Summary, TargetReport, TargetSource};
pub use verdict::{Clause, Topic, Verdict};
