//! Ways to lower the pressure at an instant. Each value goes to at most one remedy, so savings add.

use std::ops::Range;

use lanescope_ir::Arrange;
use lanescope_target::{LaneMask, OpcodeFlags as Is};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Explainer, LiveValue, Role};
use crate::{Instant, Point, Pressure, Reg, Resource};

/// A load this many instructions ahead of its first use is further than its latency needs.
const EARLY_LOAD_DISTANCE: u32 = 32;
/// Outside a loop, a value untouched for this many instructions counts as idle.
const IDLE_DISTANCE: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// One cheap instruction, on inputs that are live anyway, can make the value again at its use.
    Recompute,
    /// The load can be issued just before its first use.
    LoadLater,
    /// The value is untouched across the instant and far to either side.
    MoveIdle,
    /// Few lanes of a large tuple are live. Pressure counts those alone; allocation may not.
    SplitTuple,
}

/// One value's part in a remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saving {
    pub reg: Reg,
    pub registers: u32,
    /// The instruction to change.
    pub at: Point,
    /// Where the registers would be free.
    pub free: Range<Instant>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub remedy: Remedy,
    pub savings: Vec<Saving>,
    /// Registers freed at the instant, less any that the remedy keeps alive.
    pub frees: u32,
    /// The function's peak once this remedy alone is applied, and where it then is.
    pub peak_after: (u32, Point),
}

impl Explainer<'_> {
    /// The remedies that free anything, largest first. `values` are those live at `instant`.
    pub fn advice(&self, instant: Instant, resource: Resource, values: &[LiveValue]) -> Vec<Advice> {
        let mut planner =
            Planner { explainer: self, instant, taken: FxHashSet::default(), pinned: FxHashSet::default() };
        let recomputed = planner.collect(values, Planner::recompute);
        let (loads, addresses) = planner.later_loads(values, resource);
        let idle = planner.collect(values, Planner::idle);
        let tuples = planner.collect(values, Planner::sparse_tuple);
        let plans = [
            (Remedy::Recompute, recomputed, Vec::new()),
            (Remedy::LoadLater, loads, addresses),
            (Remedy::MoveIdle, idle, Vec::new()),
            (Remedy::SplitTuple, tuples, Vec::new()),
        ];
        let total = |savings: &[Saving]| savings.iter().map(|saving| saving.registers).sum::<u32>();
        let mut advice: Vec<Advice> = plans
            .into_iter()
            .filter(|(_, savings, costs)| total(savings) > total(costs))
            .map(|(remedy, savings, costs)| {
                let peak_after = self.peak_after(resource, &savings, &costs);
                Advice { remedy, frees: total(&savings) - total(&costs), savings, peak_after }
            })
            .collect();
        advice
            .arrange_by_key(|advice| (advice.remedy == Remedy::SplitTuple, std::cmp::Reverse(advice.frees)));
        advice
    }

    fn peak_after(&self, resource: Resource, savings: &[Saving], costs: &[Saving]) -> (u32, Point) {
        let mut changes: Vec<(Instant, Reg, i64)> = Vec::new();
        for (saving, sign) in
            savings.iter().map(|saving| (saving, -1)).chain(costs.iter().map(|cost| (cost, 1)))
        {
            let amount = sign * i64::from(saving.registers);
            changes.extend([(saving.free.start, saving.reg, amount), (saving.free.end, saving.reg, -amount)]);
        }
        changes.arrange();
        let mut changes = changes.into_iter().peekable();
        let target = self.function.target();
        let mut offsets = [0i64; 4];
        let mut peak = (0, Point::default());
        for (instant, pressure) in
            self.liveness.all_steps(self.function).flat_map(|step| step.instants(crate::Direction::Upward))
        {
            while let Some((_, reg, amount)) = changes.next_if(|(at, ..)| *at <= instant) {
                offsets[self.liveness.registers.bank(reg).map_or(0, |bank| bank as usize)] += amount;
            }
            let left = Pressure::offset(pressure, offsets).of(resource, target);
            if left > peak.0 {
                peak = (left, instant.point());
            }
        }
        peak
    }
}

struct Planner<'a> {
    explainer: &'a Explainer<'a>,
    instant: Instant,
    taken: FxHashSet<Reg>,
    /// Inputs that a recomputation relies on; they must stay where they are.
    pinned: FxHashSet<Reg>,
}

impl Planner<'_> {
    fn collect(
        &mut self,
        values: &[LiveValue],
        plan: fn(&mut Self, &LiveValue) -> Option<Saving>,
    ) -> Vec<Saving> {
        let mut savings = Vec::new();
        // Later values first: they are the ones computed from the earlier.
        for value in values.iter().rev() {
            if !self.taken.contains(&value.reg)
                && !self.pinned.contains(&value.reg)
                && let Some(saving) = plan(self, value)
            {
                self.taken.insert(value.reg);
                savings.push(saving);
            }
        }
        savings.reverse();
        savings
    }

    /// The unbroken stretch round the instant in which the value is live but untouched.
    fn gap(&self, value: &LiveValue) -> Option<Range<Instant>> {
        let ranges = self.explainer.ranges;
        let (earlier, later) = self.explainer.touches(value.reg).around(self.instant);
        let segment = ranges.segments.all()[ranges.segments.index_at(value.reg, self.instant)?];
        let start = earlier
            .iter()
            .next_back()
            .map_or(segment.start, |touch| Instant(touch.point.writing().0 + 1).max(segment.start));
        let end = later.iter().next().map_or(segment.end, |touch| touch.point.reading().min(segment.end));
        (start..end).contains(&self.instant).then_some(start..end)
    }

    fn lanes_at(&self, reg: Reg, instant: Instant) -> LaneMask {
        let segments = &self.explainer.ranges.segments;
        segments.index_at(reg, instant).map_or(LaneMask::NONE, |index| segments.all()[index].lanes)
    }

    fn recompute(&mut self, value: &LiveValue) -> Option<Saving> {
        let Explainer { function, liveness, .. } = *self.explainer;
        let def = self
            .explainer
            .touches(value.reg)
            .only_def()
            .filter(|_| liveness.registers.is_virtual(value.reg))?;
        let &[inst] = liveness.points.insts(def) else { return None };
        let flags = function.opcode(inst).facts.flags;
        let costly = Is::LOADS
            | Is::STORES
            | Is::SIDE_EFFECTS
            | Is::TRANSCENDENTAL
            | Is::WMMA
            | Is::CALL
            | Is::TERMINATOR;
        let is_matrix = flags.contains(Is::MAI) && !flags.contains(Is::REMATERIALIZABLE);
        if !flags.intersects(Is::SALU | Is::VALU | Is::COPY)
            || flags.intersects(costly)
            || is_matrix
            || reads_changing_state(self.explainer, def)
        {
            return None;
        }
        let free = self.gap(value)?;
        let needed_at = value.next_use?.reading();
        let inputs = || liveness.accesses(def).filter(|access| !access.read.is_empty());
        let available = inputs().all(|input| {
            liveness.registers.is_virtual(input.reg)
                && self.explainer.touches(input.reg).only_def().is_some()
                && !self.taken.contains(&input.reg)
                && [self.instant, needed_at]
                    .iter()
                    .all(|at| self.lanes_at(input.reg, *at).contains(input.read))
        });
        available.then(|| {
            self.pinned.extend(inputs().map(|input| input.reg));
            Saving { reg: value.reg, registers: value.lanes.dwords(), at: def, free }
        })
    }

    /// The loads' savings, and the addresses that would have to stay alive for them.
    fn later_loads(&mut self, values: &[LiveValue], resource: Resource) -> (Vec<Saving>, Vec<Saving>) {
        let savings = self.collect(values, Self::early_load);
        let liveness = self.explainer.liveness;
        let mut kept: FxHashMap<Reg, (LaneMask, Saving)> = FxHashMap::default();
        for saving in &savings {
            let counted = |reg| liveness.registers.bank(reg).is_some_and(|bank| resource.holds(bank));
            for address in
                liveness.accesses(saving.at).filter(|access| !access.read.is_empty() && counted(access.reg))
            {
                let (lanes, cost) = kept
                    .entry(address.reg)
                    .or_insert((LaneMask::NONE, Saving { reg: address.reg, ..saving.clone() }));
                *lanes |= address.read;
                cost.free = cost.free.start.min(saving.free.start)..cost.free.end.max(saving.free.end);
                let live = self.lanes_at(address.reg, self.instant);
                cost.registers = (*lanes | live).dwords() - live.dwords();
            }
        }
        self.pinned.extend(kept.keys());
        (savings, kept.into_values().map(|(_, cost)| cost).collect())
    }

    fn early_load(&mut self, value: &LiveValue) -> Option<Saving> {
        let Explainer { function, liveness, .. } = *self.explainer;
        let free = self.gap(value).filter(|gap| gap.end.0 - gap.start.0 >= 2 * EARLY_LOAD_DISTANCE)?;
        let load = self.explainer.touches(value.reg).around(self.instant).0.iter().next_back()?;
        let is_load = |inst: &lanescope_ir::Inst| {
            function.is(*inst, Is::LOADS) && !function.is(*inst, Is::STORES | Is::CALL)
        };
        // Moving a load into a loop would repeat it.
        let depth = |point| self.explainer.loops.depth(liveness.points.block(point));
        let movable = liveness.points.insts(load.point).iter().any(is_load)
            && depth(value.next_use?) <= depth(load.point);
        let registers = value.lanes.dwords() - (value.lanes - load.written).dwords();
        (movable && registers > 0).then_some(Saving { reg: value.reg, registers, at: load.point, free })
    }

    fn idle(&mut self, value: &LiveValue) -> Option<Saving> {
        let free = self.gap(value)?;
        let long = free.end.0 - free.start.0 >= 2 * IDLE_DISTANCE;
        let idle = value.role == Role::PassesThrough || (value.role == Role::OutsideLoops && long);
        idle.then(|| Saving {
            reg: value.reg,
            registers: value.lanes.dwords(),
            at: self.last_def(value),
            free,
        })
    }

    fn sparse_tuple(&mut self, value: &LiveValue) -> Option<Saving> {
        let Explainer { function, liveness, .. } = *self.explainer;
        let (size, live) = (liveness.registers.lanes(function, value.reg).dwords(), value.lanes.dwords());
        // A tuple that is being filled or emptied lane by lane passes quickly through such states.
        let lingers = self.gap(value).is_some_and(|gap| gap.end.0 - gap.start.0 >= 2 * EARLY_LOAD_DISTANCE);
        let free = self.instant..self.instant;
        (size >= 4 && 2 * live <= size && lingers).then(|| Saving {
            reg: value.reg,
            registers: size - live,
            at: self.last_def(value),
            free,
        })
    }

    fn last_def(&self, value: &LiveValue) -> Point {
        let defs = || self.explainer.touches(value.reg).defs().map(|def| def.point);
        defs().rfind(|def| def.writing() <= self.instant).or_else(|| defs().next()).unwrap_or_default()
    }
}

/// Whether the point reads a special register, such as VCC, whose value will have moved on.
fn reads_changing_state(explainer: &Explainer<'_>, point: Point) -> bool {
    use lanescope_ir::{OperandFlags, OperandKind};
    use lanescope_target::Special;
    explainer.function.operands(explainer.liveness.points.head(point)).iter().any(|operand| {
        match operand.kind {
            OperandKind::Physical(reg) if operand.reads_value() => {
                let ambient = operand.flags.contains(OperandFlags::IMPLICIT)
                    && (reg.overlaps(Special::EXEC) || reg == Special::MODE);
                !ambient && reg != Special::CONSTANT
            }
            _ => false,
        }
    })
}
