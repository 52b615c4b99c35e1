//! The one verdict on a function, and the figures that it rests on.

mod budget;
mod clauses;
pub(crate) mod descriptor;
pub(crate) mod notes;
mod remedy;

use std::borrow::Cow;

use lanescope_analysis::budget::{Plan, Standing};
use lanescope_analysis::resources::{Basis, Usage};
use lanescope_analysis::{Direction, Limit, Peaks, Point};
use lanescope_ir::{self as ir, Form, Function, Module};
use lanescope_protocol::resources::Allocation;
use lanescope_protocol::source::{HOW_TO_GET_LINES, Phrase, spill_shares};
use lanescope_protocol::{Banks, Summary, TargetReport, TargetSource, Tracker, Unknown, Verdict};
use lanescope_target::{AgprFile, OpcodeFlags};

use crate::Analysis;
use crate::names::demangle;
use crate::pressure::direction;

/// All that the verdict is worded from.
struct Facts<'a> {
    module: &'a Module,
    standing: Standing<'a>,
    /// Of live registers, and of demand.
    live: Peaks,
    demand: Peaks,
    /// `None` until the processor and the counts are known.
    plan: Option<Plan>,
    /// The source lines that made what is spilled.
    spilled_from: Option<Phrase>,
}

impl<'a> Analysis<'a> {
    pub fn summary(&self, tracker: Tracker) -> Summary {
        match tracker {
            Tracker::Upward => self.kept_summary().0.clone(),
            Tracker::Downward => self.summarise(tracker).0,
        }
    }

    /// The limit that the function is, or was, allocated to.
    pub(crate) fn limit(&self) -> Option<Limit> {
        self.kept_summary().1
    }

    pub(crate) fn kept_summary(&self) -> &'a (Summary, Option<Limit>) {
        self.later.summary.get_or_init(|| self.summarise(Tracker::Upward))
    }

    /// Only a function that calls needs the rest of the module.
    fn usage(&self, upward: &Peaks) -> Cow<'a, Usage> {
        match self.index.filter(|_| self.function.has_any(OpcodeFlags::CALL)) {
            Some(index) => Cow::Borrowed(&self.input.usage().functions[index]),
            None => Cow::Owned(Usage::alone(self.function, self.liveness, upward, self.input.shares_xnack)),
        }
    }

    fn summarise(&self, tracker: Tracker) -> (Summary, Option<Limit>) {
        let Self { function, liveness, .. } = *self;
        let upward = Peaks::new(function, liveness, Direction::Upward);
        let live = if tracker == Tracker::Upward {
            upward
        } else {
            Peaks::new(function, liveness, direction(tracker))
        };
        let demand = self.demand().peaks(function, liveness, direction(tracker)).unwrap_or(live);
        let usage = self.usage(&upward);
        let standing = Standing::new(function, &usage, &self.demand().spills, self.loops, self.input.given());
        let plan = Plan::new(&standing, &live, &demand);
        let spills_by_line = || self.spills_by_line([standing.vgpr_spills(), standing.sgpr_spills()]);
        let spilled_from = standing.spills_own_vectors().then(|| spill_shares(&spills_by_line())).flatten();
        let facts = Facts { module: &self.input.module, standing, live, demand, plan, spilled_from };
        let mut summary = self.figures_of(&facts);
        let peak_source = self.source_near(Point::from_u32(summary.peak_of(summary.focus()).1.point));
        let lacks_lines = facts.standing.spills_own_vectors()
            && function.form != Form::Report
            && self.source_lines().is_none();
        summary.verdict = Verdict {
            clauses: clauses::clauses(&facts, &summary, peak_source),
            remedy: remedy::remedy(&facts),
            notes: notes::notes(&facts)
                .into_iter()
                .chain(lacks_lines.then(|| HOW_TO_GET_LINES.into()))
                .chain(self.note_on_source_file())
                .collect(),
        };
        if let Some(budget) = &mut summary.budget {
            budget.notes.clone_from(&summary.verdict.notes);
        }
        (summary, facts.plan.map(|plan| plan.limit))
    }

    fn figures_of(&self, Facts { standing, live, demand, plan, spilled_from, .. }: &Facts<'_>) -> Summary {
        let (function, usage) = (self.function, standing.usage);
        let has_code = function.form != Form::Report;
        let allocation = || Allocation {
            has_code,
            omits_callees: standing.unknown.contains(&Unknown::Callees),
            total_vgprs: usage.total_vgprs,
            sgprs: usage.total_sgprs,
            occupancy: standing.waves(),
            limiter: standing.limiter(),
            next_step: plan.as_ref().and_then(|plan| Some(plan.next_step?.sentence())),
        };
        Summary {
            name: function.name.clone(),
            demangled: demangle(&function.name),
            pass: function.form.pass().map(Into::into),
            first_line: function.lines.start,
            last_line: function.lines.end - 1,
            instruction_count: function.instruction_count(),
            exact: !function.approximate,
            peak: Banks { sgpr: live.sgpr.registers, vgpr: live.vgpr.registers, agpr: live.agpr.registers },
            peak_vector: live.vector.registers,
            peak_vector_at: self.place(live.vector.at.point()),
            peak_sgpr_at: self.place(live.sgpr.at.point()),
            demand: demand.vector.registers,
            demand_at: self.place(demand.vector.at.point()),
            demand_source: self.source_near(demand.vector.at.point()),
            sgpr_demand: demand.sgpr.registers,
            sgpr_demand_at: self.place(demand.sgpr.at.point()),
            vgpr_spills: standing.vgpr_spills(),
            sgpr_spills: standing.sgpr_spills(),
            spills: standing.totals,
            spilled_from: spilled_from.as_ref().map(|phrase| phrase.text.clone()),
            target: target_report(function),
            occupancy: standing.waves(),
            llvm_occupancy: standing.llvm_waves(),
            unknown: standing.unknown.clone(),
            verdict: Verdict::default(),
            budget: plan.as_ref().filter(|_| has_code).map(budget::report),
            allocation: (usage.basis != Basis::Pressure).then(allocation),
        }
    }
}

pub(crate) fn target_report(function: &Function) -> Option<TargetReport> {
    let (target, source) = function.header.target?;
    Some(TargetReport {
        processor: target.processor.name().into(),
        wave_size: target.wave_size,
        wave_sizes: target.processor.wave_sizes().to_vec(),
        source: match source {
            ir::TargetSource::User => TargetSource::User,
            ir::TargetSource::TargetCpu => TargetSource::TargetCpu,
            ir::TargetSource::Triple => TargetSource::Triple,
            ir::TargetSource::Directive => TargetSource::Directive,
            ir::TargetSource::RunLine => TargetSource::RunLine,
        },
        separate_agprs: target.processor.agprs() == AgprFile::Separate,
    })
}
