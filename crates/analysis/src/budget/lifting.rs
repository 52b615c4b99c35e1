//! The settings that would give a function that spills more registers.

use lanescope_target::{Budget, Launch, RegisterCounts, Residency};
use lanescope_terms::Basis;

use super::{Plan, Standing};
use crate::LimitCause;

/// Settings under which the allocator may use more registers.
pub struct Lifting {
    pub limit: u32,
    /// The waves that the allocator must then leave room for.
    pub least_waves: u32,
    /// Set where the work-group must shrink for it.
    pub work_group_size: Option<u32>,
    /// What the function would then hold, and how it would be launched.
    pub counts: RegisterCounts,
    pub residency: Residency,
}

impl Lifting {
    /// Of the settings that give room for the demand or, failing that, the most room: one that
    /// leaves the work-group alone, then the one that keeps the most waves, then the smallest change.
    pub fn new(standing: &Standing<'_>, plan: &Plan) -> Option<Self> {
        let (budget, now) = (&plan.limit.budget, plan.limit.vector());
        let wanted = wanted_registers(standing, plan).max(now + 1).min(budget.addressable_vector());
        let options = (1..=budget.waves_per_eu.0)
            .filter_map(|least_waves| Self::with_room_for(plan, wanted, least_waves));
        options.max_by_key(|option| (option.work_group_size.is_none(), option.waves()))
    }

    pub fn waves(&self) -> u32 {
        self.residency.occupancy(self.counts).waves
    }

    fn with_room_for(plan: &Plan, wanted: u32, least_waves: u32) -> Option<Self> {
        let budget = &plan.limit.budget;
        let limit = budget.vector_for_waves(least_waves);
        let must_shrink = budget.waves_for_one_group() > least_waves;
        let work_group_size = must_shrink.then(|| least_waves * budget.simds() * budget.target.wave_size);
        // Triton takes no other number of warps, and few kernels are written for one.
        if limit < wanted
            || limit <= plan.limit.vector()
            || work_group_size.is_some_and(|size| !size.is_power_of_two())
        {
            return None;
        }
        let launch = Launch {
            work_group_size: work_group_size.map(|size| (size, size)).or(budget.launch.work_group_size),
            waves_per_eu: None,
            reported_waves: None,
            ..budget.launch
        };
        let counts = RegisterCounts { vector: wanted, ..plan.held };
        Some(Self {
            limit,
            least_waves,
            work_group_size,
            counts,
            residency: Residency::new(Budget::new(budget.target, launch)),
        })
    }
}

/// A report has no code to measure, but what it spills at once must fit in its scratch.
fn wanted_registers(standing: &Standing<'_>, plan: &Plan) -> u32 {
    if standing.usage.basis != Basis::Reported {
        return plan.need.counts.vector;
    }
    let in_scratch =
        standing.usage.scratch_bytes.filter(|bytes| *bytes > 0).map_or(u32::MAX, |bytes| bytes / 4);
    plan.held.vector.saturating_add(standing.vgpr_spills().unwrap_or(0).min(in_scratch))
}

/// A lower waves-per-eu, under which the allocator may use more SGPRs.
pub struct SgprLifting {
    pub waves_per_eu: u32,
    pub limit: u32,
    /// The waves that would then run.
    pub waves: u32,
}

impl SgprLifting {
    /// The highest waves-per-eu under which its SGPRs fit or, failing that, that gives the most.
    pub fn new(plan: &Plan) -> Option<Self> {
        let (needed, now) = plan.sgpr_shortage().filter(|_| plan.limit.cause == LimitCause::WavesPerEu)?;
        let (budget, extras) = (plan.limit.budget, plan.need.extra_sgprs);
        let limit_at =
            |waves| Budget { waves_per_eu: (waves, budget.waves_per_eu.1), ..budget }.sgpr_limit(extras);
        let options = budget.waves_for_one_group()..budget.waves_per_eu.0;
        let waves = options
            .max_by_key(|waves| limit_at(*waves).min(needed))
            .filter(|waves| limit_at(*waves) > now)?;
        let counts = RegisterCounts { sgprs: limit_at(waves).min(needed) + extras, ..plan.held };
        Some(Self {
            waves_per_eu: waves,
            limit: limit_at(waves),
            waves: plan.residency.occupancy(counts).waves,
        })
    }
}
