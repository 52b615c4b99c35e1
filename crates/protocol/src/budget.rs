//! What a function may use, what bounds its waves, and the savings that would change something.

use serde::{Deserialize, Serialize};

use crate::wording::capitalised;
use crate::{Goal, Limiter, NextStep, Outcome};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BudgetReport {
    pub max_waves: u32,
    pub limiter: Limiter,
    /// The fewest registers that any allocation of this order needs; SGPRs include VCC and the other extras.
    pub vector_needed: u32,
    pub sgprs_needed: u32,
    /// What the allocator may use before it spills.
    pub vector_limit: u32,
    pub sgpr_limit: u32,
    /// What set `vector_limit`.
    pub limit_set_by: String,
    /// Pressures above which a wave is lost, with the waves up to each, in rising order.
    pub vector_steps: Vec<(u32, u32)>,
    pub sgpr_steps: Vec<(u32, u32)>,
    /// The first is the one to work on.
    pub goals: Vec<Goal>,
    /// `None` while vector registers spill, since a saving then goes to those first.
    pub next_step: Option<NextStep>,
    /// Those of the verdict.
    pub notes: Vec<String>,
}

impl BudgetReport {
    /// The limits, and what each goal would take.
    pub fn sentences(&self) -> Vec<String> {
        let Self { vector_needed, vector_limit, sgprs_needed, sgpr_limit, limit_set_by, .. } = self;
        let needs = format!(
            "Needs {vector_needed} of {vector_limit} vector registers and, with VCC and the other extras, {sgprs_needed} of {sgpr_limit} SGPRs."
        );
        let spilling =
            self.goals.iter().filter(|goal| goal.outcome == Outcome::EndsSpilling).map(Goal::ends_spilling);
        let savings = spilling
            .chain(self.next_step.map(|step| step.sentence()))
            .map(|saving| capitalised(saving) + ".");
        [needs, format!("The vector limit is set by {limit_set_by}.")].into_iter().chain(savings).collect()
    }
}
