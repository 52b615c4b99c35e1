use cranelift_entity::EntityRef;
use lanescope_ir::{Block, Function};
use lanescope_target::LaneMask;

use crate::{Grouped, Instant, LiveSet, Liveness, Predecessors, Reg};

/// A run of instants, in layout order, over which a register holds the same lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub lanes: LaneMask,
    pub start: Instant,
    /// The first instant after it.
    pub end: Instant,
}

/// Live ranges. Every write starts a new segment. So does, for a physical register, a block that the
/// one before it does not flow into: the register may hold another value there.
pub struct Segments(Grouped<Segment>);

impl Segments {
    pub fn new(function: &Function, liveness: &Liveness) -> Self {
        let mut builder =
            Builder { open: vec![Default::default(); liveness.registers.count()], closed: Vec::new() };
        let (mut carried, mut previous) = (LiveSet::default(), None);
        for block in function.blocks.keys().filter(|block| !liveness.points.range(*block).is_empty()) {
            let start = Instant(2 * liveness.points.range(block).start);
            let live_in = liveness.live_in(block);
            let flows_in =
                previous.replace(block).is_some_and(|from| function.blocks[from].successors.contains(&block));
            if !flows_in {
                let stored = carried.clone().filter(|live| !liveness.registers.is_virtual(live.reg));
                stored.for_each(|live| builder.hold(live.reg, LaneMask::NONE, start));
            }
            if !flows_in || !carried.clone().eq(live_in.clone()) {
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

/// Lanes that pass unchanged from one segment of a register to another.
#[derive(Clone, Copy)]
pub(crate) struct Continuation {
    pub from: usize,
    pub to: usize,
    pub lanes: LaneMask,
}

impl Segments {
    /// The segments in which `reg` leaves `block`. An empty block has no instant of its own, so those
    /// of the blocks that lead to it stand in.
    pub(crate) fn leaving(
        &self,
        liveness: &Liveness,
        predecessors: &Predecessors,
        reg: Reg,
        block: Block,
    ) -> Vec<usize> {
        let ends = predecessors.nearest_with_code(&liveness.points, &[block]).into_iter();
        ends.filter_map(|from| self.index_at(reg, Instant(liveness.points.instants(from).end.0 - 1)))
            .collect()
    }

    /// Visits each continuation of the `wanted` registers, within blocks and along edges.
    pub(crate) fn each_continuation(
        &self,
        function: &Function,
        liveness: &Liveness,
        wanted: impl Fn(Reg) -> bool,
        mut visit: impl FnMut(Continuation),
    ) {
        let (all, points) = (self.all(), &liveness.points);
        for reg in liveness.registers.all().filter(|reg| wanted(*reg)) {
            for to in self.indexes(reg).skip(1).filter(|index| all[index - 1].end == all[*index].start) {
                let (start, point) = (all[to].start, all[to].start.point());
                let access = liveness.accesses(point).find(|access| access.reg == reg && !start.is_reading());
                let lanes = (all[to - 1].lanes & all[to].lanes)
                    - access.map(|access| access.written).unwrap_or_default();
                if !lanes.is_empty() && points.instants(points.block(point)).start != start {
                    visit(Continuation { from: to - 1, to, lanes });
                }
            }
        }
        let predecessors = Predecessors::new(function);
        for block in function.blocks.keys().filter(|block| !points.range(*block).is_empty()) {
            let start = points.instants(block).start;
            let sources = predecessors.nearest_with_code(points, predecessors.of(block));
            for live in liveness.live_in(block).filter(|live| wanted(live.reg)) {
                let Some(to) = self.index_at(live.reg, start) else { continue };
                for &source in &sources {
                    let end = Instant(points.instants(source).end.0 - 1);
                    if let Some(from) = self.index_at(live.reg, end).filter(|from| *from != to) {
                        visit(Continuation { from, to, lanes: all[from].lanes & live.lanes });
                    }
                }
            }
        }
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
