use cranelift_entity::EntityRef;
use lanescope_ir::Block;
use lanescope_target::LaneMask;

use crate::{Instant, LiveLanes, LiveSet, Liveness, Point, Pressure, Reg};

/// The whole live set at one place in a block, moved an instruction at a time.
#[derive(Clone)]
pub struct Tracker<'a> {
    liveness: &'a Liveness,
    lanes: Vec<LaneMask>,
    pressure: Pressure,
}

impl<'a> Tracker<'a> {
    /// For walking down with [`Self::advance`].
    pub fn at_start(liveness: &'a Liveness, block: Block) -> Self {
        Self::holding(liveness, liveness.live_in(block))
    }

    /// For walking up with [`Self::recede`].
    pub fn at_end(liveness: &'a Liveness, block: Block) -> Self {
        Self::holding(liveness, liveness.live_out(block))
    }

    /// Just before `point`.
    pub fn before(liveness: &'a Liveness, point: Point) -> Self {
        let block = liveness.points.block(point);
        let mut tracker = Self::at_start(liveness, block);
        liveness
            .points
            .of_block(block)
            .take_while(|earlier| *earlier < point)
            .for_each(|earlier| tracker.advance(earlier));
        tracker
    }

    /// Holding what needs registers at `instant`.
    pub fn at(liveness: &'a Liveness, instant: Instant) -> Self {
        let mut tracker = Self::before(liveness, instant.point());
        for access in liveness.accesses(instant.point()) {
            tracker.set(
                access.reg,
                if instant.is_reading() { access.held_reading() } else { access.held_writing() },
            );
        }
        tracker
    }

    fn holding(liveness: &'a Liveness, set: LiveSet<'_>) -> Self {
        let mut lanes = vec![LaneMask::NONE; liveness.registers.count()];
        set.clone().for_each(|live| lanes[live.reg.index()] = live.lanes);
        Self { liveness, lanes, pressure: liveness.cost(set) }
    }

    /// Moves from just before `point` to just after it.
    pub fn advance(&mut self, point: Point) {
        self.liveness.accesses(point).for_each(|access| self.set(access.reg, access.live_after));
    }

    /// Moves from just after `point` to just before it: its results end, and its operands begin.
    pub fn recede(&mut self, point: Point) {
        for access in self.liveness.accesses(point) {
            self.set(access.reg, (self.lanes(access.reg) - access.written) | access.read);
        }
    }

    fn set(&mut self, reg: Reg, lanes: LaneMask) {
        let old = std::mem::replace(&mut self.lanes[reg.index()], lanes);
        self.pressure.replace(self.liveness.registers.bank(reg), old.dwords(), lanes.dwords());
    }

    pub fn lanes(&self, reg: Reg) -> LaneMask {
        self.lanes[reg.index()]
    }

    pub fn pressure(&self) -> Pressure {
        self.pressure
    }

    /// In register order.
    pub fn live(&self) -> impl Iterator<Item = LiveLanes> {
        let all =
            self.lanes.iter().enumerate().map(|(index, &lanes)| LiveLanes { reg: Reg::new(index), lanes });
        all.filter(|live| !live.lanes.is_empty())
    }
}
