//! Which segments of physical registers and spill cells belong to one value.
//!
//! A segment takes the position of another where the same 32 bits flow on: along an edge, through
//! a spill or reload, or through an update in place. Registers that an instruction writes as one
//! tuple are then put side by side. So, last, are those that it reads as one, where that fills a
//! tuple and does not put two values in one position.
//!
//! A spill or reload whose source lives on may be a copy, as when one zero starts several sums. It
//! joins its two ends only if neither is written while the other is live.

use lanescope_ir::{Form, Function, Inst, Operand, OperandFlags};
use lanescope_target::{OpcodeFlags, PhysReg};

use super::contents::Contents;
use super::sets::{Overlap, Tuples};
use crate::access::is_bookkeeping;
use crate::spills::{Spill, Spills};
use crate::{Instant, Liveness, Point, Reg, Segments};

/// An operand that names several registers.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub tuple: PhysReg,
    pub at: Instant,
}

pub(super) struct Joiner<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    segments: &'a Segments,
    /// The segments of virtual registers come first, and take no part.
    first: usize,
    pub tuples: Tuples,
    pub mentions: Vec<Mention>,
    /// The two ends of each spill or reload whose source lives on.
    copies: Vec<(usize, usize)>,
    /// The same of each write under a narrowed mask.
    masked: Vec<(usize, usize)>,
}

impl<'a> Joiner<'a> {
    pub fn run(
        function: &'a Function,
        liveness: &'a Liveness,
        segments: &'a Segments,
        spills: &Spills,
        first: usize,
    ) -> Self {
        let tuples = Tuples::new(segments.all().len() - first);
        let mut joiner = Self {
            function,
            liveness,
            segments,
            first,
            tuples,
            mentions: Vec::new(),
            copies: Vec::new(),
            masked: Vec::new(),
        };
        let is_stored = |reg| !liveness.registers.is_virtual(reg);
        segments.each_continuation(function, liveness, is_stored, |continued| {
            joiner.tuples.join(continued.from - first, continued.to - first, 0, Overlap::Allowed)
        });
        for point in liveness
            .points
            .all()
            .filter(|point| liveness.accesses(*point).any(|access| is_stored(access.reg)))
        {
            for &inst in liveness.points.members(function, point) {
                spills.of(inst).into_iter().for_each(|spill| joiner.join_spill(spills, spill, point));
                joiner.add_operands(inst, point);
            }
            // An early-clobber result holds its registers from the instant before it is written.
            for access in
                liveness.accesses(point).filter(|access| access.early_clobber && access.read.is_empty())
            {
                joiner.continue_across(point, access.reg, access.reg);
            }
        }
        joiner.join_copies(spills);
        for (is_reading, overlap) in [(false, Overlap::Allowed), (true, Overlap::Refused)] {
            for position in 0..joiner.mentions.len() {
                if joiner.mentions[position].at.is_reading() == is_reading {
                    joiner.join_tuple(joiner.mentions[position], overlap);
                }
            }
        }
        joiner
    }

    fn member(&self, reg: Reg, instant: Instant) -> Option<usize> {
        self.segments.index_at(reg, instant)?.checked_sub(self.first)
    }

    /// What `point` writes to `to` is what it read from `from`.
    fn continue_across(&mut self, point: Point, from: Reg, to: Reg) {
        if let Some((read, written)) =
            self.member(from, point.reading()).zip(self.member(to, point.writing()))
        {
            self.tuples.join(read, written, 0, Overlap::Allowed);
        }
    }

    fn join_spill(&mut self, spills: &Spills, spill: &Spill, point: Point) {
        for moved in spills.moved_by(self.function, self.liveness, spill) {
            let (from, to) = if spill.is_reload { (moved.cell, moved.reg) } else { (moved.reg, moved.cell) };
            if self.member(from, point.writing()).is_some() {
                self.copies.extend(self.member(from, point.reading()).zip(self.member(to, point.writing())));
            } else {
                self.continue_across(point, from, to);
            }
        }
    }

    fn join_copies(&mut self, spills: &Spills) {
        self.copies.append(&mut self.masked);
        if self.copies.is_empty() {
            return;
        }
        let (function, liveness) = (self.function, self.liveness);
        let mut contents = Contents::default();
        for &(from, to) in &self.copies {
            contents.track(self.tuples.find(from).0);
            contents.track(self.tuples.find(to).0);
        }
        for (member, segment) in self.segments.all()[self.first..].iter().enumerate() {
            contents.add_range(self.tuples.find(member).0, segment.start..segment.end);
        }
        let only_moves = |inst: &Inst| spills.of(*inst).is_some() || function.is(*inst, OpcodeFlags::META);
        for point in liveness
            .points
            .all()
            .filter(|point| !liveness.points.members(function, *point).iter().all(only_moves))
        {
            for access in liveness.accesses(point).filter(|access| !access.written.is_empty()) {
                if let Some(member) = self.member(access.reg, point.writing()) {
                    contents.add_write(self.tuples.find(member).0, point.writing());
                }
            }
        }
        for &(from, to) in &self.copies {
            let (kept, merged) = (self.tuples.find(from).0, self.tuples.find(to).0);
            if kept != merged && contents.merge_if_same(kept, merged) {
                self.tuples.join(from, to, 0, Overlap::Allowed);
            }
        }
    }

    fn add_operands(&mut self, inst: Inst, point: Point) {
        let function = self.function;
        for (position, operand) in function.operands(inst).iter().enumerate() {
            let Some(reg) = operand.physical().filter(|reg| reg.file().bank().is_some()) else { continue };
            if is_bookkeeping(function, inst, operand, reg) || !(operand.is_def() || operand.reads_value()) {
                continue;
            }
            if reg.count() > 1 {
                let at = if operand.is_def() { point.writing() } else { point.reading() };
                self.mentions.push(Mention { tuple: reg, at });
            }
            if operand.is_def() || !is_updated_in_place(function, inst, position, reg) {
                continue;
            }
            // Threads that are switched off may keep one value while the others use the register for the next.
            let is_masked = function.form == Form::Assembly
                && operand.is_implicit()
                && !operand.flags.contains(OperandFlags::TIED);
            for unit in self.liveness.registers.of_physical(reg) {
                if is_masked {
                    self.masked
                        .extend(self.member(unit, point.reading()).zip(self.member(unit, point.writing())));
                } else {
                    self.continue_across(point, unit, unit);
                }
            }
        }
    }

    fn join_tuple(&mut self, Mention { tuple, at }: Mention, overlap: Overlap) {
        let mut below: Option<(usize, u32)> = None;
        for (unit, position) in self.liveness.registers.of_physical(tuple).zip(0..) {
            let Some(member) = self.member(unit, at) else { continue };
            if let Some((lower, lower_position)) = below.replace((member, position)) {
                self.tuples.join(lower, member, position - lower_position, overlap);
            }
        }
    }
}

/// Whether the result that replaces `source`, the operand at `position`, carries its value on: an
/// accumulator, a tied operand, or a register whose switched-off threads keep what they had.
pub(crate) fn is_updated_in_place(function: &Function, inst: Inst, position: usize, source: PhysReg) -> bool {
    let operands = function.operands(inst);
    let mut results = operands.iter().filter(|operand| operand.is_def()).filter_map(Operand::physical);
    let Some(result) = results.find(|result| result.overlaps(source)) else { return false };
    let is_addend = || {
        let last = operands.iter().rposition(|operand| {
            operand.physical().is_some_and(|reg| reg.count() > 1 && reg.file().bank().is_some())
        });
        function.is(inst, OpcodeFlags::MAI | OpcodeFlags::WMMA) && result == source && last == Some(position)
    };
    let is_tied =
        || function.opcode(inst).facts.operands().nth(position).is_some_and(|facts| facts.tied_to.is_some());
    !function.is(inst, OpcodeFlags::CALL)
        && (operands[position].flags.intersects(OperandFlags::IMPLICIT | OperandFlags::TIED)
            || function.is(inst, OpcodeFlags::META)
            || is_addend()
            || is_tied())
}
