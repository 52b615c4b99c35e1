use std::cmp::Reverse;

use lanescope_analysis::explain::{self as found, Holding, Storage};
use lanescope_analysis::values::Value;
use lanescope_analysis::{Instant, Point};
use lanescope_ir::Arrange;
use lanescope_protocol::explore::{
    Advice, Explanation, Group, LiveValue, Origin, Remedy, Role, Stretch, ValueAdvice,
};
use lanescope_protocol::source::{SourcePlace, largest_shares};
use lanescope_protocol::{ExplainReport, Resource, Tracker};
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
        ExplainReport { explanation: self.explain(point, resource), summary }
    }

    pub fn explain(&self, point: u32, resource: Resource) -> Explanation {
        let Self { function, liveness, loops, .. } = *self;
        let explainer = self.explainer();
        let point = liveness.points.all().next_back().map(|last| Point::from_u32(point).min(last));
        let Some(mut snapshot) = point.and_then(|point| explainer.snapshot(point, resource)) else {
            return Explanation { resource, ..Explanation::default() };
        };
        let (instant, point) = (snapshot.instant, snapshot.instant.point());
        let advice = explainer.advice(instant, resource, &snapshot.values);
        for values in [&mut snapshot.values, &mut snapshot.other_file] {
            values.arrange_by_key(|value| Reverse(value.holdings.len()));
        }
        let live = &snapshot.values;
        let describe = |values: &[found::LiveValue]| {
            values.iter().map(|value| self.live_value(value, instant)).collect()
        };
        let values: Vec<LiveValue> = describe(live);

        let enclosing = loops.innermost(liveness.points.block(point));
        let is_made_in_loop = |holding: &Holding| {
            let this = enclosing?;
            Some(holding.made_at.is_some_and(|at| loops.contains(this, liveness.points.block(at))))
        };
        let source = |value, holding: &Holding| match self.source_of_holding(value, holding) {
            Some(place) => place.to_string(),
            None => SourcePlace::default().to_string(),
        };
        let by_source =
            if self.source_lines().is_some() { groups(live, source, |_| None) } else { Vec::new() };
        let stretches = self.kept_summary().0.goal(resource).into_iter().flat_map(|goal| {
            explainer.stretches_over(resource, goal.ceiling).into_iter().map(
                move |(points, highest, peak)| Stretch {
                    first: self.place(Point::from_u32(points.start)),
                    last: self.place(Point::from_u32(points.end - 1)),
                    highest: self.place(highest),
                    peak,
                    over_by: peak - goal.ceiling,
                },
            )
        });
        Explanation {
            at: self.place(point),
            instruction: function.text(function.insts[liveness.points.head(point)].text).into(),
            resource,
            after_writing: !instant.is_reading(),
            registers: values.iter().map(|value| value.cost).sum(),
            spilled: values.iter().map(|value| value.spilled).sum(),
            by_origin: groups(live, |_, holding| origin(holding.origin).label().into(), is_made_in_loop),
            by_role: groups(live, |_, holding| role(holding.role).label().into(), |_| None),
            by_source,
            stretches: stretches.collect(),
            advice: advice.into_iter().map(|advice| self.advice(advice)).collect(),
            loop_copies: self.loop_copies().to_vec(),
            other_file: describe(&snapshot.other_file),
            values,
        }
    }

    fn live_value(&self, value: &found::LiveValue, instant: Instant) -> LiveValue {
        let (values, holdings, defs) = (self.lives().values, &value.holdings, &value.defs);
        let latest = defs.partition_point(|def| *def <= instant.point()).max(1).min(defs.len());
        let nearest = &defs[latest.saturating_sub(MOST_LISTED_DEFS)..latest];
        let kept_in = |storage| holdings.iter().filter(|holding| holding.storage == storage).count() as u32;
        let typical = commonest(holdings, |one, other| one.origin == other.origin);
        let (register, id) = self.name_and_id(value.value);
        LiveValue {
            register,
            id,
            class: self.class_name(value.value).into(),
            bank: bank(holdings[0].bank),
            lanes: value.lanes.0,
            class_lanes: values.lanes(self.function, value.value).0,
            cost: holdings.len() as u32,
            spilled: kept_in(Storage::Spilled),
            parked: kept_in(Storage::Parked),
            origin: origin(typical.origin),
            role: role(commonest(holdings, |one, other| one.role == other.role).role),
            defs: nearest.iter().map(|def| self.line(*def)).collect(),
            def_count: defs.len() as u32,
            made_at: typical.made_at.map(|at| self.line(at)),
            next_use: value.next_use.map(|at| self.line(at)),
            length: value.life.length(),
            source: self.source_of_holding(value.value, typical).map(|place| place.to_string()),
            variable: self.variable_of(value.value).map(Into::into),
        }
    }

    fn advice(&self, advice: found::Advice) -> Advice {
        let mut values: Vec<ValueAdvice> = advice
            .savings
            .iter()
            .map(|saving| {
                let (register, id) = self.name_and_id(saving.value);
                ValueAdvice { register, id, registers: saving.registers, line: self.line(saving.at) }
            })
            .collect();
        values.arrange_by_key(|value| value.line);
        let remedy = match advice.remedy {
            found::Remedy::Recompute => Remedy::Recompute,
            found::Remedy::LoadLater => Remedy::LoadLater,
            found::Remedy::MoveIdle => Remedy::MoveIdle,
            found::Remedy::SplitTuple => Remedy::SplitTuple,
        };
        let shares = advice
            .savings
            .iter()
            .filter_map(|saving| Some((self.source_of_value(saving.value)?, saving.registers, "")));
        Advice {
            remedy,
            source: largest_shares(shares).map(|phrase| phrase.text),
            frees: advice.frees,
            peak_after: advice.peak_after.0,
            peak_after_line: self.line(advice.peak_after.1),
            values,
        }
    }
}

/// The first of the holdings that most others are like. There is at least one.
fn commonest(holdings: &[Holding], are_alike: fn(&Holding, &Holding) -> bool) -> &Holding {
    let likes = |holding: &&Holding| holdings.iter().filter(|other| are_alike(holding, other)).count();
    holdings.iter().rev().max_by_key(likes).unwrap_or(&holdings[0])
}

/// Largest first. Each register goes by its own label, so a tuple may be in several groups.
fn groups(
    values: &[found::LiveValue],
    label: impl Fn(Value, &Holding) -> String,
    is_made_in_loop: impl Fn(&Holding) -> Option<bool>,
) -> Vec<Group> {
    let mut positions: FxHashMap<String, usize> = FxHashMap::default();
    let mut groups: Vec<Group> = Vec::new();
    for (index, value) in (0..).zip(values) {
        for holding in &value.holdings {
            let position = *positions.entry(label(value.value, holding)).or_insert_with_key(|label| {
                groups.push(Group {
                    label: label.clone(),
                    registers: 0,
                    spilled: 0,
                    made_in_loop: None,
                    values: Vec::new(),
                });
                groups.len() - 1
            });
            let group = &mut groups[position];
            group.registers += 1;
            group.spilled += u32::from(holding.storage == Storage::Spilled);
            group.made_in_loop =
                is_made_in_loop(holding).map(|inside| group.made_in_loop.unwrap_or(0) + u32::from(inside));
            if group.values.last() != Some(&index) {
                group.values.push(index);
            }
        }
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
        found::Origin::SpilledSgprs => Origin::SpilledSgprs,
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
