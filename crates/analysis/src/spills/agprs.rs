//! AGPRs used as spill space: a VGPR's value that goes into one and only ever comes back out.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::{Block, Function, Inst, Operand};
use lanescope_target::{AgprFile, OpcodeFlags, PhysReg, RegFile};
use rustc_hash::FxHashMap;

use super::{Slot, Spill, SpillKind, Spills};
use crate::Predecessors;
use crate::resources::in_file;

/// A bit for each AGPR.
#[derive(Clone, Copy, Default, PartialEq)]
struct Agprs([u64; 4]);

impl Agprs {
    fn put(&mut self, reg: PhysReg, member: bool) {
        for index in reg.index() as usize..reg.end() as usize {
            let word = &mut self.0[index / 64];
            *word = *word & !(1 << (index % 64)) | u64::from(member) << (index % 64);
        }
    }

    fn has_any(&self, reg: PhysReg) -> bool {
        (reg.index() as usize..reg.end() as usize).any(|index| self.0[index / 64] >> (index % 64) & 1 != 0)
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

pub(super) fn find(function: &Function) -> FxHashMap<Inst, Spill> {
    let mut found = FxHashMap::default();
    let may_cross = function.has_any(OpcodeFlags::MAI | OpcodeFlags::COPY);
    if !may_cross || !function.insts.keys().any(|inst| crossing(function, inst).is_some()) {
        return found;
    }
    let predecessors = Predecessors::new(function);
    let spill = |inst, agpr, vgpr| Spill::new(function, inst, SpillKind::Agpr, Slot::Agpr(agpr), vgpr);

    // Upwards: the AGPRs whose value some instruction will use where it is.
    solve(
        function,
        |block| predecessors.of(block),
        |block, used_in_place| {
            for &inst in function.blocks[block].insts.iter().rev() {
                match crossing(function, inst) {
                    Some((_, vgpr)) if vgpr.is_def() => {}
                    Some((agpr, vgpr)) => {
                        match used_in_place.has_any(agpr) {
                            true => found.remove(&inst),
                            false => found.insert(inst, spill(inst, agpr, vgpr)),
                        };
                        used_in_place.put(agpr, false);
                    }
                    None => {
                        agprs(function, inst, true).for_each(|agpr| used_in_place.put(agpr, false));
                        agprs(function, inst, false).for_each(|agpr| used_in_place.put(agpr, true));
                    }
                }
            }
        },
    );
    // Downwards: the AGPRs that may hold a spill.
    solve(
        function,
        |block| &function.blocks[block].successors,
        |block, spilled| {
            for &inst in &function.blocks[block].insts {
                match crossing(function, inst) {
                    Some((agpr, vgpr)) if vgpr.is_def() && spilled.has_any(agpr) => {
                        found.insert(inst, spill(inst, agpr, vgpr));
                    }
                    _ => agprs(function, inst, true)
                        .for_each(|agpr| spilled.put(agpr, found.contains_key(&inst))),
                }
            }
        },
    );
    let mut reloaded = Agprs::default();
    let agprs_of = |spill: &Spill| if let Slot::Agpr(agprs) = spill.slot { Some(agprs) } else { None };
    found
        .values()
        .filter(|spill| spill.is_reload)
        .filter_map(agprs_of)
        .for_each(|agprs| reloaded.put(agprs, true));
    found.retain(|_, spill| agprs_of(spill).is_some_and(|agprs| reloaded.has_any(agprs)));
    found
}

/// gfx908 cannot store an AGPR, so it reads one into a VGPR, waits, and stores that.
pub(super) fn is_spilled_through_vgpr(function: &Function, spills: &Spills, spill: &Spill) -> bool {
    const LONGEST_WAIT: u32 = 3;
    let has_own_file = function.target().is_some_and(|target| target.processor.agprs() == AgprFile::Separate);
    let mut before =
        (spill.inst.as_u32().saturating_sub(LONGEST_WAIT)..spill.inst.as_u32()).map(Inst::from_u32);
    let fills_it = |inst: Inst| {
        let reads_out =
            crossing(function, inst).is_some_and(|(_, vgpr)| vgpr.is_def() && vgpr.kind == spill.value.kind);
        reads_out && spills.of(inst).is_none()
    };
    has_own_file && !spill.is_reload && before.any(fills_it)
}

/// Runs `transfer` over every block until the sets that flow on to `next` stop growing.
fn solve<'a>(
    function: &Function,
    next: impl Fn(Block) -> &'a [Block],
    mut transfer: impl FnMut(Block, &mut Agprs),
) {
    let mut arriving: SecondaryMap<Block, Agprs> = SecondaryMap::new();
    let mut queued = vec![true; function.blocks.len()];
    let mut work: std::collections::VecDeque<Block> = function.blocks.keys().collect();
    while let Some(block) = work.pop_front() {
        queued[block.index()] = false;
        let mut set = arriving[block];
        transfer(block, &mut set);
        for &to in next(block) {
            let grown = arriving[to].union(set);
            if std::mem::replace(&mut arriving[to], grown) != grown
                && !std::mem::replace(&mut queued[to.index()], true)
            {
                work.push_front(to);
            }
        }
    }
}

/// The AGPR and the VGPR operand of a move between the two banks.
fn crossing(function: &Function, inst: Inst) -> Option<(PhysReg, Operand)> {
    if !function.is(inst, OpcodeFlags::MAI | OpcodeFlags::COPY) {
        return None;
    }
    let mut operands = function.explicit_operands(inst);
    let (Some(result), Some(source), None) = (operands.next(), operands.next(), operands.next()) else {
        return None;
    };
    let pair =
        |agpr, vgpr: &Operand| in_file(vgpr, RegFile::Vgpr).and(Some((in_file(agpr, RegFile::Agpr)?, *vgpr)));
    pair(result, source).or_else(|| pair(source, result))
}

/// The AGPRs that an instruction writes, or else reads. A copy's implicit operands only name the
/// tuple that it is part of.
fn agprs(function: &Function, inst: Inst, written: bool) -> impl Iterator<Item = PhysReg> {
    let is_marker = function.is(inst, OpcodeFlags::META);
    let wanted =
        function.explicit_operands(inst).filter(move |operand| !is_marker && operand.is_def() == written);
    wanted.filter_map(|operand| in_file(operand, RegFile::Agpr))
}
