//! Histories, differences and checks as text, for the command line and the page's exports.

mod history;
mod table;

pub use history::{history_csv, history_json, history_text};
