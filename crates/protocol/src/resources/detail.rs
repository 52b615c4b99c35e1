use serde::{Deserialize, Serialize};

use super::{OccupancyPanel, SpillKind};
use crate::Verdict;
use crate::source::SourcePlace;

/// Why one function's figures are what they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ResourceDetail {
    pub verdict: Verdict,
    pub set_by: Reasons,
    /// Only for allocated code.
    pub defs_only: Option<DefsOnly>,
    /// `None` until the processor and the counts are known.
    pub occupancy_panel: Option<OccupancyPanel>,
    /// The deepest in loops first.
    pub spill_slots: Vec<SpillSlot>,
    /// Only where there is code.
    pub agpr_answers: Option<AgprAnswers>,
    /// Set where the code uses LDS that the launch sizes, and the user has not given that size.
    pub needs_lds_size: bool,
    pub notes: Vec<String>,
}

/// Some words, and the place in the input that they are about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mention {
    pub text: String,
    pub line: Option<u32>,
    /// Set where the line is in another function.
    pub function: Option<usize>,
    /// The instruction at that line.
    pub code: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reasons {
    pub vgprs: Mention,
    pub agprs: Mention,
    pub total_vgprs: Mention,
    pub sgprs: Mention,
    pub scratch_bytes: Mention,
}

/// The counts if only results and hardware inputs counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DefsOnly {
    pub vgprs: u32,
    pub agprs: u32,
    pub total_vgprs: u32,
    pub sgprs: u32,
    /// How many instructions would reach past the allocation, and the first of them.
    pub overrun_count: u32,
    pub overruns: Vec<Mention>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpillSlot {
    pub kind: SpillKind,
    /// `%stack.3`, `offset 16`, `v255 lane 2` or `a7`.
    pub slot: String,
    /// The deepest loop that spills to it or reloads from it.
    pub loop_depth: u32,
    pub spill_lines: Vec<u32>,
    pub reload_lines: Vec<u32>,
    /// The instruction that made the value of its first spill.
    pub made_by: Option<Mention>,
    /// The source line of that value, and what it is called there.
    pub source: Option<SourcePlace>,
    pub variable: Option<String>,
}

/// The three separate questions about AGPRs, each as a short answer and its reason.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgprAnswers {
    pub processor_has: (Option<bool>, Mention),
    pub code_uses: (Option<bool>, Mention),
    pub allocation_may_add: (Option<bool>, Mention),
    /// Entries in each per-register table, and how many more it would have without skipping.
    pub slots: u32,
    pub slots_saved: u32,
}

impl AgprAnswers {
    /// Each question with its answer in a word.
    pub fn rows(&self) -> [(&'static str, &'static str, &Mention); 3] {
        let questions = [
            ("The processor has AGPRs", &self.processor_has),
            ("This code uses them", &self.code_uses),
            ("Allocation may still add them", &self.allocation_may_add),
        ];
        questions.map(|(question, (answer, reason))| {
            (question, answer.map_or("unknown", |yes| if yes { "yes" } else { "no" }), reason)
        })
    }

    pub fn saving(&self) -> String {
        match self.slots_saved {
            0 => format!("Nothing is skipped: each per-register table has all {} slots.", self.slots),
            saved => {
                format!("Skipping saves {saved} of {} slots in each per-register table.", self.slots + saved)
            }
        }
    }
}
