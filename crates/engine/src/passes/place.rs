//! Keeps the reader's place from one version of a function to another.

use lanescope_analysis::matching::Matching;
use lanescope_analysis::{Point, Reg};
use lanescope_ir::{Inst, OperandKind};
use lanescope_protocol::explore::Selection;
use lanescope_protocol::passes::Place;

use crate::Analysis;

pub(super) fn find(old: Analysis<'_>, new: Analysis<'_>, place: &Place) -> Place {
    let matching = Matching::new(old.function, new.function);
    let (points, new_points) = (&old.liveness.points, new.liveness.points.by_inst());
    let partner = |point: Point| {
        points.insts(point).iter().find_map(|inst| new_points[matching.insts.to_new(*inst)?])
    };
    // An instruction that is gone gives way to the nearest that is not.
    let follow = |start: u32| {
        let (before, after) = (
            points.all().rev().skip_while(|point| point.as_u32() >= start),
            points.all().skip(start as usize),
        );
        after.chain(before).find_map(|point| Some((point, partner(point)?)))
    };
    let cursor = place.cursor.map(|line| {
        points.all().take_while(|point| old.line(*point) <= line).count().saturating_sub(1) as u32
    });
    let zoom = place.zoom.and_then(|(left, right)| {
        let in_view = cursor.filter(|point| (left..right).contains(&f64::from(*point)));
        let (from, to) = follow(in_view.unwrap_or(left.midpoint(right) as u32))?;
        let shift = f64::from(to.as_u32()) - f64::from(from.as_u32());
        Some((left + shift, right + shift))
    });
    Place {
        cursor: cursor.and_then(follow).map(|(_, point)| new.line(point)),
        selection: place
            .selection
            .as_deref()
            .and_then(|name| register([old, new], &matching, name, place.cursor)),
        zoom,
    }
}

/// A physical register is followed through its last write before the selection's line, or the cursor.
fn register(
    [old, new]: [Analysis<'_>; 2],
    matching: &Matching,
    name: &str,
    cursor: Option<u32>,
) -> Option<String> {
    let (registers, selection) = (&old.liveness.registers, Selection::parse(name));
    let name = selection.register().map_or(name.into(), |(bank, index)| bank.mir_name(index));
    let reg = registers.all().find(|reg| registers.name(old.function, *reg) == name)?;
    let by_name =
        matching.vregs.iter().find(|[was, _]| Reg::from(*was) == reg).map(|[_, now]| Reg::from(now));
    let by_write = || {
        let writes = old.function.insts.keys().filter_map(|inst| {
            let result = results(old, inst).position(|written| written.contains(&reg))?;
            let offset = results(old, inst).nth(result)?.iter().position(|unit| *unit == reg)?;
            let partner = matching.insts.to_new(inst)?;
            let written = results(new, partner).nth(result)?;
            Some((old.function.insts[inst].line, *written.get(offset).or(written.first())?, partner))
        });
        let cursor = selection.line.or(cursor).unwrap_or(0);
        let (_, reg, partner) = writes.min_by_key(|(line, ..)| (*line > cursor, line.abs_diff(cursor)))?;
        let value = new.lives().values.at(reg, new.liveness.points.by_inst()[partner]?.writing())?.0;
        Some(new.name_and_id(value).1)
    };
    by_name.map(|reg| new.liveness.registers.name(new.function, reg)).or_else(by_write)
}

/// The tracked registers of each of an instruction's results.
fn results(analysis: Analysis<'_>, inst: Inst) -> impl Iterator<Item = Vec<Reg>> {
    let defs = analysis.function.operands(inst).iter().filter(|operand| operand.is_def());
    defs.map(move |operand| match operand.kind {
        OperandKind::Virtual { reg, .. } => vec![reg.into()],
        OperandKind::Physical(reg) => analysis.liveness.registers.of_physical(reg).collect(),
        _ => Vec::new(),
    })
}
