//! Follows the VGPR side of a crossing through other copies, to whatever wants it there.

use cranelift_entity::SecondaryMap;
use lanescope_ir::{Function, Inst, Operand, OperandFlags, OperandKind};
use lanescope_target::{Bank, LaneMask, OpcodeFlags};

use super::{Crossing, only_moves};
use crate::explain::{Touch, TouchIndex};
use crate::{Liveness, Point, Reg};

/// Bounds on one search, so that many crossings of one register cost no quadratic time.
const MOST_COPIES: usize = 16;
const MOST_TOUCHES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A PHI with a VGPR class.
    Phi(Inst),
    /// An instruction that reads or writes the register, and takes no AGPR there.
    Demanded(Inst, Reg),
    /// Only the register's class: the instruction at the far end could use an AGPR.
    Class(Inst, Reg),
    /// The register passes from one iteration to the next, as a PHI did before it was eliminated.
    Carried(Inst, Reg),
    /// The register is never read, or comes from outside the function.
    Loose(Reg),
}

pub struct Tracer<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    touches: &'a TouchIndex,
    points: SecondaryMap<Inst, Option<Point>>,
    /// A VGPR PHI that reads the register.
    phis: SecondaryMap<Reg, Option<Inst>>,
}

impl<'a> Tracer<'a> {
    pub fn new(function: &'a Function, liveness: &'a Liveness, touches: &'a TouchIndex) -> Self {
        let mut phis = SecondaryMap::<Reg, Option<Inst>>::new();
        for phi in function.insts.keys().filter(|inst| function.is(*inst, OpcodeFlags::PHI)) {
            let operands = function.operands(phi);
            if operands.first().is_some_and(|result| function.bank(result) != Some(Bank::Agpr)) {
                for input in operands[1..].iter().filter_map(Operand::vreg) {
                    phis[Reg::from(input)].get_or_insert(phi);
                }
            }
        }
        Self { function, liveness, touches, points: liveness.points.by_inst(), phis }
    }

    /// Whether the VGPR side is unread, or only a stop between AGPRs. Dead-code removal and the
    /// coalescer take such copies away, as they do those that a PHI fold leaves.
    pub fn is_transient(&self, crossing: &Crossing) -> bool {
        self.ends_in_agprs(crossing.inst, crossing.into == Bank::Vgpr, 2)
    }

    /// Whether all that a copy writes, or all that it reads, reaches AGPRs within `copies` more copies.
    fn ends_in_agprs(&self, copy: Inst, forwards: bool, copies: u32) -> bool {
        let function = self.function;
        let is_end = |operand: &&Operand| {
            let is_index =
                operand.kind == OperandKind::Other && function.text(operand.text).starts_with("%subreg");
            operand.is_def() == forwards && !is_index && !operand.flags.contains(OperandFlags::IMPLICIT)
        };
        let continues = |reg: Reg| {
            let touches = self.touches.of(self.liveness, reg);
            let mut others = touches.iter().filter(|touch| touch.written.is_empty() == forwards);
            let next = |touch: Touch| self.liveness.points.head(touch.point);
            touches.iter().len() <= MOST_TOUCHES
                && touches.only_def().is_some()
                && others.all(|touch| !touch.by_phi && self.ends_in_agprs(next(touch), forwards, copies - 1))
        };
        only_moves(function, copy)
            && !function.is(copy, OpcodeFlags::PHI)
            && function.operands(copy).iter().filter(is_end).all(|operand| {
                operand.vreg().is_some_and(|reg| {
                    function.bank(operand) == Some(Bank::Agpr) || (copies > 0 && continues(reg.into()))
                })
            })
    }

    /// A copy out of AGPRs is traced forwards to a reader, and a copy into them back to a writer.
    pub fn cause(&self, crossing: &Crossing) -> Option<Cause> {
        let forwards = crossing.into == Bank::Vgpr;
        let (mut inst, mut index) = (crossing.inst, if forwards { 0 } else { crossing.source });
        let mut cause = None;
        for _ in 0..MOST_COPIES {
            let Some((reg, lanes)) = self.register(&self.function.operands(inst)[index]) else { break };
            let own_phi = Some(inst).filter(|inst| forwards && self.function.is(*inst, OpcodeFlags::PHI));
            if let Some(phi) = own_phi.or(self.phis[reg].filter(|_| forwards)) {
                return Some(Cause::Phi(phi));
            }
            let Some((other, wraps)) = self.other_end(self.points[inst]?, reg, lanes, forwards) else {
                return Some(Cause::Loose(reg));
            };
            if !forwards && self.function.is(other.0, OpcodeFlags::PHI) {
                return Some(Cause::Phi(other.0));
            }
            if !only_moves(self.function, other.0) {
                let facts = self.function.opcode(other.0).facts.operands().nth(other.1);
                let is_free = facts.is_some_and(|facts| facts.accepts(Bank::Agpr) || !facts.has_class());
                return Some(if is_free {
                    Cause::Class(other.0, reg)
                } else {
                    Cause::Demanded(other.0, reg)
                });
            }
            if wraps {
                return Some(Cause::Carried(other.0, reg));
            }
            cause = Some(Cause::Class(other.0, reg));
            let Some(next) = self.through(other.0, forwards) else { break };
            (inst, index) = (other.0, next);
        }
        cause
    }

    /// The VGPR operand on the far side of a copy.
    fn through(&self, copy: Inst, forwards: bool) -> Option<usize> {
        let continues = |operand: &Operand| {
            operand.is_def() == forwards && matches!(self.function.bank(operand), Some(Bank::Vgpr | Bank::Av))
        };
        self.function.operands(copy).iter().position(continues)
    }

    /// The next operand to read the lanes, or the last to write them, and whether it is in another iteration.
    fn other_end(
        &self,
        point: Point,
        reg: Reg,
        lanes: LaneMask,
        forwards: bool,
    ) -> Option<((Inst, usize), bool)> {
        let touches = self.touches.of(self.liveness, reg);
        let (earlier, later) =
            touches.split(|touch| touch.point < point || (forwards && touch.point == point));
        let reads = |touch: &Touch| touch.read.overlaps(lanes) && !touch.by_phi;
        let writes = |touch: &Touch| touch.written.overlaps(lanes);
        let block = self.liveness.points.block(point);
        let in_block = |touch: &Touch| self.liveness.points.block(touch.point) == block;
        // Within a block, a touch on the wrong side can only be reached round the loop.
        let (near, round) = if forwards {
            let round = earlier.iter().rev().take(MOST_TOUCHES).take_while(in_block).filter(reads).last();
            (
                later.iter().take(MOST_TOUCHES).find(reads),
                round.or(earlier.iter().rev().take(MOST_TOUCHES).find(reads)),
            )
        } else {
            let round = later.iter().take(MOST_TOUCHES).take_while(in_block).filter(writes).last();
            (
                earlier.iter().rev().take(MOST_TOUCHES).find(writes),
                round.or(later.iter().take(MOST_TOUCHES).find(writes)),
            )
        };
        let found = near.filter(in_block).or(round.filter(in_block)).or(near).or(round)?;
        let names = |operand: &Operand| operand.is_def() != forwards && self.names(operand, reg);
        let mut insts = self.liveness.points.insts(found.point).iter().rev();
        let slot =
            insts.find_map(|inst| Some((*inst, self.function.operands(*inst).iter().position(names)?)))?;
        Some((slot, near != Some(found)))
    }

    fn names(&self, operand: &Operand, reg: Reg) -> bool {
        match operand.kind {
            OperandKind::Physical(physical) => {
                self.liveness.registers.of_physical(physical).any(|unit| unit == reg)
            }
            _ => operand.vreg().map(Reg::from) == Some(reg),
        }
    }

    /// Of a physical tuple, its first register.
    fn register(&self, operand: &Operand) -> Option<(Reg, LaneMask)> {
        match operand.kind {
            OperandKind::Virtual { reg, sub } => Some((reg.into(), self.function.lanes(reg, sub))),
            OperandKind::Physical(reg) => {
                Some((self.liveness.registers.of_physical(reg).next()?, reg.unit_lanes()))
            }
            _ => None,
        }
    }
}
