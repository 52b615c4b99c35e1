//! Keeps the reader's place from one version of a function to another.

use lanescope_analysis::matching::{Followed, Follower};
use lanescope_protocol::explore::Selection;
use lanescope_protocol::passes::Place;

use crate::Analysis;

pub(super) fn find(old: Analysis<'_>, new: Analysis<'_>, place: &Place) -> Place {
    let follower = Follower::new((old.function, old.liveness), (new.function, new.liveness));
    let (points, follow) = (&old.liveness.points, |start| follower.point(start));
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
            .and_then(|name| register([old, new], &follower, name, place.cursor)),
        zoom,
    }
}

/// A physical register is followed through its last write before the selection's line, or the cursor.
fn register(
    [old, new]: [Analysis<'_>; 2],
    follower: &Follower<'_>,
    name: &str,
    cursor: Option<u32>,
) -> Option<String> {
    let (registers, selection) = (&old.liveness.registers, Selection::parse(name));
    let name = selection.register().map_or(name.into(), |(bank, index)| bank.mir_name(index));
    let reg = registers.all().find(|reg| registers.name(old.function, *reg) == name)?;
    match follower.register(reg, selection.line.or(cursor).unwrap_or(0))? {
        Followed::Register(reg) => Some(new.liveness.registers.name(new.function, reg)),
        Followed::Write(reg, point) => {
            Some(new.name_and_id(new.lives().values.at(reg, point.writing())?.0).1)
        }
    }
}
