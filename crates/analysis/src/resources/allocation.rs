//! Why a register file holds more than is live: what each register does at the file's peak.

use lanescope_ir::{Function, Operand, OperandFlags};
use lanescope_target::{Bank, PhysReg, RegFile};

use super::is_entry;
use crate::{Instant, Liveness, Point, Segment, Segments};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Live,
    /// Set aside for the stack, for spilt SGPRs or for copies.
    Reserved,
    /// Free, just below a live tuple that had to start on a boundary.
    Alignment,
    /// Free here, and in use at some other instruction.
    Hole,
    /// No instruction of this function touches it.
    Untouched,
}

/// The live ranges of one physical register. A skipped AGPR has none.
pub fn ranges_of<'a>(
    liveness: &Liveness,
    segments: &'a Segments,
    file: RegFile,
    index: u32,
) -> &'a [Segment] {
    let reg = PhysReg::new(file, index, 1).and_then(|reg| liveness.registers.of_physical(reg).next());
    let tracked = reg.filter(|reg| (reg.as_u32() as usize) < liveness.registers.count());
    tracked.map_or(&[], |reg| segments.of(reg))
}

/// Sorts the first `count` registers of `file` by what they hold at `peak`.
pub fn roles_at_peak(
    function: &Function,
    liveness: &Liveness,
    segments: &Segments,
    (file, count): (RegFile, u32),
    peak: Instant,
) -> Vec<Role> {
    let ranges = |index| ranges_of(liveness, segments, file, index);
    let at_peak =
        |index| ranges(index).iter().copied().find(|range| (range.start..range.end).contains(&peak));
    let held: Vec<Option<Segment>> = (0..count.min(file.units().len() as u32)).map(at_peak).collect();
    let role = |(index, held): (usize, &Option<Segment>)| match held {
        Some(_) => Role::Live,
        None if ranges(index as u32).is_empty() => Role::Untouched,
        None => Role::Hole,
    };
    let mut roles: Vec<Role> = held.iter().enumerate().map(role).collect();

    // Only a live register with a free one below it can have left a gap.
    let after_gaps =
        (1..roles.len()).filter(|index| roles[index - 1] != Role::Live).filter_map(|index| held[index]);
    let points = after_gaps.map(|range| range.start.0 / 2..range.end.0.div_ceil(2));
    let points = points.reduce(|all, own| all.start.min(own.start)..all.end.max(own.end)).unwrap_or(0..0);
    for point in points.map(Point::from_u32) {
        let operands = liveness.points.insts(point).iter().flat_map(|inst| function.operands(*inst));
        for tuple in
            operands.filter_map(Operand::physical).filter(|reg| reg.count() > 1 && reg.file() == file)
        {
            let first = tuple.index() as usize;
            let is_held_value =
                |range: &Segment| range.start <= point.writing() && point.reading() < range.end;
            if held.get(first).is_some_and(|range| range.as_ref().is_some_and(is_held_value)) {
                mark_skipped(&mut roles[..first], alignment(function, tuple));
            }
        }
    }
    for index in reserved(function).filter(|reg| reg.file() == file).flat_map(|reg| reg.index()..reg.end()) {
        if let Some(role) = roles.get_mut(index as usize).filter(|role| **role != Role::Live) {
            *role = Role::Reserved;
        }
    }
    roles
}

/// A gap narrower than the alignment is one that the tuple above it could not have moved into.
fn mark_skipped(below: &mut [Role], alignment: usize) {
    let gap = below.iter().rev().take(alignment).take_while(|role| **role != Role::Live).count();
    if gap < alignment {
        below.iter_mut().rev().take(gap).for_each(|role| *role = Role::Alignment);
    }
}

fn alignment(function: &Function, tuple: PhysReg) -> usize {
    let aligns_vectors = function.target().is_some_and(|target| target.processor.aligns_vector_tuples());
    match (tuple.file(), tuple.count()) {
        (RegFile::Sgpr, 2) => 2,
        (RegFile::Sgpr, _) => 4,
        _ if aligns_vectors => 2,
        _ => 1,
    }
}

fn reserved(function: &Function) -> impl Iterator<Item = PhysReg> {
    let info = &function.header.info;
    let stack_pointer = (!is_entry(function)).then_some(PhysReg::STACK_POINTER);
    info.reserved_sgprs
        .iter()
        .chain(&info.whole_wave_vgprs)
        .copied()
        .chain(info.vgpr_for_agpr_copies)
        .chain(stack_pointer)
}

/// Whether no virtual register is left.
pub fn is_allocated(function: &Function) -> bool {
    function.vregs.is_empty() || function.operand_pool.iter().all(|operand| operand.vreg().is_none())
}

/// True from the first of the allocator's passes on, which assigns the SGPRs and marks them `renamable`.
pub fn has_assigned_sgprs(function: &Function) -> bool {
    let operands = || function.operand_pool.iter();
    operands().any(|operand| operand.flags.contains(OperandFlags::RENAMABLE))
        && !operands().any(|operand| operand.vreg().is_some() && function.bank(operand) == Some(Bank::Sgpr))
}
