//! The verdict's first line: spills, what the function needs, its limit, its waves, and the saving.

use lanescope_analysis::resources::Basis;
use lanescope_ir::Form;
use lanescope_protocol::resources::SpillCount;
use lanescope_protocol::wording::{capitalised, count};
use lanescope_protocol::{Clause, Limiter, Outcome, Resource, Summary, Topic};
use lanescope_target::LaunchSize;

use super::budget::set_by;
use super::{Facts, descriptor};

pub(super) fn clauses(facts: &Facts<'_>, summary: &Summary) -> Vec<Clause> {
    let all = [
        (Topic::Overrun, descriptor::overruns(facts.standing.usage).next()),
        (Topic::Spills, spills(facts, summary)),
        (Topic::Peak, peak(facts, summary)),
        (Topic::Counts, counts(facts, summary)),
        (Topic::Limit, limit(facts)),
        (Topic::Occupancy, occupancy(facts, summary)),
        (Topic::Saving, saving(facts)),
    ];
    let mut clauses: Vec<Clause> =
        all.into_iter().filter_map(|(topic, text)| Some(Clause { topic, text: text? })).collect();
    if let Some(first) = clauses.first_mut() {
        first.text = capitalised(std::mem::take(&mut first.text));
    }
    clauses
}

fn spills(Facts { standing, plan, .. }: &Facts<'_>, summary: &Summary) -> Option<String> {
    let (totals, for_caller) = (standing.totals, standing.for_caller);
    let has_code = standing.function.form != Form::Report;
    let vector = summary.vgpr_spills.filter(|spilled| *spilled > 0).map(|spilled| {
        // The compiler also counts a spill that it found a free AGPR for.
        let to_agprs = spilled.saturating_sub(totals.scratch.spilt).min(totals.agpr.spilt);
        let to_agprs = (to_agprs > 0).then(|| format!("{to_agprs} to AGPRs"));
        let details =
            to_agprs.into_iter().chain(details(totals.scratch, for_caller.scratch).filter(|_| has_code));
        with_details(count(spilled, "vector register"), details.collect())
    });
    let scalar = summary.sgpr_spills.filter(|spilled| *spilled > 0).map(|spilled| {
        with_details(
            count(spilled, "SGPR"),
            details(totals.lane, for_caller.lane).filter(|_| has_code).into_iter().collect(),
        )
    });
    if let Some(both) =
        vector.into_iter().chain(scalar).reduce(|vector, scalar| format!("{vector} and {scalar}"))
    {
        return Some(format!("spills {both}"));
    }
    if plan.as_ref().is_some_and(|plan| plan.is_at_limit) {
        return Some("must spill in this order".into());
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

fn peak(Facts { standing, .. }: &Facts<'_>, summary: &Summary) -> Option<String> {
    if summary.instruction_count == 0 {
        return (standing.function.form != Form::Report).then(|| "no instructions".into());
    }
    let resource = summary.focus();
    let (registers, at) = summary.peak_of(resource);
    let live = if resource == Resource::Vector { summary.peak_vector } else { summary.peak.sgpr };
    let verb = if registers > live || summary.is_over_limit(resource) { "needs" } else { "peak" };
    let about = if summary.exact { "" } else { "about " };
    let depth = if at.loop_depth > 0 { format!(", loop depth {}", at.loop_depth) } else { String::new() };
    Some(format!("{verb} {about}{} at line {}{depth}", count(registers, resource.noun()), at.line))
}

fn counts(Facts { standing, plan, .. }: &Facts<'_>, summary: &Summary) -> Option<String> {
    let usage = standing.usage;
    match usage.basis {
        Basis::Pressure => None,
        Basis::Allocated => {
            let held =
                if summary.focus() == Resource::Vector { usage.total_vgprs } else { usage.total_sgprs };
            let is_said_by_limit = plan.as_ref().is_some_and(|plan| plan.is_at_limit);
            held.filter(|_| !is_said_by_limit && summary.instruction_count > 0)
                .map(|held| format!("{held} allocated"))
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

fn limit(Facts { standing, plan, .. }: &Facts<'_>) -> Option<String> {
    let plan = plan.as_ref()?;
    if plan.is_at_limit {
        return Some(format!("limit {}, set by {}", plan.limit.vector(), set_by(&plan.limit)));
    }
    let scalar = plan.goals.iter().any(|goal| goal.outcome == Outcome::EndsSpilling);
    if plan.lacks_room {
        Some("the input does not show which limit made it spill".into())
    } else if standing.spills_own_vectors() {
        Some("the spills keep values across calls".into())
    } else {
        scalar.then(|| format!("needs {} SGPRs, limit {}", plan.need.counts.sgprs, plan.limits().sgprs))
    }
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
