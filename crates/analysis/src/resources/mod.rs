//! What a function takes from the hardware, as LLVM 22 counts it. `docs/resources.md` has the rules.

mod agprs;
mod allocation;
mod calls;
mod defs_only;
mod descriptor;
mod lane_holders;
mod own;
mod usage;

use lanescope_ir::Operand;
use lanescope_target::{PhysReg, RegFile};

pub use agprs::{AgprFacts, MayAddAgprs};
pub use allocation::{Role, has_assigned_sgprs, is_allocated, ranges_of, roles_at_peak};
pub use calls::{Call, CallGraph, Callee};
pub use defs_only::{Overrun, overruns};
pub use descriptor::{Claimed, Descriptor, Shortfall};
pub use lanescope_terms::Basis;
pub use own::{Count, Counts, Flags, Origin, is_entry, is_only_called};
pub use usage::{ModuleUsage, Usage, combined, shares_xnack};

pub(crate) fn in_file(operand: &Operand, file: RegFile) -> Option<PhysReg> {
    operand.physical().filter(|reg| reg.file() == file)
}
