//! How far down the source each line's values live.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lanescope_ir::Arrange;
use lanescope_ir::locations::{Frame, Locations};
use lanescope_terms::source::Lifetime;
use rustc_hash::FxHashMap;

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
    let extents = loop_extents(explainer, locations, makers);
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
        let uses: Vec<u32> =
            reads.filter_map(|read| line_beside(locations, maker, makers.running(read.point)?)).collect();
        let Some(last_use) = uses.iter().copied().max() else { continue };

        // What is live as a loop is entered and again where it branches back is live on every trip.
        let spanned = extents.iter().filter(|(this, extent)| {
            let header = points.instants(loops.header(**this)).start;
            !life.lanes_at(header).is_empty() && !life.lanes_at(extent.last_instant).is_empty()
        });
        let loop_end = spanned.map(|(_, extent)| extent.last_line).max();
        let own = locations.frames[maker];
        let until = last_use.max(loop_end.filter(|_| own.caller.is_none()).unwrap_or(0));
        if until == own.line && uses.iter().all(|line| *line == own.line) {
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

/// The line of a use in the maker's file: within the same inlined call if it is there, or else as far out as can be.
fn line_beside(locations: &Locations, maker: Frame, user: Frame) -> Option<u32> {
    let maker = locations.frames[maker];
    let in_file = locations
        .real_chain(user)
        .map(|frame| locations.frames[frame])
        .filter(|frame| frame.file == maker.file);
    in_file.clone().find(|frame| frame.caller == maker.caller).or(in_file.last()).map(|frame| frame.line)
}

#[derive(Default)]
struct Extent {
    /// Of the function's own text.
    last_line: u32,
    /// In the layout.
    last_instant: Instant,
}

/// Of the outermost loops.
fn loop_extents(explainer: Explainer<'_>, locations: &Locations, makers: &Makers) -> FxHashMap<Loop, Extent> {
    let mut extents = FxHashMap::<Loop, Extent>::default();
    for block in explainer.function.blocks.keys() {
        let Some(this) = explainer.loops.outermost(block) else { continue };
        let extent = extents.entry(this).or_default();
        for point in explainer.liveness.points.of_block(block) {
            let outermost = makers.running(point).and_then(|frame| locations.chain(frame).last());
            extent.last_line =
                extent.last_line.max(outermost.map_or(0, |frame| locations.frames[frame].line));
            extent.last_instant = point.reading();
        }
    }
    extents
}
