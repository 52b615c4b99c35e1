//! What a colleague would say of a function. The engine words it once; every view and export shows that.

use serde::{Deserialize, Serialize};

use crate::source::Citation;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// The gravest first.
    pub clauses: Vec<Clause>,
    /// For code that spills, what to try, as whole sentences.
    pub remedy: Option<String>,
    /// What was assumed, and what else bears on the figures.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clause {
    pub topic: Topic,
    pub text: String,
    /// The source lines that the text names.
    pub citations: Vec<Citation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    /// The code names registers that its descriptor does not give it.
    Overrun,
    Spills,
    /// The highest demand, and its place.
    Peak,
    /// What allocated code holds.
    Counts,
    /// The limit that makes it spill, and what set that.
    Limit,
    Occupancy,
    Saving,
}

impl Verdict {
    pub fn line(&self) -> String {
        self.about(|_| true)
    }

    /// The clauses on some topics, as one line.
    pub fn about(&self, is_wanted: impl Fn(Topic) -> bool) -> String {
        let wanted = self.clauses.iter().filter(|clause| is_wanted(clause.topic));
        wanted.map(|clause| clause.text.as_str()).collect::<Vec<_>>().join(" · ")
    }
}
