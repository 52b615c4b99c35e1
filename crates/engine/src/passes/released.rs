//! Baselines that release 0.1 saved. Some of their figures had another meaning: `occupancy` was llc's
//! formula, metadata stood above the descriptor, and gfx908's `av_*` values were all VGPRs.

use lanescope_analysis::resources::{Usage, combined};
use lanescope_ir::{Figure, Function};
use lanescope_protocol::Summary;
use lanescope_protocol::passes::{CheckedFunction, Figures};
use lanescope_protocol::resources::Basis;
use lanescope_target::{Budget, Launch, RegFile, RegisterCounts};

/// Today's figures, as that release would have counted them.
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
    let by_formula = function
        .target()
        .zip(counts)
        .map(|(target, counts)| Budget::new(target, launch).llvm_occupancy(counts));
    let counts_only_classes = today.basis == Basis::Pressure && summary.has_separate_agprs();
    Figures {
        occupancy: by_formula.or(today.occupancy),
        agprs: then.agprs.map(|agprs| if counts_only_classes { agprs.min(summary.peak.agpr) } else { agprs }),
        ..then
    }
}

/// With the LDS size.
fn without_descriptor(function: &Function, usage: &Usage, today: Figures) -> (Figures, u32) {
    let (stated, launch) = (&function.header.stated, function.header.launch);
    let Some(descriptor) = &usage.descriptor else { return (today, launch.lds_bytes) };
    // That release did not read `amd_kernel_code_t` at all.
    if stated.get(Figure::DescriptorTotalSgprs).is_some() {
        let [sgprs, vgprs, agprs] = RegFile::COUNTED.map(|file| usage.own[file].registers);
        let total_vgprs = Some(combined(function.target(), vgprs, agprs));
        return (
            Figures { total_vgprs, agprs: Some(agprs), sgprs: Some(sgprs), scratch_bytes: Some(0), ..today },
            0,
        );
    }
    let claimed = descriptor.claimed;
    let figures = Figures {
        total_vgprs: claimed.total_vgprs,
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
pub(super) fn migrate(saved: Figures, function: &CheckedFunction) -> Figures {
    let is_released = saved.dynamic_stack.is_none();
    if !is_released {
        return saved;
    }
    let (then, today) = (function.as_released, function.figures);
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
        excess: if vector_rise == 0 { saved.excess.max(today.excess) } else { saved.excess },
        sgpr_excess: today.sgpr_excess.saturating_sub(rise(|it| it.peak.sgpr)),
        ..saved
    }
}
