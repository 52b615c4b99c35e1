//! What a function may use, what bounds its waves, and the savings that would change something.

use serde::{Deserialize, Serialize};

use crate::Resource;
use crate::wording::{capitalised, count};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limiter {
    Hardware,
    VectorRegisters,
    ScalarRegisters,
    Lds,
    WorkGroupSize,
    WavesPerEu,
    /// The compiler reported fewer waves than the counts allow.
    Reported,
}

impl Limiter {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Hardware => "the hardware maximum",
            Self::VectorRegisters => "bound by vector registers",
            Self::ScalarRegisters => "bound by SGPRs",
            Self::Lds => "bound by LDS",
            Self::WorkGroupSize => "bound by the work-group size",
            Self::WavesPerEu => "capped by amdgpu-waves-per-eu",
            Self::Reported => "as reported",
        }
    }
}

/// A saving that changes something. Goals with the same outcome must all be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub resource: Resource,
    pub fewer: u32,
    /// The peak pressure that is left after the saving.
    pub ceiling: u32,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    EndsSpilling,
    Waves(u32),
}

impl Goal {
    /// An allocator leaves gaps, and makes copies that it would not need with more room.
    pub fn ends_spilling(&self) -> String {
        format!("freeing about {} ends spilling", count(self.fewer, self.resource.noun()))
    }
}

/// The least that must go, all of it, for more waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NextStep {
    pub vector: u32,
    pub sgprs: u32,
    pub lds_bytes: u32,
    pub waves: u32,
    /// Set where something unknown may keep the waves lower.
    pub is_at_most: bool,
}

impl NextStep {
    /// "46 fewer vector registers gives 3 waves".
    pub fn sentence(&self) -> String {
        let savings = [
            (self.vector, "fewer vector register"),
            (self.sgprs, "fewer SGPR"),
            (self.lds_bytes, "fewer LDS byte"),
        ];
        let savings: Vec<String> = savings
            .into_iter()
            .filter(|(fewer, _)| *fewer > 0)
            .map(|(fewer, noun)| count(fewer, noun))
            .collect();
        let bound = if self.is_at_most { "at most " } else { "" };
        format!("{} gives {bound}{}", savings.join(" and "), count(self.waves, "wave"))
    }
}
