//! Why pressure is what it is at one instant: where each live value came from, what it does for
//! the loop round it, and what could be done about it.

mod advice;
mod origin;
mod paths;
mod role;

use std::ops::Range;

use lanescope_ir::{Arrange, Function};
use lanescope_target::{Bank, LaneMask};

pub use advice::{Advice, Remedy, Saving};
pub use origin::{Origin, Origins};
pub use role::Role;

use crate::values::{Life, Lives, Part, Value, Values};
use crate::{
    Demand, Direction, Instant, LiveLanes, Liveness, Load, Loops, Point, Predecessors, Resource, TouchIndex,
    VectorFiles,
};
use paths::Paths;
use role::Enclosing;

/// Where a register's worth of a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Register,
    /// In an AGPR, for want of a VGPR.
    Parked,
    /// In scratch or, for an SGPR, in the lane of a VGPR.
    Spilled,
}

/// One register's worth of demand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holding {
    /// As its value numbers them.
    pub lanes: LaneMask,
    /// The bank whose demand it counts towards.
    pub bank: Bank,
    pub storage: Storage,
    pub origin: Origin,
    /// The instruction that really made it, behind any copies. `None` for an input.
    pub made_at: Option<Point>,
    pub role: Role,
}

/// A value that is live at the instant in question.
#[derive(Clone)]
pub struct LiveValue {
    pub value: Value,
    pub life: Life,
    pub lanes: LaneMask,
    pub holdings: Vec<Holding>,
    /// The writes that reach the instant, in layout order.
    pub defs: Vec<Point>,
    /// The nearest read that the instant reaches. `None` where it is dead on arrival.
    pub next_use: Option<Point>,
}

pub struct Snapshot {
    pub instant: Instant,
    /// In order of value. Their holdings add up to the demand.
    pub values: Vec<LiveValue>,
    /// Where VGPRs and AGPRs have a file each, those of the emptier, which add nothing to the demand.
    pub other_file: Vec<LiveValue>,
}

#[derive(Clone, Copy)]
pub struct Explainer<'a> {
    pub function: &'a Function,
    /// It tracks spill cells too.
    pub liveness: &'a Liveness,
    pub loops: &'a Loops,
    pub demand: &'a Demand,
    pub values: &'a Values,
    pub touches: &'a TouchIndex,
    pub origins: &'a Origins,
}

impl<'a> Explainer<'a> {
    pub fn lives(&self) -> Lives<'a> {
        let Self { function, liveness, demand, values, touches, .. } = *self;
        Lives { function, liveness, spills: &demand.spills, values, touches }
    }

    /// What is live in the half of `point` with the higher demand for `resource`.
    pub fn snapshot(&self, point: Point, resource: Resource) -> Option<Snapshot> {
        let files = VectorFiles::of(self.function);
        let step = self.liveness.steps(self.liveness.points.block(point)).find(|step| step.point == point)?;
        let Load { instant, demand, .. } = self.demand.fuller_half(&step, resource, files);
        let mut values = self.live_values(instant, resource);
        if files == VectorFiles::Shared || resource == Resource::Scalar {
            return Some(Snapshot { instant, values, other_file: Vec::new() });
        }
        let placed = demand.placed(files);
        let undecided = values
            .iter_mut()
            .flat_map(|value| &mut value.holdings)
            .filter(|holding| holding.bank == Bank::Av);
        undecided
            .rev()
            .take((placed.agpr() - demand.agpr()) as usize)
            .for_each(|holding| holding.bank = Bank::Agpr);
        let in_file = |agprs: bool| {
            let narrowed = values.iter().map(|value| {
                let holdings =
                    value.holdings.iter().copied().filter(|holding| (holding.bank == Bank::Agpr) == agprs);
                LiveValue { holdings: holdings.collect(), ..value.clone() }
            });
            narrowed.filter(|value| !value.holdings.is_empty()).collect()
        };
        let agprs_are_fuller = placed.agpr() > placed.vgpr();
        Some(Snapshot { instant, values: in_file(agprs_are_fuller), other_file: in_file(!agprs_are_fuller) })
    }

    /// In order of value. Their holdings add up to the demand in the banks of `resource`.
    fn live_values(&self, instant: Instant, resource: Resource) -> Vec<LiveValue> {
        let mut live: Vec<(Value, Part)> = Vec::new();
        for reg in self.liveness.registers.all() {
            let Some(segment) = self.values.segments.index_at(reg, instant) else { continue };
            let (value, shift) = self.values.owner(reg, segment);
            if self.values.bank(self.function, value).is_some_and(|bank| bank.resource() == resource) {
                live.push((value, Part { reg, segment: segment as u32, shift }));
            }
        }
        live.arrange_by_key(|(value, _)| *value);
        let (enclosing, predecessors) =
            (Enclosing::new(self, instant.point()), Predecessors::new(self.function));
        let mut paths = Paths::new(self.lives(), &predecessors);
        let described = live.chunk_by(|one, other| one.0 == other.0).map(|same| {
            let parts: Vec<Part> = same.iter().map(|(_, part)| *part).collect();
            self.live_value(same[0].0, &parts, instant, enclosing.as_ref(), &mut paths)
        });
        described.filter(|value| !value.holdings.is_empty()).collect()
    }

    fn live_value(
        &self,
        value: Value,
        parts: &[Part],
        instant: Instant,
        enclosing: Option<&Enclosing<'_>>,
        paths: &mut Paths<'_>,
    ) -> LiveValue {
        let life = self.lives().of(value);
        let roles = enclosing.map(|enclosing| enclosing.roles(&life));
        let mut holdings = Vec::new();
        for part in parts {
            let Some((bank, storage)) = self.storage_at(part, instant) else { continue };
            for (dword, origin, made_at) in
                self.origins.of_segment(&self.values.segments, part.segment as usize)
            {
                let lanes =
                    (self.lives().segment(part).lanes & LaneMask::of_dword(dword)).shifted_up(part.shift);
                let role = roles.map_or(Role::OutsideLoops, |roles| roles.of(lanes));
                holdings.push(Holding { lanes, bank, storage, origin, made_at, role });
            }
        }
        let live: Vec<LiveLanes> = parts
            .iter()
            .map(|part| LiveLanes { reg: part.reg, lanes: self.lives().segment(part).lanes })
            .collect();
        // An early-clobber result is held before its write, and is followed from after that.
        let is_early = |part: &Part| {
            let mut accesses = self.liveness.accesses(instant.point());
            accesses.any(|access| {
                access.reg == part.reg && access.early_clobber && access.live_before().is_empty()
            })
        };
        let from = if parts.iter().any(is_early) { instant.point().writing() } else { instant };
        let defs = life
            .only_def()
            .filter(|_| life.first_write().is_some())
            .map_or_else(|| paths.reaching_defs(&live, from), |def| vec![def]);
        let is_far = |read: &Point| enclosing.is_some_and(|enclosing| !enclosing.holds(*read));
        let next_use = paths
            .next_reads(&live, from)
            .into_iter()
            .min_by_key(|read| (is_far(read), read.writing() < from, *read));
        LiveValue { value, lanes: life.lanes_at(instant), life, holdings, defs, next_use }
    }

    /// `None` for a cell whose value a register holds too.
    fn storage_at(&self, part: &Part, instant: Instant) -> Option<(Bank, Storage)> {
        let (registers, waits) = (&self.liveness.registers, self.demand.is_waiting(part.reg, instant));
        match registers.cell(part.reg) {
            Some(cell) => waits.then(|| (self.demand.spills.cells[cell].bank, Storage::Spilled)),
            None if waits => Some((Bank::Vgpr, Storage::Parked)),
            None => Some((registers.bank(part.reg)?, Storage::Register)),
        }
    }

    /// The runs of points whose demand is above `ceiling`, each with its highest point.
    pub fn stretches_over(&self, resource: Resource, ceiling: u32) -> Vec<(Range<u32>, Point, u32)> {
        /// A dip this short does not divide a stretch.
        const BRIDGED: u32 = 8;
        let mut stretches: Vec<(Range<u32>, Point, u32)> = Vec::new();
        let files = VectorFiles::of(self.function);
        let loads = self.demand.curve(self.function, self.liveness, Direction::Upward);
        let curve = loads.map(|load| (load.instant, load.demand.of(resource, files)));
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
