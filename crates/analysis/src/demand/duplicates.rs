//! The live registers that, on every path, hold the same value as a cell of spill space: it was
//! spilled from the register or reloaded into it, and neither has been written since.
//!
//! This is an available-copies analysis. Its sets hold only live registers, so they stay small.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::{Block, Function};
use lanescope_target::LaneMask;

use crate::spills::{Moved, SpillKind, Spills};
use crate::{Liveness, Point, Reg};

/// An AGPR that holds a spill is a duplicate of itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Duplicate {
    pub reg: Reg,
    lanes: LaneMask,
    pub of: Reg,
}

pub(super) struct Duplicates<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    spills: &'a Spills,
    /// The registers and cells that some spill or reload names.
    is_involved: Vec<bool>,
}

impl<'a> Duplicates<'a> {
    pub fn new(function: &'a Function, liveness: &'a Liveness, spills: &'a Spills) -> Self {
        let mut is_involved = vec![false; liveness.registers.count()];
        for moved in spills.all.iter().flat_map(|spill| spills.moved_by(function, liveness, spill)) {
            is_involved[moved.reg.index()] = true;
            is_involved[moved.cell.index()] = true;
        }
        Self { function, liveness, spills, is_involved }
    }

    /// What holds at the start of each block that can be reached.
    pub fn solve(&self) -> SecondaryMap<Block, Option<Vec<Duplicate>>> {
        let mut arriving = SecondaryMap::<Block, Option<Vec<Duplicate>>>::new();
        arriving[Block::new(0)] = Some(Vec::new());
        let mut work = BTreeSet::from([Block::new(0)]);
        while let Some(block) = work.pop_first() {
            let mut duplicates = arriving[block].clone().unwrap_or_default();
            self.liveness.points.of_block(block).for_each(|point| self.step(point, &mut duplicates, |_| {}));
            for &next in &self.function.blocks[block].successors {
                let live = self.liveness.live_in(next);
                let survives = |known: &Duplicate| {
                    duplicates.contains(known)
                        && live.lanes_of(known.reg).overlaps(known.lanes)
                        && !live.lanes_of(known.of).is_empty()
                };
                let earlier = arriving[next].as_ref().unwrap_or(&duplicates);
                let agreed = Some(earlier.iter().copied().filter(survives).collect());
                if arriving[next] != agreed {
                    arriving[next] = agreed;
                    work.insert(next);
                }
            }
        }
        arriving
    }

    /// Moves past `point`, and tells `lost` each cell that loses a duplicate.
    pub fn step(&self, point: Point, duplicates: &mut Vec<Duplicate>, mut lost: impl FnMut(Reg)) {
        let accesses = self.liveness.accesses(point);
        let mut remove = |duplicates: &mut Vec<Duplicate>, is_over: &dyn Fn(&Duplicate) -> bool| {
            duplicates.extract_if(.., |known| is_over(known)).for_each(|known| lost(known.of))
        };
        for access in accesses.clone().filter(|access| self.is_involved[access.reg.index()]) {
            let ends = |lanes| access.overwritten().overlaps(lanes) || !access.live_after.overlaps(lanes);
            remove(duplicates, &|known| {
                (known.reg == access.reg && ends(known.lanes))
                    || (known.of == access.reg && ends(LaneMask::DWORD))
            });
        }
        let stays_live = |reg, lanes| {
            accesses.clone().any(|access| access.reg == reg && access.live_after.overlaps(lanes))
        };
        for spill in self.liveness.points.insts(point).iter().filter_map(|inst| self.spills.of(*inst)) {
            for Moved { reg, dword, cell } in self.spills.moved_by(self.function, self.liveness, spill) {
                let lanes = LaneMask::of_dword(dword);
                // A register stands in for one cell only: the latest.
                remove(duplicates, &|known| (known.reg, known.lanes) == (reg, lanes) && known.of != reg);
                if !stays_live(cell, LaneMask::DWORD) {
                    continue;
                }
                if stays_live(reg, lanes) {
                    duplicates.push(Duplicate { reg, lanes, of: cell });
                }
                if spill.kind == SpillKind::Agpr && !spill.is_reload {
                    duplicates.push(Duplicate { reg: cell, lanes: LaneMask::DWORD, of: cell });
                }
            }
        }
    }
}
