//! The values to blame for a rise in pressure.

use cranelift_entity::EntityRef;
use lanescope_ir::{Function, Inst, OperandKind};
use lanescope_target::Bank;

use super::graph::flowing;
use super::values::{Value, Values};
use super::{Matching, Pairs};
use crate::{Instant, Liveness, Point, Register, Resource};

#[derive(Clone, Copy)]
pub struct Build<'a> {
    pub function: &'a Function,
    pub liveness: &'a Liveness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueFacts {
    pub register: Register,
    pub bank: Bank,
    pub def: Option<Inst>,
    /// The instructions that it is live into.
    pub length: u32,
    /// The registers that it holds at the new peak, or at that place in the old function.
    pub held: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueChange {
    /// `None` for a value that the old function does not have.
    pub old: Option<ValueFacts>,
    pub new: ValueFacts,
}

impl ValueChange {
    pub fn more_registers(&self) -> u32 {
        self.new.held.saturating_sub(self.old.map_or(0, |old| old.held))
    }

    pub fn more_instructions(&self) -> u32 {
        self.new.length.saturating_sub(self.old.map_or(0, |old| old.length))
    }
}

pub struct Growth {
    /// Where the new peak falls in the old function.
    pub old_place: Option<Instant>,
    /// Values that hold more registers at the new peak than they did at that place, most first.
    pub at_peak: Vec<ValueChange>,
    /// The registers there that other values have given up.
    pub released: u32,
    /// Values that are live across more of the code that both functions have, most first.
    pub longer: Vec<ValueChange>,
}

impl Growth {
    /// Looks at the values of one resource, which peaks at `peak` in the new function.
    pub fn new(builds: [Build<'_>; 2], matching: &Matching, resource: Resource, peak: Instant) -> Self {
        let values = builds.map(|build| Values::new(build.function, build.liveness));
        let pairs = pair_values(builds, &values, matching);
        let old_place = old_place(builds, matching, peak);
        let held = [values[0].held_at(old_place.unwrap_or(Instant(u32::MAX))), values[1].held_at(peak)];
        // `counts` is told each point's instruction in the new function, if it has one there.
        let lengths = |counts: &dyn Fn(Option<Inst>) -> bool| {
            [0, 1].map(|side| {
                let points = &builds[side].liveness.points;
                let in_new =
                    |inst| [matching.insts.to_new(inst), matching.insts.to_old(inst).and(Some(inst))][side];
                values[side].lengths(points.all().map(|point| counts(in_new(points.head(point)))))
            })
        };
        let whole = lengths(&|_| true);
        // Code that was added or moved inside a range does not make the range to blame.
        let shared = [
            lengths(&|inst| inst.is_some()),
            lengths(&|inst| inst.is_some_and(|inst| matching.is_stationary(inst))),
        ];

        let facts = |side: usize, value: Value| {
            let data = &values[side].all[value];
            let bank = data.bank.filter(|bank| (*bank == Bank::Sgpr) == (resource == Resource::Scalar))?;
            let (length, held) = (whole[side][value.index()], held[side][value.index()]);
            Some(ValueFacts { register: data.register, bank, def: data.def, length, held })
        };
        let mut growth = Self { old_place, at_peak: Vec::new(), released: 0, longer: Vec::new() };
        for (value, new) in values[1].all.keys().filter_map(|value| Some((value, facts(1, value)?))) {
            let partner = pairs.to_old(value);
            let change = ValueChange { old: partner.and_then(|old| facts(0, old)), new };
            let grew =
                |old: Value| shared.iter().all(|[before, after]| after[value.index()] > before[old.index()]);
            growth.at_peak.extend((change.more_registers() > 0).then_some(change));
            growth.longer.extend(
                (partner.is_some_and(grew) && change.old.is_some() && change.more_instructions() > 0)
                    .then_some(change),
            );
        }
        for (value, old) in values[0].all.keys().filter_map(|value| Some((value, facts(0, value)?))) {
            let kept = pairs.to_new(value).and_then(|new| facts(1, new)).map_or(0, |new| new.held);
            growth.released += old.held.saturating_sub(kept);
        }
        growth.at_peak.sort_by_key(|change| [!change.more_registers(), !change.more_instructions()]);
        growth.longer.sort_by_key(|change| [!change.more_instructions(), !change.new.held]);
        growth
    }
}

fn pair_values(builds: [Build<'_>; 2], values: &[Values; 2], matching: &Matching) -> Pairs<Value> {
    let mut pairs = Pairs::default();
    pairs.elect(matching.vregs.iter().map(|pair| pair.map(|reg| Value::new(reg.index()))));
    let results = matching.insts.iter().flat_map(|pair| {
        let [old, new] = [0, 1].map(|side| {
            let defs = flowing(builds[side].function, pair[side]).iter().filter(|operand| operand.is_def());
            defs.map(move |def| values[side].written(Some(pair[side]), def.kind))
        });
        old.zip(new).filter_map(|(old, new)| Some([old?, new?]))
    });
    let arguments = values[0].all.iter().filter_map(|(old, data)| match (data.register, data.def) {
        (Register::Physical(reg), None) => Some([old, values[1].written(None, OperandKind::Physical(reg))?]),
        _ => None,
    });
    pairs.elect(results.chain(arguments));
    pairs
}

/// The same instant of the same instruction or, if that has moved or is new, the place just after
/// the last one before it that has not.
fn old_place([old, new]: [Build<'_>; 2], matching: &Matching, peak: Instant) -> Option<Instant> {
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
