use std::ops::Range;

use cranelift_entity::EntityRef;
use lanescope_ir::{Block, Function, Inst, Operand, OperandFlags, OperandKind};
use lanescope_target::{LaneMask, OpcodeFlags, PhysReg, Special};

use crate::packed::PackedAccesses;
use crate::registers::FIRST_UNIT;
use crate::spills::Spills;
use crate::{LiveLanes, Points, Reg, Registers};

/// All that one point does to one register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub reg: Reg,
    /// The written lanes may not share registers with anything that the point reads.
    pub early_clobber: bool,
    /// An `undef` sub-register def: the lanes that it does not write hold nothing afterwards.
    pub resets: bool,
    /// The lanes that it reads and that may hold a value.
    pub read: LaneMask,
    pub written: LaneMask,
    pub live_after: LaneMask,
}

impl Access {
    #[inline]
    pub fn live_before(&self) -> LaneMask {
        (self.live_after - self.written) | self.read
    }

    /// The lanes whose earlier value is gone afterwards.
    #[inline]
    pub fn overwritten(&self) -> LaneMask {
        if self.resets { LaneMask::ALL } else { self.written }
    }

    /// The lanes that need registers while the point reads.
    #[inline]
    pub fn held_reading(&self) -> LaneMask {
        if self.early_clobber { self.live_before() | self.written } else { self.live_before() }
    }

    /// The lanes that need registers once the point has written.
    #[inline]
    pub fn held_writing(&self) -> LaneMask {
        self.live_after | self.written
    }
}

/// The accesses of every point in one flat table.
pub(crate) struct Accesses {
    pub all: PackedAccesses,
    starts: Vec<u32>,
    /// A PHI reads each input at the end of the block that it comes from, not at its own point.
    pub phi_inputs: Vec<(Block, LiveLanes)>,
}

impl Accesses {
    pub fn collect(
        function: &Function,
        points: &Points,
        registers: &Registers,
        spills: Option<&Spills>,
    ) -> Self {
        let mut accesses = Self {
            all: PackedAccesses::with_capacity(3 * points.len()),
            starts: Vec::with_capacity(points.len() + 1),
            phi_inputs: Vec::new(),
        };
        // Where each register's latest access is, to merge the operands of one point.
        let mut latest = vec![u32::MAX; registers.count()];
        for point in points.all() {
            let start = accesses.all.len();
            accesses.starts.push(start as u32);
            for &inst in points.insts(point) {
                let is_phi = function.is(inst, OpcodeFlags::PHI);
                let operands = function.operands(inst);
                for (index, operand) in operands.iter().enumerate() {
                    if !is_tracked(operand) {
                        continue;
                    }
                    let mut touch = |reg: Reg, lanes: LaneMask| {
                        if is_phi && !operand.is_def() {
                            if let Some(OperandKind::Block(from)) =
                                operands.get(index + 1).map(|next| next.kind)
                            {
                                accesses.phi_inputs.push((from, LiveLanes { reg, lanes }));
                            }
                            return;
                        }
                        let position = accesses.position_of(reg, start, &mut latest);
                        accesses.all.update(position, |access| merge(access, operand, lanes));
                    };
                    match operand.kind {
                        OperandKind::Virtual { reg, sub } => touch(reg.into(), function.lanes(reg, sub)),
                        OperandKind::Physical(reg) if is_bookkeeping(function, inst, operand, reg) => {}
                        OperandKind::Physical(reg) => {
                            registers.of_physical(reg).for_each(|unit| touch(unit, reg.unit_lanes()))
                        }
                        OperandKind::Block(_) | OperandKind::Other => {}
                    }
                }
                let Some((spills, spill)) = spills.and_then(|spills| Some((spills, spills.of(inst)?))) else {
                    continue;
                };
                for &cell in spills.cells_of(spill) {
                    let position = accesses.position_of(registers.of_cell(cell), start, &mut latest);
                    accesses.all.update(position, |access| {
                        *(if spill.is_reload { &mut access.read } else { &mut access.written }) =
                            LaneMask::DWORD
                    });
                }
            }
        }
        accesses.starts.push(accesses.all.len() as u32);
        accesses
    }

    /// The access to `reg` of the point whose accesses begin at `start`, added if there is none yet.
    #[inline(always)]
    fn position_of(&mut self, reg: Reg, start: usize, latest: &mut [u32]) -> usize {
        let position = &mut latest[reg.index()];
        if !(start..self.all.len()).contains(&(*position as usize)) {
            *position = self.all.len() as u32;
            self.all.push(reg);
        }
        *position as usize
    }

    #[inline]
    pub fn within(&self, points: Range<u32>) -> impl DoubleEndedIterator<Item = Access> + Clone {
        self.all.iter(self.range(points))
    }

    #[inline]
    pub fn range(&self, points: Range<u32>) -> Range<usize> {
        self.starts[points.start as usize] as usize..self.starts[points.end as usize] as usize
    }
}

#[inline]
fn is_tracked(operand: &Operand) -> bool {
    match operand.kind {
        OperandKind::Block(_) | OperandKind::Other => false,
        OperandKind::Physical(reg) if reg.units().start < FIRST_UNIT => false,
        _ => operand.is_def() || operand.reads_value(),
    }
}

/// LLVM splits a tuple's copy or spill into single registers, and hangs the whole tuple on the
/// pieces as an implicit operand. The hardware touches only the piece, unless M0 indexes the tuple.
#[inline]
pub(crate) fn is_bookkeeping(function: &Function, inst: Inst, operand: &Operand, tuple: PhysReg) -> bool {
    if tuple.count() == 1 || !operand.is_implicit() {
        return false;
    }
    let operands = function.operands(inst);
    let names_piece = || {
        let mut explicit = function.explicit_operands(inst).filter_map(Operand::physical);
        explicit.any(|piece| piece.count() < tuple.count() && piece.overlaps(tuple))
    };
    let is_indexed = || operands.iter().any(|other| other.kind == OperandKind::Physical(Special::M0));
    let means_it = function.is(inst, OpcodeFlags::CALL | OpcodeFlags::RETURN)
        || operand.flags.contains(OperandFlags::TIED);
    // A bundle's header only repeats what its members say.
    &*function.opcode(inst).name == "BUNDLE" || (!means_it && names_piece() && !is_indexed())
}

#[inline]
fn merge(access: &mut Access, operand: &Operand, lanes: LaneMask) {
    if operand.is_def() {
        access.written |= lanes;
        access.early_clobber |= operand.flags.contains(OperandFlags::EARLY_CLOBBER);
        access.resets |= operand.flags.contains(OperandFlags::UNDEF) && operand.vreg().is_some();
    } else {
        access.read |= lanes;
    }
}
