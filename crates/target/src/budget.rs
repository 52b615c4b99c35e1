//! Register budgets and occupancy, as llc 22 computes them. `residency.rs` has the hardware's waves.

use crate::{AgprFile, CallingConvention, Launch, Processor, Target};

pub(crate) const MAX_WORK_GROUP_SIZE: u32 = 1024;
const DYNAMIC_VGPR_BLOCKS: u32 = 8;
const TRAP_HANDLER_SGPRS: u32 = 16;

/// Registers that a function holds. `sgprs` includes VCC and the other extras.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterCounts {
    pub sgprs: u32,
    /// VGPRs and AGPRs together, from [`Target::vector_cost`].
    pub vector: u32,
}

/// The limits that a target and a function's attributes set together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub target: Target,
    pub launch: Launch,
    /// The work-group sizes in force.
    pub work_group_size: (u32, u32),
    /// The occupancy range that the compiler works to.
    pub waves_per_eu: (u32, u32),
    /// Whether `amdgpu-waves-per-eu` set that range; LLVM silently drops one it cannot meet.
    pub honours_waves_per_eu: bool,
}

/// The step in which a kernel descriptor counts vector registers. An unknown processor is taken to have
/// no unified file.
pub fn descriptor_granule(processor: Option<Processor>, wave_size: u32) -> u32 {
    let is_unified = processor.is_some_and(|processor| processor.agprs() == AgprFile::Unified);
    if wave_size == 32 || is_unified { 8 } else { 4 }
}

impl Budget {
    pub fn new(target: Target, launch: Launch) -> Self {
        let default_size = match launch.convention {
            CallingConvention::GraphicsShader => (1, target.wave_size),
            _ => (1, MAX_WORK_GROUP_SIZE),
        };
        let valid = |&(least, most): &(u32, u32)| 1 <= least && least <= most && most <= MAX_WORK_GROUP_SIZE;
        let work_group_size = launch.work_group_size.filter(valid).unwrap_or(default_size);
        let mut budget =
            Self { target, launch, work_group_size, waves_per_eu: (1, 1), honours_waves_per_eu: false };

        let ceiling = budget.waves_by_work_group();
        let floor = budget.waves_for_one_group().min(ceiling);
        let requested = launch.waves_per_eu.map(|(least, most)| (least, most.unwrap_or(budget.max_waves())));
        let requested = requested.filter(|&(least, most)| {
            (floor..=ceiling).contains(&least) && (least..=budget.max_waves()).contains(&most)
        });
        budget.honours_waves_per_eu = requested.is_some();
        budget.waves_per_eu = requested.map_or((floor, ceiling), |(least, most)| (least, most.min(ceiling)));
        budget
    }

    pub fn max_waves(&self) -> u32 {
        self.target.processor.max_waves()
    }

    /// The occupancy that llc prints for these counts.
    pub fn llvm_occupancy(&self, counts: RegisterCounts) -> u32 {
        let padded = self.padded(counts);
        let by_registers = self.waves_by_vector(padded.vector).min(self.waves_by_sgprs(padded.sgprs));
        by_registers.min(self.waves_by_work_group())
    }

    /// The counts that llc reports to the hardware, raised to keep occupancy within its maximum.
    pub fn padded(&self, counts: RegisterCounts) -> RegisterCounts {
        let family = self.target.processor.family;
        let fixed = family.fixed_sgprs && self.launch.convention.is_entry();
        RegisterCounts {
            vector: counts.vector.max(self.vector_padding()).max(1),
            sgprs: if fixed {
                family.addressable_sgprs
            } else {
                counts.sgprs.max(self.sgpr_padding()).max(1)
            },
        }
    }

    pub fn waves_by_vector(&self, registers: u32) -> u32 {
        let granules = registers.max(1).div_ceil(self.vector_granule());
        (self.vector_file() / self.vector_granule() / granules).clamp(1, self.max_waves())
    }

    pub fn waves_by_sgprs(&self, total: u32) -> u32 {
        let lost = self.sgpr_steps().iter().filter(|&&step| total > step).count() as u32;
        if lost == 0 { self.max_waves() } else { (10 - lost).min(self.max_waves()) }
    }

    /// The most vector registers with which `waves` still fit.
    pub fn vector_for_waves(&self, waves: u32) -> u32 {
        self.vector_share(waves).min(self.addressable_vector())
    }

    /// The vector registers that the allocator may use before it spills.
    pub fn vector_limit(&self) -> u32 {
        let most = self.vector_for_waves(self.waves_per_eu.0);
        // The attribute counts one bank of a unified file.
        let banks = if self.target.processor.agprs() == AgprFile::Unified { 2 } else { 1 };
        let asked = self.launch.most_vgprs.map(|vgprs| vgprs.saturating_mul(banks));
        asked.map_or(most, |asked| asked.max(self.vector_padding()).min(most))
    }

    /// How the allocator divides [`Self::vector_limit`] into VGPRs and AGPRs.
    pub fn bank_limits(&self) -> (u32, u32) {
        let limit = self.vector_limit();
        let per_bank = self.target.processor.family.addressable_vgprs;
        match (self.target.processor.agprs(), self.launch.agpr_alloc) {
            (AgprFile::None, _) => (limit, 0),
            (AgprFile::Separate, _) => (limit, limit),
            (AgprFile::Unified, None) => (limit / 2, limit / 2),
            (AgprFile::Unified, Some((least, most))) => {
                let set_aside = least.min(per_bank).next_multiple_of(4).min(limit);
                let vgprs = (limit - set_aside).min(per_bank);
                (vgprs, (limit - vgprs).min(most.unwrap_or(per_bank).max(set_aside)).min(per_bank))
            }
        }
    }

    /// The numbered SGPRs that the allocator may use before it spills, `extras` set aside.
    pub fn sgpr_limit(&self, extras: u32) -> u32 {
        let family = self.target.processor.family;
        let asked = self.launch.most_sgprs.filter(|&sgprs| sgprs > extras && sgprs >= self.sgpr_padding());
        let within_request = |limit: u32| asked.map_or(limit, |asked| limit.min(asked - extras));
        if family.generation >= 10 {
            return within_request(family.addressable_sgprs);
        }
        let includes_extras = family.generation < 8 || family.fixed_sgprs;
        let total = family.addressable_sgprs + if includes_extras { 0 } else { extras };
        let share = if family.fixed_sgprs { total } else { self.sgpr_share(self.waves_per_eu.0).min(total) };
        within_request(share.saturating_sub(extras))
    }

    /// Vector registers are handed out in multiples of this.
    pub fn vector_granule(&self) -> u32 {
        self.dynamic_block().unwrap_or(self.target.processor.family.vector_granule / self.wave_width())
    }

    /// What a wave is given when it asks for this many: at least one granule, and whole ones.
    pub fn rounded_vector(&self, registers: u32) -> u32 {
        let granule = self.vector_granule();
        registers.max(1).div_ceil(granule).saturating_mul(granule)
    }

    /// A kernel descriptor counts them in these, which may be smaller.
    pub fn descriptor_granule(&self) -> u32 {
        descriptor_granule(Some(self.target.processor), self.target.wave_size)
    }

    /// Vector registers per lane of one SIMD, shared by its waves.
    pub fn vector_file(&self) -> u32 {
        self.target.processor.family.vector_file / self.wave_width()
    }

    /// The most vector registers that one wave can name.
    pub fn addressable_vector(&self) -> u32 {
        let per_bank = self.target.processor.family.addressable_vgprs;
        match (self.dynamic_block(), self.target.processor.agprs()) {
            (Some(block), _) => block * DYNAMIC_VGPR_BLOCKS,
            (None, AgprFile::Unified) => 2 * per_bank,
            (None, _) => per_bank,
        }
    }

    /// The waves to a SIMD that one work-group of the largest permitted size needs.
    pub fn waves_for_one_group(&self) -> u32 {
        self.work_group_size.1.div_ceil(self.target.wave_size).div_ceil(self.simds())
    }

    /// The SIMDs that a work-group's waves are spread over.
    pub fn simds(&self) -> u32 {
        if self.has_work_group_processors() && self.target.cu_mode { 2 } else { 4 }
    }

    /// The LDS that those SIMDs share.
    pub(crate) fn lds_pool(&self) -> u32 {
        self.target.processor.lds_bytes() * if self.pairs_compute_units() { 2 } else { 1 }
    }

    /// How many work-groups of `group_waves` fit, with room for `simd_waves` on each SIMD.
    pub(crate) fn groups(&self, group_waves: u32, simd_waves: u32, lds_bytes: u32) -> u32 {
        let by_barriers = match (group_waves, self.pairs_compute_units()) {
            (1, _) => u32::MAX,
            (_, true) => 32,
            (_, false) => 16,
        };
        (simd_waves * self.simds() / group_waves).min(self.lds_pool() / lds_bytes.max(1)).min(by_barriers)
    }

    /// llc's best case, judged from the smallest and the largest permitted work-group.
    pub fn waves_by_work_group(&self) -> u32 {
        let slots = self.max_waves() * self.simds();
        let groups = |waves| self.groups(waves, self.max_waves(), self.launch.static_lds_bytes());
        let smallest = self.work_group_size.0.div_ceil(self.target.wave_size);
        let largest = self.work_group_size.1.div_ceil(self.target.wave_size);
        let resident = if largest * groups(largest) >= smallest * groups(smallest) {
            largest * groups(largest)
        } else {
            groups(smallest) * largest.min(slots / groups(smallest))
        };
        resident.div_ceil(self.simds()).clamp(1, self.max_waves())
    }

    fn has_work_group_processors(&self) -> bool {
        self.target.processor.generation() >= 10 && !self.target.processor.family.wave32_only
    }

    fn pairs_compute_units(&self) -> bool {
        self.has_work_group_processors() && !self.target.cu_mode
    }

    /// A wave64 on a wave32 processor takes two hardware registers for each of its own.
    fn wave_width(&self) -> u32 {
        (self.target.wave_size / self.target.processor.wave_sizes()[0]).max(1)
    }

    fn dynamic_block(&self) -> Option<u32> {
        let supported = self.target.processor.generation() >= 12;
        self.launch.dynamic_vgpr_block.filter(|block| supported && matches!(block, 16 | 32))
    }

    fn vector_share(&self, waves: u32) -> u32 {
        self.vector_file() / waves.max(1) / self.vector_granule() * self.vector_granule()
    }

    fn vector_padding(&self) -> u32 {
        let most = self.waves_per_eu.1;
        if self.vector_share(most) == self.vector_share(self.max_waves()) {
            return 0;
        }
        let most = most.max(self.waves_by_vector(self.addressable_vector()));
        if self.vector_share(most) == self.vector_share(self.max_waves()) {
            return 0;
        }
        let floor = (self.vector_share(most) - self.vector_granule()).min(self.vector_share(most + 1));
        (floor + 1).min(self.addressable_vector())
    }

    /// The totals above which a wave is lost, from ten waves down.
    pub(crate) fn sgpr_steps(&self) -> &'static [u32] {
        match self.target.processor.generation() {
            ..8 => &[48, 56, 64, 72, 80],
            8 | 9 => &[80, 88, 100],
            _ => &[],
        }
    }

    /// The most SGPRs, extras included, with which `waves` fit in the file.
    pub(crate) fn sgpr_share(&self, waves: u32) -> u32 {
        let (file, granule) = if self.target.processor.generation() < 8 { (512, 8) } else { (800, 16) };
        let trap_handler = if self.target.hsa { TRAP_HANDLER_SGPRS } else { 0 };
        (file / waves).saturating_sub(trap_handler) / granule * granule
    }

    fn sgpr_padding(&self) -> u32 {
        let most = self.waves_per_eu.1;
        if self.target.processor.generation() >= 10 || most >= self.max_waves() {
            return 0;
        }
        (self.sgpr_share(most + 1) + 1).min(self.target.processor.family.addressable_sgprs)
    }
}
