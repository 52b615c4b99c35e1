//! A function's limits as a report, and what set them in words.

use lanescope_analysis::budget::Plan;
use lanescope_analysis::{Limit, LimitCause};
use lanescope_protocol::BudgetReport;
use lanescope_protocol::wording::count;
use lanescope_target::Amount;

pub(super) fn report(plan: &Plan) -> BudgetReport {
    let limits = plan.limits();
    let without_extras = |(total, waves): (u32, u32)| (total.saturating_sub(plan.need.extra_sgprs), waves);
    BudgetReport {
        max_waves: plan.residency.budget.max_waves(),
        limiter: plan.residency.occupancy(plan.held).limiter,
        vector_needed: plan.need.counts.vector,
        sgprs_needed: plan.need.counts.sgprs,
        vector_limit: limits.vector,
        sgpr_limit: limits.sgprs,
        limit_set_by: set_by(&plan.limit),
        vector_steps: plan.steps(Amount::Vector, limits.vector),
        sgpr_steps: plan.steps(Amount::Sgprs, limits.sgprs).into_iter().map(without_extras).collect(),
        goals: plan.goals.clone(),
        next_step: plan.next_step,
        notes: Vec::new(),
    }
}

/// What follows "the limit is set by".
pub(super) fn set_by(limit: &Limit) -> String {
    let budget = &limit.budget;
    let (least_waves, largest_group) = (budget.waves_per_eu.0, budget.work_group_size.1);
    let cause = match limit.cause {
        LimitCause::RegisterFile => "the register file: a wave can address no more".into(),
        LimitCause::Unknown => "what one wave can address, since the input shows no other".into(),
        LimitCause::WavesPerEu => format!("a waves-per-eu of {least_waves}"),
        LimitCause::WorkGroupSize => {
            let default =
                if budget.launch.work_group_size == Some(budget.work_group_size) { "" } else { "default " };
            let size = format!("the {default}work-group size of {largest_group}");
            match budget.honours_waves_per_eu {
                true => format!("{size} and a waves-per-eu of {least_waves} alike"),
                false => format!("{size}, which needs {} on each SIMD", count(least_waves, "wave")),
            }
        }
        LimitCause::WorkGroupSizeOrWavesPerEu => {
            let group = least_waves * budget.simds() * budget.target.wave_size;
            format!("a work-group size of {group} or a waves-per-eu of {least_waves}")
        }
        LimitCause::NumVgpr => "amdgpu-num-vgpr".into(),
        LimitCause::AgprAlloc => "amdgpu-agpr-alloc".into(),
    };
    if limit.is_inferred { cause + " (inferred)" } else { cause }
}
