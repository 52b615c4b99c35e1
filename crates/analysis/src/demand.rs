//! From peak pressure to the occupancy that it allows, and the nearest improvement.

use lanescope_ir::{Arrange, Function, OperandKind};
use lanescope_target::{AgprFile, Bank, Budget, Occupancy, PhysReg, RegisterCounts, Special};

use crate::Peaks;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Resource {
    #[default]
    Vector,
    Scalar,
}

impl Resource {
    pub fn holds(self, bank: Bank) -> bool {
        (bank == Bank::Sgpr) == (self == Self::Scalar)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    EndsSpilling,
    Waves(u32),
}

/// A saving that changes something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    pub resource: Resource,
    pub fewer: u32,
    /// The peak pressure that is left after the saving.
    pub ceiling: u32,
    pub outcome: Outcome,
}

/// The fewest registers that any allocation of a function needs, against its budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Demand {
    pub budget: Budget,
    /// Whether the input lacks the attributes that set the allocator's limit, so that only the
    /// size of the file bounds it.
    pub limit_is_assumed: bool,
    pub needed: RegisterCounts,
    /// The part of `needed.sgprs` that is VCC, XNACK or flat scratch.
    pub extra_sgprs: u32,
    /// What the allocator may use before it spills.
    pub limit: RegisterCounts,
    pub occupancy: Occupancy,
    /// The first is the one to work on. Goals with the same outcome must all be met.
    pub goals: Vec<Goal>,
}

impl Demand {
    /// `None` where the processor is not known.
    pub fn new(function: &Function, peaks: &Peaks) -> Option<Self> {
        let (target, _) = function.header.target?;
        let launch = function.header.launch;
        let mut budget = Budget::new(target, launch);
        let limit_is_assumed = function.header.attributes.is_none()
            && launch.work_group_size.is_none()
            && launch.waves_per_eu.is_none();
        if limit_is_assumed {
            budget.waves_per_eu.0 = 1;
        }

        // A kernel divides the file between the banks once, so their peaks add even when they
        // fall at different instructions. Only `av_*` values are free to take either.
        let by_bank = target.vector_cost(peaks.strict_vgpr.registers, peaks.agpr.registers);
        let extra_sgprs = target.extra_sgprs(names(function, Special::VCC), false);
        let needed = RegisterCounts {
            vector: by_bank.max(peaks.vector.registers),
            sgprs: peaks.sgpr.registers + extra_sgprs,
        };
        let (vgprs, agprs) = budget.bank_limits();
        let limit = RegisterCounts {
            vector: if target.processor.agprs() == AgprFile::Unified { vgprs + agprs } else { vgprs },
            sgprs: budget.sgpr_limit(extra_sgprs) + extra_sgprs,
        };
        let held =
            RegisterCounts { vector: needed.vector.min(limit.vector), sgprs: needed.sgprs.min(limit.sgprs) };
        let occupancy = budget.occupancy(held);

        let mut goals = Vec::new();
        let mut aim_for = |most: RegisterCounts, outcome| {
            let resources = [
                (Resource::Vector, needed.vector.saturating_sub(most.vector), peaks.vector.registers),
                (Resource::Scalar, needed.sgprs.saturating_sub(most.sgprs), peaks.sgpr.registers),
            ];
            let over = resources.into_iter().filter(|(_, fewer, _)| *fewer > 0);
            goals.extend(over.map(|(resource, fewer, peak)| Goal {
                resource,
                fewer,
                ceiling: peak.saturating_sub(fewer),
                outcome,
            }));
        };
        aim_for(limit, Outcome::EndsSpilling);
        if occupancy.waves < budget.waves_without_registers() {
            let next = RegisterCounts {
                vector: budget.vector_for_waves(occupancy.waves + 1),
                sgprs: budget.sgprs_for_waves(occupancy.waves + 1).unwrap_or(u32::MAX),
            };
            let reached =
                RegisterCounts { vector: held.vector.min(next.vector), sgprs: held.sgprs.min(next.sgprs) };
            aim_for(next, Outcome::Waves(budget.occupancy(reached).waves));
        }
        // Spilt SGPRs go to VGPR lanes, which is cheap beside scratch memory or a lost wave.
        goals.arrange_by_key(|goal| goal.resource == Resource::Scalar);
        Some(Self { budget, limit_is_assumed, needed, extra_sgprs, limit, occupancy, goals })
    }
}

fn names(function: &Function, special: PhysReg) -> bool {
    function
        .operand_pool
        .iter()
        .any(|operand| matches!(operand.kind, OperandKind::Physical(reg) if reg.overlaps(special)))
}
