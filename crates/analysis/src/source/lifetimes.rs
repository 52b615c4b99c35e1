//! How far down the source each line's values live.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lanescope_ir::Arrange;
use lanescope_ir::locations::{File, Frame, FrameData, Locations};
use lanescope_terms::source::Lifetime;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Line, Lines, Makers};
use crate::explain::Explainer;
use crate::values::Life;
use crate::{Instant, Loop, Resource, TouchKind};

/// More would not fit in a margin.
const MOST_FOR_A_LINE: usize = 4;

#[derive(Default)]
struct Group {
    lifetime: Lifetime,
    /// Registers that become live, or are released if negative.
    changes: Vec<(Instant, i32)>,
}

pub(super) fn find(
    explainer: Explainer<'_>,
    lines: &Lines,
    makers: &Makers,
) -> BTreeMap<Line, Vec<Lifetime>> {
    let Explainer { function, liveness, loops, values, .. } = explainer;
    let (locations, points) = (&lines.locations, &liveness.points);
    let mut extents = loop_extents(explainer, lines, makers);
    let (mut groups, mut life) = (BTreeMap::<(Line, u32), Group>::new(), Life::default());
    for value in values.all() {
        let is_vector = values.bank(function, value).is_some_and(|bank| bank.resource() == Resource::Vector);
        let Some(maker) =
            makers.of_value(value).frame.and_then(|frame| lines.anchor(frame)).filter(|_| is_vector)
        else {
            continue;
        };
        explainer.lives().fill(value, &mut life);
        let reads = life.own_touches().filter(|touch| !touch.read.is_empty());
        let users = reads.filter_map(|read| makers.running(read.point));
        let uses: Vec<Option<u32>> = users.map(|user| line_beside(locations, maker, user)).collect();
        let own = locations.frames[maker];
        // A value that leaves its header has no last use there.
        let has_left = uses.contains(&None) && Some(own.file) != locations.own_file;
        let uses: Vec<u32> = uses.into_iter().flatten().collect();
        let Some(last_use) = uses.iter().copied().max().filter(|_| !has_left) else { continue };

        // What is live as a loop is entered and again where it branches back is live on every trip.
        let spanned = extents.iter_mut().filter(|(this, extent)| {
            let header = points.instants(loops.header(**this)).start;
            !life.lanes_at(header).is_empty() && !life.lanes_at(extent.last_instant).is_empty()
        });
        let loop_end = spanned.map(|(_, extent)| extent.last_line(locations, maker)).max();
        let until = last_use.max(loop_end.unwrap_or(0));
        if until < own.line || until == own.line && uses.iter().all(|line| *line == own.line) {
            continue;
        }
        let Group { lifetime, changes } = groups.entry((lines.of(Some(maker)), until)).or_default();
        lifetime.until = until;
        lifetime.uses.extend(uses);
        lifetime.spans_loop |= loop_end.is_some();
        lifetime.is_spilled |= life.touches.iter().any(|touch| touch.kind == TouchKind::Spill);
        for stretch in &life.stretches {
            let registers = stretch.lanes.dwords() as i32;
            changes.extend([(stretch.start, registers), (stretch.end, -registers)]);
        }
    }

    let mut found = BTreeMap::<Line, Vec<Lifetime>>::new();
    for ((line, _), group) in groups {
        found.entry(line).or_default().push(group.finish());
    }
    for lifetimes in found.values_mut() {
        lifetimes.arrange_by_key(|lifetime| Reverse(lifetime.registers));
        lifetimes.truncate(MOST_FOR_A_LINE);
    }
    found
}

impl Group {
    fn finish(mut self) -> Lifetime {
        self.changes.arrange();
        let totals = self.changes.iter().scan(0, |total, (_, change)| {
            *total += change;
            Some(*total)
        });
        self.lifetime.registers = totals.max().unwrap_or(0) as u32;
        self.lifetime.uses.arrange();
        self.lifetime.uses.dedup();
        self.lifetime
    }
}

/// The line of a use in the maker's file, in the innermost call that has both the maker and the use.
fn line_beside(locations: &Locations, maker: Frame, user: Frame) -> Option<u32> {
    let file = locations.frames[maker].file;
    let in_file = |frame| {
        locations.real_chain(frame).map(|own| locations.frames[own]).filter(move |own| own.file == file)
    };
    in_file(maker).find_map(|scope| in_file(user).find(|own| own.caller == scope.caller)).map(|own| own.line)
}

#[derive(Default)]
struct Extent {
    /// Those that its instructions count towards.
    frames: FxHashSet<Frame>,
    /// By the call and the file of a maker.
    last_lines: FxHashMap<(Option<Frame>, File), u32>,
    /// In the layout.
    last_instant: Instant,
}

impl Extent {
    fn last_line(&mut self, locations: &Locations, maker: Frame) -> u32 {
        let FrameData { caller, file, .. } = locations.frames[maker];
        let lines = self.frames.iter().filter_map(|frame| line_beside(locations, maker, *frame));
        *self.last_lines.entry((caller, file)).or_insert_with(|| lines.max().unwrap_or(0))
    }
}

/// Of the outermost loops.
fn loop_extents(explainer: Explainer<'_>, lines: &Lines, makers: &Makers) -> FxHashMap<Loop, Extent> {
    let mut extents = FxHashMap::<Loop, Extent>::default();
    for block in explainer.function.blocks.keys() {
        let Some(this) = explainer.loops.outermost(block) else { continue };
        let extent = extents.entry(this).or_default();
        for point in explainer.liveness.points.of_block(block) {
            extent.frames.extend(makers.running(point).and_then(|frame| lines.anchor(frame)));
            extent.last_instant = point.reading();
        }
    }
    extents
}
