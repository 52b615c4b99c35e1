//! What was assumed for a verdict, and what else bears on it.

use lanescope_analysis::LimitCause;
use lanescope_analysis::budget::Plan;
use lanescope_analysis::resources::Basis;
use lanescope_protocol::wording::count;
use lanescope_target::{
    AgprFile, Difference, LaunchSize, Limiter, OpcodeFlags, RegFile, RegisterCounts, Residency,
};

use super::{Facts, descriptor};

pub(crate) const GUESSED_SPILLS: &str = "Without llc's comments, whatever is stored and loaded at a fixed address in scratch is taken for a spill.";

pub(super) fn notes(facts: &Facts<'_>) -> Vec<String> {
    let standing = &facts.standing;
    let mut notes = descriptor::caveats(standing.function, standing.usage);
    notes.extend(standing.spills_are_guessed.then(|| GUESSED_SPILLS.into()));
    let Some(plan) = &facts.plan else { return notes };
    notes.extend(standing.unknown.iter().map(|unknown| unknown.advice().into()));
    notes.extend(standing.function.header.stated.assumption.clone());
    let uses_agprs = facts.live.agpr.registers > 0 || standing.usage.counts[RegFile::Agpr].registers > 0;
    notes.extend(launch_notes(&plan.residency, plan.held, uses_agprs));
    match standing.usage.basis {
        Basis::Pressure => notes.extend(before_allocation(facts, plan)),
        Basis::Allocated => notes.extend(after_allocation(facts, plan)),
        Basis::Reported => {}
    }
    notes
}

fn before_allocation(Facts { demand, .. }: &Facts<'_>, plan: &Plan) -> Vec<String> {
    let mut notes = vec![
        "Pressure holds for this order of instructions only, and llc's scheduler may raise or lower it. \
         The allocator gets the MIR of -stop-after=machine-scheduler."
            .to_owned(),
    ];
    if plan.limit.cause == LimitCause::Unknown {
        notes.push("The input has no function attributes, so the largest register budget is assumed.".into());
    }
    let (vgprs, agprs, needed) =
        (demand.strict_vgpr.registers, demand.agpr.registers, plan.need.counts.vector);
    if needed > demand.vector.registers {
        notes.push(format!("The file is divided between the banks once, at a multiple of 4, so {vgprs} VGPRs and {agprs} AGPRs need {needed}."));
    }
    let (vgpr_limit, agpr_limit) = plan.limit.budget.bank_limits();
    if agpr_limit > 0 && vgprs > vgpr_limit {
        notes.push(format!(
            "{vgprs} registers must be VGPRs and {vgpr_limit} can be, so the rest go through AGPRs or memory."
        ));
    }
    notes
}

fn after_allocation(Facts { standing, demand, .. }: &Facts<'_>, plan: &Plan) -> Option<String> {
    let needed = plan.need.counts;
    if plan.is_at_limit {
        let vgpr_limit = plan.limit.budget.bank_limits().0;
        return (needed.vector <= plan.limit.vector()).then(|| {
            match demand.vgpr.registers > vgpr_limit && vgpr_limit < plan.limit.vector() {
                true => format!(
                    "The demand is within the limit, but only {vgpr_limit} of those registers can be VGPRs."
                ),
                false => {
                    "The demand is within the limit, but tuples must be whole and aligned, which leaves gaps."
                        .into()
                }
            }
        });
    }
    let allowed =
        plan.residency.occupancy(RegisterCounts { sgprs: needed.sgprs.min(plan.held.sgprs), ..needed }).waves;
    (Some(allowed) > standing.waves() && standing.usage.own == standing.usage.counts).then(|| {
        let cause = match standing.function.has_any(OpcodeFlags::CALL) {
            true => "only some registers keep their values across a call",
            false => "allocation left gaps, which Resources shows",
        };
        format!("The pressure alone would allow {}: {cause}.", count(allowed, "wave"))
    })
}

/// How the launch was read, where llc's figure differs, and what the processor or LLVM will not give.
pub(crate) fn launch_notes(residency: &Residency, counts: RegisterCounts, uses_agprs: bool) -> Vec<String> {
    let budget = &residency.budget;
    let processor = budget.target.processor;
    let (name, lds) = (processor.name(), processor.lds_bytes());
    let mut notes = Vec::new();
    if let LaunchSize::Assumed(size) = residency.launch_size()
        && budget.launch.work_group_size.is_some()
    {
        notes.push(format!("Work-groups are assumed to have {size} threads, the most that it allows."));
    }
    notes.extend(difference(residency, counts));
    if residency.occupancy(counts).limiter == Limiter::Reported {
        notes.push(format!(
            "The compiler reported fewer waves than these counts allow on {name}. \
             It had a setting that its report leaves out, such as waves-per-eu, or another processor."
        ));
    }
    if budget.launch.waves_per_eu.is_some() && !budget.honours_waves_per_eu {
        notes.push("LLVM ignores this amdgpu-waves-per-eu: the work-group size or LDS rules it out.".into());
    }
    if processor.agprs() == AgprFile::None && uses_agprs {
        notes.push(format!("This code uses AGPRs, which {name} does not have."));
    }
    if budget.launch.lds_bytes > lds {
        notes.push(format!("{name} gives a work-group at most {lds} bytes of LDS."));
    }
    notes
}

fn difference(residency: &Residency, counts: RegisterCounts) -> Option<String> {
    let budget = &residency.budget;
    let why = match residency.difference_from_llvm(counts)? {
        Difference::DynamicLds => "it does not see the LDS that is added at launch".into(),
        Difference::LdsGranule => {
            format!("the hardware hands out LDS in blocks of {} bytes", budget.target.processor.lds_granule())
        }
        Difference::SgprGranule if budget.target.hsa => {
            "the hardware hands out SGPRs in blocks of 16, and adds one for the trap handler".into()
        }
        Difference::SgprGranule => "the hardware hands out SGPRs in blocks of 16".into(),
        Difference::LaunchSize => "it takes the best of the work-group sizes that are allowed".into(),
        Difference::SizeBetween => "it tries only the smallest and the largest work-group size".into(),
        Difference::WholeGroups => {
            let waves = budget.work_group_size.1.div_ceil(budget.target.wave_size);
            format!(
                "the hardware places work-groups whole, and each has {} to spread over {} SIMDs",
                count(waves, "wave"),
                budget.simds()
            )
        }
    };
    Some(format!("llc counts {}, but {why}.", count(budget.llvm_occupancy(counts), "wave")))
}
