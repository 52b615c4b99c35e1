//! What each line of the author's source costs.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourcePlace {
    /// The path that the input gives.
    pub file: String,
    /// Zero takes what has no line.
    pub line: u32,
}

impl SourcePlace {
    /// "attn.py:19 res".
    pub fn with_variable(&self, variable: Option<&str>) -> String {
        variable.map_or_else(|| self.to_string(), |name| format!("{self} {name}"))
    }
}

/// "attn.py:19".
impl fmt::Display for SourcePlace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => out.write_str("no source line"),
            line => write!(out, "{}:{line}", file_name(&self.file)),
        }
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// How many parts two paths end in alike. Zero unless their files have one name.
pub fn shared_suffix(one: &str, other: &str) -> usize {
    one.rsplit('/').zip(other.rsplit('/')).take_while(|(one, other)| one == other && !one.is_empty()).count()
}

/// Over a function's lines, each count sums to the function's, and the highest demand is the function's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
    /// Those that its values are named after, the costliest first.
    pub variables: Vec<String>,
    /// Set where it holds or spills vector values that were made with no line, and that it is the first to touch.
    pub inferred: bool,
    pub instructions: u32,
    /// The deepest loop that it runs in.
    pub loop_depth: u32,
    /// The highest while it runs, with what is spilled.
    pub demand: u32,
    pub sgpr_demand: u32,
    /// The line of the input where that is or, if nothing of it runs, where its first value is made.
    pub listing_line: Option<u32>,
    /// The vector registers that its values hold at the function's peak, and those of them that are spilled there.
    pub held: u32,
    pub held_spilled: u32,
    pub sgprs_held: u32,
    /// Of its values, in 32-bit registers.
    pub vgpr_spills: u32,
    pub vgpr_reloads: u32,
    pub sgpr_spills: u32,
    pub sgpr_reloads: u32,
    /// The vector ones again, the shallowest first.
    pub by_loop_depth: Vec<SpillsAtDepth>,
    /// Of its vector values, the largest first.
    pub lifetimes: Vec<Lifetime>,
    /// The part of all this that comes from each line that it inlined.
    pub inlined: Vec<SourceLine>,
}

impl SourceLine {
    pub fn place(&self) -> SourcePlace {
        SourcePlace { file: self.file.clone(), line: self.line }
    }

    pub fn title(&self) -> String {
        self.place().with_variable(self.variables.first().map(String::as_str))
    }

    pub fn in_loops(&self) -> SpillsAtDepth {
        let mut sum = SpillsAtDepth { loop_depth: 1, ..SpillsAtDepth::default() };
        for own in self.by_loop_depth.iter().filter(|own| own.loop_depth > 0) {
            sum.vgpr_spills += own.vgpr_spills;
            sum.vgpr_reloads += own.vgpr_reloads;
        }
        sum
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpillsAtDepth {
    pub loop_depth: u32,
    pub vgpr_spills: u32,
    pub vgpr_reloads: u32,
}

/// The values of one source line that are last used on the same line of its file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lifetime {
    /// The most that they hold at once.
    pub registers: u32,
    pub is_spilled: bool,
    /// The lines that read them, in order.
    pub uses: Vec<u32>,
    /// The last of those or, where a loop needs them again on its next trip, the loop's last line.
    pub until: u32,
    /// Whether they are live all through a loop.
    pub spans_loop: bool,
}
