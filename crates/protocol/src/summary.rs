use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::explore::Bank;
use crate::resources::Allocation;
use crate::wording::count;

/// Registers in each bank. `vgpr` includes `av_*` values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub struct Banks {
    pub sgpr: u32,
    pub vgpr: u32,
    pub agpr: u32,
}

impl Banks {
    pub fn of(mut self, bank: Bank) -> u32 {
        *self.of_mut(bank)
    }

    pub fn of_mut(&mut self, bank: Bank) -> &mut u32 {
        match bank {
            Bank::Vgpr => &mut self.vgpr,
            Bank::Agpr => &mut self.agpr,
            Bank::Sgpr => &mut self.sgpr,
        }
    }

    /// Both vector banks, or the larger where each has a file of its own.
    pub fn vector(self, separate_agprs: bool) -> u32 {
        if separate_agprs { self.vgpr.max(self.agpr) } else { self.vgpr + self.agpr }
    }

    /// The larger figure in each bank.
    pub fn max(self, other: Self) -> Self {
        Self {
            sgpr: self.sgpr.max(other.sgpr),
            vgpr: self.vgpr.max(other.vgpr),
            agpr: self.agpr.max(other.agpr),
        }
    }
}

/// An instruction, located.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// Its position among the function's instructions, from 0. A bundle counts once.
    pub point: u32,
    pub line: u32,
    pub loop_depth: u32,
}

/// The headline figures of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    /// The pass that a dump's banner names.
    pub pass: Option<String>,
    pub first_line: u32,
    pub last_line: u32,
    pub instruction_count: u32,
    /// False where some of its text was not understood.
    pub exact: bool,
    pub peak: Banks,
    /// The most VGPRs and AGPRs live together; on gfx908, the most in either bank.
    pub peak_vector: u32,
    pub peak_vector_at: Place,
    pub peak_sgpr_at: Place,
    pub target: Option<TargetReport>,
    /// The waves that the pressure allows. `None` until the processor is known.
    pub occupancy: Option<u32>,
    pub budget: Option<BudgetReport>,
    /// What allocated code holds, or what a report says that it does.
    pub allocation: Option<Allocation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TargetReport {
    pub processor: String,
    pub wave_size: u32,
    /// Those that the processor runs.
    pub wave_sizes: Vec<u32>,
    pub source: TargetSource,
    /// Whether VGPRs and AGPRs have a file each, so that they do not add.
    pub separate_agprs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TargetSource {
    User,
    TargetCpu,
    Triple,
    Directive,
    RunLine,
}

impl TargetSource {
    pub fn describe(self) -> &'static str {
        match self {
            Self::User => "your choice",
            Self::TargetCpu => "target-cpu",
            Self::Triple => "the triple",
            Self::Directive => ".amdgcn_target",
            Self::RunLine => "a RUN line",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BudgetReport {
    pub max_waves: u32,
    pub limiter: Limiter,
    /// The fewest registers that any allocation needs; SGPRs include VCC and the other extras.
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
    /// What was assumed, and what else bears on the figure.
    pub notes: Vec<String>,
}

impl BudgetReport {
    /// The limits, and what each goal would take.
    pub fn sentences(&self) -> Vec<String> {
        let Self { vector_needed, vector_limit, sgprs_needed, sgpr_limit, limit_set_by, .. } = self;
        let needs = format!(
            "Needs {vector_needed} of {vector_limit} vector registers and {sgprs_needed} of {sgpr_limit} SGPRs."
        );
        let goals = self.goals.iter().map(|goal| {
            let shared = goal.outcome != Outcome::EndsSpilling
                && self.goals.iter().any(|other| other != goal && other.outcome == goal.outcome);
            let saving = count(goal.fewer, &format!("fewer {}", goal.resource.noun()));
            format!(
                "{saving} {}{}.",
                goal.outcome.describe(),
                if shared { ", with the other saving" } else { "" }
            )
        });
        [needs, format!("The vector limit is set by {limit_set_by}.")].into_iter().chain(goals).collect()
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
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resource {
    #[default]
    Vector,
    Scalar,
}

impl Resource {
    pub fn noun(self) -> &'static str {
        if self == Self::Vector { "vector register" } else { "SGPR" }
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

impl Outcome {
    pub fn describe(self) -> String {
        match self {
            Self::EndsSpilling => "ends spilling".into(),
            Self::Waves(waves) => format!("gives {}", count(waves, "wave")),
        }
    }
}

impl Summary {
    /// The name, with the pass where an input has several dumps of it.
    pub fn title(&self) -> String {
        crate::wording::title(&self.name, self.pass.as_deref())
    }

    pub fn has_separate_agprs(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.separate_agprs)
    }

    /// Allocated code pays for the registers that it holds, whatever its pressure allows.
    pub fn waves(&self) -> Option<u32> {
        self.allocation.as_ref().and_then(|held| held.occupancy).or(self.occupancy)
    }

    /// The counts of a function that has no code, and so no peaks.
    pub fn reported(&self) -> Option<&Allocation> {
        self.allocation.as_ref().filter(|allocation| !allocation.has_code)
    }

    /// The resource worth looking at first.
    pub fn focus(&self) -> Resource {
        let bound_by_sgprs = self.budget.as_ref().is_some_and(|budget| {
            budget.limiter == Limiter::ScalarRegisters
                && budget.goals.iter().all(|goal| goal.resource == Resource::Scalar)
        });
        if bound_by_sgprs || (self.peak_vector == 0 && self.peak.sgpr > 0) {
            Resource::Scalar
        } else {
            Resource::Vector
        }
    }

    pub fn peak_of(&self, resource: Resource) -> (u32, Place) {
        match resource {
            Resource::Vector => (self.peak_vector, self.peak_vector_at),
            Resource::Scalar => (self.peak.sgpr, self.peak_sgpr_at),
        }
    }

    /// The goal to work on for one resource.
    pub fn goal(&self, resource: Resource) -> Option<Goal> {
        self.budget.as_ref()?.goals.iter().copied().find(|goal| goal.resource == resource)
    }

    /// "Peak 367 vector registers at line 2210, loop depth 1".
    pub fn peak_sentence(&self) -> String {
        if self.instruction_count == 0 {
            return self.reported().map_or_else(|| "No instructions".into(), Allocation::counts_sentence);
        }
        let (registers, at) = self.peak_of(self.focus());
        let about = if self.exact { "" } else { "about " };
        let depth = if at.loop_depth > 0 { format!(", loop depth {}", at.loop_depth) } else { String::new() };
        format!("Peak {about}{} at line {}{depth}", count(registers, self.focus().noun()), at.line)
    }

    /// "1 wave, bound by vector registers".
    pub fn occupancy_sentence(&self) -> Option<String> {
        if let Some(reported) = self.reported() {
            return reported.occupancy_sentence();
        }
        let about = if self.exact { "" } else { "about " };
        if let Some(shortfall) = self.shortfall() {
            return Some(format!("{shortfall}; the pressure allows {about}{}", self.occupancy?));
        }
        Some(format!(
            "{about}{}, {}",
            count(self.occupancy?, "wave"),
            self.budget.as_ref()?.limiter.describe()
        ))
    }

    fn shortfall(&self) -> Option<String> {
        self.allocation.as_ref()?.shortfall(self.occupancy?)
    }

    /// "111 fewer gives 2 waves".
    pub fn goal_sentence(&self) -> Option<String> {
        if self.reported().is_some() || self.shortfall().is_some() {
            return self.allocation.as_ref()?.next_step.clone();
        }
        let goals = &self.budget.as_ref()?.goals;
        let first = goals.first()?;
        let together = |goal: &&Goal| {
            goal.outcome == first.outcome && (*goal == first || first.outcome != Outcome::EndsSpilling)
        };
        let savings = goals.iter().filter(together).map(|goal| match goal.resource {
            resource if resource == self.focus() => format!("{} fewer", goal.fewer),
            resource => count(goal.fewer, &format!("fewer {}", resource.noun())),
        });
        Some(format!("{} {}", savings.collect::<Vec<_>>().join(" and "), first.outcome.describe()))
    }

    /// The three sentences as one line.
    pub fn verdict(&self) -> String {
        let sentences = [Some(self.peak_sentence()), self.occupancy_sentence(), self.goal_sentence()];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}
