//! Two builds of a module, compared.

use serde::{Deserialize, Serialize};

use crate::Resource;
use crate::figures::Figures;
use crate::source::{SourcePlace, largest_shares};
use crate::wording::{self, count};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionChange {
    pub name: String,
    /// `None` unless the name is a mangled one.
    pub demangled: Option<String>,
    /// Of the new build, or of the old if only that has the function. Empty where the files are not named.
    pub path: String,
    pub old_path: Option<String>,
    /// Tells it from its namesakes.
    pub label: String,
    /// `None` for a function that only the other build has.
    pub old: Option<Figures>,
    pub new: Option<Figures>,
    /// `None` unless both builds have its code.
    #[serde(rename = "inferred")]
    pub difference: Option<Difference>,
}

impl FunctionChange {
    pub fn title(&self) -> &str {
        self.demangled.as_ref().unwrap_or(&self.name)
    }

    pub fn is_unchanged(&self) -> bool {
        self.old == self.new && self.difference.as_ref().is_none_or(Difference::is_empty)
    }

    pub fn status(&self) -> Status {
        let (Some(old), Some(new)) = (&self.old, &self.new) else {
            return if self.old.is_none() { Status::Added } else { Status::Removed };
        };
        match Status::between(old, new) {
            Status::Same if !self.is_unchanged() => Status::Changed,
            status => status,
        }
    }
}

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Status {
    Worse,
    Mixed,
    Better,
    Changed,
    Added,
    Removed,
    Same,
}

impl Status {
    /// It is better or worse only if no figure of its resources moved the other way.
    pub fn between(old: &Figures, new: &Figures) -> Self {
        let costs = |figures: &Figures| {
            let Figures { total_vgprs, agprs, sgprs, vgpr_spills, sgpr_spills, scratch_bytes, .. } = *figures;
            let lost_waves = figures.occupancy.map(|waves| u32::MAX - waves);
            [
                lost_waves,
                total_vgprs,
                agprs,
                sgprs,
                vgpr_spills,
                sgpr_spills,
                scratch_bytes,
                Some(figures.excess),
                Some(figures.sgpr_excess),
                figures.dynamic_stack.map(u32::from),
            ]
        };
        let mut moves = costs(old).into_iter().zip(costs(new)).filter_map(|(old, new)| old.zip(new));
        match (moves.clone().any(|(old, new)| new > old), moves.any(|(old, new)| new < old)) {
            (true, true) => Self::Mixed,
            (true, false) => Self::Worse,
            (false, true) => Self::Better,
            (false, false) if old == new => Self::Same,
            (false, false) => Self::Changed,
        }
    }

    pub fn word(self) -> &'static str {
        ["worse", "mixed", "better", "changed", "added", "removed", "same"][self as usize]
    }
}

/// All of it rests on a match by structure, which is an inference.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    /// Instructions.
    pub added: u32,
    pub removed: u32,
    pub changed: u32,
    pub moved: u32,
    pub blocks_added: u32,
    pub blocks_removed: u32,
    /// For vector registers, and for SGPRs if their peak rose. Left out where no value is to blame.
    pub blame: Vec<Blame>,
    /// For the old build and the new: "64 from attn.py:19, 32 from :20".
    pub spilled_from: [Option<String>; 2],
}

impl Difference {
    pub fn is_empty(&self) -> bool {
        *self == Self { spilled_from: self.spilled_from.clone(), ..Self::default() }
    }

    /// A sentence for each build that spills from known lines.
    pub fn spill_sentences(&self) -> impl Iterator<Item = String> {
        let sides = ["Old", "New"].into_iter().zip(&self.spilled_from);
        sides.filter_map(|(side, lines)| Some(format!("{side} spills: {}", lines.as_ref()?)))
    }

    /// "3 instructions added, 1 moved".
    pub fn sentence(&self) -> String {
        let fates = [
            (self.added, "added"),
            (self.removed, "removed"),
            (self.changed, "changed"),
            (self.moved, "moved"),
        ];
        let instructions =
            fates.into_iter().filter(|(number, _)| *number > 0).enumerate().map(|(index, (number, fate))| {
                format!(
                    "{} {fate}",
                    if index == 0 { count(number, "instruction") } else { number.to_string() }
                )
            });
        let blocks = [(self.blocks_added, "added"), (self.blocks_removed, "removed")];
        let blocks = blocks.into_iter().filter(|(number, _)| *number > 0);
        let parts: Vec<String> = instructions
            .chain(blocks.map(|(number, fate)| format!("{} {fate}", count(number, "block"))))
            .collect();
        if parts.is_empty() {
            "no instruction changed, but for names and liveness flags".into()
        } else {
            parts.join(", ")
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blame {
    pub resource: Resource,
    /// The new peak, its line, and the line of that place in the old build.
    pub peak: u32,
    pub line: u32,
    pub old_line: Option<u32>,
    /// Values that hold more registers there than they did, most first.
    pub newly_live: Vec<ValueShift>,
    /// The registers there that other values gave up.
    pub released: u32,
    /// Most first.
    pub longer: Vec<ValueShift>,
}

impl Blame {
    pub fn newly_live_sentence(&self) -> String {
        let registers = self.newly_live.iter().map(|value| value.more_registers).sum();
        let released =
            if self.released > 0 { format!("; others gave up {}", self.released) } else { String::new() };
        let shares = self
            .newly_live
            .iter()
            .filter_map(|value| Some((value.source.clone()?, value.more_registers, "")));
        let source =
            largest_shares(shares).map(|phrase| format!("{}; in all, ", phrase.text)).unwrap_or_default();
        format!(
            "Newly live at the peak of {}, line {}: {source}{} in {}{released}",
            self.peak,
            self.line,
            count(registers, self.resource.noun()),
            count(self.newly_live.len() as u32, "value")
        )
    }

    pub fn longer_sentence(&self) -> String {
        let noun = if self.resource == Resource::Vector { "vector value" } else { "scalar value" };
        format!("Live for longer: {}", count(self.longer.len() as u32, noun))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueShift {
    pub register: String,
    /// `None`, as the old length is, for a value that the old build does not have.
    pub old_register: Option<String>,
    /// What selects it in each build.
    pub id: String,
    pub old_id: Option<String>,
    /// At the peak.
    pub more_registers: u32,
    /// In instructions.
    pub length: u32,
    pub old_length: Option<u32>,
    /// Of its first definition. `None` for an argument.
    pub line: Option<u32>,
    pub opcode: Option<String>,
    /// The source line that made it, and what it is called there.
    pub source: Option<SourcePlace>,
    pub variable: Option<String>,
}

impl ValueShift {
    /// For [`Self::name`], [`Self::more`], [`Self::lengths`] and [`Self::definition`].
    pub const HEADINGS: [&str; 4] = ["Value", "At the peak", "Length", "Defined by"];

    pub fn selection(&self, in_new: bool) -> Option<String> {
        if in_new { Some(self.id.clone()) } else { self.old_id.clone() }
    }

    pub fn more(&self) -> String {
        if self.more_registers > 0 { format!("+{}", self.more_registers) } else { String::new() }
    }

    /// "%12", or "%12 (was %9)".
    pub fn name(&self) -> String {
        let name = wording::register(&self.register);
        match &self.old_register {
            Some(old) if *old != self.register => format!("{name} (was {})", wording::register(old)),
            Some(_) => name,
            None => format!("{name} (new)"),
        }
    }

    pub fn lengths(&self) -> String {
        self.old_length.map_or_else(String::new, |old| format!("{old} → ")) + &self.length.to_string()
    }

    pub fn definition(&self) -> String {
        self.source_title().map_or_else(String::new, |title| title + " · ") + &self.instruction()
    }

    pub fn source_title(&self) -> Option<String> {
        Some(self.source.as_ref()?.with_variable(self.variable.as_deref()))
    }

    pub fn instruction(&self) -> String {
        let written = self.opcode.as_ref().zip(self.line);
        written.map_or_else(|| "an argument".into(), |(opcode, line)| format!("{opcode}, line {line}"))
    }
}
