//! Waves against each resource, and the distance to the next step.

use lanescope_analysis::budget::{llvm_waves, next_step};
use lanescope_protocol::resources::{Axis, Curve, HeldRegisters, OccupancyPanel};
use lanescope_protocol::{Bounds, Error, NextStep, Resource, Settings, Unknown};
use lanescope_target::{
    AgprFile, Amount, Budget, CallingConvention, Launch, LaunchSize, RegisterCounts, Residency, Target,
};

use crate::Analysis;
use crate::settings::target_choice;
use crate::verdict::notes::launch_notes;

/// The occupancy of a kernel that is known only by its counts.
pub fn calculate(settings: &Settings, registers: HeldRegisters) -> Result<OccupancyPanel, Error> {
    let choice = target_choice(settings)?;
    let target = choice.adjust(Target::new(choice.processor.ok_or(Error::NoProcessor)?));
    let launch = choice.launch(Launch { convention: CallingConvention::Kernel, ..Launch::default() }, false);
    let residency = Residency::of_final_counts(Budget::new(target, launch));
    let step = next_step(&residency, counts(target, registers), false);
    Ok(panel(&residency, &residency.budget, registers, step))
}

impl Analysis<'_> {
    /// The function's launch, with its own counts or with others in their place.
    pub(super) fn occupancy_panel(&self, registers: HeldRegisters) -> Option<OccupancyPanel> {
        let (function, (summary, _)) = (self.function, self.kept_summary());
        let target = function.target()?;
        let (counts, is_at_most) = (counts(target, registers), !summary.unknown.is_empty());
        let usage = &self.input.usage().functions[self.index?];
        let is_own = usage.registers() == Some(counts);
        // What the compiler reported is of the counts that it had.
        let launch = Launch {
            reported_waves: function.header.launch.reported_waves.filter(|_| is_own),
            ..function.header.launch
        };
        let residency = usage.residency(Budget::new(target, launch));
        let step = match (is_own, &summary.budget) {
            (true, Some(budget)) => budget.next_step,
            (true, None) if summary.vgpr_spills > Some(0) => None,
            _ => next_step(&residency, counts, is_at_most),
        };
        // A what-if shows what the allocator would do with it; otherwise the code shows what it did.
        let is_what_if =
            self.input.settings.work_group_size.is_some() || self.input.settings.waves_per_eu.is_some();
        let keeps_stated = is_what_if && !summary.is_over_limit(Resource::Vector);
        let allocator = self.limit().filter(|_| !keeps_stated).map_or(residency.budget, |limit| limit.budget);
        let mut panel = OccupancyPanel { is_at_most, ..panel(&residency, &allocator, registers, step) };
        for curve in &mut panel.curves {
            curve.is_open = curve.axis == Axis::Lds && summary.unknown.contains(&Unknown::LdsSize);
        }
        Some(panel)
    }
}

fn counts(target: Target, registers: HeldRegisters) -> RegisterCounts {
    RegisterCounts { vector: target.vector_cost(registers.vgprs, registers.agprs), sgprs: registers.sgprs }
}

/// `allocator` is the budget that sets the allocator's limits.
fn panel(
    residency: &Residency,
    allocator: &Budget,
    registers: HeldRegisters,
    step: Option<NextStep>,
) -> OccupancyPanel {
    let budget = &residency.budget;
    let Budget { target, launch, .. } = *budget;
    let counts = counts(target, registers);
    let occupancy = residency.occupancy(counts);
    let (vgpr_limit, agpr_limit) = allocator.bank_limits();
    let range = |(least, most)| Bounds(least, Some(most));
    let mut notes = launch_notes(residency, counts, registers.agprs > 0);
    notes.extend(limit_notes(allocator, registers, counts));
    OccupancyPanel {
        processor: target.processor.name().into(),
        wave_size: target.wave_size,
        wave_sizes: target.processor.wave_sizes().into(),
        has_agprs: target.processor.agprs() != AgprFile::None,
        registers,
        lds_bytes: launch.lds_bytes,
        work_group_size: range(budget.work_group_size),
        waves_per_eu: range((allocator.waves_per_eu.0.min(budget.waves_per_eu.1), budget.waves_per_eu.1)),
        agpr_alloc: launch.agpr_alloc.map(|(least, most)| Bounds(least, most)),
        launch_size: match residency.launch_size() {
            LaunchSize::Exact(size) | LaunchSize::Assumed(size) => Some(size),
            LaunchSize::Best => None,
        },
        allocated_vgprs: residency.allocated_vector(counts),
        waves: occupancy.waves,
        llvm_waves: llvm_waves(residency, counts),
        is_at_most: false,
        max_waves: budget.max_waves(),
        limiter: occupancy.limiter,
        curves: curves(residency, counts, occupancy.waves, step),
        next_waves: step.map(|step| step.waves),
        next_step: step,
        vgpr_limit,
        agpr_limit,
        notes,
    }
}

/// Vector registers, SGPRs, LDS and work-group size, in that order.
fn curves(residency: &Residency, counts: RegisterCounts, waves: u32, step: Option<NextStep>) -> Vec<Curve> {
    let (footprint, step) = (residency.footprint(counts), step.unwrap_or_default());
    let amounts = [
        (Axis::Vector, Amount::Vector, step.vector),
        (Axis::Scalar, Amount::Sgprs, step.sgprs),
        (Axis::Lds, Amount::Lds, step.lds_bytes),
    ];
    let curves = amounts.map(|(axis, amount, excess)| {
        let (value, steps) = (footprint[amount], residency.steps(amount));
        let can_cost_a_wave = steps.last().is_some_and(|step| step.1 < waves);
        let most = residency.most_for(amount, waves).filter(|_| can_cost_a_wave);
        Curve {
            axis,
            value,
            waves: residency.waves_by(amount, value),
            steps,
            headroom: most.and_then(|most| most.checked_sub(value)),
            excess: (excess > 0).then_some(excess),
            is_open: false,
        }
    });
    curves.into_iter().chain([work_group_curve(residency)]).collect()
}

/// Each size is taken with the kernel's LDS, which smaller groups multiply.
fn work_group_curve(residency: &Residency) -> Curve {
    let budget = &residency.budget;
    let by_size = |residency: &Residency| residency.waves_by(Amount::Lds, budget.launch.lds_bytes);
    let mut steps: Vec<(u32, u32)> = Vec::new();
    for size in
        (budget.target.wave_size..=Settings::LARGEST_WORK_GROUP).step_by(budget.target.wave_size as usize)
    {
        let waves = by_size(&residency.launched_with(size));
        steps.pop_if(|last| last.1 == waves);
        steps.push((size, waves));
    }
    Curve {
        axis: Axis::WorkGroup,
        value: budget.work_group_size.1,
        waves: by_size(residency),
        steps,
        headroom: None,
        excess: None,
        is_open: false,
    }
}

fn limit_notes(budget: &Budget, registers: HeldRegisters, counts: RegisterCounts) -> Vec<String> {
    let processor = budget.target.processor;
    let name = processor.name();
    let mut notes = Vec::new();
    let (vgpr_limit, agpr_limit) = budget.bank_limits();
    let most = processor.addressable_vgprs();
    if counts.vector > budget.addressable_vector() || registers.vgprs.max(registers.agprs) > most {
        notes.push(format!("A wave on {name} cannot address this many vector registers."));
    } else if counts.vector > budget.vector_limit() {
        let limit = budget.vector_limit();
        notes.push(format!(
            "These settings need {} waves on each SIMD, so the allocator would keep to {limit} vector registers and spill the rest.",
            budget.waves_per_eu.0
        ));
    } else if budget.launch.agpr_alloc.is_some()
        && (registers.vgprs > vgpr_limit || registers.agprs > agpr_limit)
    {
        notes.push("These counts do not fit the division that amdgpu-agpr-alloc asks for.".into());
    }
    if registers.sgprs > processor.most_sgprs() {
        notes.push(format!("A wave on {name} cannot address this many SGPRs."));
    }
    notes
}
