//! Budgets, and the report of holding functions to them. A saved report is a baseline.

use serde::{Deserialize, Serialize};

use crate::figures::{Figures, Metric};
use crate::source::SourcePlace;
use crate::workspace::Trait;
use crate::{Limiter, Unknown};

#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// The least for [`Metric::Occupancy`], and the most for any other.
    pub bounds: Vec<(Metric, u32)>,
    /// How far a register count may rise above the baseline.
    pub tolerance: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckReport {
    pub version: u32,
    pub passed: bool,
    /// By file, then in input order.
    pub functions: Vec<CheckedFunction>,
    pub unreadable: Vec<Unreadable>,
    /// Functions of the baseline that no input has.
    pub gone: Vec<String>,
    /// What the check could not see, as sentences.
    #[serde(default)]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckedFunction {
    pub name: String,
    /// `None` unless the name is a mangled one.
    #[serde(default)]
    pub demangled: Option<String>,
    pub file: String,
    /// The same as `file`, under the name that the other commands use.
    #[serde(default)]
    pub path: String,
    /// Tells it from its namesakes.
    #[serde(default)]
    pub label: String,
    /// What it was compiled with, by which it is found again after an edit.
    #[serde(default, with = "as_map")]
    pub traits: Vec<Trait>,
    /// The path below the folder that was named, or the name of a file that was named itself.
    pub relative_file: String,
    /// Of its peak.
    pub line: u32,
    pub processor: Option<String>,
    pub limiter: Option<Limiter>,
    /// What the input leaves out, and the figures rest on.
    #[serde(default)]
    pub unknown: Vec<Unknown>,
    /// Set where hardware never launches it, so that it has no occupancy to hold.
    #[serde(default)]
    pub only_called: bool,
    #[serde(flatten)]
    pub figures: Figures,
    /// What a baseline of release 0.1 is held against: the same function, as that release counted it.
    #[serde(skip)]
    pub as_released: Figures,
    /// The waves that it has whatever the size of its work-groups.
    #[serde(skip)]
    pub least_occupancy: u32,
    #[serde(skip)]
    pub has_descriptor: bool,
    /// Set for a kernel whose descriptor may give it more than the input shows.
    #[serde(skip)]
    pub lacks_descriptor: bool,
    /// The first thing in it that was not understood.
    #[serde(skip)]
    pub doubt: Option<String>,
    /// "64 from attn.py:19", and the source line at its peak.
    #[serde(skip)]
    pub spilled_from: Option<String>,
    #[serde(skip)]
    pub peak_source: Option<SourcePlace>,
    pub baseline: Option<Figures>,
    /// Each cause, as a sentence. None if it passes.
    pub failures: Vec<String>,
}

impl CheckedFunction {
    pub fn title(&self) -> &str {
        self.demangled.as_ref().unwrap_or(&self.name)
    }

    /// A figure as it is held, after the baseline's where that differs.
    pub fn show(&self, metric: Metric) -> String {
        if metric == Metric::Occupancy && self.only_called {
            return "–".into();
        }
        metric.show(self.baseline.map(|saved| saved.uncapped()).as_ref(), Some(&self.figures.uncapped()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unreadable {
    pub file: String,
    pub reason: String,
}

/// A baseline is committed, so each trait should take one line.
mod as_map {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serializer};

    use super::Trait;

    pub fn serialize<S: Serializer>(traits: &[Trait], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(traits.iter().map(|own| (&own.name, &own.value)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Trait>, D::Error> {
        let map = BTreeMap::<String, String>::deserialize(deserializer)?;
        Ok(map.into_iter().map(|(name, value)| Trait { name, value }).collect())
    }
}
