use serde::{Deserialize, Serialize};

use super::Bank;
use crate::wording::{count, lines};
use crate::{Place, Resource};

/// Where a value really came from, behind any copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Accumulator,
    LdsRead,
    GlobalLoad,
    Address,
    Computed,
    CompareMask,
    Argument,
    Constant,
    Copy,
}

impl Origin {
    pub const ALL: [Self; 9] = [
        Self::Accumulator,
        Self::LdsRead,
        Self::GlobalLoad,
        Self::Address,
        Self::Computed,
        Self::CompareMask,
        Self::Argument,
        Self::Constant,
        Self::Copy,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Accumulator => "matrix accumulator",
            Self::LdsRead => "LDS read",
            Self::GlobalLoad => "global or buffer load",
            Self::Address => "address",
            Self::Computed => "computed",
            Self::CompareMask => "compare mask",
            Self::Argument => "argument",
            Self::Constant => "constant",
            Self::Copy => "copy or undefined",
        }
    }
}

/// What a value does for the innermost loop round the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    PassesThrough,
    Invariant,
    Carried,
    Temporary,
    OutsideLoops,
}

impl Role {
    pub fn label(self) -> &'static str {
        match self {
            Self::PassesThrough => "passes through unused",
            Self::Invariant => "invariant",
            Self::Carried => "carried",
            Self::Temporary => "temporary",
            Self::OutsideLoops => "not in a loop",
        }
    }
}

/// What is live at one instruction, and what could be done about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub at: Place,
    pub instruction: String,
    pub resource: Resource,
    /// True where the figure is that after the instruction has written its results.
    pub after_writing: bool,
    /// The sum of the values' costs, and of each grouping.
    pub registers: u32,
    /// Costliest first.
    pub values: Vec<LiveValue>,
    pub by_origin: Vec<Group>,
    pub by_role: Vec<Group>,
    /// Empty where the input has no debug locations.
    pub by_source: Vec<Group>,
    /// Every part of the function that is over its goal's ceiling.
    pub stretches: Vec<Stretch>,
    /// Best first. No value is in two items, so their savings add.
    pub advice: Vec<Advice>,
}

impl Explanation {
    /// "520 vector registers live at line 2210, as it reads".
    pub fn heading(&self) -> String {
        let half = if self.after_writing { "once it has written" } else { "as it reads" };
        format!("{} live at line {}, {half}", count(self.registers, self.resource.noun()), self.at.line)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveValue {
    pub register: String,
    pub class: String,
    pub bank: Bank,
    #[serde(with = "crate::lanes::hexadecimal")]
    pub lanes: u64,
    #[serde(with = "crate::lanes::hexadecimal")]
    pub class_lanes: u64,
    pub cost: u32,
    pub origin: Origin,
    pub role: Role,
    /// The lines that write it: the last few up to the cursor.
    pub defs: Vec<u32>,
    pub def_count: u32,
    /// The line that really made it, behind any copies.
    pub made_at: Option<u32>,
    pub next_use: Option<u32>,
    /// The number of instructions at which it is live.
    pub length: u32,
    /// `file:line`.
    pub source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub label: String,
    pub registers: u32,
    /// Of those, how many were made inside the enclosing loop. `None` outside loops.
    pub made_in_loop: Option<u32>,
    /// Indexes into [`Explanation::values`].
    pub values: Vec<u32>,
}

impl Group {
    /// Where its values were made, if the cursor is in a loop.
    pub fn whence(&self) -> Option<String> {
        Some(match self.made_in_loop? {
            0 => "outside the loop".into(),
            inside if inside == self.registers => "in the loop".into(),
            inside => format!("{inside} in the loop"),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    pub first: Place,
    pub last: Place,
    pub highest: Place,
    pub peak: u32,
    pub over_by: u32,
}

impl Stretch {
    pub fn describe(&self) -> String {
        format!(
            "{}: up to {} over, at line {}",
            lines(self.first.line, self.last.line),
            self.over_by,
            self.highest.line
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    Recompute,
    LoadLater,
    MoveIdle,
    SplitTuple,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    pub remedy: Remedy,
    /// An estimate of pressure at this instruction, not of the allocator's result.
    pub frees: u32,
    /// The function's peak with this item alone applied.
    pub peak_after: u32,
    pub peak_after_line: u32,
    pub values: Vec<ValueAdvice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueAdvice {
    pub register: String,
    pub registers: u32,
    pub line: u32,
}

impl Advice {
    pub fn title(&self) -> String {
        let values = self.values.len() as u32;
        match self.remedy {
            Remedy::Recompute => format!("Recompute {} at the next use", count(values, "cheap value")),
            Remedy::LoadLater => format!("Issue {} nearer to the first use", count(values, "load")),
            Remedy::MoveIdle => format!("Move {} out of the way", count(values, "idle value")),
            Remedy::SplitTuple => format!("Copy the live lanes out of {}", count(values, "tuple")),
        }
    }

    pub fn reason(&self) -> &'static str {
        match self.remedy {
            Remedy::Recompute => "Each is one instruction on inputs that are live anyway.",
            Remedy::LoadLater => {
                "They wait long for a reader. Latency, stores and barriers may limit the move."
            }
            Remedy::MoveIdle => {
                "Nothing near here touches them: make them later, use them sooner, or park them in LDS."
            }
            Remedy::SplitTuple => {
                "Pressure counts only their live lanes, but the allocator must place each tuple whole."
            }
        }
    }

    pub fn estimate(&self) -> String {
        if self.remedy == Remedy::SplitTuple {
            return format!("Up to {} beyond the pressure shown.", count(self.frees, "register"));
        }
        let Self { frees, peak_after, peak_after_line, .. } = self;
        format!(
            "Pressure here would fall by about {frees}, leaving a peak of about {peak_after} at line {peak_after_line}."
        )
    }
}
