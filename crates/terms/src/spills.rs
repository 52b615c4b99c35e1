//! Kinds and counts of spills.

use serde::{Deserialize, Serialize};

use crate::wording::count;

/// Where a spilled value waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SpillKind {
    /// A vector register, in scratch memory.
    Scratch,
    /// An SGPR, in one lane of a VGPR.
    Lane,
    /// A VGPR, in an AGPR.
    Agpr,
}

impl SpillKind {
    pub const ALL: [Self; 3] = [Self::Scratch, Self::Lane, Self::Agpr];

    pub fn describe(self) -> &'static str {
        match self {
            Self::Scratch => "To scratch",
            Self::Lane => "SGPRs to lanes",
            Self::Agpr => "VGPRs parked in AGPRs",
        }
    }
}

/// 32-bit registers moved, each instruction counted once however often it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpillCount {
    pub spilt: u32,
    pub reloaded: u32,
    /// The spills and reloads that are inside a loop.
    pub in_loops: u32,
    /// Of those, the spills.
    pub spilt_in_loops: u32,
}

impl SpillCount {
    /// "2 spills and 4 reloads in loops".
    pub fn loop_phrase(self) -> String {
        match (self.spilt_in_loops, self.in_loops - self.spilt_in_loops) {
            (0, 0) => "none in loops".into(),
            (spills, 0) => format!("{spills} in loops"),
            (0, reloads) => format!("{} in loops", count(reloads, "reload")),
            (spills, reloads) => {
                format!("{} and {} in loops", count(spills, "spill"), count(reloads, "reload"))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpillTotals {
    pub scratch: SpillCount,
    pub lane: SpillCount,
    pub agpr: SpillCount,
}

impl SpillTotals {
    pub fn of(mut self, kind: SpillKind) -> SpillCount {
        *self.of_mut(kind)
    }

    /// "To scratch: 14 registers spilled, 14 reloaded; 2 spills and 4 reloads in loops", if there are any.
    pub fn sentence(self, kind: SpillKind) -> Option<String> {
        let moved = Some(self.of(kind)).filter(|moved| *moved != SpillCount::default())?;
        let (out, back) = (count(moved.spilt, "register"), moved.reloaded);
        Some(match kind {
            SpillKind::Agpr => format!(
                "{}: {out} moved in, {back} out; {} of these moves in loops",
                kind.describe(),
                moved.in_loops
            ),
            _ => format!("{}: {out} spilled, {back} reloaded; {}", kind.describe(), moved.loop_phrase()),
        })
    }

    /// Of the two kinds that count as spills.
    pub fn reloads(self) -> u32 {
        self.scratch.reloaded + self.lane.reloaded
    }

    pub fn of_mut(&mut self, kind: SpillKind) -> &mut SpillCount {
        match kind {
            SpillKind::Scratch => &mut self.scratch,
            SpillKind::Lane => &mut self.lane,
            SpillKind::Agpr => &mut self.agpr,
        }
    }
}
