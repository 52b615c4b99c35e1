//! A function's spills and waves: the part of the verdict that needs no liveness.

use lanescope_ir::{Figure, Function};
use lanescope_target::{Budget, Occupancy, RegisterCounts, Residency};
use lanescope_terms::{Basis, Limiter, SpillCount, SpillTotals, Unknown};

use super::unknown::{self, Given};
use crate::Loops;
use crate::resources::{Usage, is_entry};
use crate::spills::{Spill, Spills};

pub struct Standing<'a> {
    pub function: &'a Function,
    pub usage: &'a Usage,
    /// What the code shows.
    pub totals: SpillTotals,
    /// Those to scratch, and those to AGPRs that llc counts as spills too.
    pub vector: SpillCount,
    /// The part of `totals` that is only saved for a caller.
    pub for_caller: SpillTotals,
    /// Set where only their fixed addresses tell the spills from other uses of scratch.
    pub spills_are_guessed: bool,
    /// `None` until the processor and the counts are known.
    pub resident: Option<(Residency, RegisterCounts)>,
    pub unknown: Vec<Unknown>,
}

impl<'a> Standing<'a> {
    pub fn new(
        function: &'a Function,
        usage: &'a Usage,
        spills: &Spills,
        loops: &Loops,
        given: Given,
    ) -> Self {
        let (mut totals, mut for_caller) = (SpillTotals::default(), SpillTotals::default());
        let mut vector = SpillCount::default();
        for (spill, depth) in spills.with_depths(function, loops) {
            add(totals.of_mut(spill.kind), spill, depth);
            if spill.is_vector_spill(function) {
                add(&mut vector, spill, depth);
            }
            if spill.is_for_caller {
                add(for_caller.of_mut(spill.kind), spill, depth);
            }
        }
        let spills_are_guessed =
            spills.scratch_is_inferred && function.header.stated.get(Figure::VgprSpills).is_none();
        let residency =
            function.target().map(|target| usage.residency(Budget::new(target, function.header.launch)));
        let resident = residency.zip(usage.registers());
        let unknown = unknown::find(function, usage, resident, given);
        Self { function, usage, totals, vector, for_caller, spills_are_guessed, resident, unknown }
    }

    /// The one meaning of "spills": 32-bit registers stored, as llc counts them. Its own count stands
    /// where the input has it.
    pub fn vgpr_spills(&self) -> Option<u32> {
        self.spills(Figure::VgprSpills, self.vector.spilt)
    }

    /// The same of SGPRs, which go to lanes.
    pub fn sgpr_spills(&self) -> Option<u32> {
        self.spills(Figure::SgprSpills, self.totals.lane.spilt)
    }

    fn spills(&self, figure: Figure, found: u32) -> Option<u32> {
        // Until allocation is done, finding no spills does not mean that there will be none.
        let found = (self.usage.basis == Basis::Allocated || found > 0).then_some(found);
        self.function.header.stated.get(figure).or(found)
    }

    /// Whether it spills vector registers for want of room, and not only for its caller.
    pub fn spills_own_vectors(&self) -> bool {
        self.vgpr_spills() > Some(self.for_caller.scratch.spilt)
    }

    pub fn spills_own_sgprs(&self) -> bool {
        self.sgpr_spills() > Some(self.for_caller.lane.spilt)
    }

    pub fn occupancy(&self) -> Option<Occupancy> {
        self.resident.map(|(residency, counts)| residency.occupancy(counts))
    }

    pub fn waves(&self) -> Option<u32> {
        self.occupancy().map(|occupancy| occupancy.waves).or(self
            .function
            .header
            .stated
            .get(Figure::Occupancy))
    }

    pub fn limiter(&self) -> Option<Limiter> {
        self.occupancy().map(|occupancy| occupancy.limiter)
    }

    pub fn llvm_waves(&self) -> Option<u32> {
        self.resident.map(|(residency, counts)| llvm_waves(&residency, counts)).or(self.waves())
    }

    pub fn allocated_vgprs(&self) -> Option<u32> {
        let (residency, _) = self.resident.filter(|_| is_entry(self.function))?;
        self.usage.allocated_vector(residency.budget)
    }
}

pub fn llvm_waves(residency: &Residency, counts: RegisterCounts) -> u32 {
    let budget = &residency.budget;
    budget.llvm_occupancy(counts).min(budget.launch.reported_waves.unwrap_or(u32::MAX))
}

fn add(count: &mut SpillCount, spill: &Spill, loop_depth: u32) {
    let in_loops = if loop_depth > 0 { spill.registers } else { 0 };
    count.in_loops += in_loops;
    if spill.is_reload {
        count.reloaded += spill.registers;
    } else {
        count.spilt += spill.registers;
        count.spilt_in_loops += in_loops;
    }
}
