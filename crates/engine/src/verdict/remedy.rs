//! What to try when registers spill, in the terms of the user's own source.

use lanescope_analysis::LimitCause;
use lanescope_analysis::budget::{Lifting, Plan, SgprLifting};
use lanescope_analysis::resources::{Basis, is_only_called};
use lanescope_protocol::wording::count;
use lanescope_protocol::{Outcome, Resource, Unknown};
use lanescope_target::Amount;

use super::Facts;

pub(super) fn remedy(facts: &Facts<'_>) -> Option<String> {
    let plan = facts.plan.as_ref()?;
    if !plan.is_at_limit {
        return more_sgprs(plan);
    }
    let goal = plan
        .goals
        .iter()
        .find(|goal| goal.resource == Resource::Vector && goal.outcome == Outcome::EndsSpilling);
    let saving = goal.map(|goal| goal.ends_spilling());
    Some(match (Lifting::new(&facts.standing, plan).map(|lifting| sentence(&lifting, facts, plan)), saving) {
        (Some(lifting), Some(saving)) => format!("{lifting} Otherwise, {saving}."),
        (Some(lifting), None) => lifting,
        (None, saving) => {
            let saving = saving.map(|saving| format!(": {saving}")).unwrap_or_default();
            format!(
                "No setting lifts this limit. Hold less in each thread, with smaller tiles or less unrolling{saving}."
            )
        }
    })
}

fn more_sgprs(plan: &Plan) -> Option<String> {
    let SgprLifting { waves_per_eu, limit, waves } = SgprLifting::new(plan)?;
    let cost = cost_in_waves(plan.residency.occupancy(plan.held).waves, waves);
    Some(format!("Try waves_per_eu={waves_per_eu}: the SGPR limit rises to {limit}, {cost}."))
}

fn cost_in_waves(now: u32, then: u32) -> String {
    match then >= now {
        true => "at no cost in waves".into(),
        false => format!("for {} in place of {now}", count(then, "wave")),
    }
}

fn sentence(lifting: &Lifting, facts: &Facts<'_>, plan: &Plan) -> String {
    let needed = plan.need.counts.vector;
    let room = match facts.standing.usage.basis {
        Basis::Reported => String::new(),
        _ if needed <= lifting.limit => format!(", room for the {needed} that it needs"),
        _ => format!(", still {} short", needed - lifting.limit),
    };
    // LLVM compiles a function that others can see for the default work-group size.
    let place = if is_only_called(facts.standing.function) {
        " in its kernels, with this function static"
    } else {
        ""
    };
    format!(
        "Try {}{place}: the limit rises to {}{room}, {}.",
        setting(lifting, facts, plan),
        lifting.limit,
        cost(lifting, facts, plan)
    )
}

fn setting(lifting: &Lifting, facts: &Facts<'_>, plan: &Plan) -> String {
    let (budget, waves) = (&plan.limit.budget, lifting.least_waves);
    let threads = lifting.work_group_size.unwrap_or(budget.work_group_size.1);
    let warps = threads.div_ceil(budget.target.wave_size);
    let smaller = format!(
        "work-groups of {threads} (__launch_bounds__({threads}) in HIP; in Triton, num_warps={warps} on a tile cut to match)"
    );
    let bound = budget.launch.work_group_size.map_or("threads".into(), |_| threads.to_string());
    let fewer = format!("waves_per_eu={waves} (in HIP, __launch_bounds__({bound}, {waves}))");
    match (plan.limit.cause, lifting.work_group_size) {
        (LimitCause::NumVgpr, _) if waves == budget.waves_per_eu.0 => "it without amdgpu_num_vgpr".into(),
        (LimitCause::AgprAlloc, _) if waves == budget.waves_per_eu.0 => "it without amdgpu-agpr-alloc".into(),
        (LimitCause::NumVgpr | LimitCause::AgprAlloc, None) => format!("{fewer}, without that attribute"),
        (LimitCause::NumVgpr | LimitCause::AgprAlloc, Some(_)) => {
            format!("{smaller}, without that attribute")
        }
        (LimitCause::WorkGroupSizeOrWavesPerEu, _) => {
            format!("{smaller} or, if they are that small, waves_per_eu={waves}")
        }
        (_, None) => fewer,
        (_, Some(_)) if plan.limit.cause == LimitCause::WavesPerEu || budget.honours_waves_per_eu => {
            format!("{smaller} with waves_per_eu={waves}")
        }
        // Only attributes would show one that asks for no more waves than the group does.
        (_, Some(_)) if facts.standing.function.header.attributes.is_none() => {
            format!("{smaller} and no waves_per_eu above {waves}")
        }
        (_, Some(_)) => smaller,
    }
}

fn cost(lifting: &Lifting, facts: &Facts<'_>, plan: &Plan) -> String {
    let (now, then) = (plan.residency.occupancy(plan.held).waves, lifting.waves());
    let cost = cost_in_waves(now, then);
    let is_lds_open =
        then < now && facts.standing.unknown.contains(&Unknown::LdsSize) && lifting.work_group_size.is_none();
    match plan.residency.most_for(Amount::Lds, then + 1).filter(|_| is_lds_open) {
        Some(bytes) => format!("{cost}; with over {bytes} bytes of LDS, at no cost"),
        None => cost,
    }
}
