//! When each value waits in spill space: its cell is live, and no live register duplicates it.

use cranelift_entity::EntityRef;
use lanescope_ir::Function;
use lanescope_target::Bank;

use super::duplicates::{Duplicate, Duplicates};
use crate::spills::Spills;
use crate::{Instant, Liveness, Reg, VectorFiles};

/// What the waits add to each bank, from an instant on.
pub(super) struct Level {
    pub from: Instant,
    pub added: [i64; 4],
}

#[derive(Default)]
pub(super) struct Waits {
    /// Each with its first instant and the one after its last. Those of one cell are in order.
    pub ended: Vec<(Reg, (Instant, Instant))>,
    pub levels: Vec<Level>,
}

struct Recorder<'a> {
    liveness: &'a Liveness,
    spills: &'a Spills,
    files: VectorFiles,
    is_live: Vec<bool>,
    waiting_since: Vec<Option<Instant>>,
    added: [i64; 4],
    waits: Waits,
}

impl Waits {
    pub fn new(function: &Function, liveness: &Liveness, spills: &Spills) -> Self {
        let registers = &liveness.registers;
        let mut recorder = Recorder {
            liveness,
            spills,
            files: VectorFiles::of(function),
            is_live: vec![false; registers.count()],
            waiting_since: vec![None; registers.count()],
            added: [0; 4],
            waits: Self::default(),
        };
        let may_hold_spills = |reg: &Reg| {
            registers.cell(*reg).is_some()
                || registers.bank(*reg) == Some(Bank::Agpr) && !registers.is_virtual(*reg)
        };
        let holders: Vec<Reg> = registers.all().filter(may_hold_spills).collect();
        let analysis = Duplicates::new(function, liveness, spills);
        let (mut arriving, mut changed) = (analysis.solve(), Vec::new());
        for block in function.blocks.keys().filter(|block| !liveness.points.range(*block).is_empty()) {
            let mut duplicates = arriving[block].take().unwrap_or_default();
            holders.iter().for_each(|reg| recorder.is_live[reg.index()] = false);
            liveness.live_in(block).for_each(|live| recorder.is_live[live.reg.index()] = true);
            recorder.review(&holders, &duplicates, liveness.points.instants(block).start);
            for point in liveness.points.of_block(block) {
                analysis.step(point, &mut duplicates, |cell| changed.push(cell));
                for access in liveness.accesses(point).filter(|access| may_hold_spills(&access.reg)) {
                    recorder.is_live[access.reg.index()] = !access.live_after.is_empty();
                    changed.push(access.reg);
                }
                recorder.review(&changed, &duplicates, point.writing());
                changed.clear();
            }
        }
        recorder.is_live.fill(false);
        recorder.review(&holders, &[], Instant(2 * liveness.points.len() as u32));
        recorder.waits
    }
}

impl Recorder<'_> {
    /// Begins or ends the wait of each of `holders`, as things now stand.
    fn review(&mut self, holders: &[Reg], duplicates: &[Duplicate], now: Instant) {
        let before = self.added;
        for &holder in holders {
            let cell = self.liveness.registers.cell(holder);
            let own = || duplicates.iter().filter(|known| known.of == holder);
            let waits = self.is_live[holder.index()]
                && (cell.is_some() || own().any(|known| known.reg == holder))
                && own().all(|known| known.reg == holder);
            let since = &mut self.waiting_since[holder.index()];
            if waits == since.is_some() {
                continue;
            }
            self.waits.ended.extend(since.map(|start| (holder, (start, now))));
            *since = waits.then_some(now);
            let change = if waits { 1 } else { -1 };
            match cell {
                Some(cell) => self.added[self.spills.cells[cell].bank as usize] += change,
                // The AGPR is counted already, but in a file of its own it is the VGPRs that fall short.
                None if self.files != VectorFiles::Shared => {
                    self.added[Bank::Agpr as usize] -= change;
                    self.added[Bank::Vgpr as usize] += change;
                }
                None => {}
            }
        }
        if self.added != before {
            self.waits.levels.push(Level { from: now, added: self.added });
        }
    }
}
