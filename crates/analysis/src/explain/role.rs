use cranelift_entity::SecondaryMap;
use lanescope_ir::Block;
use lanescope_target::OpcodeFlags;

use super::{Explainer, Touch};
use crate::{Instant, Point, Reg};

/// What a value does for the innermost loop round an instant.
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

    pub fn role(&self, reg: Reg, instant: Instant) -> Role {
        let Explainer { function, liveness, .. } = self.explainer;
        let inside = || self.explainer.touches(reg).iter().filter(|touch| self.holds(touch.point));
        let writes = || inside().filter(|touch| !touch.written.is_empty());
        if writes().next().is_none() {
            return if inside().next().is_some() { Role::Invariant } else { Role::PassesThrough };
        }
        let is_header_phi = |touch: Touch| {
            function.is(liveness.points.head(touch.point), OpcodeFlags::PHI)
                && liveness.points.block(touch.point) == self.header
        };
        let feeds_header_phi = |touch: Touch| {
            touch.by_phi
                && function.blocks[liveness.points.block(touch.point)].successors.contains(&self.header)
        };
        // A physical register holds many values in turn; one between two fresh writes goes nowhere.
        let fresh = || writes().filter(|touch| touch.read.is_empty()).map(|touch| touch.point.writing());
        let reused = !liveness.registers.is_virtual(reg)
            && fresh().any(|at| at <= instant)
            && fresh().any(|at| at > instant);
        let crosses_header = !liveness.live_in(self.header).lanes_of(reg).is_empty() && !reused;
        if crosses_header || writes().any(is_header_phi) || inside().any(feeds_header_phi) {
            Role::Carried
        } else {
            Role::Temporary
        }
    }
}
