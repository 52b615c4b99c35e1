//! Why pressure is what it is at one instant: where each live value came from, what it does for
//! the loop round it, and what could be done about it.

mod advice;
mod origin;
mod role;
mod touches;

use std::ops::Range;

use lanescope_ir::Function;
use lanescope_target::LaneMask;

pub use advice::{Advice, Remedy, Saving};
pub use origin::{Origin, Origins};
pub use role::Role;
pub use touches::{Touch, TouchIndex, Touches};

use crate::{Direction, Instant, Liveness, Loops, Point, Reg, Resource, Segments};

/// Tables for a whole function that make any one instant quick to explain.
pub struct Ranges {
    pub segments: Segments,
    pub touches: TouchIndex,
    pub origins: Origins,
}

impl Ranges {
    pub fn new(function: &Function, liveness: &Liveness) -> Self {
        let segments = Segments::new(function, liveness);
        let touches = TouchIndex::new(liveness);
        let origins = Origins::new(function, liveness, &segments, &touches);
        Self { segments, touches, origins }
    }

    /// How many instructions `reg` is live at, in all.
    pub fn length(&self, reg: Reg) -> u32 {
        self.segments.of(reg).iter().map(|segment| segment.end.0 - segment.start.0).sum::<u32>().div_ceil(2)
    }
}

/// A register that is live at the instant in question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveValue {
    pub reg: Reg,
    pub lanes: LaneMask,
    pub origin: Origin,
    /// The instruction that really made it, behind any copies. `None` for an input.
    pub made_at: Option<Point>,
    pub role: Role,
    /// In layout order, or round the enclosing loop. `None` where it is dead on arrival.
    pub next_use: Option<Point>,
}

#[derive(Clone, Copy)]
pub struct Explainer<'a> {
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    pub loops: &'a Loops,
    pub ranges: &'a Ranges,
}

impl<'a> Explainer<'a> {
    pub fn touches(&self, reg: Reg) -> Touches<'a> {
        self.ranges.touches.of(self.liveness, reg)
    }

    /// The half of `point` that presses harder on `resource`.
    pub fn fuller_instant(&self, point: Point, resource: Resource) -> Instant {
        let mut steps = self.liveness.steps(self.liveness.points.block(point));
        let writes_more = steps.find(|step| step.point == point).is_some_and(|step| {
            let target = self.function.target();
            step.writing.of(resource, target) > step.reading.of(resource, target)
        });
        if writes_more { point.writing() } else { point.reading() }
    }

    /// In register order. Their lanes add up to the pressure on `resource`.
    pub fn values(&self, instant: Instant, resource: Resource) -> Vec<LiveValue> {
        let Ranges { segments, origins, .. } = self.ranges;
        let enclosing = role::Enclosing::new(self, instant.point());
        let counted = self
            .liveness
            .registers
            .all()
            .filter(|reg| self.liveness.registers.bank(*reg).is_some_and(|bank| resource.holds(bank)));
        let live = counted.filter_map(|reg| Some((reg, segments.index_at(reg, instant)?)));
        live.map(|(reg, index)| {
            let lanes = segments.all()[index].lanes;
            let (origin, made_at) = origins.of_segment(index);
            let role =
                enclosing.as_ref().map_or(Role::OutsideLoops, |enclosing| enclosing.role(reg, instant));
            let reads = |touch: &Touch| touch.read.overlaps(lanes);
            let (earlier, later) = self.touches(reg).around(instant);
            let in_loop =
                |touch: &Touch| enclosing.as_ref().is_some_and(|enclosing| enclosing.holds(touch.point));
            let next = later.iter().filter(reads).find(in_loop);
            let next = next.or_else(|| earlier.iter().filter(reads).find(in_loop));
            let next = next.or_else(|| later.iter().find(reads)).or_else(|| earlier.iter().find(reads));
            let dead = !instant.is_reading()
                && self
                    .liveness
                    .accesses(instant.point())
                    .any(|access| access.reg == reg && access.live_after.is_empty());
            LiveValue {
                reg,
                lanes,
                origin,
                made_at,
                role,
                next_use: next.filter(|_| !dead).map(|touch| touch.point),
            }
        })
        .collect()
    }

    /// The runs of points whose pressure is above `ceiling`, each with its highest point.
    pub fn stretches_over(&self, resource: Resource, ceiling: u32) -> Vec<(Range<u32>, Point, u32)> {
        /// A dip this short does not divide a stretch.
        const BRIDGED: u32 = 8;
        let mut stretches: Vec<(Range<u32>, Point, u32)> = Vec::new();
        let target = self.function.target();
        let instants =
            self.liveness.all_steps(self.function).flat_map(|step| step.instants(Direction::Upward));
        let curve = instants.map(|(instant, pressure)| (instant, pressure.of(resource, target)));
        for (instant, pressure) in curve.filter(|(_, pressure)| *pressure > ceiling) {
            let (point, index) = (instant.point(), instant.point().as_u32());
            match stretches.last_mut().filter(|(points, ..)| index <= points.end + BRIDGED) {
                Some((points, highest, most)) => {
                    points.end = index + 1;
                    if pressure > *most {
                        (*highest, *most) = (point, pressure);
                    }
                }
                None => stretches.push((index..index + 1, point, pressure)),
            }
        }
        stretches
    }
}
