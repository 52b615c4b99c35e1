//! Code whose order means more than its dependences show.

use lanescope_analysis::resources::{has_assigned_sgprs, is_allocated};
use lanescope_ir::{Function, Inst};

/// Instructions that only the last passes insert, and that speak of their neighbours by position.
const POSITIONAL: [&str; 3] = ["S_CLAUSE", "S_DELAY_ALU", "S_SET_VGPR_MSB"];
/// How waits and hazard nops begin. Before allocation these come from intrinsics.
const WAITS: [&str; 3] = ["S_WAIT", "S_NOP", "V_NOP"];

/// Why no instruction of a region may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedOrder {
    /// A new order would free no register. It could also open a hazard, and code that needed no
    /// nop does not show whether the pass that places them has run.
    Allocated,
    /// Each wait counts the loads above it, and each nop a distance.
    WaitsPlaced,
    /// `SCHED_GROUP_BARRIER` or `IGLP_OPT` asks for a pipeline, which is not built here.
    Pipeline,
}

impl FixedOrder {
    /// What fixes the order of a whole function.
    pub(crate) fn of_function(function: &Function) -> Option<Self> {
        let has_any = |starts: &[&str]| {
            let mut names = function.opcodes.values().map(|opcode| opcode.name.to_ascii_uppercase());
            names.any(|name| starts.iter().any(|start| name.starts_with(start)))
        };
        if has_any(&POSITIONAL) {
            Some(Self::WaitsPlaced)
        } else if is_allocated(function) || has_assigned_sgprs(function) {
            Some(if has_any(&WAITS) { Self::WaitsPlaced } else { Self::Allocated })
        } else {
            None
        }
    }

    /// A clause, without its full stop.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Allocated => "this code is allocated, so its registers force the order",
            Self::WaitsPlaced => {
                "waits or hazard nops are already placed, so they and the registers force the order"
            }
            Self::Pipeline => {
                "SCHED_GROUP_BARRIER or IGLP_OPT asks llc for a pipeline in this region, which a new order would undo"
            }
        }
    }

    /// Whole sentences: the reason, and how to get code that can be reordered.
    pub fn explain(self) -> String {
        let remedy = match self {
            Self::Allocated | Self::WaitsPlaced => {
                "Take the MIR earlier, with `llc -stop-before=machine-scheduler`."
            }
            Self::Pipeline => "Remove those hints to see how low the region can go.",
        };
        format!("The order is kept: {}. {remedy}", self.reason())
    }
}

pub(crate) fn asks_for_pipeline(function: &Function, inst: Inst) -> bool {
    matches!(&*function.opcode(inst).name, "IGLP_OPT" | "SCHED_GROUP_BARRIER")
}
