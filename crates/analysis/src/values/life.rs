//! One value's live range and its defs and uses, gathered from wherever it is kept.

use std::cmp::Reverse;

use lanescope_ir::{Arrange, Form, Function, Inst};
use lanescope_target::{Bank, LaneMask, OpcodeFlags};

use super::{Home, Part, Value, Values};
use crate::spills::{Moved, Spill, Spills};
use crate::{Instant, Liveness, Point, Reg, Segment, Touch, TouchIndex, TouchKind};

/// A run of instants over which the same segments hold a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stretch {
    pub start: Instant,
    pub end: Instant,
    /// Live anywhere.
    pub lanes: LaneMask,
    /// Live only in scratch, or in the lanes of a VGPR.
    pub spilled: LaneMask,
    /// Of a VGPR's value, live only in AGPRs.
    pub parked: LaneMask,
}

/// Made once and refilled, since a function may have a million values.
#[derive(Clone, Default)]
pub struct Life {
    /// In order, without overlap.
    pub stretches: Vec<Stretch>,
    /// In layout order, with lanes as the value numbers them.
    pub touches: Vec<Touch>,
}

impl Life {
    /// The points at which it is live, in all.
    pub fn length(&self) -> u32 {
        self.stretches.iter().map(|stretch| stretch.end.0 - stretch.start.0).sum::<u32>().div_ceil(2)
    }

    pub fn lanes_at(&self, instant: Instant) -> LaneMask {
        let later = &self.stretches[self.stretches.partition_point(|stretch| stretch.end <= instant)..];
        later
            .first()
            .filter(|stretch| stretch.start <= instant)
            .map_or(LaneMask::NONE, |stretch| stretch.lanes)
    }

    /// The program's own defs and uses, without spills and reloads.
    pub fn own_touches(&self) -> impl DoubleEndedIterator<Item = &Touch> + Clone {
        self.touches.iter().filter(|touch| touch.kind == TouchKind::Own)
    }

    pub fn defs(&self) -> impl DoubleEndedIterator<Item = &Touch> + Clone {
        self.own_touches().filter(|touch| !touch.written.is_empty())
    }

    /// The def, if there is exactly one, and no spill or reload copies another value in.
    pub fn only_def(&self) -> Option<Point> {
        let copies_in = |touch: &Touch| {
            matches!(touch.kind, TouchKind::Spill | TouchKind::Reload) && touch.read.is_empty()
        };
        let mut defs = self.defs();
        defs.next()
            .filter(|_| defs.next().is_none() && !self.touches.iter().any(copies_in))
            .map(|def| def.point)
    }

    /// Where it is first written, by whatever. `None` for an input, which is live from the start.
    pub fn first_write(&self) -> Option<Point> {
        let first = self.touches.iter().find(|touch| !touch.written.is_empty())?;
        let is_input = self.stretches.first()?.start == Instant(0) && first.point != Point::default();
        (!is_input).then_some(first.point)
    }
}

/// The tables that a value's life is read from.
#[derive(Clone, Copy)]
pub struct Lives<'a> {
    pub function: &'a Function,
    /// It tracks the cells of `spills`.
    pub liveness: &'a Liveness,
    pub spills: &'a Spills,
    pub values: &'a Values,
    pub touches: &'a TouchIndex,
}

impl<'a> Lives<'a> {
    pub fn of(&self, value: Value) -> Life {
        let mut life = Life::default();
        self.fill(value, &mut life);
        life
    }

    pub fn fill(&self, value: Value, life: &mut Life) {
        life.stretches.clear();
        life.touches.clear();
        if let Home::Virtual(reg) = self.values.home(value) {
            let whole = |&Segment { start, end, lanes }| Stretch { start, end, lanes, ..Stretch::default() };
            life.stretches.extend(self.values.segments.of(reg.into()).iter().map(whole));
            return life.touches.extend(self.touches.of(self.liveness, reg.into()).iter());
        }
        self.add_stretches(value, &mut life.stretches);
        for part in self.values.parts(value) {
            self.add_touches(part, &mut life.touches);
        }
        life.touches.sort_unstable_by_key(|touch| (touch.point, touch.kind));
        life.touches.dedup_by(|later, kept| {
            let is_same = (later.point, later.kind) == (kept.point, kept.kind);
            if is_same {
                kept.read |= later.read;
                kept.written |= later.written;
                kept.dead |= later.dead;
            }
            is_same
        });
    }

    pub fn segment(&self, part: &Part) -> Segment {
        self.values.segments.all()[part.segment as usize]
    }

    /// Visits each run of instants over which the same parts hold the value, in order, with those parts.
    pub fn sweep(&self, value: Value, mut visit: impl FnMut(Instant, Instant, &[Part])) {
        let mut waiting: Vec<Part> = self.values.parts(value).collect();
        waiting.arrange_by_key(|part| Reverse(self.segment(part).start));
        let (mut open, mut start) = (Vec::new(), Instant(0));
        loop {
            let next_start = waiting.last().map(|next| self.segment(next).start);
            let Some(end) = open.iter().map(|part| self.segment(part).end).chain(next_start).min() else {
                return;
            };
            if !open.is_empty() {
                visit(start, end, &open);
            }
            start = end;
            open.retain(|part| self.segment(part).end > start);
            while let Some(part) = waiting.pop_if(|next| self.segment(next).start == start) {
                open.push(part);
            }
        }
    }

    fn add_stretches(&self, value: Value, stretches: &mut Vec<Stretch>) {
        let is_vgpr_value = self.values.bank(self.function, value) == Some(Bank::Vgpr);
        self.sweep(value, |start, end, parts| {
            let [mut in_cells, mut in_registers, mut taken, mut in_vgprs] = [LaneMask::NONE; 4];
            for part in parts {
                let (bank, whole) = (self.liveness.registers.bank(part.reg), LaneMask::of_dword(part.shift));
                if bank.is_none() {
                    in_cells |= whole;
                    continue;
                }
                in_registers |= self.segment(part).lanes.shifted_up(part.shift);
                taken |= whole;
                in_vgprs |= if bank == Some(Bank::Vgpr) { whole } else { LaneMask::NONE };
            }
            let (spilled, parked) =
                (in_cells - taken, if is_vgpr_value { taken - in_vgprs } else { LaneMask::NONE });
            stretches.push(Stretch { start, end, lanes: in_registers | spilled, spilled, parked });
        });
    }

    fn add_touches(&self, part: Part, touches: &mut Vec<Touch>) {
        let segment = self.segment(&part);
        let (_, later) =
            self.touches.of(self.liveness, part.reg).split(|touch| touch.point < segment.start.point());
        for touch in later.iter().take_while(|touch| touch.point.reading() < segment.end) {
            let within =
                |instant: Instant, lanes: LaneMask| match (segment.start..segment.end).contains(&instant) {
                    true => lanes.shifted_up(part.shift),
                    false => LaneMask::NONE,
                };
            let (reading, writing) = (touch.point.reading(), touch.point.writing());
            let (read, written) = (within(reading, touch.read), within(writing, touch.written));
            if !(read | written).is_empty() {
                let kind = self.kind_of(touch.point, part.reg, !written.is_empty());
                touches.push(Touch { read, written, dead: within(writing, touch.dead), kind, ..touch });
            }
        }
    }

    /// The spill or reload at `point` that moves `reg`, be it the register or the cell.
    pub(crate) fn spill_moving(&self, point: Point, reg: Reg) -> Option<(&'a Spill, Moved)> {
        let Self { function, liveness, spills, .. } = *self;
        let mut here = liveness.points.insts(point).iter().filter_map(|inst| spills.of(*inst));
        here.find_map(|spill| {
            let mut moved = spills.moved_by(function, liveness, spill);
            Some((spill, moved.find(|moved| moved.reg == reg || moved.cell == reg)?))
        })
    }

    pub(crate) fn kind_of(&self, point: Point, reg: Reg, is_written: bool) -> TouchKind {
        match self.spill_moving(point, reg) {
            Some((spill, _)) if spill.is_reload => TouchKind::Reload,
            Some(_) => TouchKind::Spill,
            None if is_written && self.is_undefined_by(self.liveness.points.head(point), reg) => {
                TouchKind::Undefined
            }
            None => TouchKind::Own,
        }
    }

    /// In assembly, an implicit def that is no call's only marks where no thread has a value yet.
    fn is_undefined_by(&self, inst: Inst, reg: Reg) -> bool {
        let Self { function, liveness, .. } = *self;
        let is_named = || {
            let mut results = function.explicit_operands(inst).filter(|operand| operand.is_def());
            results.any(|result| liveness.registers.dwords_of(function, result).any(|(unit, _)| unit == reg))
        };
        function.form == Form::Assembly && !function.is(inst, OpcodeFlags::CALL) && !is_named()
    }
}
