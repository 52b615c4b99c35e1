use cranelift_entity::EntityRef;
use lanescope_target::LaneMask;

use crate::flow::Grouped;
use crate::{Instant, Liveness, Point, Reg};

/// A def or use of a register. A PHI input is a read at the last point of its predecessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub point: Point,
    pub read: LaneMask,
    pub written: LaneMask,
    /// The written lanes that nothing reads.
    pub dead: LaneMask,
    /// Read as the block ends, after its last point has written.
    pub by_phi: bool,
}

impl Touch {
    fn reads_at(&self) -> Instant {
        if self.by_phi { self.point.writing() } else { self.point.reading() }
    }
}

/// Each register's defs and uses, in layout order.
pub struct Touches(Grouped<Touch>);

impl Touches {
    pub fn new(liveness: &Liveness) -> Self {
        let mut phi_reads: Vec<(Point, Reg, LaneMask)> = liveness
            .phi_inputs()
            .iter()
            .filter_map(|(from, input)| {
                Some((
                    Point::from_u32(liveness.points.range(*from).end.checked_sub(1)?),
                    input.reg,
                    input.lanes,
                ))
            })
            .collect();
        phi_reads.sort_unstable();
        let mut phi_reads = phi_reads.into_iter().peekable();
        let mut touches = Vec::with_capacity(3 * liveness.points.len());
        for point in liveness.points.all() {
            let touch =
                |read, written, live, by_phi| Touch { point, read, written, dead: written - live, by_phi };
            touches.extend(liveness.accesses(point).iter().map(|access| {
                (access.reg.index(), touch(access.read, access.written, access.live_after, false))
            }));
            while let Some((_, reg, lanes)) = phi_reads.next_if(|(at, ..)| *at == point) {
                touches.push((reg.index(), touch(lanes, LaneMask::NONE, LaneMask::NONE, true)));
            }
        }
        Self(Grouped::new(liveness.registers.count(), &touches))
    }

    pub fn of(&self, reg: Reg) -> &[Touch] {
        self.0.get(reg.index())
    }

    pub fn defs(&self, reg: Reg) -> impl DoubleEndedIterator<Item = &Touch> {
        self.of(reg).iter().filter(|touch| !touch.written.is_empty())
    }

    /// The register's def, if it has exactly one.
    pub fn only_def(&self, reg: Reg) -> Option<Point> {
        let mut defs = self.defs(reg);
        defs.next().filter(|_| defs.next().is_none()).map(|def| def.point)
    }

    /// Those whose reading is over by `instant`, and the rest.
    pub fn around(&self, reg: Reg, instant: Instant) -> (&[Touch], &[Touch]) {
        let touches = self.of(reg);
        touches.split_at(touches.partition_point(|touch| touch.reads_at() < instant))
    }
}
