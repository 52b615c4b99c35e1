//! A function against its limits: its spills and waves, what it needs, and what would change them.

mod lifting;
mod plan;
mod standing;
mod unknown;

pub use lifting::{Lifting, SgprLifting};
pub use plan::{Plan, next_step};
pub use standing::{Standing, llvm_waves};
pub use unknown::{Given, lacks_descriptor, waves_in_smallest_groups};
