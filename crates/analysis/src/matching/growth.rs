//! The values to blame for a rise in pressure.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::{Arrange, Function, Inst, OperandKind};
use lanescope_target::OpcodeFlags;

use super::families::{Families, is_copy};
use super::graph::flowing;
use super::values::Table;
use super::{Matching, Pairs};
use crate::operation::Operations;
use crate::values::{Home, Lives, Stretch, Value};
use crate::{Instant, Point, Resource};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueFacts {
    pub value: Value,
    pub def: Option<Inst>,
    /// The instructions that it is live into.
    pub length: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueChange {
    /// `None` for a value that the old function does not have.
    pub old: Option<ValueFacts>,
    pub new: ValueFacts,
    /// How many registers it holds at the new peak that it did not at that place in the old function.
    pub more_registers: u32,
}

impl ValueChange {
    pub fn more_instructions(&self) -> u32 {
        self.new.length.saturating_sub(self.old.map_or(0, |old| old.length))
    }
}

pub struct Growth {
    /// Where the new peak falls in the old function.
    pub old_place: Option<Instant>,
    /// Values that hold more registers at the new peak than they did at that place, most first.
    /// None, unless the pressure there rose.
    pub at_peak: Vec<ValueChange>,
    /// The registers there that other values have given up.
    pub released: u32,
    /// Values that are live across more of the code that both functions have, most first.
    pub longer: Vec<ValueChange>,
}

impl Growth {
    /// Looks at the values of one resource, which peaks at `peak` in the new function.
    pub fn new(builds: [Lives<'_>; 2], matching: &Matching, resource: Resource, peak: Instant) -> Self {
        let values = builds.map(Table::new);
        let bank = |side: usize, value: Value| {
            builds[side].values.bank(builds[side].function, value).filter(|bank| bank.resource() == resource)
        };
        let (pairs, mut links) = link_values(builds, &values, matching);
        links.retain(|[old, new]| bank(0, *old).is_some() && bank(1, *new).is_some());
        let old_place = old_place(builds, matching, peak);
        let held = [values[0].held_at(old_place.unwrap_or(Instant(u32::MAX))), values[1].held_at(peak)];
        let families = Families::new(&values, &links);
        let family_holds_more = families.have_grown(&held[0], &held[1]);
        let [released, gained] = unshared(held, &links);

        let operations = Operations::new(builds[1].function);
        let is_fixed_work = |inst: Inst| {
            matching.is_stationary(inst) && !operations.of(inst).all(|operation| is_copy(operation.kind))
        };
        let areas = sums(builds, &values, matching, &|inst| inst.is_some_and(is_fixed_work), |stretch| {
            stretch.lanes.dwords()
        });
        let family_lives_longer = families.have_grown(&areas[0], &areas[1]);
        let mut sources = SecondaryMap::new();
        links.iter().rev().for_each(|[old, new]| sources[*new] = Some(*old));

        let lengths = |counts: &dyn Fn(Option<Inst>) -> bool| sums(builds, &values, matching, counts, |_| 1);
        let whole = lengths(&|_| true);
        // Copies, and code that was added or moved inside a range, do not make the range to blame.
        let shared = [lengths(&|inst| inst.is_some()), lengths(&|inst| inst.is_some_and(is_fixed_work))];
        let growths = shared.map(|[before, mut after]| {
            links.iter().for_each(|[old, new]| {
                after[new.index()] = after[new.index()].saturating_sub(before[old.index()])
            });
            after
        });
        let facts = |side: usize, value: Value| {
            let (def, length) = (values[side].defs[value.index()], whole[side][value.index()]);
            bank(side, value).map(|_| ValueFacts { value, def, length })
        };

        let released = builds[0]
            .values
            .all()
            .filter(|value| bank(0, *value).is_some())
            .map(|value| released[value.index()])
            .sum();
        let mut growth = Self { old_place, at_peak: Vec::new(), released, longer: Vec::new() };
        for (value, new) in builds[1].values.all().filter_map(|value| Some((value, facts(1, value)?))) {
            let partner = pairs.to_old(value).or(sources[value]);
            let change = ValueChange {
                old: partner.and_then(|old| facts(0, old)),
                new,
                more_registers: gained[value.index()],
            };
            let grew = growths.iter().all(|growth| growth[value.index()] > 0);
            // Allocation regroups values, so lengths from either side of it do not compare.
            let is_alike = change.old.is_some_and(|old| {
                builds[0].values.is_virtual(old.value) == builds[1].values.is_virtual(value)
            });
            let is_longer =
                grew && is_alike && family_lives_longer[value.index()] && change.more_instructions() > 0;
            growth
                .at_peak
                .extend((change.more_registers > 0 && family_holds_more[value.index()]).then_some(change));
            growth.longer.extend(is_longer.then_some(change));
        }
        // What only changed its name was not given up either.
        let gained: u32 = builds[1]
            .values
            .all()
            .filter(|value| bank(1, *value).is_some())
            .map(|value| gained[value.index()])
            .sum();
        let blamed: u32 = growth.at_peak.iter().map(|change| change.more_registers).sum();
        growth.released = released.saturating_sub(gained - blamed);
        if gained <= released {
            growth.at_peak.clear();
        }
        growth.at_peak.arrange_by_key(|change| [!change.more_registers, !change.more_instructions()]);
        growth.longer.arrange_by_key(|change| [!change.more_instructions(), !change.more_registers]);
        growth
    }
}

/// `counts` is told each point's instruction in the new function, if both functions have it.
fn sums(
    builds: [Lives<'_>; 2],
    values: &[Table<'_>; 2],
    matching: &Matching,
    counts: &dyn Fn(Option<Inst>) -> bool,
    weight: fn(&Stretch) -> u32,
) -> [Vec<u32>; 2] {
    [0, 1].map(|side| {
        let points = &builds[side].liveness.points;
        let in_new = |inst| [matching.insts.to_new(inst), matching.insts.to_old(inst).and(Some(inst))][side];
        values[side].sums(points.all().map(|point| counts(in_new(points.head(point)))), weight)
    })
}

/// The registers of each value that are left once linked values have cancelled out.
fn unshared([mut before, mut after]: [Vec<u32>; 2], links: &[[Value; 2]]) -> [Vec<u32>; 2] {
    for [old, new] in links {
        let shared = before[old.index()].min(after[new.index()]);
        before[old.index()] -= shared;
        after[new.index()] -= shared;
    }
    [before, after]
}

/// Each value's best partner, and every link between values, those pairs first. Coalescing and
/// allocation merge and split values, so one may have several links.
fn link_values(
    builds: [Lives<'_>; 2],
    values: &[Table<'_>; 2],
    matching: &Matching,
) -> (Pairs<Value>, Vec<[Value; 2]>) {
    let results = matching.insts.iter().flat_map(|pair| {
        let [old, new] = [0, 1].map(|side| {
            let defs = flowing(builds[side].function, pair[side]).iter().filter(|operand| operand.is_def());
            defs.map(move |def| values[side].written(Some(pair[side]), def.kind))
        });
        old.zip(new).filter_map(|(old, new)| Some([old?, new?]))
    });
    let arguments = builds[0].values.all().filter_map(|old| {
        match (builds[0].values.home(old), values[0].defs[old.index()]) {
            (Home::Physical(reg), None) => Some([old, values[1].written(None, OperandKind::Physical(reg))?]),
            _ => None,
        }
    });
    let mut links: Vec<[Value; 2]> = results.chain(arguments).collect();
    let mut pairs = Pairs::default();
    pairs.elect(matching.vregs.iter().map(|pair| pair.map(|reg| Value::new(reg.index()))));
    pairs.elect(links.iter().copied());
    links.extend(pairs.iter());
    links.extend(
        (0..2).flat_map(|side| through_copies(builds[side].function, &values[side], side, matching, &pairs)),
    );
    links.arrange_by_key(|&[old, new]| (pairs.to_new(old) != Some(new), old, new));
    links.dedup();
    (pairs, links)
}

/// Links the result of each copy that only this side has to the partner of what it copies.
fn through_copies(
    function: &Function,
    values: &Table<'_>,
    side: usize,
    matching: &Matching,
    pairs: &Pairs<Value>,
) -> Vec<[Value; 2]> {
    let (graph, mut linked) = (&matching.graphs[side], SecondaryMap::new());
    let copies = graph
        .order
        .iter()
        .filter(|inst| function.is(**inst, OpcodeFlags::COPY) && !matching.insts.has(side, **inst));
    let links = copies.filter_map(|&copy| {
        let [result, source, ..] = function.operands(copy) else { return None };
        let result = values.written(Some(copy), result.kind)?;
        let source = values.written(graph.reads(copy).first().map(|edge| edge.writer), source.kind)?;
        linked[result] = [pairs.to_new(source), pairs.to_old(source)][side].or(linked[source]);
        let mut link = [result, linked[result]?];
        link.rotate_left(side);
        Some(link)
    });
    links.collect()
}

/// The same instant of the same instruction or, if that has moved or is new, the place just after
/// the last one before it that has not.
fn old_place([old, new]: [Lives<'_>; 2], matching: &Matching, peak: Instant) -> Option<Instant> {
    let (points, old_points) = (&new.liveness.points, old.liveness.points.by_inst());
    let partner = |point: Point| {
        let stationary = points.insts(point).iter().rfind(|inst| matching.is_stationary(**inst))?;
        old_points[matching.insts.to_old(*stationary)?]
    };
    if points.is_empty() {
        return None;
    }
    let mut earlier = points.all().rev().skip_while(|point| *point > peak.point());
    let (anchor, found) = earlier.find_map(|point| Some((point, partner(point)?))).unzip();
    let block = points.block(peak.point());
    let start = || {
        let range = old.liveness.points.range(matching.blocks.to_old(block)?);
        (!range.is_empty()).then(|| Point::from_u32(range.start).reading())
    };
    let after = |found: Point| {
        let ends_block =
            found.as_u32() + 1 == old.liveness.points.range(old.liveness.points.block(found)).end;
        if ends_block { found.writing() } else { Point::new(found.index() + 1).reading() }
    };
    match anchor {
        Some(anchor) if anchor == peak.point() => {
            found.map(|found| if peak.is_reading() { found.reading() } else { found.writing() })
        }
        Some(anchor) if points.block(anchor) == block => found.map(after),
        _ => start().or(found.map(after)),
    }
}
