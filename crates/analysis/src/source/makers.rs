//! Which source line made what a register holds.

use cranelift_entity::SecondaryMap;
use lanescope_ir::Arrange;
use lanescope_ir::locations::Frame;

use super::{Line, Lines};
use crate::explain::{Explainer, Origin};
use crate::spills::Spill;
use crate::values::{Life, Part, Value};
use crate::{Point, Resource};

/// Where a register's value was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub frame: Option<Frame>,
    /// Set where its maker has no line, so that it takes that of the value's first def or use with one.
    pub is_inferred: bool,
}

pub struct Makers {
    /// For each point.
    running: Vec<Option<Frame>>,
    /// Only for the values that need it.
    nearest: SecondaryMap<Value, Option<Frame>>,
    /// That of most of each value's registers, for most of the time.
    typical: SecondaryMap<Value, Site>,
}

impl Makers {
    pub fn new(explainer: Explainer<'_>, lines: &Lines) -> Self {
        let Explainer { function, liveness, values, .. } = explainer;
        let running = liveness.points.all().map(|point| lines.frame_at(function, &liveness.points, point));
        let mut makers =
            Self { running: running.collect(), nearest: SecondaryMap::new(), typical: SecondaryMap::new() };
        makers.find_nearest(explainer);
        let mut weights = Vec::<(Line, Site, u64)>::new();
        for value in values.all() {
            weights.clear();
            for part in values.parts(value) {
                let segment = explainer.lives().segment(&part);
                let length = u64::from(segment.end.0 - segment.start.0);
                for (_, site) in makers.of_part(explainer, value, part) {
                    let line = lines.of(site.frame);
                    match weights.iter_mut().find(|(own, ..)| *own == line) {
                        Some((.., weight)) => *weight += length,
                        None => weights.push((line, site, length)),
                    }
                }
            }
            let heaviest = weights.iter().max_by_key(|(.., weight)| *weight);
            makers.typical[value] = heaviest.map(|(_, site, _)| *site).unwrap_or_default();
        }
        makers
    }

    fn find_nearest(&mut self, explainer: Explainer<'_>) {
        let Explainer { function, liveness, demand, values, origins, .. } = explainer;
        let (mut life, mut moves) = (Life::default(), Vec::<(Point, Value)>::new());
        for value in values.all() {
            let mut made = values
                .parts(value)
                .flat_map(|part| origins.of_segment(&values.segments, part.segment as usize));
            if made.any(|(_, _, at)| at.and_then(|at| self.running(at)).is_none()) {
                explainer.lives().fill(value, &mut life);
                self.nearest[value] = life.own_touches().find_map(|touch| self.running(touch.point));
                // A spill also reads the stack pointer and EXEC, which say nothing of what it moves.
                let is_vector =
                    values.bank(function, value).is_some_and(|bank| bank.resource() == Resource::Vector);
                let is_a_move =
                    |point| liveness.points.insts(point).iter().any(|inst| demand.spills.of(*inst).is_some());
                let moved = life.touches.iter().filter(|touch| is_vector && is_a_move(touch.point));
                moves.extend(moved.map(|touch| (touch.point, value)));
            }
        }
        // What is only spilled takes the line of what is reloaded. The first round reaches the slot, and the second the spill.
        moves.arrange();
        for _ in 0..2 {
            for together in moves.chunk_by(|one, other| one.0 == other.0) {
                let found = together.iter().find_map(|(_, value)| self.nearest[*value]);
                together.iter().for_each(|(_, value)| self.nearest[*value] = self.nearest[*value].or(found));
            }
        }
    }

    pub fn running(&self, point: Point) -> Option<Frame> {
        self.running[point.as_u32() as usize]
    }

    pub fn of_value(&self, value: Value) -> Site {
        self.typical[value]
    }

    /// Of one register of `value`, given what [`crate::explain::Origins`] says of it.
    pub fn site(&self, value: Value, origin: Origin, made_at: Option<Point>) -> Site {
        match made_at.and_then(|at| self.running(at)) {
            // Its lanes come from many lines, and count towards those as SGPRs.
            _ if origin == Origin::SpilledSgprs => Site::default(),
            Some(frame) => Site { frame: Some(frame), is_inferred: false },
            None => Site { frame: self.nearest[value], is_inferred: self.nearest[value].is_some() },
        }
    }

    /// Each live register of a part, with its position in the segment.
    pub fn of_part<'a>(
        &'a self,
        explainer: Explainer<'a>,
        value: Value,
        part: Part,
    ) -> impl Iterator<Item = (u32, Site)> + 'a {
        let made = explainer.origins.of_segment(&explainer.values.segments, part.segment as usize);
        made.map(move |(dword, origin, at)| (dword, self.site(value, origin, at)))
    }

    /// One for each register that a spill or reload at `point` moves, with its value.
    pub fn of_spill(
        &self,
        explainer: Explainer<'_>,
        spill: &Spill,
        point: Point,
    ) -> Vec<(Option<Value>, Site)> {
        let Explainer { function, liveness, values, demand, .. } = explainer;
        let instant = if spill.is_reload { point.writing() } else { point.reading() };
        let moved = demand.spills.moved_by(function, liveness, spill).filter(|_| !spill.is_for_caller);
        let found = moved.filter_map(|moved| {
            let segment = values.segments.index_at(moved.reg, instant)?;
            let (value, shift) = values.owner(moved.reg, segment);
            let mut sites =
                self.of_part(explainer, value, Part { reg: moved.reg, segment: segment as u32, shift });
            Some((Some(value), sites.find(|(dword, _)| *dword == moved.dword)?.1))
        });
        let mut sites: Vec<_> = found.collect();
        sites.resize(spill.registers as usize, (None, Site::default()));
        sites
    }
}
