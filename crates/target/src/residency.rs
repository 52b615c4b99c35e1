//! The waves that the hardware keeps resident. Unlike llc, it places work-groups whole, hands out
//! LDS in granules, and gives each wave SGPRs for the trap handler. `docs/figures.md` has the sources.

use std::ops::{Index, IndexMut, RangeInclusive};

use lanescope_terms::Limiter;

use crate::budget::MAX_WORK_GROUP_SIZE;
use crate::{Budget, Launch, RegisterCounts};

/// Something that a kernel can take less of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    Vector,
    Sgprs,
    Lds,
}

impl Amount {
    pub const ALL: [Self; 3] = [Self::Vector, Self::Sgprs, Self::Lds];
}

/// What a kernel takes of each [`Amount`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    pub registers: RegisterCounts,
    pub lds_bytes: u32,
}

impl Index<Amount> for Footprint {
    type Output = u32;
    fn index(&self, amount: Amount) -> &u32 {
        match amount {
            Amount::Vector => &self.registers.vector,
            Amount::Sgprs => &self.registers.sgprs,
            Amount::Lds => &self.lds_bytes,
        }
    }
}

impl IndexMut<Amount> for Footprint {
    fn index_mut(&mut self, amount: Amount) -> &mut u32 {
        match amount {
            Amount::Vector => &mut self.registers.vector,
            Amount::Sgprs => &mut self.registers.sgprs,
            Amount::Lds => &mut self.lds_bytes,
        }
    }
}

/// Waves on the fullest SIMD, and what bounds them. Zero where not one work-group fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    pub waves: u32,
    pub limiter: Limiter,
}

/// The work-group size that the waves are worked out for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchSize {
    Exact(u32),
    /// Kernels are nearly always launched at the maximum that they declare.
    Assumed(u32),
    /// The maximum is the default, which says nothing, so the best size counts.
    Best,
}

/// Why the hardware's waves are not those that llc prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// llc never sees the LDS that is added at launch.
    DynamicLds,
    LdsGranule,
    /// SGPRs come in granules, and the trap handler takes one more.
    SgprGranule,
    /// llc takes the best of the permitted sizes, not the one that is launched.
    LaunchSize,
    WholeGroups,
    /// llc tries only the smallest and the largest size, and one between them does better.
    SizeBetween,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Residency {
    pub budget: Budget,
    /// Whether the compiler has yet to pad the counts, as it does to keep under its own maximum of waves.
    pads: bool,
}

impl Residency {
    /// For the counts of compiled code.
    pub fn new(budget: Budget) -> Self {
        Self { budget, pads: true }
    }

    /// For counts that are what the hardware is told. Only a waves-per-eu setting pads those.
    pub fn of_final_counts(budget: Budget) -> Self {
        Self { budget, pads: budget.honours_waves_per_eu }
    }

    pub fn launch_size(&self) -> LaunchSize {
        match self.budget.work_group_size {
            (least, most) if least == most => LaunchSize::Exact(most),
            (_, MAX_WORK_GROUP_SIZE) => LaunchSize::Best,
            (_, most) => LaunchSize::Assumed(most),
        }
    }

    pub fn footprint(&self, registers: RegisterCounts) -> Footprint {
        Footprint { registers, lds_bytes: self.budget.launch.lds_bytes }
    }

    pub fn occupancy(&self, registers: RegisterCounts) -> Occupancy {
        let footprint = self.footprint(registers);
        let waves = self.waves(footprint);
        let binds = |amount| self.waves_by(amount, footprint[amount]) == waves;
        // Where bounds tie, name one that fewer registers cannot lift.
        let limiter = if waves == self.budget.max_waves() {
            Limiter::Hardware
        } else if waves < self.unreported_waves(footprint) {
            Limiter::Reported
        } else if self.waves_by_work_group() == waves {
            Limiter::WorkGroupSize
        } else if binds(Amount::Lds) {
            Limiter::Lds
        } else if self.unreported_waves(self.footprint(RegisterCounts::default())) == waves {
            self.cause_of_padding()
        } else if binds(Amount::Vector) || !binds(Amount::Sgprs) {
            Limiter::VectorRegisters
        } else {
            Limiter::ScalarRegisters
        };
        Occupancy { waves, limiter }
    }

    /// `None` where the two agree, and where the compiler's own report is what bounds the waves.
    pub fn difference_from_llvm(&self, registers: RegisterCounts) -> Option<Difference> {
        let (budget, footprint) = (&self.budget, self.footprint(registers));
        let (waves, printed) = (self.waves(footprint), budget.llvm_occupancy(registers));
        let gains_with = |other: Footprint| self.unreported_waves(other) > waves;
        let granule = budget.target.processor.lds_granule();
        let groups_by_lds = |bytes: u32| budget.lds_pool() / bytes.max(1);
        let loses_to_granule = groups_by_lds(footprint.lds_bytes)
            > groups_by_lds(footprint.lds_bytes.div_ceil(granule).saturating_mul(granule));
        let mut smaller_sizes = (budget.work_group_size.0..budget.work_group_size.1)
            .rev()
            .step_by(budget.target.wave_size as usize);
        Some(if waves == printed || waves < self.unreported_waves(footprint) {
            return None;
        } else if waves > printed {
            Difference::SizeBetween
        } else if gains_with(Footprint { lds_bytes: budget.launch.static_lds_bytes(), ..footprint }) {
            Difference::DynamicLds
        } else if loses_to_granule && gains_with(Footprint { lds_bytes: 0, ..footprint }) {
            Difference::LdsGranule
        } else if registers.sgprs > self.sgprs_for(printed) {
            Difference::SgprGranule
        } else if self.waves_by_work_group() < printed
            && smaller_sizes.any(|size| self.launched_with(size).waves(footprint) > waves)
        {
            Difference::LaunchSize
        } else {
            Difference::WholeGroups
        })
    }

    fn cause_of_padding(&self) -> Limiter {
        if self.budget.honours_waves_per_eu {
            Limiter::WavesPerEu
        } else if self.budget.target.processor.fixed_sgprs().is_some() {
            Limiter::ScalarRegisters
        } else if self.budget.launch.static_lds_bytes() > 0 {
            Limiter::Lds
        } else {
            Limiter::WorkGroupSize
        }
    }

    pub fn waves(&self, footprint: Footprint) -> u32 {
        self.unreported_waves(footprint).min(self.budget.launch.reported_waves.unwrap_or(u32::MAX))
    }

    fn unreported_waves(&self, footprint: Footprint) -> u32 {
        self.resident(Footprint { registers: self.padded(footprint), ..footprint })
    }

    fn padded(&self, footprint: Footprint) -> RegisterCounts {
        let Budget { target, launch, .. } = self.budget;
        match self.pads {
            // The padding follows the compiler's own maximum of waves, which follows the LDS.
            true => Budget::new(target, launch.with_lds(footprint.lds_bytes)).padded(footprint.registers),
            false => RegisterCounts {
                sgprs: target.processor.fixed_sgprs().unwrap_or(footprint.registers.sgprs),
                ..footprint.registers
            },
        }
    }

    /// The vector registers that each wave is given: padded, and rounded up to the granule.
    pub fn allocated_vector(&self, registers: RegisterCounts) -> u32 {
        self.budget.rounded_vector(self.padded(self.footprint(registers)).vector)
    }

    /// The waves that one amount allows by itself.
    pub fn waves_by(&self, amount: Amount, taken: u32) -> u32 {
        let mut footprint = Footprint::default();
        footprint[amount] = taken;
        self.resident(footprint)
    }

    /// The waves that the work-group size allows by itself.
    pub fn waves_by_work_group(&self) -> u32 {
        self.resident(Footprint::default())
    }

    /// The same kernel in work-groups of exactly `size`.
    pub fn launched_with(&self, size: u32) -> Self {
        let launch = Launch { work_group_size: Some((size, size)), ..self.budget.launch };
        Self { budget: Budget::new(self.budget.target, launch), ..*self }
    }

    /// The last value at each number of waves that `amount` allows by itself, in rising order of value.
    pub fn steps(&self, amount: Amount) -> Vec<(u32, u32)> {
        let mut steps: Vec<(u32, u32)> = Vec::new();
        for edge in self.edges(amount) {
            let waves = self.waves_by(amount, edge);
            steps.pop_if(|last| last.1 == waves);
            steps.push((edge, waves));
        }
        steps
    }

    /// The most of `amount` that allows `waves` by itself.
    pub fn most_for(&self, amount: Amount, waves: u32) -> Option<u32> {
        self.edges(amount).into_iter().rfind(|edge| self.waves_by(amount, *edge) >= waves)
    }

    /// The largest footprint, within this one, that has more waves.
    pub fn next_step(&self, footprint: Footprint) -> Option<Footprint> {
        let now = self.waves(footprint);
        // With the size left open, each amount may favour another size, so the first try can fall short.
        (now + 1..=self.budget.max_waves()).find_map(|wanted| {
            let mut reduced = footprint;
            for amount in Amount::ALL {
                if self.waves_by(amount, footprint[amount]) < wanted {
                    reduced[amount] = self.most_for(amount, wanted)?;
                }
            }
            (self.waves(reduced) > now).then_some(reduced)
        })
    }

    /// Every value past which `amount` may cost a wave, in rising order, up to the most that can be had.
    fn edges(&self, amount: Amount) -> Vec<u32> {
        let (budget, processor) = (&self.budget, self.budget.target.processor);
        let simd_waves = (1..=budget.max_waves()).rev();
        match amount {
            Amount::Vector => simd_waves.map(|waves| budget.vector_for_waves(waves)).collect(),
            Amount::Sgprs => {
                simd_waves.map(|waves| self.sgprs_for(waves).min(processor.most_sgprs())).collect()
            }
            Amount::Lds => {
                let granule = processor.lds_granule();
                let share =
                    |groups: u32| (budget.lds_pool() / groups / granule * granule).min(processor.lds_bytes());
                (1..=budget.max_waves() * budget.simds()).rev().map(share).collect()
            }
        }
    }

    /// The most SGPRs, extras included, with which `waves` fit on a SIMD.
    fn sgprs_for(&self, waves: u32) -> u32 {
        match self.budget.target.processor.generation() {
            8 | 9 => self.budget.sgpr_share(waves),
            _ => self
                .budget
                .sgpr_steps()
                .get(10u32.saturating_sub(waves) as usize)
                .copied()
                .unwrap_or(u32::MAX),
        }
    }

    fn group_waves(&self) -> RangeInclusive<u32> {
        let (least, most) = self.budget.work_group_size;
        let least = if self.launch_size() == LaunchSize::Best { least } else { most };
        least.div_ceil(self.budget.target.wave_size)..=most.div_ceil(self.budget.target.wave_size)
    }

    fn resident(&self, Footprint { registers, lds_bytes }: Footprint) -> u32 {
        let (budget, processor) = (&self.budget, self.budget.target.processor);
        if lds_bytes > processor.lds_bytes() || registers.vector > budget.addressable_vector() {
            return 0;
        }
        let by_vector = budget.waves_by_vector(registers.vector);
        let simd_waves =
            (1..=by_vector).rfind(|waves| registers.sgprs <= self.sgprs_for(*waves)).unwrap_or(0);
        let lds_bytes = lds_bytes.next_multiple_of(processor.lds_granule());
        let resident = self.group_waves().map(|waves| waves * budget.groups(waves, simd_waves, lds_bytes));
        resident.max().unwrap_or(0).div_ceil(budget.simds())
    }
}
