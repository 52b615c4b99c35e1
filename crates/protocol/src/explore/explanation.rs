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
    SpilledSgprs,
}

impl Origin {
    pub const ALL: [Self; 10] = [
        Self::Accumulator,
        Self::LdsRead,
        Self::GlobalLoad,
        Self::Address,
        Self::Computed,
        Self::CompareMask,
        Self::Argument,
        Self::Constant,
        Self::Copy,
        Self::SpilledSgprs,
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
            Self::SpilledSgprs => "holds spilled SGPRs",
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
    /// The demand: the sum of the values' costs, and of each grouping.
    pub registers: u32,
    /// The part of it that is in scratch or, of SGPRs, in lanes.
    pub spilled: u32,
    /// Costliest first.
    pub values: Vec<LiveValue>,
    /// Where VGPRs and AGPRs have a file each, all else here is of the fuller. These are the other's values.
    pub other_file: Vec<LiveValue>,
    pub by_origin: Vec<Group>,
    pub by_role: Vec<Group>,
    /// Empty where the input has no debug locations.
    pub by_source: Vec<Group>,
    /// Every part of the function that is over its goal's ceiling.
    pub stretches: Vec<Stretch>,
    /// Best first. No value is in two items, so their savings add.
    pub advice: Vec<Advice>,
    /// Of the whole function: the deepest loops first, then the most registers.
    pub loop_copies: Vec<LoopCopies>,
}

impl Explanation {
    /// "520 vector registers live at line 2210, as it reads".
    pub fn heading(&self) -> String {
        let half = if self.after_writing { "once it has written" } else { "as it reads" };
        let spilled =
            if self.spilled > 0 { format!(", {} of them spilled", self.spilled) } else { String::new() };
        format!(
            "{} live at line {}, {half}{spilled}",
            count(self.registers, self.resource.noun()),
            self.at.line
        )
    }

    /// Stands for [`Self::other_file`], whose values follow [`Self::values`] in its indexes.
    pub fn other_file_group(&self) -> Option<Group> {
        let bank = if self.other_file.first()?.bank == Bank::Agpr { "AGPRs" } else { "VGPRs" };
        Some(Group {
            label: format!("{bank}, in a file of their own"),
            registers: self.other_file.iter().map(|value| value.cost).sum(),
            spilled: self.other_file.iter().map(|value| value.spilled).sum(),
            made_in_loop: None,
            values: (self.values.len() as u32..).take(self.other_file.len()).collect(),
        })
    }

    pub fn value(&self, index: u32) -> Option<&LiveValue> {
        self.values.iter().chain(&self.other_file).nth(index as usize)
    }
}

/// Copies in one loop that have one cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopCopies {
    /// Whether they go between AGPRs and VGPRs.
    pub cross_banks: bool,
    /// In 32-bit registers, on each trip.
    pub registers: u32,
    /// Of the loop's first block.
    pub loop_line: u32,
    pub loop_depth: u32,
    pub cause: String,
    /// The first instruction that the cause lies with.
    pub cause_line: Option<u32>,
    pub lines: Vec<u32>,
}

impl LoopCopies {
    /// What follows the count: "AGPR moves".
    pub fn noun(&self) -> &'static str {
        match (self.cross_banks, self.registers) {
            (true, 1) => "AGPR move",
            (true, _) => "AGPR moves",
            (false, 1) => "copy",
            (false, _) => "copies",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveValue {
    /// As the input writes it. In allocated code, several values may have one name.
    pub register: String,
    /// What selects it: the name and, for physical registers, `@` and the line of its first write.
    pub id: String,
    pub class: String,
    pub bank: Bank,
    #[serde(with = "crate::lanes::hexadecimal")]
    pub lanes: u64,
    #[serde(with = "crate::lanes::hexadecimal")]
    pub class_lanes: u64,
    pub cost: u32,
    /// The part of the cost that is spilled, and the part that is parked in AGPRs.
    pub spilled: u32,
    pub parked: u32,
    /// Those of most of its registers. The groupings go by each register's own.
    pub origin: Origin,
    pub role: Role,
    /// The lines of the writes that reach the cursor: the last few up to it.
    pub defs: Vec<u32>,
    pub def_count: u32,
    /// The line that really made it, behind any copies.
    pub made_at: Option<u32>,
    pub next_use: Option<u32>,
    /// The number of instructions at which it is live.
    pub length: u32,
    /// `file:line`.
    pub source: Option<String>,
    /// What the source calls it.
    pub variable: Option<String>,
}

impl LiveValue {
    /// Where it is, in a word or two: "VGPR", "spilled", "4 parked".
    pub fn place(&self) -> String {
        match (self.spilled, self.parked) {
            (0, 0) => self.bank.label().into(),
            (spilled, _) if spilled == self.cost => "spilled".into(),
            (_, parked) if parked == self.cost => "parked".into(),
            (0, parked) => format!("{parked} parked"),
            (spilled, _) => format!("{spilled} spilled"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub label: String,
    pub registers: u32,
    pub spilled: u32,
    /// Of those, how many were made inside the enclosing loop. `None` outside loops.
    pub made_in_loop: Option<u32>,
    /// Indexes into [`Explanation::values`].
    pub values: Vec<u32>,
}

impl Group {
    /// "outside the loop, 40 spilled", if there is anything to say.
    pub fn remark(&self) -> Option<String> {
        let spilled = (self.spilled > 0).then(|| format!("{} spilled", self.spilled));
        self.whence().into_iter().chain(spilled).reduce(|first, second| format!("{first}, {second}"))
    }

    /// Where its values were made, if the cursor is in a loop.
    fn whence(&self) -> Option<String> {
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
    /// The function's highest demand with this item alone applied.
    pub peak_after: u32,
    pub peak_after_line: u32,
    /// "64 from attn.py:19, 32 from :20".
    pub source: Option<String>,
    pub values: Vec<ValueAdvice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueAdvice {
    pub register: String,
    pub id: String,
    pub registers: u32,
    pub line: u32,
}

impl Advice {
    pub fn title(&self) -> String {
        let values = self.values.len() as u32;
        let action = match self.remedy {
            Remedy::Recompute => format!("Recompute {} at the next use", count(values, "cheap value")),
            Remedy::LoadLater => format!("Issue {} nearer to the first use", count(values, "load")),
            Remedy::MoveIdle => format!("Move {} out of the way", count(values, "idle value")),
            Remedy::SplitTuple => format!("Copy the live lanes out of {}", count(values, "tuple")),
        };
        match &self.source {
            Some(source) => format!("{action} (registers: {source})"),
            None => action,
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
