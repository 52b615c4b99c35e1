use bytemuck::{Pod, Zeroable};
use lanescope_terms::Resource;
use serde::{Deserialize, Serialize};

use crate::explore::Bank;
use crate::resources::{Allocation, SpillTotals};
use crate::source::SourcePlace;
use crate::{BudgetReport, Goal, Limiter, Outcome, Unknown, Verdict};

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
    /// `None` unless the name is a mangled one.
    pub demangled: Option<String>,
    /// The pass that a dump's banner names.
    pub pass: Option<String>,
    pub first_line: u32,
    pub last_line: u32,
    /// Each member of a bundle counts; its header and debug instructions do not.
    pub instruction_count: u32,
    /// False where some of its text was not understood.
    pub exact: bool,
    pub peak: Banks,
    /// The most VGPRs and AGPRs live together; on gfx908, the most in either bank.
    pub peak_vector: u32,
    pub peak_vector_at: Place,
    pub peak_sgpr_at: Place,
    /// The peak of live vector registers, those spilled to scratch included.
    pub demand: u32,
    pub demand_at: Place,
    /// The source line that runs there, or nearest to it.
    pub demand_source: Option<SourcePlace>,
    /// The same of SGPRs, with those spilled to lanes.
    pub sgpr_demand: u32,
    pub sgpr_demand_at: Place,
    /// As in [`crate::resources::ResourceReport`], down to `unknown`.
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
    pub spills: SpillTotals,
    /// "64 from attn.py:19, 32 from :20", of the vector spills.
    pub spilled_from: Option<String>,
    pub target: Option<TargetReport>,
    pub occupancy: Option<u32>,
    pub llvm_occupancy: Option<u32>,
    pub unknown: Vec<Unknown>,
    pub verdict: Verdict,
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

impl Summary {
    /// The demangled name, with the pass where an input has several dumps of it.
    pub fn title(&self) -> String {
        crate::wording::title(self.demangled.as_ref().unwrap_or(&self.name), self.pass.as_deref())
    }

    pub fn has_separate_agprs(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.separate_agprs)
    }

    /// "2", or "≤2" where something is unknown.
    pub fn show_occupancy(&self) -> Option<String> {
        Some(format!("{}{}", if self.unknown.is_empty() { "" } else { "≤" }, self.occupancy?))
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

    /// The highest demand, which is the peak pressure unless something is spilled.
    pub fn peak_of(&self, resource: Resource) -> (u32, Place) {
        match resource {
            Resource::Vector => (self.demand, self.demand_at),
            Resource::Scalar => (self.sgpr_demand, self.sgpr_demand_at),
        }
    }

    /// The goal to work on for one resource.
    pub fn goal(&self, resource: Resource) -> Option<Goal> {
        self.budget.as_ref()?.goals.iter().copied().find(|goal| goal.resource == resource)
    }

    /// Whether the allocator has run out of `resource`, or would in this order.
    pub fn is_over_limit(&self, resource: Resource) -> bool {
        self.goal(resource).is_some_and(|goal| goal.outcome == Outcome::EndsSpilling)
    }
}
