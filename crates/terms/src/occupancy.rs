//! What bounds a function's waves, and what leaves them in doubt.

use serde::{Deserialize, Serialize};

/// What stands between a function and one more wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limiter {
    /// The SIMD has no more wave slots.
    Hardware,
    VectorRegisters,
    ScalarRegisters,
    Lds,
    WorkGroupSize,
    /// The maximum of `amdgpu-waves-per-eu`, which pads the register counts.
    WavesPerEu,
    /// Something that the compiler knew and its report leaves out.
    Reported,
}

impl Limiter {
    /// For a column or a menu.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hardware => "hardware",
            Self::VectorRegisters => "registers",
            Self::ScalarRegisters => "SGPRs",
            Self::Lds => "LDS",
            Self::WorkGroupSize => "work-group",
            Self::WavesPerEu => "waves-per-eu",
            Self::Reported => "as reported",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Hardware => "the hardware maximum",
            Self::VectorRegisters => "bound by vector registers",
            Self::ScalarRegisters => "bound by SGPRs",
            Self::Lds => "bound by LDS",
            Self::WorkGroupSize => "bound by the work-group size",
            Self::WavesPerEu => "capped by amdgpu-waves-per-eu",
            Self::Reported => "as reported",
        }
    }
}

/// Something that the input does not give, and that could only lower the occupancy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unknown {
    LdsSize,
    WaveSize,
    WorkGroupSize,
    /// The registers of a function that it calls.
    Callees,
}

impl Unknown {
    pub fn name(self) -> &'static str {
        match self {
            Self::LdsSize => "LDS size",
            Self::WaveSize => "wave size",
            Self::WorkGroupSize => "work-group size",
            Self::Callees => "callees",
        }
    }

    /// Why it is unknown, and how to give it.
    pub fn advice(self) -> &'static str {
        match self {
            Self::LdsSize => {
                "The input does not give the whole size of its LDS, which may be set at launch. \
                 Give it with --lds BYTES, or in Resources; Triton has it in kernel.metadata.shared."
            }
            Self::WorkGroupSize => {
                "The input does not give the work-group size, so the best for its LDS is taken. \
                 Give it with --work-group-size, or in Resources."
            }
            Self::WaveSize => {
                "The input does not show its wave size, so wave32 is taken. Give it with --wave-size, or in the toolbar."
            }
            Self::Callees => "It calls code that is not in the input, which may hold more registers.",
        }
    }
}
