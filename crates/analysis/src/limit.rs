//! How many registers the allocator may use before it spills, and what set that.

use lanescope_ir::{Function, OperandKind};
use lanescope_target::{AgprFile, Budget, Launch, RegisterCounts, Special, Target};

use crate::Peaks;

/// An allocator that spills may leave this many registers unused: those it reserves, and odd gaps.
const SLACK: u32 = 4;
const SGPR_SLACK: u32 = 8;

/// What set the limit on vector registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimitCause {
    /// A wave can address no more.
    RegisterFile,
    WorkGroupSize,
    WavesPerEu,
    /// The input gives neither, and both would lead to this limit.
    WorkGroupSizeOrWavesPerEu,
    NumVgpr,
    AgprAlloc,
    /// The input does not show it, so the largest limit stands in.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// With whatever was inferred about the launch.
    pub budget: Budget,
    pub cause: LimitCause,
    /// Whether the cause follows from the code, and is not stated.
    pub is_inferred: bool,
}

/// What allocated code holds, callees aside.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub vgprs: u32,
    pub agprs: u32,
    /// Whether it spills vector registers of its own.
    pub spills: bool,
    /// Whether it needs more of them than it holds, which no gap between tuples explains.
    pub falls_short: bool,
    /// Its numbered SGPRs and the extras, where it spills SGPRs for want of room.
    pub full_sgprs: Option<(u32, u32)>,
}

impl Limit {
    /// The limit that the function's attributes and the user's settings give. `None` without a processor.
    pub fn stated(function: &Function) -> Option<Self> {
        Some(Self::of_launch(function, function.target()?, function.header.launch))
    }

    pub(crate) fn of_launch(function: &Function, target: Target, launch: Launch) -> Self {
        let mut budget = Budget::new(target, launch);
        let states_nothing = function.header.attributes.is_none()
            && launch.work_group_size.is_none()
            && launch.waves_per_eu.is_none();
        if states_nothing {
            budget.waves_per_eu.0 = 1;
        }
        let cause = if states_nothing { LimitCause::Unknown } else { cause_in(&budget) };
        Self { budget, cause, is_inferred: false }
    }

    /// The limit that allocated code was compiled to. Assembly and reports omit waves-per-eu, and
    /// often the work-group size, but code that spills has filled its limit, and so shows it.
    pub fn of_allocated(function: &Function, held: Held) -> Option<Self> {
        let stated = Self::of_launch(function, function.target()?, function.header.compiled_launch);
        let has_attributes = function.header.attributes.is_some();
        let fitted = if has_attributes { stated } else { stated.with_banks_for(held) };
        let explains_spills = |limit: &Self| {
            (!held.spills || (limit.cause != LimitCause::Unknown && limit.is_filled_by(held)))
                && (held.spills || limit.has_full_sgprs(held))
        };
        if fitted.admits(held) && (has_attributes || explains_spills(&fitted)) {
            return Some(fitted);
        }
        let is_fitting = |limit: &Self| limit.admits(held) && explains_spills(limit);
        let candidates = (1..=stated.budget.max_waves()).filter(|_| held.spills || held.full_sgprs.is_some());
        // Of the settings that give one limit, a work-group size is likelier, and then the highest waves-per-eu.
        let by_waves = candidates
            .filter_map(|waves| Some(stated.for_waves(waves)?.with_banks_for(held)))
            .filter(is_fitting)
            .min_by_key(|limit| {
                let waves = limit.budget.waves_per_eu.0;
                (limit.vector(), if limit.cause == LimitCause::WavesPerEu { u32::MAX - waves } else { waves })
            });
        let by_request =
            || stated.by_request(held).filter(|_| held.spills && held.falls_short).find(is_fitting);
        let unexplained =
            if held.spills || !fitted.admits(held) { stated.unknown().with_banks_for(held) } else { fitted };
        Some(by_waves.or_else(by_request).unwrap_or(unexplained))
    }

    /// The limits that `amdgpu-num-vgpr` could have set. In a unified file it counts for each bank.
    fn by_request(self, held: Held) -> impl Iterator<Item = Self> {
        let total = self.total(held);
        [total.div_ceil(2), total].into_iter().filter(move |_| self.cause != LimitCause::Unknown).map(
            move |most| {
                let launch = Launch { most_vgprs: Some(most), ..self.budget.launch };
                let limit = Self {
                    budget: Budget { launch, ..self.budget },
                    cause: LimitCause::NumVgpr,
                    is_inferred: true,
                };
                limit.with_banks_for(held)
            },
        )
    }

    /// Whether running out of SGPRs can be why it spills them, if it does.
    fn has_full_sgprs(&self, held: Held) -> bool {
        held.full_sgprs.is_none_or(|(sgprs, extras)| {
            (sgprs..=sgprs.saturating_add(SGPR_SLACK)).contains(&self.budget.sgpr_limit(extras))
        })
    }

    /// Vector registers in all.
    pub fn vector(&self) -> u32 {
        vector_limit(&self.budget)
    }

    pub fn counts(&self, extra_sgprs: u32) -> RegisterCounts {
        RegisterCounts { vector: self.vector(), sgprs: self.budget.sgpr_limit(extra_sgprs) + extra_sgprs }
    }

    /// Whether running out of registers can be why the code spills.
    /// Code with AGPRs can spill once its VGPRs alone are full, since most instructions take no AGPR.
    pub fn is_filled_by(&self, held: Held) -> bool {
        let fills_vgprs = held.agprs > 0 && held.vgprs.saturating_add(SLACK) >= self.budget.bank_limits().0;
        fills_vgprs || self.total(held).saturating_add(SLACK) >= self.vector()
    }

    fn unknown(self) -> Self {
        let launch = Launch { agpr_alloc: None, most_vgprs: None, ..self.budget.launch };
        let budget = Budget { launch, waves_per_eu: (1, self.budget.waves_per_eu.1), ..self.budget };
        Self { budget, cause: LimitCause::Unknown, is_inferred: false }
    }

    /// The limit of a kernel that must run `waves` at once, if the stated launch leaves that possible.
    fn for_waves(self, waves: u32) -> Option<Self> {
        let budget = Budget { waves_per_eu: (waves, self.budget.waves_per_eu.1.max(waves)), ..self.budget };
        let for_one_group = budget.waves_for_one_group();
        let cause = match budget.launch.work_group_size {
            _ if budget.vector_limit() == budget.addressable_vector() => LimitCause::RegisterFile,
            _ if waves > for_one_group => LimitCause::WavesPerEu,
            None if waves == for_one_group => LimitCause::WorkGroupSize,
            None => LimitCause::WorkGroupSizeOrWavesPerEu,
            Some(_) => return None,
        };
        Some(Self { budget, cause, is_inferred: cause != LimitCause::RegisterFile })
    }

    /// A unified file is halved between the banks unless an attribute says otherwise. Code with more
    /// than half in either, or with no AGPR at all, shows that one did.
    fn with_banks_for(mut self, held: Held) -> Self {
        let half = self.budget.vector_limit() / 2;
        if self.budget.launch.agpr_alloc.is_none() && (held.agprs == 0 || held.vgprs.max(held.agprs) > half) {
            self.budget.launch.agpr_alloc = Some((held.agprs, None));
        }
        self
    }

    fn total(&self, held: Held) -> u32 {
        self.budget.target.vector_cost(held.vgprs, held.agprs)
    }

    fn admits(&self, held: Held) -> bool {
        self.total(held) <= self.vector()
    }
}

fn vector_limit(budget: &Budget) -> u32 {
    let (vgprs, agprs) = budget.bank_limits();
    if budget.target.processor.agprs() == AgprFile::Unified { vgprs + agprs } else { vgprs }
}

fn cause_in(budget: &Budget) -> LimitCause {
    let (limit, least_waves) = (vector_limit(budget), budget.waves_per_eu.0);
    if limit < budget.vector_limit() {
        LimitCause::AgprAlloc
    } else if limit < budget.vector_for_waves(least_waves) {
        LimitCause::NumVgpr
    } else if limit == budget.addressable_vector() {
        LimitCause::RegisterFile
    } else if budget.honours_waves_per_eu && least_waves > budget.waves_for_one_group() {
        LimitCause::WavesPerEu
    } else {
        LimitCause::WorkGroupSize
    }
}

/// The fewest registers that any allocation of the function needs, with its instructions in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    pub counts: RegisterCounts,
    /// The part of the SGPRs that is VCC, XNACK or flat scratch.
    pub extra_sgprs: u32,
}

impl Need {
    pub fn new(function: &Function, target: Target, peaks: &Peaks) -> Self {
        // A kernel divides the file between the banks once, so their peaks add even when they
        // fall at different instructions. Only `av_*` values are free to take either.
        let by_bank = target.vector_cost(peaks.strict_vgpr.registers, peaks.agpr.registers);
        let is_vcc = |kind| matches!(kind, OperandKind::Physical(reg) if reg.overlaps(Special::VCC));
        let extra_sgprs =
            target.extra_sgprs(function.operand_pool.iter().any(|operand| is_vcc(operand.kind)), false);
        let vector = by_bank.max(peaks.vector.registers);
        Self { counts: RegisterCounts { vector, sgprs: peaks.sgpr.registers + extra_sgprs }, extra_sgprs }
    }

    /// What the function would hold: the allocator spills rather than pass its limit.
    pub fn within(&self, limit: &Limit) -> RegisterCounts {
        let most = limit.counts(self.extra_sgprs);
        RegisterCounts {
            vector: self.counts.vector.min(most.vector),
            sgprs: self.counts.sgprs.min(most.sgprs),
        }
    }
}
