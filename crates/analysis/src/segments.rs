use cranelift_entity::EntityRef;
use lanescope_ir::Function;
use lanescope_target::LaneMask;

use crate::{Grouped, Instant, LiveSet, Liveness, Reg};

/// A run of instants, in layout order, over which a register holds the same lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub lanes: LaneMask,
    pub start: Instant,
    /// The first instant after it.
    pub end: Instant,
}

/// Live ranges. Every write starts a new segment.
pub struct Segments(Grouped<Segment>);

impl Segments {
    pub fn new(function: &Function, liveness: &Liveness) -> Self {
        let mut builder =
            Builder { open: vec![Default::default(); liveness.registers.count()], closed: Vec::new() };
        let mut carried = LiveSet::default();
        for block in function.blocks.keys().filter(|block| !liveness.points.range(*block).is_empty()) {
            let start = Instant(2 * liveness.points.range(block).start);
            let live_in = liveness.live_in(block);
            if !carried.clone().eq(live_in.clone()) {
                carried.for_each(|live| builder.hold(live.reg, live_in.lanes_of(live.reg), start));
                live_in.for_each(|live| builder.hold(live.reg, live.lanes, start));
            }
            for point in liveness.points.of_block(block) {
                for access in liveness.accesses(point) {
                    builder.hold(access.reg, access.held_reading(), point.reading());
                    if !access.written.is_empty() {
                        builder.hold(access.reg, LaneMask::NONE, point.writing());
                    }
                    builder.hold(access.reg, access.held_writing(), point.writing());
                    builder.hold(access.reg, access.live_after, Instant(point.writing().0 + 1));
                }
            }
            carried = liveness.live_out(block);
        }
        let end = Instant(2 * liveness.points.len() as u32);
        carried.for_each(|live| builder.hold(live.reg, LaneMask::NONE, end));
        drop(builder.open);
        Self(Grouped::by(liveness.registers.count(), &builder.closed, |(reg, segment)| {
            (reg.index(), *segment)
        }))
    }

    /// In order, without overlap.
    pub fn of(&self, reg: Reg) -> &[Segment] {
        self.0.get(reg.index())
    }

    /// Where the register's segments lie in [`Self::all`].
    pub fn indexes(&self, reg: Reg) -> std::ops::Range<usize> {
        self.0.indexes(reg.index())
    }

    /// The index in [`Self::all`] of the register's segment at `instant`, if it is live there.
    pub fn index_at(&self, reg: Reg, instant: Instant) -> Option<usize> {
        let own = self.of(reg);
        let position = own.partition_point(|segment| segment.end <= instant);
        own.get(position)
            .filter(|segment| segment.start <= instant)
            .map(|_| self.indexes(reg).start + position)
    }

    /// By register, then in order.
    pub fn all(&self) -> &[Segment] {
        self.0.all()
    }
}

struct Builder {
    open: Vec<(LaneMask, Instant)>,
    closed: Vec<(Reg, Segment)>,
}

impl Builder {
    #[inline]
    fn hold(&mut self, reg: Reg, lanes: LaneMask, from: Instant) {
        let (held, start) = self.open[reg.index()];
        if held == lanes {
            return;
        }
        if !held.is_empty() && start < from {
            self.closed.push((reg, Segment { lanes: held, start, end: from }));
        }
        self.open[reg.index()] = (lanes, from);
    }
}
