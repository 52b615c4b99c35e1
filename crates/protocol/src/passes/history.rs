//! One function's way through the passes of a log.

use serde::{Deserialize, Serialize};

use crate::TargetReport;
use crate::figures::{Figures, Metric};
use crate::wording::count;

/// When a dump was printed, relative to its pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    Before,
    #[default]
    After,
    During,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    #[default]
    Ssa,
    OutOfSsa,
    /// From the first allocator run to the last: virtual and physical registers mix.
    Allocation,
    Allocated,
}

impl Phase {
    pub fn describe(self) -> &'static str {
        ["SSA", "Out of SSA", "Allocation", "Allocated"][self as usize]
    }
}

/// What a log holds for a pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Printed {
    #[default]
    Whole,
    /// The log breaks off inside the dump, so its figures are those of a part.
    Cut,
    /// `-print-changed` gave only a banner.
    Omitted,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pass {
    /// As its banner names it. Empty for a dump that has none.
    pub pass: String,
    pub title: String,
    pub when: Moment,
    /// The pass that made this dump out of the one before. It is `pass`, except in a
    /// `-print-before` log. A pass that runs again is numbered: `greedy:2`.
    pub label: String,
    pub phase: Phase,
    /// In the log.
    pub line: u32,
    pub printed: Printed,
    pub changed: bool,
    pub figures: Figures,
}

impl Pass {
    pub const COLUMNS: [&str; 8] =
        ["SGPR", "VGPR", "AGPR", "Waves", "Instructions", "Copies", "Spills", "Reloads"];

    /// A figure for each of [`Self::COLUMNS`].
    pub fn columns(&self) -> [Option<u32>; 8] {
        let Figures { peak, occupancy, instructions, copies, reloads, .. } = self.figures;
        let mut columns =
            [peak.sgpr, peak.vgpr, peak.agpr, 0, instructions, copies, self.figures.spills(), reloads]
                .map(Some);
        columns[3] = occupancy;
        columns
    }

    /// The columns as a table shows them.
    pub fn cells(&self) -> [String; 8] {
        let columns = self.columns();
        let mark = |column: usize| {
            self.figures.mark(if Self::COLUMNS[column] == "Waves" {
                Metric::Occupancy
            } else {
                Metric::Instructions
            })
        };
        std::array::from_fn(|column| match columns[column] {
            Some(figure) if self.changed && self.is_measured() => format!("{}{figure}", mark(column)),
            _ if self.changed => "–".into(),
            _ => "·".into(),
        })
    }

    /// Whether its figures are those of a whole function. Before instruction selection there is none.
    pub fn is_measured(&self) -> bool {
        self.printed != Printed::Cut && self.figures.instructions > 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    CostsWaves,
    /// Takes the pressure past what the allocator may use.
    ExceedsLimit,
    Spills,
    /// Costs waves that a later pass gives back.
    BorrowsWaves,
    /// The largest rise in vector pressure, where it is none of the above.
    LargestRise,
    GainsWaves,
}

impl FindingKind {
    pub fn is_harmful(self) -> bool {
        self != Self::GainsWaves
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// A position in [`History::passes`].
    pub index: u32,
    pub kind: FindingKind,
    /// In waves or registers.
    pub amount: u32,
    /// "costs 1 wave".
    pub effect: String,
    /// "3 → 2 waves, 130 → 230 vector registers".
    pub detail: String,
}

impl Finding {
    /// Sorts the gravest first.
    pub fn rank(&self) -> (u8, u32) {
        (self.kind as u8, u32::MAX - self.amount)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    pub name: String,
    /// `None` unless the name is a mangled one.
    pub demangled: Option<String>,
    /// From 1. A log may compile one name several times, as for several processors.
    pub compilation: u32,
    pub target: Option<TargetReport>,
    /// As in [`crate::BudgetReport`]. Empty until the processor is known.
    pub vector_steps: Vec<(u32, u32)>,
    pub passes: Vec<Pass>,
    /// In pass order.
    pub findings: Vec<Finding>,
}

impl History {
    pub fn title(&self) -> String {
        title(self.demangled.as_ref().unwrap_or(&self.name), self.compilation)
    }

    /// As [`Self::title`], with the name as the log spells it.
    pub fn spelt_title(&self) -> String {
        title(&self.name, self.compilation)
    }

    /// The last pass before `index` whose figures can be compared with it.
    pub fn previous(&self, index: usize) -> Option<usize> {
        self.passes.get(..index)?.iter().rposition(Pass::is_measured)
    }

    pub fn label(&self, index: usize) -> &str {
        self.passes.get(index).map_or("", |pass| &pass.label)
    }

    /// The nearest pass after or before `index` that changed something.
    pub fn next_change(&self, index: usize, forwards: bool) -> Option<usize> {
        let mut changes =
            self.passes.iter().enumerate().filter(|(_, pass)| pass.changed).map(|(index, _)| index);
        if forwards { changes.find(|other| *other > index) } else { changes.rfind(|other| *other < index) }
    }

    pub fn finding_at(&self, index: usize) -> Option<&Finding> {
        let position = self.findings.binary_search_by_key(&(index as u32), |finding| finding.index);
        Some(&self.findings[position.ok()?])
    }

    /// What a table says beside a pass.
    pub fn remark(&self, index: usize) -> &str {
        let is_cut = self.passes.get(index).is_some_and(|pass| pass.printed == Printed::Cut);
        self.finding_at(index).map_or(if is_cut { "cut off" } else { "" }, |finding| &finding.effect)
    }

    /// The finding to read first: the largest of the gravest kind.
    pub fn main_finding(&self) -> Option<&Finding> {
        let harmful = self.findings.iter().filter(|finding| finding.kind.is_harmful());
        harmful.min_by_key(|finding| finding.rank())
    }

    /// "machine-scheduler costs 1 wave: 3 → 2 waves, 130 → 230 vector registers".
    pub fn sentence(&self, finding: &Finding) -> String {
        format!("{} {}: {}", self.label(finding.index as usize), finding.effect, finding.detail)
    }

    /// "100 passes, 47 with changes".
    pub fn tally(&self) -> String {
        let changed = self.passes.iter().filter(|pass| pass.changed).count();
        let passes =
            if self.passes.len() == 1 { "1 pass".into() } else { format!("{} passes", self.passes.len()) };
        format!("{passes}, {}", count(changed as u32, "change"))
    }

    /// Finds a pass by its label, or by its position from 1.
    pub fn find(&self, selector: &str) -> Option<usize> {
        let selector = selector.strip_suffix(":1").unwrap_or(selector);
        let by_number = selector.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let by_label = || self.passes.iter().position(|pass| pass.label == selector);
        by_number.filter(|index| *index < self.passes.len()).or_else(by_label)
    }
}

pub(super) fn title(name: &str, compilation: u32) -> String {
    if compilation > 1 { format!("{name} (compilation {compilation})") } else { name.into() }
}
