use lanescope_analysis::copies::is_copy;
use lanescope_ir::Function;
use lanescope_protocol::Summary;
use lanescope_protocol::figures::Figures;
use lanescope_protocol::resources::{Basis, ResourceReport};

pub(crate) fn figures(function: &Function, summary: &Summary, report: &ResourceReport) -> Figures {
    // The allocator keeps to its limit by spilling, so pressure past it costs no further wave.
    let budget = summary.budget.as_ref().filter(|_| report.basis == Basis::Pressure);
    Figures {
        basis: report.basis,
        exact: if report.basis == Basis::Pressure { summary.exact } else { report.exact },
        peak: summary.peak,
        peak_vector: summary.peak_vector,
        excess: budget.map_or(0, |budget| budget.vector_needed.saturating_sub(budget.vector_limit)),
        sgpr_excess: budget.map_or(0, |budget| budget.sgprs_needed.saturating_sub(budget.sgpr_limit)),
        instructions: summary.instruction_count,
        copies: function.layout().filter(|inst| is_copy(function, *inst)).count() as u32,
        reloads: report.spills.reloads(),
        occupancy: report.occupancy,
        llvm_occupancy: report.llvm_occupancy,
        occupancy_is_at_most: !report.unknown.is_empty(),
        vgprs: report.vgprs,
        agprs: report.agprs,
        total_vgprs: report.total_vgprs,
        sgprs: report.sgprs,
        scratch_bytes: report.scratch_bytes,
        dynamic_stack: Some(report.flags.dynamic_stack || report.flags.recursion),
        vgpr_spills: report.vgpr_spills,
        sgpr_spills: report.sgpr_spills,
    }
}
