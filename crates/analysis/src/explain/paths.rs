//! Follows live lanes along control flow, through spills and reloads: back to the writes that reach
//! an instant, and on to the reads that it reaches.

use lanescope_ir::{Arrange, Block};
use lanescope_target::LaneMask;
use rustc_hash::FxHashMap;

use crate::values::Lives;
use crate::{Instant, LiveLanes, Point, Predecessors, Reg, Touch, TouchKind};

/// Some lanes at an instant of a block.
#[derive(Clone, Copy)]
struct Position {
    live: LiveLanes,
    block: Block,
    instant: Instant,
}

pub(super) struct Paths<'a> {
    lives: Lives<'a>,
    predecessors: &'a Predecessors,
    work: Vec<Position>,
    /// The lanes that have been followed from each place.
    followed: FxHashMap<(Reg, Block, Instant), LaneMask>,
}

impl<'a> Paths<'a> {
    pub fn new(lives: Lives<'a>, predecessors: &'a Predecessors) -> Self {
        Self { lives, predecessors, work: Vec::new(), followed: FxHashMap::default() }
    }

    /// In layout order.
    pub fn reaching_defs(&mut self, live: &[LiveLanes], instant: Instant) -> Vec<Point> {
        self.search(live, instant, Self::step_back)
    }

    /// The first read on each path, in layout order.
    pub fn next_reads(&mut self, live: &[LiveLanes], instant: Instant) -> Vec<Point> {
        self.search(live, instant, Self::step_on)
    }

    fn search(
        &mut self,
        live: &[LiveLanes],
        instant: Instant,
        step: fn(&mut Self, Position, &mut Vec<Point>),
    ) -> Vec<Point> {
        self.followed.clear();
        let (block, mut found) = (self.lives.liveness.points.block(instant.point()), Vec::new());
        live.iter().for_each(|live| self.follow(live.reg, live.lanes, block, instant));
        while let Some(position) = self.work.pop() {
            step(self, position, &mut found);
        }
        found.arrange();
        found.dedup();
        found
    }

    fn follow(&mut self, reg: Reg, lanes: LaneMask, block: Block, instant: Instant) {
        let followed = self.followed.entry((reg, block, instant)).or_default();
        let lanes = lanes - *followed;
        if !lanes.is_empty() {
            *followed |= lanes;
            self.work.push(Position { live: LiveLanes { reg, lanes }, block, instant });
        }
    }

    /// The other end of the spill or reload at `point` that moves `reg`. A virtual register is a
    /// value by itself, so nothing is followed into or out of one.
    fn across(&self, point: Point, reg: Reg) -> Option<Reg> {
        let (_, moved) = self.lives.spill_moving(point, reg)?;
        let other = if moved.reg == reg { moved.cell } else { moved.reg };
        (!self.lives.liveness.registers.is_virtual(moved.reg)).then_some(other)
    }

    fn step_back(&mut self, Position { live, block, instant }: Position, found: &mut Vec<Point>) {
        let Lives { liveness, touches, .. } = self.lives;
        let (LiveLanes { reg, mut lanes }, start) = (live, liveness.points.instants(block).start);
        let (earlier, _) = touches.of(liveness, reg).split(|touch| touch.point.writing() <= instant);
        for touch in earlier.iter().rev().take_while(|touch| touch.point.reading() >= start) {
            if !touch.written.overlaps(lanes) {
                continue;
            }
            match self.across(touch.point, reg) {
                Some(source) => self.follow(source, LaneMask::DWORD, block, touch.point.reading()),
                None if self.lives.kind_of(touch.point, reg, true) == TouchKind::Undefined => {}
                None => found.push(touch.point),
            }
            lanes = lanes - touch.written;
            if lanes.is_empty() {
                return;
            }
        }
        for &from in self.predecessors.of(block) {
            // The first instant of the next block is past every write of this one.
            self.follow(
                reg,
                lanes & liveness.live_out(from).lanes_of(reg),
                from,
                liveness.points.instants(from).end,
            );
        }
    }

    fn step_on(&mut self, Position { live, block, instant }: Position, found: &mut Vec<Point>) {
        let Lives { function, liveness, touches, .. } = self.lives;
        let (LiveLanes { reg, mut lanes }, span) = (live, liveness.points.instants(block));
        // What a PHI reads from an empty block is noted on the instruction before that.
        let from = if span.is_empty() { Instant(instant.0.saturating_sub(1)) } else { instant };
        let (_, later) = touches.of(liveness, reg).split(|touch| touch.reads_at() < from);
        for touch in later.iter().take_while(|touch: &Touch| touch.point.reading() < span.end) {
            if touch.read.overlaps(lanes) {
                match self.across(touch.point, reg) {
                    Some(destination) => {
                        self.follow(destination, LaneMask::DWORD, block, touch.point.writing())
                    }
                    None => return found.push(touch.point),
                }
            }
            lanes = lanes - touch.written;
            if lanes.is_empty() {
                return;
            }
        }
        for &to in &function.blocks[block].successors {
            self.follow(
                reg,
                lanes & liveness.live_in(to).lanes_of(reg),
                to,
                liveness.points.instants(to).start,
            );
        }
    }
}
