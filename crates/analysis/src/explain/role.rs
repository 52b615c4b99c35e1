use cranelift_entity::SecondaryMap;
use lanescope_ir::Block;
use lanescope_target::{LaneMask, OpcodeFlags};

use super::Explainer;
use crate::Point;
use crate::values::Life;

/// What a register of a value does for the innermost loop round an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Neither read nor written in the loop.
    PassesThrough,
    /// Read, but never written.
    Invariant,
    /// Written, and taken from one iteration into the next.
    Carried,
    Temporary,
    OutsideLoops,
}

/// What the loop does to each lane of one value. Spills and reloads play no part.
#[derive(Clone, Copy, Default)]
pub(super) struct Roles {
    read: LaneMask,
    written: LaneMask,
    crosses_header: LaneMask,
}

impl Roles {
    pub fn of(self, lanes: LaneMask) -> Role {
        match (lanes & self.written, lanes.overlaps(self.read)) {
            (LaneMask::NONE, false) => Role::PassesThrough,
            (LaneMask::NONE, true) => Role::Invariant,
            (written, _) if written.overlaps(self.crosses_header) => Role::Carried,
            _ => Role::Temporary,
        }
    }
}

pub(super) struct Enclosing<'a> {
    explainer: Explainer<'a>,
    header: Block,
    members: SecondaryMap<Block, bool>,
}

impl<'a> Enclosing<'a> {
    pub fn new(explainer: &Explainer<'a>, point: Point) -> Option<Self> {
        let this = explainer.loops.innermost(explainer.liveness.points.block(point))?;
        let mut members = SecondaryMap::new();
        for block in explainer.function.blocks.keys() {
            members[block] = explainer.loops.contains(this, block);
        }
        Some(Self { explainer: *explainer, header: explainer.loops.header(this), members })
    }

    pub fn holds(&self, point: Point) -> bool {
        self.members[self.explainer.liveness.points.block(point)]
    }

    pub fn roles(&self, life: &Life) -> Roles {
        let Explainer { function, liveness, .. } = self.explainer;
        let points = &liveness.points;
        let mut roles =
            Roles { crosses_header: life.lanes_at(points.instants(self.header).start), ..Roles::default() };
        for touch in life.own_touches().filter(|touch| self.holds(touch.point)) {
            let block = points.block(touch.point);
            roles.read |= touch.read;
            roles.written |= touch.written;
            if block == self.header && function.is(points.head(touch.point), OpcodeFlags::PHI) {
                roles.crosses_header |= touch.written;
            }
            if touch.by_phi && function.blocks[block].successors.contains(&self.header) {
                roles.crosses_header |= touch.read;
            }
        }
        roles
    }
}
