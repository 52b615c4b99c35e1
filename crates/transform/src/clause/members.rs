//! Which loads go together, and what ends each run.

use std::ops::Range;

use lanescope_analysis::{Liveness, Point, Pressure, Reg};
use lanescope_ir::{Function, Inst, Operand, OperandFlags, OperandKind, VReg};
use lanescope_target::{LaneMask, OpcodeFlags, PhysReg};
use rustc_hash::FxHashMap;

use super::limits::Limits;
use super::{ClauseEnd, Hint, Load, LoadKind};
use crate::wording::operand_name;

/// The longest run from one load.
pub(super) struct Attempt {
    pub first: Point,
    pub kind: LoadKind,
    /// Empty if the first load itself fails.
    pub members: Vec<Point>,
    /// The occupancy at the last passing check.
    pub waves: u32,
    pub end: ClauseEnd,
}

/// Physical registers conflict only where they are identical.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Virtual(VReg),
    Physical(PhysReg),
}

impl Key {
    pub fn of(function: &Function, operand: &Operand) -> Option<(Self, LaneMask)> {
        match operand.kind {
            OperandKind::Virtual { reg, sub } => Some((Self::Virtual(reg), function.lanes(reg, sub))),
            OperandKind::Physical(reg) => Some((Self::Physical(reg), LaneMask::ALL)),
            _ => None,
        }
    }
}

pub(super) struct Scanner<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    hint: Hint,
    /// By register, and whether the members wrote or read it.
    touched: FxHashMap<(Key, bool), LaneMask>,
    /// What was live before the run, with all that it has written.
    counted: FxHashMap<Reg, LaneMask>,
}

impl<'a> Scanner<'a> {
    pub fn new(function: &'a Function, liveness: &'a Liveness, hint: Hint) -> Self {
        Self { function, liveness, hint, touched: FxHashMap::default(), counted: FxHashMap::default() }
    }

    /// The kind of clause that a point may join. The error describes a load that may join none.
    pub fn kind(&self, point: Point, load: Load) -> Result<LoadKind, Option<ClauseEnd>> {
        let (function, insts) = (self.function, self.liveness.points.insts(point));
        let is = |flags| function.is(insts[0], flags);
        if insts.len() > 1 || !is(OpcodeFlags::LOADS) {
            return Err(None);
        }
        if !is(OpcodeFlags::VECTOR_MEMORY | OpcodeFlags::SCALAR_MEMORY) {
            return Err(None);
        }
        if is(OpcodeFlags::STORES | OpcodeFlags::ATOMIC | OpcodeFlags::ATOMIC_RETURN) {
            return Err(Some(ClauseEnd::AlsoStores(load)));
        }
        let operands = function.operands(insts[0]);
        let key = |operand: &Operand| Key::of(function, operand).map(|(key, _)| key);
        let result = operands.first().filter(|first| first.is_def()).and_then(key);
        if result.is_some() && operands.iter().any(|operand| !operand.is_def() && key(operand) == result) {
            return Err(Some(ClauseEnd::ReadsOwnResult(load)));
        }
        Ok(if is(OpcodeFlags::SCALAR_MEMORY) { LoadKind::Scalar } else { LoadKind::Vector })
    }

    pub fn exclusion(&self, point: Point) -> Option<ClauseEnd> {
        self.kind(point, Load::First).err().flatten()
    }

    /// `points` runs from a load to the end of its block. `before` is the pressure there, and
    /// `earlier` the peak since the previous attempt began.
    pub fn attempt(
        &mut self,
        points: Range<Point>,
        before: Pressure,
        earlier: Pressure,
        limits: &Limits,
    ) -> Attempt {
        self.touched.clear();
        self.counted.clear();
        let (first, mut pressure) = (points.start, before);
        let kind = self.kind(first, Load::First).unwrap_or(LoadKind::Vector);
        let mut attempt = Attempt { first, kind, members: Vec::new(), waves: 0, end: ClauseEnd::BlockEnds };
        for point in (first.as_u32()..points.end.as_u32()).map(Point::from_u32) {
            let (insts, length) = (self.liveness.points.insts(point), attempt.members.len() as u32);
            // A meta instruction may define or read registers, which it cannot do from inside a bundle.
            if self.hint == Hint::Kill && insts.len() == 1 && self.function.is(insts[0], OpcodeFlags::META) {
                continue;
            }
            let admitted = self.admit(point, kind, length, limits.length).and_then(|()| {
                // llc's tracker moves on one instruction for each load, so it lags behind meta instructions.
                self.count(Point::from_u32(first.as_u32() + length), &mut pressure);
                check_pressure(limits, pressure, (length == 0).then_some(earlier))
            });
            match admitted {
                Ok(waves) => attempt.waves = waves,
                Err(end) => return Attempt { end, ..attempt },
            }
            attempt.members.push(point);
        }
        attempt
    }

    /// Every rule but the pressure check, for the load after `length` members.
    fn admit(&mut self, point: Point, kind: LoadKind, length: u32, most: u32) -> Result<(), ClauseEnd> {
        let (function, inst) = (self.function, self.liveness.points.head(point));
        let load = if length == 0 { Load::First } else { Load::Next };
        match self.kind(point, load) {
            Err(None) => {
                return Err(ClauseEnd::OtherInstruction { opcode: function.opcode(inst).name.clone() });
            }
            Err(Some(end)) => return Err(end),
            Ok(other) if other != kind => return Err(ClauseEnd::OtherKind(other)),
            Ok(_) if length >= most.max(1) => return Err(ClauseEnd::LengthLimit(most)),
            Ok(_) => {}
        }
        if let Some(end) = awkward_operand(function, inst, load) {
            return Err(end);
        }
        let in_bundle = self.hint == Hint::Bundle;
        let registers = function.operands(inst).iter().filter_map(|operand| {
            // On a bundle's header, an `undef` result would discard the other lanes before any load reads them.
            let resets = in_bundle && operand.flags.contains(OperandFlags::DEF | OperandFlags::UNDEF);
            let (key, lanes) = Key::of(function, operand)?;
            Some((operand, (key, if resets { LaneMask::ALL } else { lanes })))
        });
        for (operand, (key, lanes)) in registers.clone() {
            if self.touched.get(&(key, !operand.is_def())).is_some_and(|earlier| earlier.overlaps(lanes)) {
                let register = operand_name(function, operand);
                return Err(if operand.is_def() {
                    ClauseEnd::WritesEarlierInput { register }
                } else {
                    ClauseEnd::ReadsEarlierResult { register }
                });
            }
        }
        registers.for_each(|(operand, (key, lanes))| {
            *self.touched.entry((key, operand.is_def())).or_default() |= lanes
        });
        Ok(())
    }

    /// Adds a point's results to the pressure. Nothing is released.
    fn count(&mut self, point: Point, pressure: &mut Pressure) {
        let registers = &self.liveness.registers;
        for access in self.liveness.accesses(point).filter(|access| registers.is_virtual(access.reg)) {
            let lanes = self.counted.entry(access.reg).or_insert(access.live_before());
            pressure.replace(registers.bank(access.reg), lanes.dwords(), (*lanes | access.written).dwords());
            *lanes |= access.written;
        }
    }
}

/// `earlier` is given for a run's first load.
fn check_pressure(limits: &Limits, pressure: Pressure, earlier: Option<Pressure>) -> Result<u32, ClauseEnd> {
    let Some(earlier) = earlier else {
        return limits.check(pressure).map_err(ClauseEnd::PressureOfNext);
    };
    limits.check(pressure).map_err(ClauseEnd::PressureOfFirst)?;
    limits.check(pressure.max_by_bank(earlier)).map_err(ClauseEnd::EarlierPeak)
}

fn awkward_operand(function: &Function, inst: Inst, load: Load) -> Option<ClauseEnd> {
    let operands = function.operands(inst);
    let is_slot = |operand: &Operand| {
        operand.kind == OperandKind::Other
            && ["%stack.", "%fixed-stack."].iter().any(|start| function.text(operand.text).starts_with(start))
    };
    let is_tied = operands.iter().any(|operand| operand.flags.contains(OperandFlags::TIED))
        || function.opcode(inst).facts.operands().any(|operand| operand.tied_to.is_some());
    if is_tied {
        Some(ClauseEnd::TiedOperand(load))
    } else {
        operands.iter().any(is_slot).then_some(ClauseEnd::StackOperand(load))
    }
}
