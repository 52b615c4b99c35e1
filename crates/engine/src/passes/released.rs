//! Baselines that release 0.1 saved. Some of their figures had another meaning: `occupancy` was llc's
//! formula, and gfx908's `av_*` values were all VGPRs.

use lanescope_ir::Function;
use lanescope_protocol::Summary;
use lanescope_protocol::passes::{CheckedFunction, Figures};
use lanescope_protocol::resources::Basis;
use lanescope_target::{Budget, Launch, RegisterCounts};

/// Today's figures, as that release would have counted them.
pub(super) fn figures(function: &Function, summary: &Summary, today: Figures) -> Figures {
    let counts = match summary.budget.as_ref().filter(|_| today.basis == Basis::Pressure) {
        Some(budget) => Some(RegisterCounts {
            vector: budget.vector_needed.min(budget.vector_limit),
            sgprs: budget.sgprs_needed.min(budget.sgpr_limit),
        }),
        None => today.total_vgprs.map(|vector| RegisterCounts { vector, sgprs: today.sgprs.unwrap_or(0) }),
    };
    let launch = Launch { dynamic_lds_bytes: 0, ..function.header.launch };
    let by_formula = function
        .target()
        .zip(counts)
        .map(|(target, counts)| Budget::new(target, launch).llvm_occupancy(counts));
    let counts_only_classes = today.basis == Basis::Pressure && summary.has_separate_agprs();
    Figures {
        occupancy: by_formula.or(today.occupancy),
        agprs: today
            .agprs
            .map(|agprs| if counts_only_classes { agprs.min(summary.peak.agpr) } else { agprs }),
        ..today
    }
}

/// A saved entry in today's terms. Where a figure is no worse than it was by that release's count,
/// the difference between the two counts is not a regression.
pub(super) fn migrate(saved: Figures, function: &CheckedFunction) -> Figures {
    let is_released = saved.occupancy.is_some() && saved.llvm_occupancy.is_none();
    if !is_released {
        return saved;
    }
    let (then, today) = (function.as_released, function.figures);
    Figures {
        occupancy: if then.occupancy >= saved.occupancy {
            saved.occupancy.min(today.occupancy)
        } else {
            saved.occupancy
        },
        occupancy_is_at_most: today.occupancy_is_at_most,
        agprs: if then.agprs <= saved.agprs { saved.agprs.max(today.agprs) } else { saved.agprs },
        ..saved
    }
}
