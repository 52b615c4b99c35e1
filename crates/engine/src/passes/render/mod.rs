//! Histories, differences and checks as text, for the command line and the page's exports.

mod check;
mod difference;
mod history;
mod table;

pub use check::{check_markdown, check_text};
pub use difference::changes_text;
pub use history::{history_csv, history_json, history_text};
pub use table::Style;

const BEFORE_ALLOCATION: &str = "Before allocation, the register counts are peak pressure, which holds for that order of instructions only.";
