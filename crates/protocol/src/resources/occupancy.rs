use serde::{Deserialize, Serialize};

use crate::wording::count;
use crate::{Bounds, Limiter, NextStep};

/// What a kernel holds. `sgprs` includes VCC and the other extras.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeldRegisters {
    pub vgprs: u32,
    pub agprs: u32,
    pub sgprs: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Axis {
    Vector,
    Scalar,
    Lds,
    WorkGroup,
}

impl Axis {
    pub fn title(self) -> &'static str {
        match self {
            Self::Vector => "Vector registers",
            Self::Scalar => "SGPRs",
            Self::Lds => "LDS bytes",
            Self::WorkGroup => "Work-group size",
        }
    }

    pub fn limiter(self) -> Limiter {
        match self {
            Self::Vector => Limiter::VectorRegisters,
            Self::Scalar => Limiter::ScalarRegisters,
            Self::Lds => Limiter::Lds,
            Self::WorkGroup => Limiter::WorkGroupSize,
        }
    }
}

/// The waves that one resource allows by itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Curve {
    pub axis: Axis,
    pub value: u32,
    pub waves: u32,
    /// The last value of each step with its waves, in rising order of value.
    pub steps: Vec<(u32, u32)>,
    /// How much more fits before the kernel loses a wave.
    pub headroom: Option<u32>,
    /// How much must go for the kernel's next wave, where this resource stands in its way.
    pub excess: Option<u32>,
    /// Set where the launch may add to `value`.
    pub is_open: bool,
}

impl Curve {
    pub fn show_value(&self) -> String {
        super::show_size(self.value, self.is_open)
    }

    /// "allows 2 waves, 46 over the next step" or "allows 8 waves, 10 to spare".
    pub fn sentence(&self) -> String {
        if self.is_open {
            return match self.headroom {
                Some(headroom) => format!("over {} costs a wave", self.value + headroom),
                None => format!("allows at most {}", count(self.waves, "wave")),
            };
        }
        let over = self.excess.map(|excess| format!(", {excess} over the next step"));
        let distance = over.or_else(|| self.headroom.map(|headroom| format!(", {headroom} to spare")));
        format!("allows {}{}", count(self.waves, "wave"), distance.unwrap_or_default())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OccupancyPanel {
    pub processor: String,
    pub wave_size: u32,
    pub wave_sizes: Vec<u32>,
    pub has_agprs: bool,
    pub registers: HeldRegisters,
    pub lds_bytes: u32,
    /// The ranges in force, defaults included.
    pub work_group_size: Bounds,
    pub waves_per_eu: Bounds,
    pub agpr_alloc: Option<Bounds>,
    /// The size that the waves are for. `None` where they are the best over all sizes.
    pub launch_size: Option<u32>,
    pub allocated_vgprs: u32,
    pub waves: u32,
    pub llvm_waves: u32,
    /// Set where something unknown may keep the waves lower.
    pub is_at_most: bool,
    pub max_waves: u32,
    pub limiter: Limiter,
    pub curves: Vec<Curve>,
    /// The waves once every curve's excess is gone.
    pub next_waves: Option<u32>,
    pub next_step: Option<NextStep>,
    /// What the allocator may use before it spills.
    pub vgpr_limit: u32,
    pub agpr_limit: u32,
    pub notes: Vec<String>,
}

impl OccupancyPanel {
    /// "2 of 8 waves, bound by vector registers".
    pub fn verdict(&self) -> String {
        let bound = if self.is_at_most { "at most " } else { "" };
        match self.waves {
            0 => format!("not one work-group fits, {}", self.limiter.describe()),
            waves => {
                format!("{bound}{waves} of {}, {}", count(self.max_waves, "wave"), self.limiter.describe())
            }
        }
    }

    pub fn allocator_limit(&self) -> String {
        let agprs =
            if self.has_agprs { format!(" and {}", count(self.agpr_limit, "AGPR")) } else { String::new() };
        format!("The allocator may use {}{agprs} before it spills.", count(self.vgpr_limit, "VGPR"))
    }
}
