//! What the hardware and LLVM 22 say about AMDGPU, independent of any one function.

mod availability;
mod budget;
mod class;
mod lanes;
mod launch;
mod mnemonic;
mod opcode;
mod physical;
mod processor;
mod residency;
mod subregister;
mod table;
mod types;

pub use budget::{Budget, RegisterCounts, descriptor_granule};
pub use class::{Bank, RegClass};
pub use lanes::LaneMask;
pub use lanescope_terms::Limiter;
pub use launch::{CallingConvention, Launch};
pub use mnemonic::Mnemonic;
pub use opcode::{OpcodeFacts, OpcodeFlags, OperandFacts, has_dpp_control};
pub use physical::{PhysReg, RegFile, Special};
pub use processor::{AgprFile, Processor, Target};
pub use residency::{Amount, Difference, Footprint, LaunchSize, Occupancy, Residency};
pub use subregister::SubReg;
pub use types::type_bits;
