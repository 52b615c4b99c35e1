use lanescope_ir::{Function, Inst, OperandKind};
use lanescope_protocol::Summary;
use lanescope_protocol::passes::Figures;
use lanescope_target::OpcodeFlags;

use crate::Analysis;

impl Analysis<'_> {
    pub(crate) fn figures(&self, summary: &Summary) -> Figures {
        let excess =
            summary.budget.as_ref().map(|budget| budget.vector_needed.saturating_sub(budget.vector_limit));
        Figures {
            peak: summary.peak,
            peak_vector: summary.peak_vector,
            allocated: None,
            occupancy: summary.occupancy,
            excess: excess.unwrap_or(0),
            instructions: self.count(|inst| {
                !self.function.is(inst, OpcodeFlags::DEBUG) && &*self.function.opcode(inst).name != "BUNDLE"
            }),
            copies: self.count(|inst| is_copy(self.function, inst)),
            spills: 0,
            reloads: 0,
            exact: summary.exact,
        }
    }

    fn count(&self, counts: impl Fn(Inst) -> bool) -> u32 {
        self.function.insts.keys().filter(|inst| counts(*inst)).count() as u32
    }
}

/// A `COPY`, or one of the moves that it becomes after allocation.
fn is_copy(function: &Function, inst: Inst) -> bool {
    const MOVES: [&str; 4] = ["V_MOV_B", "S_MOV_B", "V_PK_MOV_B", "V_ACCVGPR_"];
    let name = &*function.opcode(inst).name;
    let reads_register = || {
        let source = function.operands(inst).get(if name.starts_with("V_PK") { 2 } else { 1 });
        source.is_some_and(|source| {
            matches!(source.kind, OperandKind::Virtual { .. } | OperandKind::Physical(_))
        })
    };
    function.is(inst, OpcodeFlags::COPY)
        || (MOVES.iter().any(|start| name.starts_with(start)) && !name.contains("dpp") && reads_register())
}
