//! The options of each transform. The transform reads the struct, a link holds it, and its `fields`
//! make the command's flags and the page's controls.

mod clauses;
mod field;
mod folds;

pub use clauses::{ClauseOptions, Hint, PressureCheck};
pub use field::{Choice, Field, Value};
pub use folds::FoldOptions;
