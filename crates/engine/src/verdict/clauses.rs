//! The verdict's first line: spills, what the function needs, its limit, its waves, and the saving.

use lanescope_analysis::resources::{Basis, Origin};
use lanescope_ir::Form;
use lanescope_protocol::resources::SpillCount;
use lanescope_protocol::source::SourcePlace;
use lanescope_protocol::wording::{capitalised, count};
use lanescope_protocol::{Clause, Limiter, Resource, Summary, Topic};
use lanescope_target::{LaunchSize, RegFile};

use super::budget::set_by;
use super::{Facts, descriptor};
use crate::names::readable;

pub(super) fn clauses(facts: &Facts<'_>, summary: &Summary, peak_source: Option<SourcePlace>) -> Vec<Clause> {
    let all = [
        (Topic::Overrun, descriptor::overruns(facts.standing.usage).next()),
        (Topic::Spills, spills(facts, summary)),
        (Topic::Peak, peak(facts, summary, peak_source.as_ref())),
        (Topic::Counts, counts(facts, summary)),
        (Topic::Limit, limit(facts, summary)),
        (Topic::Occupancy, occupancy(facts, summary)),
        (Topic::Saving, saving(facts)),
    ];
    let citations = |topic| match topic {
        Topic::Spills => facts.spilled_from.iter().flat_map(|phrase| phrase.citations.clone()).collect(),
        _ => Vec::new(),
    };
    let mut clauses: Vec<Clause> = all
        .into_iter()
        .filter_map(|(topic, text)| Some(Clause { topic, text: text?, citations: citations(topic) }))
        .collect();
    if let Some(first) = clauses.first_mut() {
        first.text = capitalised(std::mem::take(&mut first.text));
    }
    clauses
}

fn spills(
    Facts { standing, plan, module, spilled_from, .. }: &Facts<'_>,
    summary: &Summary,
) -> Option<String> {
    let (totals, for_caller) = (standing.totals, standing.for_caller);
    let has_code = standing.function.form != Form::Report;
    let vector = summary.vgpr_spills.filter(|spilled| *spilled > 0).map(|spilled| {
        // The compiler also counts a spill that it found a free AGPR for.
        let to_agprs = spilled.saturating_sub(totals.scratch.spilt).min(totals.agpr.spilt);
        let to_agprs = (to_agprs > 0).then(|| format!("{to_agprs} to AGPRs"));
        let details = to_agprs.into_iter().chain(details(standing.vector, for_caller.scratch));
        let lines = spilled_from.as_ref().map(|phrase| format!(": {}", phrase.text)).unwrap_or_default();
        with_details(count(spilled, "vector register"), details.collect()) + &lines
    });
    let scalar = summary.sgpr_spills.filter(|spilled| *spilled > 0).map(|spilled| {
        with_details(count(spilled, "SGPR"), details(totals.lane, for_caller.lane).into_iter().collect())
    });
    let verb = if standing.spills_are_guessed && vector.is_some() { "seems to spill" } else { "spills" };
    // Only where the banks have a file each does a value in an AGPR add to the demand.
    let parked =
        (vector.is_none() && totals.agpr.spilt > 0 && summary.demand > summary.peak_vector).then(|| {
            format!(
                "parks {} in AGPRs ({} in loops)",
                count(totals.agpr.spilt, "vector register"),
                count(totals.agpr.in_loops, "move")
            )
        });
    let joint = if spilled_from.is_some() { "; and" } else { " and" };
    let own = vector.into_iter().chain(scalar).reduce(|vector, scalar| format!("{vector}{joint} {scalar}"));
    let callee = standing
        .usage
        .spilling_callee
        .map(|callee| format!("calls {}, which spills", readable(&module.functions[callee].name)));
    let all = own.map(|own| format!("{verb} {own}")).into_iter().chain(parked).chain(callee);
    if let Some(all) = all.reduce(|one, other| format!("{one}, and {other}")) {
        return Some(all);
    }
    // The allocator may yet make a value again, and not spill it.
    match plan.as_ref().filter(|_| standing.usage.basis == Basis::Pressure) {
        Some(plan) if plan.is_at_limit => return Some("likely to spill in this order".into()),
        Some(plan) if plan.sgpr_shortage().is_some() => {
            return Some("likely to spill SGPRs in this order".into());
        }
        _ => {}
    }
    let scratch =
        standing.usage.scratch_bytes.filter(|bytes| *bytes > 0 && !has_code && summary.vgpr_spills.is_none());
    scratch.map(|bytes| format!("uses {} of scratch, which may be spills", count(bytes, "byte")))
}

fn details(all: SpillCount, for_caller: SpillCount) -> Option<String> {
    match for_caller.spilt {
        _ if all == SpillCount::default() => None,
        0 => Some(all.loop_phrase()),
        saved if saved == all.spilt => Some("saved for its caller".into()),
        saved => Some(format!("{saved} saved for its caller; {}", all.loop_phrase())),
    }
}

fn with_details(subject: String, details: Vec<String>) -> String {
    if details.is_empty() { subject } else { format!("{subject} ({})", details.join("; ")) }
}

fn peak(
    Facts { standing, .. }: &Facts<'_>,
    summary: &Summary,
    source: Option<&SourcePlace>,
) -> Option<String> {
    if summary.instruction_count == 0 {
        return (standing.function.form != Form::Report).then(|| "no instructions".into());
    }
    let resource = summary.focus();
    let (registers, at) = summary.peak_of(resource);
    let live = if resource == Resource::Vector { summary.peak_vector } else { summary.peak.sgpr };
    let verb = if registers > live || summary.is_over_limit(resource) { "needs" } else { "peak" };
    let about = if summary.exact { "" } else { "about " };
    let depth = if at.loop_depth > 0 { format!(", loop depth {}", at.loop_depth) } else { String::new() };
    let place =
        source.map_or_else(|| format!("line {}", at.line), |source| format!("{source} (line {})", at.line));
    Some(format!("{verb} {about}{} at {place}{depth}", count(registers, resource.noun())))
}

fn counts(Facts { standing, plan, module, .. }: &Facts<'_>, summary: &Summary) -> Option<String> {
    let usage = standing.usage;
    match usage.basis {
        Basis::Pressure => None,
        Basis::Allocated => {
            let held =
                if summary.focus() == Resource::Vector { usage.total_vgprs } else { usage.total_sgprs };
            let is_said_by_limit = plan.as_ref().is_some_and(|plan| plan.is_at_limit);
            let file = if summary.focus() == Resource::Vector { RegFile::Vgpr } else { RegFile::Sgpr };
            let reason = match usage.counts[file].origin {
                Origin::Callee(callee) => {
                    format!(", for its callee {}", readable(&module.functions[callee].name))
                }
                _ => String::new(),
            };
            held.filter(|_| !is_said_by_limit && summary.instruction_count > 0)
                .map(|held| format!("{held} allocated{reason}"))
        }
        Basis::Reported => {
            let known = [(usage.total_vgprs, "vector register"), (usage.total_sgprs, "SGPR")];
            let known: Vec<String> =
                known.into_iter().filter_map(|(figure, noun)| Some(count(figure?, noun))).collect();
            Some(match known.is_empty() {
                true => "reported without code or register counts".into(),
                false => format!("reported {}, without code", known.join(" and ")),
            })
        }
    }
}

fn limit(Facts { standing, plan, .. }: &Facts<'_>, summary: &Summary) -> Option<String> {
    let plan = plan.as_ref()?;
    if plan.is_at_limit {
        return Some(format!("limit {}, set by {}", plan.limit.vector(), set_by(&plan.limit)));
    }
    if plan.lacks_room {
        return Some("the input does not show which limit made it spill".into());
    }
    if plan.spills_for_calls {
        return Some("the spills keep values across calls".into());
    }
    if standing.usage.basis == Basis::Allocated
        && standing.spills_own_vectors()
        && !standing.spills_are_guessed
    {
        return Some("it spills with registers to spare, as code built without optimisation does".into());
    }
    let (needed, limit) = plan.sgpr_shortage()?;
    let needs =
        if summary.focus() == Resource::Scalar { String::new() } else { format!("needs {needed} SGPRs, ") };
    let cause = if plan.has_lowered_sgpr_limit() {
        format!(", set by {}", set_by(&plan.limit))
    } else {
        String::new()
    };
    Some(format!("{needs}limit {limit}{cause}"))
}

fn occupancy(Facts { standing, .. }: &Facts<'_>, summary: &Summary) -> Option<String> {
    let (waves, limiter) = (summary.occupancy?, standing.limiter().unwrap_or(Limiter::Reported));
    let size = standing.resident.map(|(residency, _)| residency.launch_size());
    if waves == 0 {
        let of_size = match size {
            Some(LaunchSize::Exact(size) | LaunchSize::Assumed(size)) => format!(" of {size}"),
            _ => String::new(),
        };
        return Some(format!("not one work-group{of_size} fits, {}", limiter.describe()));
    }
    let bound = match (summary.unknown.is_empty(), summary.exact) {
        (_, false) => "about ",
        (false, true) => "at most ",
        (true, true) => "",
    };
    let order = if standing.usage.basis == Basis::Pressure { " in this order" } else { "" };
    let unknown = summary.unknown.iter().map(|unknown| unknown.name()).collect::<Vec<_>>().join(" and ");
    let mut asides: Vec<String> =
        (!unknown.is_empty()).then(|| format!("{unknown} unknown")).into_iter().collect();
    if let Some(printed) = summary.llvm_occupancy.filter(|printed| *printed != waves) {
        if let Some(LaunchSize::Assumed(size)) = size {
            asides.push(format!("assuming work-groups of {size}"));
        }
        asides.push(format!("llc counts {printed}"));
    }
    Some(with_details(format!("{bound}{}{order}, {}", count(waves, "wave"), limiter.describe()), asides))
}

/// The saving that ends vector spills is part of the remedy.
fn saving(facts: &Facts<'_>) -> Option<String> {
    Some(facts.plan.as_ref()?.next_step?.sentence())
}
