//! Demand: the live registers, and the values that wait in spill space for want of one.

mod duplicates;
mod waits;

use std::ops::Range;

use cranelift_entity::EntityRef;
use lanescope_ir::Function;

use crate::spills::Spills;
use crate::{Direction, Grouped, Instant, Liveness, Peaks, Pressure, Reg, Resource, Step, VectorFiles};
use waits::{Level, Waits};

/// The pressure at one instant, without and with what is spilled.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub instant: Instant,
    pub live: Pressure,
    pub demand: Pressure,
}

pub struct Demand {
    pub spills: Spills,
    /// `None` where nothing is spilled to a cell, so that the function's plain liveness serves.
    with_cells: Option<Liveness>,
    /// By register: when a cell, or an AGPR used as one, is the only place that a value has.
    waits: Option<Grouped<(Instant, Instant)>>,
    levels: Vec<Level>,
}

impl Demand {
    pub fn new(function: &Function, plain: &Liveness) -> Self {
        let spills = Spills::new(function);
        let with_cells = (!spills.cells.is_empty()).then(|| Liveness::with_spill_cells(function, &spills));
        let mut demand = Self { spills, with_cells, waits: None, levels: Vec::new() };
        if !demand.spills.all.is_empty() {
            let liveness = demand.liveness(plain);
            let Waits { ended, levels } = Waits::new(function, liveness, &demand.spills);
            demand.waits =
                Some(Grouped::by(liveness.registers.count(), &ended, |(reg, wait)| (reg.index(), *wait)));
            demand.levels = levels;
        }
        demand
    }

    /// The liveness that tracks spill space too. Its registers are numbered as those of `plain`.
    pub fn liveness<'a>(&'a self, plain: &'a Liveness) -> &'a Liveness {
        self.with_cells.as_ref().unwrap_or(plain)
    }

    /// The parts of `span` in which a value waits in `reg`, a cell or an AGPR, and nowhere else.
    pub fn waits(&self, reg: Reg, span: Range<Instant>) -> impl Iterator<Item = Range<Instant>> {
        let all = self.waits.as_ref().map_or(&[][..], |waits| waits.get(reg.index()));
        let from = &all[all.partition_point(|(_, end)| *end <= span.start)..];
        let overlapping = from.iter().take_while(move |(start, _)| *start < span.end);
        overlapping.map(move |&(start, end)| start.max(span.start)..end.min(span.end))
    }

    pub fn is_waiting(&self, reg: Reg, instant: Instant) -> bool {
        self.waits(reg, instant..instant.next()).next().is_some()
    }

    #[inline]
    pub fn load(&self, instant: Instant, live: Pressure) -> Load {
        let reached = &self.levels[..self.levels.partition_point(|level| level.from <= instant)];
        Load { instant, live, demand: reached.last().map_or(live, |level| live.offset(level.added)) }
    }

    /// The half of a step with the higher demand for `resource`; on a tie, the first.
    #[inline]
    pub fn fuller_half(&self, step: &Step, resource: Resource, files: VectorFiles) -> Load {
        let [reading, writing] =
            step.instants(Direction::Upward).map(|(instant, live)| self.load(instant, live));
        if writing.demand.rank(resource, files) > reading.demand.rank(resource, files) {
            writing
        } else {
            reading
        }
    }

    /// Every instant, in layout order.
    pub fn curve(
        &self,
        function: &Function,
        liveness: &Liveness,
        direction: Direction,
    ) -> impl Iterator<Item = Load> {
        let instants = liveness.all_steps(function).flat_map(move |step| step.instants(direction));
        instants.map(|(instant, live)| self.load(instant, live))
    }

    /// `None` where nothing waits, so that demand is the pressure.
    pub fn peaks(&self, function: &Function, liveness: &Liveness, direction: Direction) -> Option<Peaks> {
        let curve = || self.curve(function, liveness, direction).map(|load| (load.instant, load.demand));
        (!self.levels.is_empty()).then(|| Peaks::of(function, curve()))
    }
}
