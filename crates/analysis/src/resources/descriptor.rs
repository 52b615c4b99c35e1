//! The hardware reads the kernel descriptor. Where the code or the metadata say otherwise, it rules.

use lanescope_ir::{Figure, Function};
use lanescope_target::{AgprFile, Budget, CallingConvention, Launch, RegFile, RegisterCounts, Target};

use super::{Count, Counts, Origin, Usage};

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
    pub given: u32,
    pub line: u32,
}

impl Usage {
    pub(super) fn obey_descriptor(&mut self, function: &Function, target: Option<Target>) {
        let stated = &function.header.stated;
        self.exact &= stated.get(Figure::DescriptorUnread).is_none();
        let Some((vector, line)) = stated.with_line(Figure::DescriptorVgprs) else { return };
        let Self { counts, total_vgprs, total_sgprs, .. } = *self;
        let rules = !self.is_padded_to(vector, line, function, target);
        let claimed = Claimed { counts, total_vgprs, total_sgprs };
        let mut shortfalls = self.vector_shortfalls(vector, line, function, target);
        if rules && shortfalls.is_empty() {
            self.divide(vector, line, function, target);
        }
        shortfalls.extend(self.take_sgprs(function, target));
        self.descriptor = Some(Descriptor { vector, rules, shortfalls, claimed });
    }

    /// llc gives a kernel more than it uses, so that no more waves run than it planned for.
    fn is_padded_to(&self, vector: u32, line: u32, function: &Function, target: Option<Target>) -> bool {
        let stated = &function.header.stated;
        if let Some((commented, _)) = stated.with_line(Figure::AllocatedVgprs).filter(|(_, own)| *own != line)
        {
            return commented == vector;
        }
        let is_counted = stated.get(Figure::Vgprs).or(stated.get(Figure::TotalVgprs)).is_some();
        let is_split = stated.get(Figure::Agprs).is_some() || stated.get(Figure::Vgprs).is_some();
        match self.registers().filter(|_| is_counted) {
            Some(used) if used.vector.max(1) == vector => is_split,
            Some(used) => paddings(target, used).any(|padded| padded.vector == vector),
            None => false,
        }
    }

    fn vector_shortfalls(
        &self,
        vector: u32,
        line: u32,
        function: &Function,
        target: Option<Target>,
    ) -> Vec<Shortfall> {
        let granule =
            target.map_or(BLOCK, |target| Budget::new(target, function.header.launch).vector_granule());
        let whole = vector.max(1).div_ceil(granule).saturating_mul(granule);
        let has_agprs = self.own[RegFile::Agpr].registers > 0;
        let given = match function.header.stated.with_line(Figure::AccumOffset).filter(|_| has_agprs) {
            Some((offset, offset_line)) => [(offset, offset_line), (whole.saturating_sub(offset), line)],
            None => [(whole, line); 2],
        };
        let shortfalls = [RegFile::Vgpr, RegFile::Agpr].into_iter().zip(given);
        shortfalls
            .map(|(file, (given, line))| Shortfall { file, given, line })
            .filter(|shortfall| self.own[shortfall.file].registers > shortfall.given)
            .collect()
    }

    /// Shares the descriptor's total between the banks. Neither falls below what the code names.
    fn divide(&mut self, vector: u32, line: u32, function: &Function, target: Option<Target>) {
        let is_unified = target.is_some_and(|target| target.processor.agprs() == AgprFile::Unified);
        let agprs = self.counts[RegFile::Agpr].registers.min(vector);
        let (vgprs, agprs) = match function.header.stated.get(Figure::AccumOffset) {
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

    fn take_sgprs(&mut self, function: &Function, target: Option<Target>) -> Option<Shortfall> {
        let stated = &function.header.stated;
        let is_reserved = |figure| stated.get(figure) != Some(0);
        let extras = target.map_or(2 * u32::from(is_reserved(Figure::UsesVcc)), |target| {
            let xnack = stated.get(Figure::ReservesXnackMask).map_or(target.xnack, |reserves| reserves != 0);
            Target { xnack, ..target }
                .extra_sgprs(is_reserved(Figure::UsesVcc), is_reserved(Figure::UsesFlatScratch))
        });
        let numbered = stated
            .with_line(Figure::DescriptorSgprs)
            .map(|(sgprs, line)| (sgprs.saturating_add(extras), line));
        let (total, line) = numbered.or(stated.with_line(Figure::DescriptorTotalSgprs))?;
        // From gfx10 on, every wave has all the SGPRs.
        let is_fixed = target.is_some_and(|target| {
            target.processor.generation() >= 10 || target.processor.fixed_sgprs().is_some()
        });
        if is_fixed && self.total_sgprs.is_some() {
            return None;
        }
        let extras = if numbered.is_some() { extras } else { self.extra_sgprs() };
        let given = total.div_ceil(BLOCK).saturating_mul(BLOCK).saturating_sub(extras);
        if self.own[RegFile::Sgpr].registers > given {
            return Some(Shortfall { file: RegFile::Sgpr, given, line });
        }
        let is_padded = |used: RegisterCounts| paddings(target, used).any(|padded| padded.sgprs == total);
        let is_counted = stated.get(Figure::Sgprs).or(stated.get(Figure::NumberedSgprs)).is_some();
        // Without the processor, the extras are not known, and a stated total has them.
        if !is_counted || !(target.is_none() || self.registers().is_some_and(is_padded)) {
            self.give(RegFile::Sgpr, total.saturating_sub(extras), line);
            self.total_sgprs = Some(self.counts[RegFile::Sgpr].registers.saturating_add(extras));
        }
        None
    }

    /// VCC and the others that come on top of the numbered SGPRs.
    pub fn extra_sgprs(&self) -> u32 {
        self.total_sgprs.unwrap_or(0).saturating_sub(self.counts[RegFile::Sgpr].registers)
    }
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
