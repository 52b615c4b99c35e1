//! Waves against each resource, and the distance to the next step.

use lanescope_ir::Function;
use lanescope_protocol::resources::{Axis, Curve, HeldRegisters, OccupancyPanel};
use lanescope_protocol::{Bounds, Settings};
use lanescope_target::{AgprFile, Budget, CallingConvention, Launch, OpcodeFlags, RegisterCounts, Target};

use crate::settings::target_choice;
use crate::summary::limiter;

pub(super) const NO_PROCESSOR: &str = "occupancy depends on the processor; choose one, such as gfx942";
/// VCC, XNACK and flat scratch together.
const MOST_EXTRA_SGPRS: u32 = 6;

pub(super) fn budget(function: &Function) -> Option<Budget> {
    Some(Budget::new(function.header.target?.0, function.header.launch))
}

/// The occupancy of a kernel that is known only by its counts.
pub fn calculate(settings: &Settings, registers: HeldRegisters) -> Result<OccupancyPanel, String> {
    let choice = target_choice(settings)?;
    let target = choice.adjust(Target::new(choice.processor.ok_or(NO_PROCESSOR)?));
    let launch = choice.launch(Launch { convention: CallingConvention::Kernel, ..Launch::default() });
    Ok(panel(&Budget::new(target, launch), registers))
}

pub(super) fn panel(budget: &Budget, registers: HeldRegisters) -> OccupancyPanel {
    let Budget { target, launch, .. } = *budget;
    let counts = RegisterCounts {
        vector: target.vector_cost(registers.vgprs, registers.agprs),
        sgprs: registers.sgprs,
    };
    let occupancy = budget.occupancy(counts);
    let mut curves = curves(budget, counts);
    let next_waves = measure_distances(&mut curves[..3], budget, occupancy.waves);
    let (vgpr_limit, agpr_limit) = budget.bank_limits();
    let range = |(least, most)| Bounds(least, Some(most));
    OccupancyPanel {
        processor: target.processor.name().into(),
        wave_size: target.wave_size,
        wave_sizes: target.processor.wave_sizes().into(),
        has_agprs: target.processor.agprs() != AgprFile::None,
        registers,
        lds_bytes: launch.lds_bytes,
        work_group_size: range(budget.work_group_size),
        waves_per_eu: range(budget.waves_per_eu),
        agpr_alloc: launch.agpr_alloc.map(|(least, most)| Bounds(least, most)),
        waves: occupancy.waves,
        max_waves: budget.max_waves(),
        limiter: limiter(occupancy.limiter),
        curves,
        next_waves,
        vgpr_limit,
        agpr_limit,
        notes: notes(budget, registers, counts),
    }
}

/// Vector registers, SGPRs, LDS and work-group size, in that order.
fn curves(budget: &Budget, counts: RegisterCounts) -> Vec<Curve> {
    let processor = budget.target.processor;
    let lds = budget.launch.lds_bytes;
    // One more group fits at each whole fraction of the pool, which is one or two groups' limit.
    let lds_edges = (2..=4 * 2 * budget.max_waves()).rev().map(|parts| 2 * processor.lds_bytes() / parts);
    let group_sizes = (budget.target.wave_size..=1024).step_by(budget.target.wave_size as usize);
    let by_exact_size = |size| {
        let launch = Launch { work_group_size: Some((size, size)), ..budget.launch };
        Budget::new(budget.target, launch).waves_by_work_group(lds)
    };
    let fewer_waves = || (1..=budget.max_waves()).rev();
    let vector_edges = fewer_waves().map(|waves| budget.vector_for_waves(waves));
    let most_sgprs = processor.addressable_sgprs() + MOST_EXTRA_SGPRS;
    let sgpr_edges =
        fewer_waves().map(|waves| budget.sgprs_for_waves(waves).unwrap_or(most_sgprs).min(most_sgprs));
    vec![
        curve(Axis::Vector, counts.vector, vector_edges, |count| budget.waves_by_vector(count)),
        curve(Axis::Scalar, counts.sgprs, sgpr_edges, |count| budget.waves_by_sgprs(count)),
        curve(Axis::Lds, lds, lds_edges, |bytes| budget.waves_by_work_group(bytes)),
        Curve {
            waves: budget.waves_by_work_group(lds),
            ..curve(Axis::WorkGroup, budget.work_group_size.1, group_sizes, by_exact_size)
        },
    ]
}

fn curve(axis: Axis, value: u32, candidates: impl Iterator<Item = u32>, waves: impl Fn(u32) -> u32) -> Curve {
    let mut steps: Vec<(u32, u32)> = Vec::new();
    for step in candidates.map(|candidate| (candidate, waves(candidate))) {
        steps.pop_if(|last| last.1 == step.1);
        steps.push(step);
    }
    Curve { axis, value, waves: waves(value), steps, headroom: None, excess: None }
}

/// Fills in the headroom and excess of the three amounts. Returns the waves without the excess.
fn measure_distances(curves: &mut [Curve], budget: &Budget, waves: u32) -> Option<u32> {
    let most_for = |curve: &Curve, waves| curve.steps.iter().rfind(|step| step.1 >= waves).map(|step| step.0);
    for curve in curves.iter_mut() {
        let can_cost_a_wave = curve.steps.last().is_some_and(|step| step.1 < waves);
        curve.headroom =
            most_for(curve, waves).filter(|_| can_cost_a_wave).and_then(|most| most.checked_sub(curve.value));
    }
    let reduced = |curve: &Curve| match curve.waves > waves {
        true => Some(curve.value),
        false => most_for(curve, waves + 1),
    };
    let values: Vec<u32> = curves.iter().map(reduced).collect::<Option<_>>()?;
    let relieved = Budget::new(budget.target, Launch { lds_bytes: values[2], ..budget.launch });
    let next = relieved.occupancy(RegisterCounts { vector: values[0], sgprs: values[1] }).waves;
    for (curve, value) in curves.iter_mut().zip(values).filter(|_| next > waves) {
        curve.excess = curve.value.checked_sub(value).filter(|excess| *excess > 0);
    }
    (next > waves).then_some(next)
}

pub(crate) fn uses_lds(function: &Function) -> bool {
    function
        .opcodes
        .values()
        .any(|opcode| opcode.facts.flags.contains(OpcodeFlags::LDS | OpcodeFlags::STORES))
}

/// What a function asks for that the processor or LLVM will not give.
pub(crate) fn launch_notes(budget: &Budget, uses_agprs: bool) -> Vec<String> {
    let processor = budget.target.processor;
    let (name, lds) = (processor.name(), processor.lds_bytes());
    let mut notes = Vec::new();
    if budget.launch.waves_per_eu.is_some() && !budget.honours_waves_per_eu {
        notes.push("LLVM ignores this amdgpu-waves-per-eu: the work-group size or LDS rules it out.".into());
    }
    if processor.agprs() == AgprFile::None && uses_agprs {
        notes.push(format!("This code uses AGPRs, which {name} does not have."));
    }
    if budget.launch.lds_bytes > lds {
        notes.push(format!("{name} gives a work-group at most {lds} bytes of LDS."));
    }
    notes
}

fn notes(budget: &Budget, registers: HeldRegisters, counts: RegisterCounts) -> Vec<String> {
    let processor = budget.target.processor;
    let name = processor.name();
    let mut notes = launch_notes(budget, registers.agprs > 0);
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
    if registers.sgprs > processor.addressable_sgprs() + MOST_EXTRA_SGPRS {
        notes.push(format!("A wave on {name} cannot address this many SGPRs."));
    }
    notes
}
