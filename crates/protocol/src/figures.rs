//! What is compared between passes, between builds, and against a budget.

use serde::{Deserialize, Serialize};

use crate::Banks;
use crate::resources::Basis;

/// The optional ones are those of [`crate::resources::ResourceReport`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figures {
    pub basis: Basis,
    /// False where some of the text was not understood.
    pub exact: bool,
    pub peak: Banks,
    pub peak_vector: u32,
    /// Before allocation, how many vector registers the pressure is above the allocator's limit.
    pub excess: u32,
    #[serde(default)]
    pub sgpr_excess: u32,
    pub instructions: u32,
    pub copies: u32,
    /// In 32-bit registers, as the spills are.
    pub reloads: u32,
    /// From the registers held where the code is allocated, and from the pressure before that.
    pub occupancy: Option<u32>,
    #[serde(default)]
    pub llvm_occupancy: Option<u32>,
    /// Set where an unknown LDS size, wave size or callee may keep the occupancy lower.
    #[serde(default)]
    pub occupancy_is_at_most: bool,
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    pub total_vgprs: Option<u32>,
    pub sgprs: Option<u32>,
    pub scratch_bytes: Option<u32>,
    /// Whether the stack may grow past `scratch_bytes`. Only a baseline of release 0.1 does not say.
    #[serde(default)]
    pub dynamic_stack: Option<bool>,
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
}

impl Figures {
    pub fn is_allocated(&self) -> bool {
        self.basis == Basis::Allocated
    }

    /// Before allocation the counts stop at the allocator's limits. These go on to the whole pressure.
    pub fn uncapped(&self) -> Self {
        let agprs = if self.basis == Basis::Pressure { self.peak.agpr } else { 0 };
        Self {
            total_vgprs: self.total_vgprs.map(|total| total.saturating_add(self.excess)),
            sgprs: self.sgprs.map(|sgprs| sgprs.saturating_add(self.sgpr_excess)),
            agprs: self.agprs.map(|capped| capped.max(agprs)),
            ..*self
        }
    }

    /// What stands before a figure that is a guess or an upper bound.
    pub fn mark(&self, metric: Metric) -> &'static str {
        match metric {
            _ if !self.exact => "~",
            Metric::Occupancy if self.occupancy_is_at_most => "≤",
            _ => "",
        }
    }

    /// Of both kinds.
    pub fn spills(&self) -> u32 {
        Metric::Spills.of(self).unwrap_or(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Occupancy,
    VectorRegisters,
    Agprs,
    Sgprs,
    Spills,
    Scratch,
    PeakVector,
    Instructions,
    Copies,
}

impl Metric {
    /// Those that a budget or a baseline holds a function to.
    pub const CHECKED: [Self; 6] =
        [Self::Occupancy, Self::VectorRegisters, Self::Agprs, Self::Sgprs, Self::Spills, Self::Scratch];
    pub const ALL: [Self; 9] = [
        Self::Occupancy,
        Self::VectorRegisters,
        Self::Agprs,
        Self::Sgprs,
        Self::Spills,
        Self::Scratch,
        Self::PeakVector,
        Self::Instructions,
        Self::Copies,
    ];

    pub fn heading(self) -> &'static str {
        ["Waves", "Vector", "AGPRs", "SGPRs", "Spills", "Scratch", "Peak", "Instructions", "Copies"]
            [self as usize]
    }

    /// In the singular.
    pub fn noun(self) -> &'static str {
        let nouns = [
            "wave",
            "vector register",
            "AGPR",
            "SGPR",
            "spilled register",
            "scratch byte",
            "live vector register",
            "instruction",
            "copy instruction",
        ];
        nouns[self as usize]
    }

    /// `None` where the input does not give it.
    pub fn of(self, figures: &Figures) -> Option<u32> {
        let from_code = |figure| (figures.basis != Basis::Reported).then_some(figure);
        match self {
            Self::Occupancy => figures.occupancy,
            Self::VectorRegisters => figures.total_vgprs,
            Self::Agprs => figures.agprs,
            Self::Sgprs => figures.sgprs,
            Self::Spills => {
                figures.vgpr_spills.into_iter().chain(figures.sgpr_spills).reduce(u32::saturating_add)
            }
            Self::Scratch => figures.scratch_bytes,
            Self::PeakVector => from_code(figures.peak_vector),
            Self::Instructions => from_code(figures.instructions),
            Self::Copies => from_code(figures.copies),
        }
    }

    pub fn is_worse(self, old: u32, new: u32) -> bool {
        if self == Self::Occupancy { new < old } else { new > old }
    }

    /// "231" or, where the two differ, "129 → 231". A side without a function is left out.
    pub fn show(self, old: Option<&Figures>, new: Option<&Figures>) -> String {
        let show = |figures: &Figures| match self.of(figures) {
            Some(figure) if self == Self::Scratch && figures.dynamic_stack == Some(true) => {
                format!("{}{figure}+", figures.mark(self))
            }
            Some(figure) => format!("{}{figure}", figures.mark(self)),
            None => "–".into(),
        };
        match (old.map(show), new.map(show)) {
            (Some(old), Some(new)) if old != new => format!("{old} → {new}"),
            (old, new) => new.or(old).unwrap_or_default(),
        }
    }
}
