//! The figures that a lesson's prose can name. `docs/lessons.md` lists them.

use lanescope_analysis::Point;
use lanescope_analysis::Tracker as Lanes;
use lanescope_protocol::compare::{Apply, Figures};
use lanescope_protocol::explore::Group;
use lanescope_protocol::learn::marked_line;
use lanescope_protocol::link::ViewState;
use lanescope_protocol::resources::Survey;
use lanescope_protocol::schedule::Show;
use lanescope_protocol::{Answers, Banks, Resource, Summary, Tracker, lanes};

use crate::Session;
use crate::pressure::{banks, direction};

/// `None` where the figure is unknown, or the input no longer has what it names.
pub(super) fn measure(session: &mut Session, state: &ViewState, figure: &str) -> Option<String> {
    let (markers, words): (Vec<&str>, Vec<&str>) =
        figure.split_whitespace().partition(|word| word.starts_with('@'));
    let point = match markers.first() {
        Some(marker) => Some(marked_point(session, &marker[1..])?),
        None => None,
    };
    let number = match (&words[..], point) {
        (["lanes", register], Some(point)) => return lanes_after(session, register, point),
        (["estimate", which], Some(point)) => estimate(session, state, which, point),
        (words, Some(point)) => at_point(session, words, point),
        (["count" | "defs-only", _] | ["slots-saved"], None) => counted(session, &words),
        ([side @ ("before" | "after"), name], None) => {
            let comparison = session.answer(Apply(state.build, state.compare.steps.clone())).ok()?;
            compared(&comparison.sides[usize::from(*side == "after")].figures, name)
        }
        ([name], None) => summarised(&session.analysis().ok()?.summary(Tracker::Upward), name),
        (words, None) => explained(session, words),
    };
    number.map(|number| number.to_string())
}

fn marked_point(session: &Session, marker: &str) -> Option<Point> {
    let analysis = session.analysis().ok()?;
    let line = marked_line(&analysis.input.module.source, marker)?;
    analysis.liveness.points.all().find(|point| analysis.line(*point) == line)
}

fn bank(banks: Banks, name: &str) -> Option<u32> {
    match name {
        "sgpr" => Some(banks.sgpr),
        "vgpr" => Some(banks.vgpr),
        "agpr" => Some(banks.agpr),
        _ => None,
    }
}

fn at_point(session: &Session, words: &[&str], point: Point) -> Option<u32> {
    let liveness = session.analysis().ok()?.liveness;
    let step = liveness.steps(liveness.points.block(point)).find(|step| step.point == point)?;
    let (name, pressure) = match words {
        [name] => (name, step.at(direction(Tracker::Upward))),
        [name, "downward"] => (name, step.at(direction(Tracker::Downward))),
        [name, "before"] => (name, step.before),
        [name, "after"] => (name, step.after),
        _ => return None,
    };
    bank(banks(pressure), name)
}

fn lanes_after(session: &Session, register: &str, point: Point) -> Option<String> {
    let analysis = session.analysis().ok()?;
    let registers = &analysis.liveness.registers;
    let reg = registers.all().find(|reg| registers.name(analysis.function, *reg) == register)?;
    let mut tracker = Lanes::before(analysis.liveness, point);
    tracker.advance(point);
    Some(lanes::hex(tracker.lanes(reg).0))
}

fn summarised(summary: &Summary, name: &str) -> Option<u32> {
    match name {
        "vector" => Some(summary.peak_vector),
        "instructions" => Some(summary.instruction_count),
        "waves" => summary.occupancy,
        "max-waves" => Some(summary.budget.as_ref()?.max_waves),
        "needed" => Some(summary.budget.as_ref()?.vector_needed),
        "limit" => Some(summary.budget.as_ref()?.vector_limit),
        "fewer" => Some(summary.goal(Resource::Vector)?.fewer),
        name => bank(summary.peak, name),
    }
}

fn compared(figures: &Figures, name: &str) -> Option<u32> {
    match name {
        "kills" => Some(figures.kills),
        "overfull-bundles" => Some(figures.overfull_bundles),
        "loop-copies" => Some(figures.copies.iter().skip(1).map(|copies| copies.registers).sum()),
        name => summarised(&figures.summary, name),
    }
}

/// A group at the peak, by the first word of its label.
fn explained(session: &Session, words: &[&str]) -> Option<u32> {
    let explanation = session.analysis().ok()?.explain_report(None, Some(Resource::Vector)).explanation;
    let named = |groups: Vec<Group>, word: &str| {
        groups.into_iter().find(|group| group.label.to_lowercase().split(' ').next() == Some(word))
    };
    match words {
        ["origin", word] => Some(named(explanation.by_origin, word).map_or(0, |group| group.registers)),
        ["origin", word, "in-loop"] => named(explanation.by_origin, word)?.made_in_loop,
        ["role", word] => Some(named(explanation.by_role, word).map_or(0, |group| group.registers)),
        _ => None,
    }
}

fn counted(session: &mut Session, words: &[&str]) -> Option<u32> {
    let overview = session.answer(Survey).ok()?;
    let report = &overview.report;
    match words {
        ["count", "vgpr"] => report.vgprs,
        ["count", "agpr"] => report.agprs,
        ["count", "sgpr"] => report.sgprs,
        ["defs-only", "vgpr"] => Some(overview.detail.defs_only?.vgprs),
        ["slots-saved"] => Some(overview.detail.agpr_answers?.slots_saved),
        _ => None,
    }
}

/// What the Schedule view shows for the candidate at `point`.
fn estimate(session: &mut Session, state: &ViewState, which: &str, point: Point) -> Option<u32> {
    let board = session
        .answer(Show { build: state.build, state: state.schedule.clone(), cursor: Some(point.as_u32()) })
        .ok()?;
    let node = point.as_u32().checked_sub(board.start)?;
    let candidate = board.picking?.ready.into_iter().find(|candidate| candidate.node == node)?;
    let position = ["whole-class", "old-intervals", "operands"].iter().position(|name| *name == which);
    position.map(|position| candidate.estimates[position]).or((which == "truth").then_some(candidate.truth))
}
