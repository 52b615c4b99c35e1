//! A function against its limit: what it needs, and the nearest saving that changes something.

use lanescope_ir::Arrange;
use lanescope_target::{AgprFile, Amount, Budget, OpcodeFlags, RegFile, RegisterCounts, Residency};
use lanescope_terms::{Basis, Goal, NextStep, Outcome, Resource};

use super::Standing;
use crate::resources::combined;
use crate::{Held, Limit, LimitCause, Need, Peaks};

pub struct Plan {
    pub residency: Residency,
    /// What it holds, or would hold in this order.
    pub held: RegisterCounts,
    pub limit: Limit,
    pub need: Need,
    /// Whether vector registers spill, or would, because the limit is reached.
    pub is_at_limit: bool,
    /// Whether they spill for want of room, be the limit known or not.
    pub lacks_room: bool,
    /// Whether it makes calls, and has room for all its values but for those.
    pub spills_for_calls: bool,
    pub goals: Vec<Goal>,
    pub next_step: Option<NextStep>,
}

impl Plan {
    pub fn new(standing: &Standing<'_>, live: &Peaks, demand: &Peaks) -> Option<Self> {
        let (function, usage, (residency, held)) = (standing.function, standing.usage, standing.resident?);
        let mut need = Need::new(function, residency.budget.target, demand);
        let (limit, is_at_limit, lacks_room) = if usage.basis == Basis::Pressure {
            let limit = Limit::stated(function)?;
            let is_over = need.counts.vector > limit.vector();
            (limit, is_over, is_over)
        } else {
            // The file is divided already, and a spilled value could have had a register of either bank.
            need.counts.vector = demand.vector.registers;
            need.extra_sgprs = held.sgprs.saturating_sub(usage.counts[RegFile::Sgpr].registers);
            need.counts.sgprs = demand.sgpr.registers + need.extra_sgprs;
            let held = held_by(standing, demand, need.extra_sgprs);
            let limit = Limit::of_allocated(function, held)?;
            (
                limit,
                held.spills && limit.cause != LimitCause::Unknown && limit.is_filled_by(held),
                held.spills,
            )
        };
        let mut plan = Self {
            residency,
            held,
            limit,
            need,
            is_at_limit,
            lacks_room,
            spills_for_calls: !lacks_room
                && function.has_any(OpcodeFlags::CALL)
                && standing.spills_own_vectors(),
            goals: Vec::new(),
            next_step: None,
        };
        plan.aim_to_end_spilling(standing, live, demand);
        // A saving goes to the spills first, and how much they take is not known.
        if !lacks_room && !standing.spills_own_vectors() && usage.spilling_callee.is_none() {
            plan.next_step = next_step(&residency, held, !standing.unknown.is_empty());
            plan.aim_for_next_step(standing, demand);
        }
        // Spilled SGPRs go to VGPR lanes, which is cheap beside scratch memory or a lost wave.
        plan.goals.arrange_by_key(|goal| goal.resource == Resource::Scalar);
        Some(plan)
    }

    pub fn limits(&self) -> RegisterCounts {
        self.limit.counts(self.need.extra_sgprs)
    }

    /// The numbered SGPRs that it needs and may use, where the second are too few.
    pub fn sgpr_shortage(&self) -> Option<(u32, u32)> {
        let is_short =
            |goal: &Goal| goal.resource == Resource::Scalar && goal.outcome == Outcome::EndsSpilling;
        let extras = self.need.extra_sgprs;
        self.goals
            .iter()
            .any(is_short)
            .then(|| (self.need.counts.sgprs - extras, self.limits().sgprs - extras))
    }

    /// Whether the waves that it must leave room for keep its SGPRs under what a wave can address.
    pub fn has_lowered_sgpr_limit(&self) -> bool {
        let (budget, extras) = (self.limit.budget, self.need.extra_sgprs);
        budget.sgpr_limit(extras)
            < Budget { waves_per_eu: (1, budget.waves_per_eu.1), ..budget }.sgpr_limit(extras)
    }

    fn aim_to_end_spilling(&mut self, standing: &Standing<'_>, live: &Peaks, demand: &Peaks) {
        let (limits, need) = (self.limits(), self.need.counts);
        let mut aim = |resource, fewer: u32, peak: u32| {
            let goal =
                Goal { resource, fewer, ceiling: peak.saturating_sub(fewer), outcome: Outcome::EndsSpilling };
            self.goals.extend((fewer > 0).then_some(goal));
        };
        if self.is_at_limit && standing.usage.basis != Basis::Reported {
            // Demand under the limit still spills where tuples leave gaps that nothing fits.
            let beyond_registers = demand.vector.registers.saturating_sub(live.vector.registers).max(1);
            let over = need.vector.checked_sub(limits.vector).filter(|over| *over > 0);
            aim(Resource::Vector, over.unwrap_or(beyond_registers), demand.vector.registers);
        }
        if standing.usage.basis == Basis::Pressure || standing.spills_own_sgprs() {
            aim(Resource::Scalar, need.sgprs.saturating_sub(limits.sgprs), demand.sgpr.registers);
        }
    }

    fn aim_for_next_step(&mut self, standing: &Standing<'_>, demand: &Peaks) {
        let Some(step) = &mut self.next_step else { return };
        let usage = standing.usage;
        // On gfx908 the av_* values that have overflowed into the AGPRs must go too.
        let has_own_file = self.residency.budget.target.processor.agprs() == AgprFile::Separate;
        let may_overflow = has_own_file && usage.basis == Basis::Pressure;
        let overflow = if may_overflow { demand.vgpr.registers.saturating_sub(self.held.vector) } else { 0 };
        let (need, held) = (self.need.counts, self.held);
        let savings = [
            (
                Resource::Vector,
                RegFile::Vgpr,
                &mut step.vector,
                need.vector + overflow,
                held.vector,
                demand.vector.registers + overflow,
            ),
            (Resource::Scalar, RegFile::Sgpr, &mut step.sgprs, need.sgprs, held.sgprs, demand.sgpr.registers),
        ];
        for (resource, file, fewer, needed, held, peak) in savings.into_iter().filter(|saving| *saving.2 > 0)
        {
            let most = held - *fewer;
            // What waits in lanes or AGPRs would take the place of anything that is freed.
            *fewer += needed.saturating_sub(held);
            // Where a callee or an input sets the count, the function's own code need only fit under it.
            let is_own = usage.own[file].registers >= usage.counts[file].registers;
            let ceiling = if is_own { peak.saturating_sub(*fewer) } else { most };
            self.goals.push(Goal { resource, fewer: *fewer, ceiling, outcome: Outcome::Waves(step.waves) });
        }
    }

    /// The last count at each occupancy, up to the allocator's limit.
    pub fn steps(&self, amount: Amount, limit: u32) -> Vec<(u32, u32)> {
        let edges =
            self.residency.steps(amount).into_iter().map(|(edge, _)| edge).filter(|edge| *edge < limit);
        let mut steps: Vec<(u32, u32)> = Vec::new();
        for edge in edges.chain([limit]) {
            let mut footprint = self.residency.footprint(RegisterCounts::default());
            footprint[amount] = edge;
            let waves = self.residency.waves(footprint);
            steps.pop_if(|last| last.1 == waves);
            steps.push((edge, waves));
        }
        steps
    }
}

pub fn next_step(residency: &Residency, counts: RegisterCounts, is_at_most: bool) -> Option<NextStep> {
    let now = residency.footprint(counts);
    let next = residency.next_step(now)?;
    Some(NextStep {
        vector: counts.vector - next.registers.vector,
        sgprs: counts.sgprs - next.registers.sgprs,
        lds_bytes: now.lds_bytes - next.lds_bytes,
        waves: residency.waves(next),
        is_at_most,
    })
}

fn held_by(standing: &Standing<'_>, demand: &Peaks, extra_sgprs: u32) -> Held {
    let (function, usage) = (standing.function, standing.usage);
    let is_reported = usage.basis == Basis::Reported;
    let counts = if is_reported { &usage.counts } else { &usage.own };
    let [sgprs, vgprs, agprs] = RegFile::COUNTED.map(|file| counts[file].registers);
    let needed = demand.vector.registers;
    // Values are also spilled to outlive a call and, without optimisation, every branch.
    let has_room = (function.has_any(OpcodeFlags::CALL) && needed <= vgprs + agprs)
        || (!is_reported && needed < vgprs / 4 * 3);
    // On gfx908, what no VGPR is left for waits in an AGPR, whether or not llc calls that a spill.
    let overflows = standing.totals.agpr.spilt > 0
        && Limit::stated(function).is_some_and(|limit| needed > limit.vector());
    Held {
        vgprs,
        agprs,
        spills: (standing.spills_own_vectors() && !has_room) || overflows,
        falls_short: needed > combined(function.target(), vgprs, agprs),
        full_sgprs: (standing.spills_own_sgprs() && demand.sgpr.registers > sgprs)
            .then_some((sgprs, extra_sgprs)),
    }
}
