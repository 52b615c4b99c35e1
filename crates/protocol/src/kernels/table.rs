use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Comparing, KernelId, Plot};
use crate::difference::Status;
use crate::wording::count;
use crate::workspace::BuildId;
use crate::{Error, Limiter};

/// What matters most comes first, where a narrow window shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum Column {
    Name,
    Label,
    Change,
    Waves,
    Limiter,
    Vector,
    Spills,
    Scratch,
    Lds,
    Vgprs,
    Agprs,
    Sgprs,
    SgprSpills,
    Processor,
    From,
}

impl Column {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn heading(self) -> &'static str {
        self.words().0
    }

    pub fn describe(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Name => ("Function", "The part of its name that differs from the others"),
            Self::Change => ("Change", "Better or worse only if no figure moved the other way"),
            Self::Label => ("Label", "What tells it from its namesakes"),
            Self::Processor => ("Processor", "What it was compiled for"),
            Self::Vector => ("Vector", "Vector registers: VGPRs and AGPRs together"),
            Self::Vgprs => ("VGPRs", "Architectural vector registers"),
            Self::Agprs => ("AGPRs", "Accumulation registers"),
            Self::Sgprs => ("SGPRs", "Scalar registers, with VCC and the other extras"),
            Self::Spills => ("Spills", "Vector registers spilled; before allocation, those over the limit"),
            Self::SgprSpills => ("SGPR spills", "SGPRs spilled; before allocation, those over the limit"),
            Self::Scratch => ("Scratch", "Bytes for each work-item"),
            Self::Lds => ("LDS", "Bytes for each work-group"),
            Self::Waves => ("Waves", "Occupancy: waves on each SIMD"),
            Self::Limiter => ("Limiter", "What keeps it from more waves"),
            Self::From => ("From", "Its file or folder"),
        }
    }

    pub fn is_figure(self) -> bool {
        !matches!(
            self,
            Self::Name | Self::Change | Self::Label | Self::Processor | Self::Limiter | Self::From
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heading {
    pub column: Column,
    /// Enough characters for its cell in any row.
    pub width: u32,
}

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Spilling {
    Vector,
    /// Before allocation, its pressure is over the allocator's limit.
    WouldSpill,
    Callee,
    /// A report gives scratch, but no count of spills.
    Possibly,
    Sgprs,
    WouldSpillSgprs,
}

impl Spilling {
    pub fn words(self) -> &'static str {
        match self {
            Self::Vector => "spills",
            Self::WouldSpill => "would spill",
            Self::Callee => "callee spills",
            Self::Possibly => "may spill",
            Self::Sgprs => "spills SGPRs",
            Self::WouldSpillSgprs => "would spill SGPRs",
        }
    }
}

/// A function or, in a comparison, a pair.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row {
    /// The new one of a pair, or the only one.
    pub kernel: KernelId,
    /// The old one, where there are both.
    pub old: Option<KernelId>,
    /// The whole demangled name.
    pub name: String,
    pub path: String,
    /// Set where it, and any partner, has instructions to show.
    pub has_code: bool,
    pub spilling: Option<Spilling>,
    pub status: Option<Status>,
    /// One for each of [`Column::ALL`].
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn kernels(&self) -> impl Iterator<Item = &KernelId> {
        [&self.kernel].into_iter().chain(&self.old)
    }

    pub fn cell(&self, column: Column) -> &Cell {
        &self.cells[column as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    pub text: String,
    /// What it was, where that differs.
    pub old: Option<String>,
    pub trend: Option<Trend>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Trend {
    Better,
    Worse,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// Those that say something in some row, listed or not.
    pub headings: Vec<Heading>,
    /// The longest mark of spilling, in characters.
    pub mark_width: u32,
    pub tally: Tally,
    /// Never `Automatic`.
    pub comparing: Comparing,
    /// What there is to filter by. Long lists are cut.
    pub processors: Vec<String>,
    pub limiters: Vec<Limiter>,
    /// The oldest first.
    pub folders: Vec<String>,
    pub has_both_roles: bool,
    /// The first few of [`Tally::unread`].
    pub unread: Vec<Unread>,
    pub plot: Plot,
}

/// A build with an error. Functions that could still be read have rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    pub build: BuildId,
    pub error: Error,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub total: u32,
    /// The rows that pass the filter. The counts below are of these.
    pub listed: u32,
    pub spilling: u32,
    /// The gravest first, without those that no row has.
    pub statuses: Vec<(Status, u32)>,
    /// Builds, whatever the filter.
    pub unread: u32,
}

impl Tally {
    /// "3 of 16 functions · 2 spilling · 1 worse · 2 same".
    pub fn sentence(&self) -> String {
        let listed = if self.listed < self.total { format!("{} of ", self.listed) } else { String::new() };
        let mut parts = vec![listed + &count(self.total, "function")];
        parts.extend((self.spilling > 0).then(|| format!("{} spilling", self.spilling)));
        parts.extend(self.statuses.iter().map(|(status, rows)| format!("{rows} {}", status.word())));
        parts.join(" · ")
    }
}
