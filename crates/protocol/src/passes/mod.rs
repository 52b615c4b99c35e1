//! Messages and reports of the Passes view.

mod history;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use history::{Finding, FindingKind, History, Moment, Pass, Phase, Printed};

use crate::{Column, Diagnostic, Settings};

/// Forgets the last log.
#[derive(Debug, Serialize, Deserialize)]
pub struct BeginLog {
    pub settings: Settings,
    pub size: f64,
}

/// The next bytes of the log.
#[derive(Debug, Serialize, Deserialize)]
pub struct FeedLog(pub Column<u8>);

#[derive(Debug, Serialize, Deserialize)]
pub struct EndLog;

/// This and the queries below may be asked while the log is still being fed.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListFunctions;

#[derive(Debug, Serialize, Deserialize)]
pub struct GetHistory {
    pub function: u32,
}

/// The range of bytes in the log that holds a pass's code.
#[derive(Debug, Serialize, Deserialize)]
pub struct LocateDump {
    pub function: u32,
    pub pass: u32,
}

/// Makes an input of its own out of the bytes that [`LocateDump`] named.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExtractDump {
    pub function: u32,
    pub pass: u32,
    pub bytes: Column<u8>,
}

/// Where a place in the chosen function is in the request's file, another version of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindPlace(pub Place);

/// As in [`crate::link::ViewState`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub cursor: Option<u32>,
    pub selection: Option<String>,
    pub zoom: Option<(f64, f64)>,
}

/// What a pass did. The request's two files are the dumps before and after it.
#[derive(Debug, Serialize, Deserialize)]
pub struct PassEffect(pub Settings);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    pub functions: Vec<LogFunction>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogFunction {
    /// What the queries call it.
    pub id: u32,
    pub name: String,
    /// `None` unless the name is a mangled one.
    pub demangled: Option<String>,
    pub compilation: u32,
    /// The highest after any pass.
    pub peak_vector: u32,
}

impl LogFunction {
    pub fn title(&self) -> String {
        history::title(self.demangled.as_ref().unwrap_or(&self.name), self.compilation)
    }
}

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// The figures travel, so that the chart shows without the log.
    pub history: Option<Arc<History>>,
    /// Whether the table lists the passes that changed nothing.
    pub lists_unchanged: bool,
    /// The pass whose dump is the build that is shown.
    pub pass: Option<u32>,
    /// Which of the workspace's logs the history came from, from 1. A link has the history without the log.
    pub log: u32,
    /// As in [`LogFunction::id`].
    pub function: u32,
}

impl State {
    pub fn of_log(position: Option<usize>) -> Self {
        Self { log: position.map_or(0, |position| position as u32 + 1), ..Self::default() }
    }

    pub fn log_position(&self) -> Option<usize> {
        (self.log as usize).checked_sub(1)
    }
}
