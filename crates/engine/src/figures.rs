use lanescope_ir::{Function, Inst, OperandKind};
use lanescope_protocol::Summary;
use lanescope_protocol::figures::Figures;
use lanescope_protocol::resources::{Basis, ResourceReport};
use lanescope_target::OpcodeFlags;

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

/// A `COPY`, or one of the moves that it becomes after allocation.
fn is_copy(function: &Function, inst: Inst) -> bool {
    const MOVES: [&str; 4] = ["V_MOV_B", "S_MOV_B", "V_PK_MOV_B", "V_ACCVGPR_"];
    let name = &*function.opcode(inst).name;
    let starts_name =
        |start: &&str| name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let reads_register = || {
        let source = function.operands(inst).get(if name.starts_with("V_PK") { 2 } else { 1 });
        source.is_some_and(|source| {
            matches!(source.kind, OperandKind::Virtual { .. } | OperandKind::Physical(_))
        })
    };
    function.is(inst, OpcodeFlags::COPY)
        || (MOVES.iter().any(starts_name) && !name.contains("dpp") && reads_register())
}
