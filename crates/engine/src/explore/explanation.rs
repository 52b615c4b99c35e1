use std::cmp::Reverse;

use lanescope_analysis::explain::{self as found, Explainer};
use lanescope_analysis::{Instant, Point};
use lanescope_ir::Arrange;
use lanescope_protocol::explore::{
    Advice, Explanation, Group, LiveValue, Origin, Remedy, Role, Stretch, ValueAdvice,
};
use lanescope_protocol::{ExplainReport, Resource, Summary, Tracker};
use rustc_hash::FxHashMap;

use super::profile::bank;
use crate::Analysis;

const MOST_LISTED_DEFS: usize = 4;

impl Analysis<'_> {
    /// The summary with the explanation at `line`, or at the peak.
    pub fn explain_report(&self, line: Option<u32>, resource: Option<Resource>) -> ExplainReport {
        let summary = self.summary(Tracker::Upward);
        let resource = resource.unwrap_or(summary.focus());
        let point = line.map_or(summary.peak_of(resource).1.point, |line| self.outline().point_at_line(line));
        ExplainReport { explanation: self.explain_with(&summary, point, resource), summary }
    }

    pub fn explain(&self, point: u32, resource: Resource) -> Explanation {
        self.explain_with(&self.summary(Tracker::Upward), point, resource)
    }

    fn explain_with(&self, summary: &Summary, point: u32, resource: Resource) -> Explanation {
        let Self { function, liveness, loops, .. } = *self;
        let Some(last) = liveness.points.all().next_back() else {
            return Explanation { resource, ..Explanation::default() };
        };
        let point = Point::from_u32(point).min(last);
        let explainer = Explainer { function, liveness, loops, ranges: self.ranges() };
        let counted = crate::pressure::counted(resource);
        let instant = explainer.fuller_instant(point, counted);
        let mut live = explainer.values(instant, counted);
        let advice =
            explainer.advice(instant, counted, &live).into_iter().map(|advice| self.advice(advice)).collect();
        live.arrange_by_key(|value| Reverse(value.lanes.dwords()));

        let values: Vec<LiveValue> = live.iter().map(|value| self.live_value(value, instant)).collect();
        let enclosing = loops.innermost(liveness.points.block(point));
        let made_in_loop = |index: usize| {
            let this = enclosing?;
            Some(live[index].made_at.is_some_and(|at| loops.contains(this, liveness.points.block(at))))
        };
        let has_sources = values.iter().any(|value| value.source.is_some());
        let stretches = summary.goal(resource).into_iter().flat_map(|goal| {
            explainer.stretches_over(counted, goal.ceiling).into_iter().map(move |(points, highest, peak)| {
                Stretch {
                    first: self.place(Point::from_u32(points.start)),
                    last: self.place(Point::from_u32(points.end - 1)),
                    highest: self.place(highest),
                    peak,
                    over_by: peak - goal.ceiling,
                }
            })
        });
        Explanation {
            at: self.place(point),
            instruction: function.text(function.insts[liveness.points.head(point)].text).into(),
            resource,
            after_writing: !instant.is_reading(),
            registers: values.iter().map(|value| value.cost).sum(),
            by_origin: groups(&values, |value| value.origin.label(), made_in_loop),
            by_role: groups(&values, |value| value.role.label(), |_| None),
            by_source: if has_sources {
                groups(&values, |value| value.source.as_deref().unwrap_or("no source line"), |_| None)
            } else {
                Vec::new()
            },
            stretches: stretches.collect(),
            advice,
            values,
        }
    }

    fn live_value(&self, value: &found::LiveValue, instant: Instant) -> LiveValue {
        let (registers, ranges) = (&self.liveness.registers, self.ranges());
        let defs: Vec<Point> =
            ranges.touches.of(self.liveness, value.reg).defs().map(|def| def.point).collect();
        let latest = defs.partition_point(|def| *def <= instant.point()).max(1).min(defs.len());
        let nearest = &defs[latest.saturating_sub(MOST_LISTED_DEFS)..latest];
        let made_by = value.made_at.into_iter().flat_map(|at| self.liveness.points.insts(at));
        let source = made_by.into_iter().find_map(|inst| self.locations().of(self.function, *inst));
        LiveValue {
            register: registers.name(self.function, value.reg),
            class: self.class_name(value.reg).into(),
            bank: registers.bank(value.reg).map_or(lanescope_protocol::explore::Bank::Vgpr, bank),
            lanes: value.lanes.0,
            class_lanes: registers.lanes(self.function, value.reg).0,
            cost: value.lanes.dwords(),
            origin: origin(value.origin),
            role: role(value.role),
            defs: nearest.iter().map(|def| self.line(*def)).collect(),
            def_count: defs.len() as u32,
            made_at: value.made_at.map(|at| self.line(at)),
            next_use: value.next_use.map(|at| self.line(at)),
            length: ranges.length(value.reg),
            source: source.map(|source| format!("{}:{}", source.file, source.line)),
        }
    }

    fn advice(&self, advice: found::Advice) -> Advice {
        let mut values: Vec<ValueAdvice> = advice
            .savings
            .iter()
            .map(|saving| ValueAdvice {
                register: self.liveness.registers.name(self.function, saving.reg),
                registers: saving.registers,
                line: self.line(saving.at),
            })
            .collect();
        values.arrange_by_key(|value| value.line);
        let remedy = match advice.remedy {
            found::Remedy::Recompute => Remedy::Recompute,
            found::Remedy::LoadLater => Remedy::LoadLater,
            found::Remedy::MoveIdle => Remedy::MoveIdle,
            found::Remedy::SplitTuple => Remedy::SplitTuple,
        };
        Advice {
            remedy,
            frees: advice.frees,
            peak_after: advice.peak_after.0,
            peak_after_line: self.line(advice.peak_after.1),
            values,
        }
    }
}

/// Largest first.
fn groups(
    values: &[LiveValue],
    label: fn(&LiveValue) -> &str,
    made_in_loop: impl Fn(usize) -> Option<bool>,
) -> Vec<Group> {
    let mut positions: FxHashMap<&str, usize> = FxHashMap::default();
    let mut groups: Vec<Group> = Vec::new();
    for (index, value) in values.iter().enumerate() {
        let position = *positions.entry(label(value)).or_insert_with(|| {
            groups.push(Group {
                label: label(value).into(),
                registers: 0,
                made_in_loop: None,
                values: Vec::new(),
            });
            groups.len() - 1
        });
        let group = &mut groups[position];
        group.registers += value.cost;
        group.values.push(index as u32);
        group.made_in_loop = made_in_loop(index)
            .map(|inside| group.made_in_loop.unwrap_or(0) + value.cost * u32::from(inside));
    }
    groups.arrange_by_key(|group| Reverse(group.registers));
    groups
}

pub(super) fn origin(origin: found::Origin) -> Origin {
    match origin {
        found::Origin::Copy => Origin::Copy,
        found::Origin::Constant => Origin::Constant,
        found::Origin::Argument => Origin::Argument,
        found::Origin::Computed => Origin::Computed,
        found::Origin::CompareMask => Origin::CompareMask,
        found::Origin::Address => Origin::Address,
        found::Origin::GlobalLoad => Origin::GlobalLoad,
        found::Origin::LdsRead => Origin::LdsRead,
        found::Origin::Accumulator => Origin::Accumulator,
    }
}

fn role(role: found::Role) -> Role {
    match role {
        found::Role::PassesThrough => Role::PassesThrough,
        found::Role::Invariant => Role::Invariant,
        found::Role::Carried => Role::Carried,
        found::Role::Temporary => Role::Temporary,
        found::Role::OutsideLoops => Role::OutsideLoops,
    }
}
