//! Ways to lower the pressure at an instant. Each value goes to at most one remedy, so savings add.

use std::ops::Range;

use lanescope_ir::{Arrange, Inst, Marks, OpcodeData};
use lanescope_target::{Bank, LaneMask, OpcodeFlags as Is, RegFile, Special};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Explainer, LiveValue, Role};
use crate::values::Value;
use crate::{Direction, Instant, Point, Resource, Touch, VectorFiles};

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
    pub value: Value,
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
        let mut changes: Vec<(Instant, Bank, i64)> = Vec::new();
        for (saving, sign) in
            savings.iter().map(|saving| (saving, -1)).chain(costs.iter().map(|cost| (cost, 1)))
        {
            let Some(bank) = self.values.bank(self.function, saving.value) else { continue };
            let amount = sign * i64::from(saving.registers);
            changes.extend([(saving.free.start, bank, amount), (saving.free.end, bank, -amount)]);
        }
        changes.arrange();
        let mut changes = changes.into_iter().peekable();
        let files = VectorFiles::of(self.function);
        let mut offsets = [0i64; 4];
        let mut peak = (0, Point::default());
        for load in self.demand.curve(self.function, self.liveness, Direction::Upward) {
            while let Some((_, bank, amount)) = changes.next_if(|(at, ..)| *at <= load.instant) {
                offsets[bank as usize] += amount;
            }
            let left = load.demand.offset(offsets).of(resource, files);
            if left > peak.0 {
                peak = (left, load.instant.point());
            }
        }
        peak
    }
}

struct Planner<'a> {
    explainer: &'a Explainer<'a>,
    instant: Instant,
    taken: FxHashSet<Value>,
    /// Inputs that a recomputation relies on; they must stay where they are.
    pinned: FxHashSet<Value>,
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
            if !self.taken.contains(&value.value)
                && !self.pinned.contains(&value.value)
                && let Some(saving) = plan(self, value)
            {
                self.taken.insert(value.value);
                savings.push(saving);
            }
        }
        savings.reverse();
        savings
    }

    /// The last of the value's own defs and uses whose reading is over at the instant.
    fn last_touch<'v>(&self, value: &'v LiveValue) -> Option<&'v Touch> {
        value.life.own_touches().rfind(|touch| touch.reads_at() < self.instant)
    }

    /// The unbroken run round the instant in which the same lanes are live, and only spills and
    /// reloads touch them.
    fn gap(&self, value: &LiveValue) -> Option<Range<Instant>> {
        let mut runs =
            value.life.stretches.chunk_by(|one, next| one.end == next.start && one.lanes == next.lanes);
        let run = runs.find(|run| run[run.len() - 1].end > self.instant)?;
        let after_last = self.last_touch(value).map(|touch| touch.point.writing().next());
        let next = value.life.own_touches().find(|touch| touch.reads_at() >= self.instant);
        let start = run[0].start.max(after_last.unwrap_or_default());
        let end = run[run.len() - 1].end.min(next.map_or(Instant(u32::MAX), |touch| touch.point.reading()));
        (start..end).contains(&self.instant).then_some(start..end)
    }

    /// The values that a point reads, with the lanes as each numbers them.
    fn inputs(&self, point: Point) -> impl Iterator<Item = (Value, LaneMask)> {
        let Explainer { liveness, values, .. } = *self.explainer;
        liveness.accesses(point).filter(|access| !access.read.is_empty()).filter_map(move |access| {
            let (value, shift) = values.at(access.reg, point.reading())?;
            Some((value, access.read.shifted_up(shift)))
        })
    }

    fn recompute(&mut self, value: &LiveValue) -> Option<Saving> {
        let def = value.life.only_def().filter(|_| value.life.first_write().is_some())?;
        let &[inst] = self.explainer.liveness.points.insts(def) else { return None };
        if !self.is_cheap(inst) || self.depends_on_its_place(inst) {
            return None;
        }
        let (free, needed_at) = (self.gap(value)?, value.next_use?.reading());
        let inputs: Vec<(Value, LaneMask)> = self.inputs(def).collect();
        let is_available = |&(input, read): &(Value, LaneMask)| {
            let life = self.explainer.lives().of(input);
            let writes = life.defs().filter(|def| def.written.overlaps(read)).count();
            // An input of the function is written once more, before its start.
            let is_constant = writes + usize::from(life.first_write().is_none()) == 1;
            let is_live = |at: &Instant| life.lanes_at(*at).contains(read);
            input != value.value
                && is_constant
                && !self.taken.contains(&input)
                && [self.instant, needed_at].iter().all(is_live)
        };
        if !inputs.iter().all(is_available) {
            return None;
        }
        self.pinned.extend(inputs.iter().map(|(input, _)| *input));
        Some(Saving { value: value.value, registers: value.holdings.len() as u32, at: def, free })
    }

    fn is_cheap(&self, inst: Inst) -> bool {
        let flags = self.explainer.function.opcode(inst).facts.flags;
        let costly = Is::LOADS
            | Is::STORES
            | Is::SIDE_EFFECTS
            | Is::TRANSCENDENTAL
            | Is::WMMA
            | Is::CALL
            | Is::TERMINATOR;
        let is_matrix = flags.contains(Is::MAI) && !flags.contains(Is::REMATERIALIZABLE);
        flags.intersects(Is::SALU | Is::VALU | Is::COPY) && !flags.intersects(costly) && !is_matrix
    }

    /// Whether the instruction could give another result elsewhere. It may read a special register,
    /// such as VCC or the mode, whose value will have moved on. Or it may look at other threads, as a DPP move
    /// or a ballot does, and so at which of them EXEC has switched on.
    fn depends_on_its_place(&self, inst: Inst) -> bool {
        let function = self.explainer.function;
        let mut operands = function.operands(inst).iter();
        let gathers_threads = function.is(inst, Is::VALU)
            && operands.clone().any(|operand| operand.is_def() && function.bank(operand) == Some(Bank::Sgpr));
        let reads_state = operands.any(|operand| {
            let Some(reg) = operand.physical().filter(|_| operand.reads_value()) else { return false };
            let is_ambient = operand.is_implicit() && (reg.overlaps(Special::EXEC) || reg == Special::MODE);
            reg.file() < RegFile::Sgpr && !is_ambient && reg != Special::CONSTANT
        });
        let is_dpp = function.is_marked(inst, Marks::DPP);
        let sets_mode = |opcode: &OpcodeData| {
            let name = opcode.name.to_ascii_uppercase();
            ["S_SETREG", "S_ROUND_MODE", "S_DENORM_MODE"].iter().any(|start| name.starts_with(start))
        };
        let is_float = function.is(inst, Is::FP_EXCEPTION)
            || function.operands(inst).iter().any(|operand| operand.physical() == Some(Special::MODE));
        let may_round_otherwise = is_float && function.opcodes.values().any(sets_mode);
        function.is(inst, Is::CONVERGENT) || is_dpp || may_round_otherwise || gathers_threads || reads_state
    }

    /// The loads' savings, and the addresses that would have to stay alive for them.
    fn later_loads(&mut self, values: &[LiveValue], resource: Resource) -> (Vec<Saving>, Vec<Saving>) {
        let savings = self.collect(values, Self::early_load);
        let explainer = *self.explainer;
        let is_counted = |value| {
            explainer.values.bank(explainer.function, value).is_some_and(|bank| bank.resource() == resource)
        };
        // An address is the same one for as long as nothing writes it.
        let mut kept: FxHashMap<(Value, Option<Point>), (LaneMask, Saving)> = FxHashMap::default();
        let mut lives = FxHashMap::default();
        for saving in &savings {
            for (address, read) in self.inputs(saving.at).filter(|(address, _)| is_counted(*address)) {
                let life = &*lives.entry(address).or_insert_with(|| explainer.lives().of(address));
                let mut later_writes =
                    life.defs().filter(|def| def.written.overlaps(read) && def.point >= saving.at);
                let overwritten_at =
                    later_writes.next().map(|def| def.point).filter(|at| at.writing() <= self.instant);
                let live =
                    if overwritten_at.is_some() { LaneMask::NONE } else { life.lanes_at(self.instant) };
                let (lanes, cost) = kept
                    .entry((address, overwritten_at))
                    .or_insert((LaneMask::NONE, Saving { value: address, ..saving.clone() }));
                *lanes |= read;
                cost.free = cost.free.start.min(saving.free.start)..cost.free.end.max(saving.free.end);
                cost.registers = (*lanes | live).dwords() - live.dwords();
            }
        }
        self.pinned.extend(kept.keys().map(|(address, _)| *address));
        (savings, kept.into_values().map(|(_, cost)| cost).collect())
    }

    fn early_load(&mut self, value: &LiveValue) -> Option<Saving> {
        let Explainer { function, liveness, .. } = *self.explainer;
        let free = self.gap(value).filter(|gap| gap.end.0 - gap.start.0 >= 2 * EARLY_LOAD_DISTANCE)?;
        let load = self.last_touch(value)?;
        let is_load =
            |inst: &Inst| function.is(*inst, Is::LOADS) && !function.is(*inst, Is::STORES | Is::CALL);
        // Moving a load into a loop would repeat it.
        let depth = |point| self.explainer.loops.depth(liveness.points.block(point));
        let movable = liveness.points.insts(load.point).iter().any(is_load)
            && depth(value.next_use?) <= depth(load.point);
        let registers =
            value.holdings.iter().filter(|holding| load.written.contains(holding.lanes)).count() as u32;
        (movable && registers > 0).then_some(Saving { value: value.value, registers, at: load.point, free })
    }

    fn idle(&mut self, value: &LiveValue) -> Option<Saving> {
        let free = self.gap(value)?;
        let long = free.end.0 - free.start.0 >= 2 * IDLE_DISTANCE;
        let is_idle = |role| role == Role::PassesThrough || (role == Role::OutsideLoops && long);
        let registers = value.holdings.iter().filter(|holding| is_idle(holding.role)).count() as u32;
        (registers > 0).then(|| Saving { value: value.value, registers, at: self.last_def(value), free })
    }

    /// Once registers are allocated, the dead part of a tuple is free for other values.
    fn sparse_tuple(&mut self, value: &LiveValue) -> Option<Saving> {
        let Explainer { function, values, .. } = *self.explainer;
        let (size, live) = (values.lanes(function, value.value).dwords(), value.lanes.dwords());
        // A tuple that is being filled or emptied lane by lane passes quickly through such states.
        let lingers =
            || self.gap(value).is_some_and(|gap| gap.end.0 - gap.start.0 >= 2 * EARLY_LOAD_DISTANCE);
        (values.is_virtual(value.value) && size >= 4 && 2 * live <= size && lingers()).then(|| Saving {
            value: value.value,
            registers: size - live,
            at: self.last_def(value),
            free: self.instant..self.instant,
        })
    }

    fn last_def(&self, value: &LiveValue) -> Point {
        let before = value.defs.iter().rfind(|def| def.writing() <= self.instant);
        before.or(value.defs.first()).copied().unwrap_or_default()
    }
}
