//! The hardware reads the kernel descriptor. Where the code or the metadata say otherwise, it rules.

use lanescope_ir::{Figure, Function};
use lanescope_target::{
    AgprFile, Budget, CallingConvention, Launch, Processor, RegFile, RegisterCounts, Residency, Target,
};

use super::{Basis, Count, Counts, Origin, Usage};

/// A descriptor counts SGPRs in these blocks, and vector registers in blocks that are seldom larger.
const BLOCK: u32 = 8;

#[derive(Clone, Debug)]
pub struct Descriptor {
    /// The vector registers that it asks for.
    pub vector: u32,
    /// Set where that is not the other counts with llc's padding, so that it has replaced them.
    pub rules: bool,
    pub shortfalls: Vec<Shortfall>,
    /// What the code and the other reports came to without it.
    pub claimed: Claimed,
}

#[derive(Clone, Copy, Debug)]
pub struct Claimed {
    pub counts: Counts,
    pub total_vgprs: Option<u32>,
    pub total_sgprs: Option<u32>,
}

/// The code names more of a file than the wave is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    pub file: RegFile,
    /// With the callees that are in the input.
    pub named: u32,
    pub given: u32,
    pub line: u32,
}

impl Usage {
    /// `named` is what its code names, and that of its callees.
    pub(super) fn obey_descriptor(&mut self, function: &Function, target: Option<Target>, named: &Counts) {
        let stated = &function.header.stated;
        self.exact &= stated.get(Figure::DescriptorUnread).is_none();
        let Self { counts, total_vgprs, total_sgprs, .. } = *self;
        let least = stated
            .with_line(Figure::DescriptorLeastVgprs)
            .filter(|(least, _)| Some(*least) > total_vgprs.max(Some(1)));
        let Some((vector, line)) = stated.with_line(Figure::DescriptorVgprs).or(least) else { return };
        let rules = !self.is_padded_to(vector, line, function, target);
        let claimed = Claimed { counts, total_vgprs, total_sgprs };
        let mut shortfalls = vector_shortfalls(vector, line, function, target, named);
        if rules && shortfalls.is_empty() {
            self.divide(vector, line, function, target);
        }
        shortfalls.extend(self.take_sgprs(function, target, named[RegFile::Sgpr].registers));
        self.descriptor = Some(Descriptor { vector, rules, shortfalls, claimed });
    }

    /// llc gives a kernel more than it uses, so that no more waves run than it planned for.
    fn is_padded_to(&self, vector: u32, line: u32, function: &Function, target: Option<Target>) -> bool {
        let stated = &function.header.stated;
        if let Some((commented, _)) = stated.with_line(Figure::AllocatedVgprs).filter(|(_, own)| *own != line)
        {
            return commented == vector;
        }
        let Some(used) = self.registers() else { return false };
        let is_split = stated.get(Figure::Agprs).or(stated.get(Figure::Vgprs)).is_some();
        if used.vector.max(1) == vector && is_split {
            return true;
        }
        let Some(target) = target.filter(|_| is_compiled(function)) else { return false };
        let budget = Budget::new(target, function.header.compiled_launch);
        let step = if is_rounded(function) { budget.descriptor_granule() } else { 1 };
        let waves = |counts| Residency::new(budget).occupancy(counts).waves;
        paddings(Some(target), used).any(|padded| padded.vector.div_ceil(step) == vector.div_ceil(step))
            && waves(used) == waves(RegisterCounts { vector, ..used })
    }

    /// Shares the descriptor's total between the banks. Neither falls below what the code names.
    fn divide(&mut self, vector: u32, line: u32, function: &Function, target: Option<Target>) {
        let is_unified = target.is_some_and(|target| target.processor.agprs() == AgprFile::Unified);
        let agprs = self.counts[RegFile::Agpr].registers.min(vector);
        let names_no_agpr = self.basis != Basis::Reported && agprs == 0;
        let (vgprs, agprs) = match function.header.stated.get(Figure::AccumOffset) {
            // What is left over from rounding is no AGPR.
            Some(offset) if names_no_agpr && vector.saturating_sub(offset) < BLOCK => (vector, 0),
            Some(offset) => (offset.min(vector), vector.saturating_sub(offset)),
            None if is_unified => (vector - agprs, agprs),
            // With separate files, the total is that of the larger.
            None if agprs == vector => (self.counts[RegFile::Vgpr].registers.min(vector), agprs),
            None => (vector, agprs),
        };
        for (file, registers) in [(RegFile::Vgpr, vgprs), (RegFile::Agpr, agprs)] {
            self.give(file, registers, line);
        }
        let [vgprs, agprs] = [RegFile::Vgpr, RegFile::Agpr].map(|file| self.counts[file].registers);
        self.total_vgprs = Some(vector.max(super::combined(target, vgprs, agprs)));
    }

    fn give(&mut self, file: RegFile, registers: u32, line: u32) {
        self.counts[file] = self.own[file];
        self.counts[file].raise(registers, Origin::Descriptor(line));
        if self.counts[file].origin == Origin::Nothing {
            self.counts[file] = Count { registers, origin: Origin::Descriptor(line) };
        }
    }

    fn take_sgprs(&mut self, function: &Function, target: Option<Target>, named: u32) -> Option<Shortfall> {
        let stated = &function.header.stated;
        let (total, line, extras) = match stated.with_line(Figure::DescriptorSgprs) {
            Some((numbered, line)) if !is_rounded(function) => {
                let extras = reserved_sgprs(function, target);
                (numbered.saturating_add(extras), line, extras)
            }
            // A total does not say which extras it has room for, and the code shows only VCC.
            rounded => {
                let (total, line) = rounded.or(stated.with_line(Figure::DescriptorTotalSgprs))?;
                (total, line, self.extra_sgprs().min(total.saturating_sub(named)))
            }
        };
        // From gfx10 on, every wave has all the SGPRs.
        let processor = target.map(|target| target.processor);
        let is_fixed = processor
            .is_some_and(|processor| processor.generation() >= 10 || processor.fixed_sgprs().is_some());
        if is_fixed && self.total_sgprs.is_some() {
            return None;
        }
        let given = total.div_ceil(BLOCK).saturating_mul(BLOCK).saturating_sub(extras);
        if named > given {
            return Some(Shortfall { file: RegFile::Sgpr, named, given, line });
        }
        let step = if is_rounded(function) { BLOCK } else { 1 };
        let is_padded =
            |used| paddings(target, used).any(|padded| padded.sgprs.div_ceil(step) == total.div_ceil(step));
        let is_counted = stated.get(Figure::Sgprs).or(stated.get(Figure::NumberedSgprs)).is_some();
        // Without the processor, the extras are not known, and a stated total has them.
        if !is_counted || !(target.is_none() || self.registers().is_some_and(is_padded)) {
            let most = processor.filter(|_| is_rounded(function)).map_or(u32::MAX, Processor::most_sgprs);
            self.give(RegFile::Sgpr, total.min(most).saturating_sub(extras), line);
            self.total_sgprs = Some(self.counts[RegFile::Sgpr].registers.saturating_add(extras));
        }
        None
    }

    /// VCC and the others that come on top of the numbered SGPRs.
    pub fn extra_sgprs(&self) -> u32 {
        self.total_sgprs.unwrap_or(0).saturating_sub(self.counts[RegFile::Sgpr].registers)
    }
}

/// Hand-written metadata has no symbols for its counts, and seldom counts spills.
fn is_compiled(function: &Function) -> bool {
    let stated = &function.header.stated;
    stated.get(Figure::Vgprs).or(stated.get(Figure::VgprSpills)).is_some()
}

fn is_rounded(function: &Function) -> bool {
    function.header.stated.get(Figure::DescriptorIsRounded).is_some()
}

/// The assembler sets each extra aside unless it is told not to.
fn reserved_sgprs(function: &Function, target: Option<Target>) -> u32 {
    let stated = &function.header.stated;
    let [vcc, flat_scratch] =
        [Figure::UsesVcc, Figure::UsesFlatScratch].map(|figure| stated.get(figure) != Some(0));
    target.map_or(2 * u32::from(vcc), |target| {
        let xnack = stated.get(Figure::ReservesXnackMask).map_or(target.xnack, |reserves| reserves != 0);
        Target { xnack, ..target }.extra_sgprs(vcc, flat_scratch)
    })
}

fn vector_shortfalls(
    vector: u32,
    line: u32,
    function: &Function,
    target: Option<Target>,
    named: &Counts,
) -> Vec<Shortfall> {
    let granule = target.map_or(BLOCK, |target| Budget::new(target, function.header.launch).vector_granule());
    let whole = vector.max(1).div_ceil(granule).saturating_mul(granule);
    let given = match function.header.stated.with_line(Figure::AccumOffset) {
        Some((offset, offset_line)) => {
            [(offset, offset_line).min((whole, line)), (whole.saturating_sub(offset), line)]
        }
        None => [(whole, line); 2],
    };
    let shortfalls = [RegFile::Vgpr, RegFile::Agpr].into_iter().zip(given);
    shortfalls
        .map(|(file, (given, line))| Shortfall { file, named: named[file].registers, given, line })
        .filter(|shortfall| shortfall.named > shortfall.given)
        .collect()
}

/// What llc makes of these counts under each maximum of waves.
fn paddings(target: Option<Target>, used: RegisterCounts) -> impl Iterator<Item = RegisterCounts> {
    target.into_iter().flat_map(move |target| {
        (1..=target.processor.max_waves()).map(move |most| {
            let launch = Launch {
                convention: CallingConvention::Kernel,
                work_group_size: Some((1, 1)),
                waves_per_eu: Some((1, Some(most))),
                ..Launch::default()
            };
            Budget::new(target, launch).padded(used)
        })
    })
}
