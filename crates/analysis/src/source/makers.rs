//! Which source line made what a register holds.

use cranelift_entity::SecondaryMap;
use lanescope_ir::locations::Frame;

use super::{Line, Lines};
use crate::Point;
use crate::explain::{Explainer, Origin};
use crate::spills::Spill;
use crate::values::{Life, Part, Value};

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
        let Explainer { function, liveness, values, origins, .. } = explainer;
        let running = liveness.points.all().map(|point| lines.frame_at(function, &liveness.points, point));
        let mut makers =
            Self { running: running.collect(), nearest: SecondaryMap::new(), typical: SecondaryMap::new() };
        let (mut life, mut weights) = (Life::default(), Vec::<(Line, Site, u64)>::new());
        for value in values.all() {
            let mut made = values
                .parts(value)
                .flat_map(|part| origins.of_segment(&values.segments, part.segment as usize));
            if made.any(|(_, _, at)| at.and_then(|at| makers.running(at)).is_none()) {
                explainer.lives().fill(value, &mut life);
                makers.nearest[value] = life.own_touches().find_map(|touch| makers.running(touch.point));
            }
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
