use serde::{Deserialize, Serialize};

use crate::Column;
use crate::explore::Bank;
use crate::wording::count;

/// Physical registers against instructions. Time is in instants, two to an instruction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RegisterMap {
    pub instructions: u32,
    /// VGPRs, AGPRs and SGPRs, without the files that the function leaves empty.
    pub files: Vec<FileMap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileMap {
    pub bank: Bank,
    pub peak_instant: u32,
    pub peak_line: u32,
    /// What each register that the wave is given does at the peak.
    pub roles: Vec<Role>,
    /// Register, first instant and the instant after the last, in that order.
    pub ranges: Column<[u32; 3]>,
}

/// Why a register is allocated, at the instant when most of its file is live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Live,
    Hole,
    Alignment,
    Reserved,
    Untouched,
    Extra,
    Rounding,
}

impl Role {
    const ALL: [Self; 7] = [
        Self::Live,
        Self::Hole,
        Self::Alignment,
        Self::Reserved,
        Self::Untouched,
        Self::Extra,
        Self::Rounding,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Hole => "in holes",
            Self::Alignment => "tuple alignment",
            Self::Reserved => "reserved",
            Self::Untouched => "untouched",
            Self::Extra => "extra",
            Self::Rounding => "rounding",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Live => "holds a value at the peak",
            Self::Hole => "free at the peak, in use elsewhere",
            Self::Alignment => "skipped so that the tuple above starts on a boundary",
            Self::Reserved => "set aside for the stack, spilled SGPRs or copies",
            Self::Untouched => "this function never touches it: a gap, an input or a callee's",
            Self::Extra => "VCC, XNACK or flat scratch",
            Self::Rounding => "rounding to the granule, or padding for waves-per-eu",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    pub role: Role,
    pub registers: u32,
}

impl FileMap {
    /// "256 VGPRs".
    pub fn title(&self) -> String {
        count(self.roles.len() as u32, self.bank.label())
    }

    /// `v12`.
    pub fn register_name(&self, index: u32) -> String {
        format!("{}{index}", self.bank.label()[..1].to_ascii_lowercase())
    }

    /// Whether the register holds a value at either half of an instruction.
    pub fn is_live(&self, index: u32, point: u32) -> bool {
        let next = self.ranges.partition_point(|[own, _, end]| (*own, *end) <= (index, 2 * point));
        self.ranges.get(next).is_some_and(|[own, start, _]| *own == index && *start <= 2 * point + 1)
    }

    /// How the allocation divides among the roles that occur in it.
    pub fn shares(&self) -> impl Iterator<Item = Share> {
        let share =
            |role| Share { role, registers: self.roles.iter().filter(|own| **own == role).count() as u32 };
        Role::ALL.into_iter().map(share).filter(|share| share.registers > 0)
    }
}
