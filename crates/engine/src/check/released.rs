//! Baselines that release 0.1 saved. Some of their figures had another meaning: `occupancy` was llc's
//! formula, metadata stood above the descriptor, and gfx908's `av_*` values were all VGPRs.

use lanescope_analysis::resources::{Usage, combined};
use lanescope_ir::{Figure, Function};
use lanescope_protocol::Summary;
use lanescope_protocol::check::CheckedFunction;
use lanescope_protocol::figures::Figures;
use lanescope_protocol::resources::Basis;
use lanescope_protocol::workspace::{Build, StatedLaunch};
use lanescope_target::{Budget, Launch, RegFile, RegisterCounts, Target};

use crate::Input;

pub(super) const ADVICE: &str = "The baseline is from release 0.1, which did not record all that is now held, \
    such as the hardware's waves and a dynamic stack. Save it again.";

pub(super) fn is_released(saved: &Figures) -> bool {
    saved.dynamic_stack.is_none()
}

pub fn is_of_first_release(baseline: &[CheckedFunction]) -> bool {
    baseline.iter().any(|saved| is_released(&saved.figures))
}

/// That release read the code without Triton's JSON, so its way of counting has to go without too.
pub fn count_as_first_release(input: &Input, functions: &mut [CheckedFunction]) {
    if input.launch == StatedLaunch::default() {
        return;
    }
    let alone = Input::open(input.module.source.to_string(), &input.settings);
    for (function, then) in
        functions.iter_mut().zip(super::measure(&alone, &Build::default(), "").unwrap_or_default())
    {
        function.as_released = then.as_released;
    }
}

/// That release passed over raw words in silence. They cannot change what a descriptor gives.
pub(super) fn was_trusted(function: &CheckedFunction) -> bool {
    function.has_descriptor && function.baseline.is_some_and(|saved| is_released(&saved) && saved.exact)
}

/// Today's figures, as that release would have counted them. `llvm_occupancy` is the one reported.
pub(super) fn figures(function: &Function, usage: &Usage, summary: &Summary, today: Figures) -> Figures {
    let (then, lds_bytes) = without_descriptor(function, usage, today);
    let counts = match summary.budget.as_ref().filter(|_| today.basis == Basis::Pressure) {
        Some(budget) => Some(RegisterCounts {
            vector: budget.vector_needed.min(budget.vector_limit),
            sgprs: budget.sgprs_needed.min(budget.sgpr_limit),
        }),
        None => then.total_vgprs.map(|vector| RegisterCounts { vector, sgprs: then.sgprs.unwrap_or(0) }),
    };
    let launch = Launch { dynamic_lds_bytes: 0, lds_bytes, ..function.header.launch };
    let by_formula =
        function.target().zip(counts).map(|(target, counts)| waves(function, target, launch, counts));
    let counts_only_classes = today.basis == Basis::Pressure && summary.has_separate_agprs();
    Figures {
        occupancy: by_formula.or(today.occupancy),
        llvm_occupancy: function.header.stated.get(Figure::Occupancy),
        vgpr_spills: function.header.stated.get(Figure::VgprSpills).or(Some(summary.spills.scratch.spilt)),
        agprs: then.agprs.map(|agprs| if counts_only_classes { agprs.min(summary.peak.agpr) } else { agprs }),
        ..then
    }
}

/// A descriptor with a plain number counted where a maximum of waves-per-eu gave the same waves.
fn waves(function: &Function, target: Target, launch: Launch, counts: RegisterCounts) -> u32 {
    let stated = &function.header.stated;
    let is_from_descriptor = stated.assumption.is_some() && stated.get(Figure::Occupancy).is_none();
    let launch = Launch { waves_per_eu: launch.waves_per_eu.filter(|_| !is_from_descriptor), ..launch };
    let budget = Budget::new(target, launch);
    let was_read =
        stated.get(Figure::DescriptorIsSymbolic).is_none() && stated.get(Figure::DescriptorSgprs).is_some();
    let padded = stated.get(Figure::AllocatedVgprs).filter(|vector| was_read && *vector > counts.vector);
    let by_cap = padded.and_then(|vector| {
        let wanted = budget.llvm_occupancy(RegisterCounts { vector, ..counts });
        let caps = (1..=budget.max_waves()).map(|most| Some((budget.waves_per_eu.0.min(most), Some(most))));
        caps.map(|waves_per_eu| Budget::new(target, Launch { waves_per_eu, ..launch }).llvm_occupancy(counts))
            .find(|waves| *waves == wanted)
    });
    by_cap.unwrap_or(budget.llvm_occupancy(counts))
}

/// With the LDS size.
fn without_descriptor(function: &Function, usage: &Usage, today: Figures) -> (Figures, u32) {
    let (stated, launch) = (&function.header.stated, function.header.launch);
    let Some(descriptor) = &usage.descriptor else { return (today, launch.lds_bytes) };
    let [sgprs, vgprs, agprs] = RegFile::COUNTED.map(|file| usage.own[file].registers);
    let own_total = Some(combined(function.target(), vgprs, agprs));
    // That release did not read `amd_kernel_code_t` at all.
    if stated.get(Figure::DescriptorSgprs).is_none() {
        let figures = Figures {
            total_vgprs: own_total,
            agprs: Some(agprs),
            sgprs: Some(sgprs),
            scratch_bytes: Some(0),
            ..today
        };
        return (figures, 0);
    }
    let claimed = descriptor.claimed;
    // Nor did it take a count from symbols, where nothing else gave one.
    let is_unread =
        stated.get(Figure::DescriptorIsSymbolic).is_some() && stated.get(Figure::TotalVgprs).is_none();
    let figures = Figures {
        total_vgprs: if is_unread { own_total } else { claimed.total_vgprs },
        agprs: Some(claimed.counts[RegFile::Agpr].registers),
        sgprs: claimed.total_sgprs,
        scratch_bytes: stated.get(Figure::ScratchBytes).or(today.scratch_bytes),
        ..today
    };
    let is_from_input = Some(launch.lds_bytes) == stated.in_force(Figure::LdsBytes);
    (figures, stated.get(Figure::LdsBytes).filter(|_| is_from_input).unwrap_or(launch.lds_bytes))
}

/// A saved entry in today's terms. Where a figure is no worse than it was by that release's count,
/// the difference between the two counts is not a regression.
pub(super) fn migrate(entry: &CheckedFunction, function: &CheckedFunction) -> Figures {
    let (saved, mut then, today) = (entry.figures, function.as_released, function.figures);
    if !is_released(&saved) {
        return saved;
    }
    if entry.processor.is_none() {
        then.occupancy = then.llvm_occupancy;
        then.total_vgprs =
            then.total_vgprs.min(then.vgprs.map(|vgprs| vgprs.saturating_add(then.agprs.unwrap_or(0))));
    }
    // Without comments, it missed the spills whose offsets are in a register.
    if today.is_allocated()
        && (saved.instructions, saved.peak) == (today.instructions, today.peak)
        && !function.has_descriptor
    {
        then.vgpr_spills = then.vgpr_spills.min(saved.vgpr_spills);
    }
    let count = |figure: fn(&Figures) -> Option<u32>| match figure(&saved) {
        Some(before) if figure(&then) <= Some(before) => figure(&today).max(Some(before)),
        before => before,
    };
    // It kept no excess of SGPRs, and worked out the other from the peaks in another way.
    let rise = |figure: fn(&Figures) -> u32| figure(&today).saturating_sub(figure(&saved));
    let vector_rise = rise(|it| it.peak_vector).max(rise(|it| it.peak.vgpr)).max(rise(|it| it.peak.agpr));
    Figures {
        occupancy: if then.occupancy >= saved.occupancy {
            saved.occupancy.min(today.occupancy)
        } else {
            saved.occupancy
        },
        occupancy_is_at_most: today.occupancy_is_at_most,
        total_vgprs: count(|it| it.total_vgprs),
        agprs: count(|it| it.agprs),
        sgprs: count(|it| it.sgprs),
        scratch_bytes: count(|it| it.scratch_bytes),
        vgpr_spills: count(|it| it.vgpr_spills),
        excess: if vector_rise == 0 { saved.excess.max(today.excess) } else { saved.excess },
        sgpr_excess: today.sgpr_excess.saturating_sub(rise(|it| it.peak.sgpr)),
        ..saved
    }
}
