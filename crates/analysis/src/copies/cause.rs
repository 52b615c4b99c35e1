//! Follows a copied value, through other copies, to whatever wants it where it is.

use cranelift_entity::SecondaryMap;
use lanescope_ir::{Form, Function, Inst, Operand, OperandFlags, OperandKind};
use lanescope_target::{AgprFile, Bank, LaneMask, OpcodeFlags};

use super::{Crossing, PlainCopy, only_moves};
use crate::spills::Spills;
use crate::values::is_updated_in_place;
use crate::{Liveness, Point, Reg, Touch, TouchIndex};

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
    /// The AGPR is spill space.
    Parked,
    /// The VGPR is only a stop between two AGPRs. The matrix instruction, if that is what reads the
    /// second, writes its result elsewhere than over its addend.
    RoundTrip(Option<Inst>),
    /// An instruction wants the register beside others, as one tuple.
    Tuple(Inst),
    /// An instruction overwrites its operand, so it is given a copy.
    Overwritten(Inst),
    /// A call or return wants the value in this register.
    Passed(Inst),
    /// An instruction takes a vector register where the value is in an SGPR.
    Scalar(Inst),
    /// Paths meet before this reader, and must agree on the register.
    Merged(Inst),
    /// Nothing asks for it: the allocator gave the source and the result different registers.
    Split(Inst),
}

impl Cause {
    /// The instruction that it lies with.
    pub fn culprit(self) -> Option<Inst> {
        match self {
            Self::Phi(inst)
            | Self::Demanded(inst, _)
            | Self::Class(inst, _)
            | Self::Carried(inst, _)
            | Self::Tuple(inst)
            | Self::Overwritten(inst)
            | Self::Passed(inst)
            | Self::Scalar(inst)
            | Self::Merged(inst)
            | Self::Split(inst) => Some(inst),
            Self::RoundTrip(inst) => inst,
            Self::Loose(_) | Self::Parked => None,
        }
    }
}

pub struct Tracer<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    touches: &'a TouchIndex,
    spills: &'a Spills,
    points: SecondaryMap<Inst, Option<Point>>,
    /// A VGPR PHI that reads the register.
    phis: SecondaryMap<Reg, Option<Inst>>,
}

impl<'a> Tracer<'a> {
    pub fn new(
        function: &'a Function,
        liveness: &'a Liveness,
        touches: &'a TouchIndex,
        spills: &'a Spills,
    ) -> Self {
        let mut phis = SecondaryMap::<Reg, Option<Inst>>::new();
        for phi in function.insts.keys().filter(|inst| function.is(*inst, OpcodeFlags::PHI)) {
            let operands = function.operands(phi);
            if operands.first().is_some_and(|result| function.bank(result) != Some(Bank::Agpr)) {
                for input in operands[1..].iter().filter_map(Operand::vreg) {
                    phis[Reg::from(input)].get_or_insert(phi);
                }
            }
        }
        Self { function, liveness, touches, spills, points: liveness.points.by_inst(), phis }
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
        if self.spills.of(crossing.inst).is_some() {
            return Some(Cause::Parked);
        }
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
                return Some(if self.could_take_agpr(other) {
                    Cause::Class(other.0, reg)
                } else {
                    Cause::Demanded(other.0, reg)
                });
            }
            if !wraps && Crossing::of(self.function, other.0).is_some_and(|back| back.into != crossing.into) {
                return Some(self.round_trip(if forwards { other.0 } else { crossing.inst }));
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

    /// Why a copy within the vector banks, or from SGPRs, is there: what first reads its result.
    pub fn cause_of_plain(&self, copy: &PlainCopy) -> Option<Cause> {
        let (function, point) = (self.function, self.points[copy.inst]?);
        let (reg, lanes) = self.register(&copy.result)?;
        let Some(((reader, position), wraps)) = self.other_end(point, reg, lanes, true) else {
            return Some(Cause::Loose(reg));
        };
        let operand = &function.operands(reader)[position];
        let overwrites = match operand.physical() {
            Some(physical) => {
                is_updated_in_place(function, reader, position, physical) && !operand.is_implicit()
            }
            None => function
                .opcode(reader)
                .facts
                .operands()
                .nth(position)
                .is_some_and(|facts| facts.tied_to.is_some()),
        };
        let is_tied_in_assembly = || {
            let mut operands = function.operands(reader).iter();
            operands.any(|other| other.flags.contains(OperandFlags::TIED) && self.names(other, reg))
        };
        let block = |point| self.liveness.points.block(point);
        Some(if function.is(reader, OpcodeFlags::CALL | OpcodeFlags::RETURN) {
            Cause::Passed(reader)
        } else if copy.is_from_sgprs {
            Cause::Scalar(reader)
        } else if wraps {
            Cause::Carried(reader, reg)
        } else if overwrites || is_tied_in_assembly() {
            Cause::Overwritten(reader)
        } else if function.dwords(operand) > copy.registers {
            Cause::Tuple(reader)
        } else if self.points[reader].map(block) != Some(block(point)) {
            Cause::Merged(reader)
        } else {
            Cause::Split(reader)
        })
    }

    /// Assembly keeps no operand classes. From gfx90a on, memory and matrix instructions take either bank.
    fn could_take_agpr(&self, (inst, position): (Inst, usize)) -> bool {
        let function = self.function;
        if function.form != Form::Assembly {
            let facts = function.opcode(inst).facts.operands().nth(position);
            return facts.is_some_and(|facts| facts.accepts(Bank::Agpr) || !facts.has_class());
        }
        let is_unified =
            function.target().is_some_and(|target| target.processor.agprs() == AgprFile::Unified);
        let is_loaded = function.is(inst, OpcodeFlags::LOADS) && function.operands(inst)[position].is_def();
        let data_position = usize::from(!function.is(inst, OpcodeFlags::BUFFER));
        let is_stored = function.is(inst, OpcodeFlags::STORES) && position == data_position;
        function.is(inst, OpcodeFlags::MAI) || (is_unified && (is_loaded || is_stored))
    }

    /// `write` is the copy that takes the value back into AGPRs.
    fn round_trip(&self, write: Inst) -> Cause {
        let function = self.function;
        let matrix = || {
            let (reg, lanes) = self.register(function.operands(write).first()?)?;
            let ((reader, position), _) = self.other_end(self.points[write]?, reg, lanes, true)?;
            let (result, addend) = (function.operands(reader).first()?, &function.operands(reader)[position]);
            let is_matrix = function.is(reader, OpcodeFlags::MAI) && !only_moves(function, reader);
            let is_addend = function.dwords(addend) == function.dwords(result);
            (is_matrix && is_addend && !self.names(result, reg)).then_some(reader)
        };
        Cause::RoundTrip(matrix())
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
