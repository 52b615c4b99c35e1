//! A function's spills and waves: the part of the verdict that needs no liveness.

use lanescope_analysis::Loops;
use lanescope_analysis::resources::{Basis, Usage, is_entry};
use lanescope_analysis::spills::{self, Spills};
use lanescope_ir::{Figure, Form, Function, TargetSource};
use lanescope_protocol::resources::{SpillCount, SpillKind, SpillTotals};
use lanescope_protocol::{Limiter, NextStep, Settings, Unknown};
use lanescope_target::{self as target, Budget, Occupancy, PhysReg, RegisterCounts, Residency, Special};

pub(crate) struct Standing<'a> {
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
        settings: &Settings,
    ) -> Self {
        let (mut totals, mut for_caller) = (SpillTotals::default(), SpillTotals::default());
        let mut vector = SpillCount::default();
        for (spill, depth) in with_depths(function, spills, loops) {
            let kind = spill_kind(spill.kind);
            add(totals.of_mut(kind), spill, depth);
            if spill.is_vector_spill(function) {
                add(&mut vector, spill, depth);
            }
            if spill.is_for_caller {
                add(for_caller.of_mut(kind), spill, depth);
            }
        }
        let spills_are_guessed =
            spills.scratch_is_inferred && function.header.stated.get(Figure::VgprSpills).is_none();
        let residency =
            function.target().map(|target| usage.residency(Budget::new(target, function.header.launch)));
        let resident = residency.zip(usage.registers());
        let candidates = [
            (Unknown::LdsSize, settings.lds_bytes.is_none() && lacks_lds_size(function, usage)),
            (Unknown::WaveSize, settings.wave_size.is_none() && lacks_wave_size(function)),
            (
                Unknown::WorkGroupSize,
                resident.is_some_and(|resident| lacks_work_group_size(function, resident)),
            ),
            (Unknown::Callees, lacks_callees(function, usage)),
        ];
        let unknown =
            candidates.into_iter().filter_map(|(unknown, applies)| applies.then_some(unknown)).collect();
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
        self.occupancy().map(|occupancy| limiter(occupancy.limiter))
    }

    pub fn llvm_waves(&self) -> Option<u32> {
        self.resident.map(|(residency, counts)| llvm_waves(&residency, counts)).or(self.waves())
    }

    pub fn allocated_vgprs(&self) -> Option<u32> {
        let (residency, _) = self.resident.filter(|_| is_entry(self.function))?;
        self.usage.allocated_vector(residency.budget)
    }
}

pub(crate) fn llvm_waves(residency: &Residency, counts: RegisterCounts) -> u32 {
    let budget = &residency.budget;
    budget.llvm_occupancy(counts).min(budget.launch.reported_waves.unwrap_or(u32::MAX))
}

pub(crate) fn next_step(residency: &Residency, counts: RegisterCounts, is_at_most: bool) -> Option<NextStep> {
    let now = residency.footprint(counts);
    let next = residency.next_step(now)?;
    Some(NextStep {
        vector: counts.vector - next.registers.vector,
        sgprs: counts.sgprs - next.registers.sgprs,
        lds_bytes: now.lds_bytes - next.lds_bytes,
        waves: residency.waves(next),
        is_at_most,
    })
}

pub(crate) fn limiter(limiter: target::Limiter) -> Limiter {
    match limiter {
        target::Limiter::Hardware => Limiter::Hardware,
        target::Limiter::VectorRegisters => Limiter::VectorRegisters,
        target::Limiter::ScalarRegisters => Limiter::ScalarRegisters,
        target::Limiter::Lds => Limiter::Lds,
        target::Limiter::WorkGroupSize => Limiter::WorkGroupSize,
        target::Limiter::WavesPerEu => Limiter::WavesPerEu,
        target::Limiter::Reported => Limiter::Reported,
    }
}

pub(crate) fn spill_kind(kind: spills::SpillKind) -> SpillKind {
    match kind {
        spills::SpillKind::Scratch => SpillKind::Scratch,
        spills::SpillKind::Lane => SpillKind::Lane,
        spills::SpillKind::Agpr => SpillKind::Agpr,
    }
}

/// Each spill and reload with its loop depth.
pub(crate) fn with_depths<'a>(
    function: &'a Function,
    spills: &'a Spills,
    loops: &'a Loops,
) -> impl Iterator<Item = (&'a spills::Spill, u32)> {
    let blocks = function.blocks.iter().filter(|_| !spills.all.is_empty());
    blocks.flat_map(move |(block, data)| {
        data.insts.iter().filter_map(move |inst| Some((spills.of(*inst)?, loops.depth(block))))
    })
}

fn add(count: &mut SpillCount, spill: &spills::Spill, loop_depth: u32) {
    let in_loops = if loop_depth > 0 { spill.registers } else { 0 };
    count.in_loops += in_loops;
    if spill.is_reload {
        count.reloaded += spill.registers;
    } else {
        count.spilt += spill.registers;
        count.spilt_in_loops += in_loops;
    }
}

/// Triton and HIP's `extern __shared__` declare LDS as an array of no size, and give the size at launch.
fn lacks_lds_size(function: &Function, usage: &Usage) -> bool {
    let header = &function.header;
    if header.lds_is_stated_beside {
        return false;
    }
    if header.stated.get(Figure::DynamicLds).is_some() {
        return true;
    }
    if function.form == Form::Report {
        return [Figure::LdsBytes, Figure::Occupancy]
            .iter()
            .all(|figure| header.stated.get(*figure).is_none());
    }
    (header.launch.lds_bytes == 0 && usage.flags.uses_lds) || header.info.aligns_dynamic_lds
}

/// A descriptor gives the LDS of one work-group, and nothing of how many waves share it.
fn lacks_work_group_size(function: &Function, (residency, counts): (Residency, RegisterCounts)) -> bool {
    let header = &function.header;
    let is_stated = header.launch.work_group_size.is_some() || header.stated.get(Figure::Occupancy).is_some();
    !is_stated
        && header.stated.get(Figure::DescriptorLdsBytes) > Some(0)
        && waves_in_smallest_groups(&residency, counts) < residency.occupancy(counts).waves
}

/// With one wave to a group, LDS costs the most.
pub(crate) fn waves_in_smallest_groups(residency: &Residency, counts: RegisterCounts) -> u32 {
    residency.launched_with(residency.budget.target.wave_size).occupancy(counts).waves
}

/// Attributes, a RUN line or a report settle it. Otherwise only the masks that the code names do.
fn lacks_wave_size(function: &Function) -> bool {
    let header = &function.header;
    let Some((target, source)) = header.target else { return false };
    let is_stated = header.attributes.is_some()
        || source == TargetSource::RunLine
        || [Figure::WaveSize, Figure::Occupancy].iter().any(|figure| header.stated.get(*figure).is_some());
    if is_stated || target.wave_size == 64 || target.processor.wave_sizes().len() == 1 {
        return false;
    }
    let is_mask = |reg: &PhysReg| reg.overlaps(Special::EXEC) || reg.overlaps(Special::VCC);
    let is_low_half = |reg: PhysReg| {
        [Special::EXEC, Special::VCC].iter().any(|mask| reg == PhysReg::unit(mask.units().start))
    };
    let named = function.operand_pool.iter().filter(|operand| !operand.is_implicit());
    let mut masks = named.filter_map(|operand| operand.physical()).filter(is_mask).peekable();
    masks.peek().is_none() || !masks.all(is_low_half)
}

/// The compiler's own count covers callees. Without it, one that is not in the input may hold anything.
fn lacks_callees(function: &Function, usage: &Usage) -> bool {
    let is_stated = [Figure::Vgprs, Figure::TotalVgprs]
        .iter()
        .any(|figure| function.header.stated.get(*figure).is_some());
    usage.flags.indirect_call && !is_stated && function.form != Form::Yaml
}
