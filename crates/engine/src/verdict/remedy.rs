//! What to try when registers spill, in the terms of the user's own source.

use lanescope_analysis::LimitCause;
use lanescope_analysis::resources::{Basis, is_only_called};
use lanescope_protocol::wording::count;
use lanescope_protocol::{Outcome, Resource, Unknown};
use lanescope_target::{Amount, Budget, Launch, RegisterCounts, Residency};

use super::Facts;
use super::budget::Plan;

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
    Some(match (Lifting::new(facts, plan).map(|lifting| lifting.sentence(facts, plan)), saving) {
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

/// The highest waves-per-eu under which its SGPRs fit or, failing that, that gives the most.
fn more_sgprs(plan: &Plan) -> Option<String> {
    let (needed, now) = plan.sgpr_shortage().filter(|_| plan.limit.cause == LimitCause::WavesPerEu)?;
    let (budget, extras) = (plan.limit.budget, plan.need.extra_sgprs);
    let limit_at =
        |waves| Budget { waves_per_eu: (waves, budget.waves_per_eu.1), ..budget }.sgpr_limit(extras);
    let options = budget.waves_for_one_group()..budget.waves_per_eu.0;
    let waves =
        options.max_by_key(|waves| limit_at(*waves).min(needed)).filter(|waves| limit_at(*waves) > now)?;
    let counts = RegisterCounts { sgprs: limit_at(waves).min(needed) + extras, ..plan.held };
    let [then, before] = [counts, plan.held].map(|counts| plan.residency.occupancy(counts).waves);
    Some(format!(
        "Try waves_per_eu={waves}: the SGPR limit rises to {}, {}.",
        limit_at(waves),
        cost_in_waves(before, then)
    ))
}

fn cost_in_waves(now: u32, then: u32) -> String {
    match then >= now {
        true => "at no cost in waves".into(),
        false => format!("for {} in place of {now}", count(then, "wave")),
    }
}

/// Settings under which the allocator may use more registers.
struct Lifting {
    limit: u32,
    /// The waves that the allocator must then leave room for.
    least_waves: u32,
    /// Set where the work-group must shrink for it.
    work_group_size: Option<u32>,
    /// What the function would then hold, and how it would be launched.
    counts: RegisterCounts,
    residency: Residency,
}

impl Lifting {
    /// Of the settings that give room for the demand or, failing that, the most room: one that
    /// leaves the work-group alone, then the one that keeps the most waves, then the smallest change.
    fn new(facts: &Facts<'_>, plan: &Plan) -> Option<Self> {
        let (budget, now) = (&plan.limit.budget, plan.limit.vector());
        let wanted = wanted_registers(facts, plan).max(now + 1).min(budget.addressable_vector());
        let options = (1..=budget.waves_per_eu.0)
            .filter_map(|least_waves| Self::with_room_for(plan, wanted, least_waves));
        options.max_by_key(|option| (option.work_group_size.is_none(), option.waves()))
    }

    fn waves(&self) -> u32 {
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

    fn sentence(&self, facts: &Facts<'_>, plan: &Plan) -> String {
        let needed = plan.need.counts.vector;
        let room = match facts.standing.usage.basis {
            Basis::Reported => String::new(),
            _ if needed <= self.limit => format!(", room for the {needed} that it needs"),
            _ => format!(", still {} short", needed - self.limit),
        };
        // LLVM compiles a function that others can see for the default work-group size.
        let place = if is_only_called(facts.standing.function) {
            " in its kernels, with this function static"
        } else {
            ""
        };
        format!(
            "Try {}{place}: the limit rises to {}{room}, {}.",
            self.setting(facts, plan),
            self.limit,
            self.cost(facts, plan)
        )
    }

    fn setting(&self, facts: &Facts<'_>, plan: &Plan) -> String {
        let (budget, waves) = (&plan.limit.budget, self.least_waves);
        let threads = self.work_group_size.unwrap_or(budget.work_group_size.1);
        let warps = threads.div_ceil(budget.target.wave_size);
        let smaller = format!(
            "work-groups of {threads} (__launch_bounds__({threads}) in HIP; in Triton, num_warps={warps} on a tile cut to match)"
        );
        let bound = budget.launch.work_group_size.map_or("threads".into(), |_| threads.to_string());
        let fewer = format!("waves_per_eu={waves} (in HIP, __launch_bounds__({bound}, {waves}))");
        match (plan.limit.cause, self.work_group_size) {
            (LimitCause::NumVgpr, _) if waves == budget.waves_per_eu.0 => "it without amdgpu_num_vgpr".into(),
            (LimitCause::AgprAlloc, _) if waves == budget.waves_per_eu.0 => {
                "it without amdgpu-agpr-alloc".into()
            }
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

    fn cost(&self, facts: &Facts<'_>, plan: &Plan) -> String {
        let (now, then) = (plan.residency.occupancy(plan.held).waves, self.waves());
        let cost = cost_in_waves(now, then);
        let is_lds_open = then < now
            && facts.standing.unknown.contains(&Unknown::LdsSize)
            && self.work_group_size.is_none();
        match plan.residency.most_for(Amount::Lds, then + 1).filter(|_| is_lds_open) {
            Some(bytes) => format!("{cost}; with over {bytes} bytes of LDS, at no cost"),
            None => cost,
        }
    }
}

/// A report has no code to measure, but what it spills at once must fit in its scratch.
fn wanted_registers(facts: &Facts<'_>, plan: &Plan) -> u32 {
    let standing = &facts.standing;
    if standing.usage.basis != Basis::Reported {
        return plan.need.counts.vector;
    }
    let in_scratch =
        standing.usage.scratch_bytes.filter(|bytes| *bytes > 0).map_or(u32::MAX, |bytes| bytes / 4);
    plan.held.vector.saturating_add(standing.vgpr_spills().unwrap_or(0).min(in_scratch))
}
