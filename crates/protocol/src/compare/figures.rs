//! The figures that sum up one side of a comparison.

use serde::{Deserialize, Serialize};

use super::{Comparison, Outcome, Step};
use crate::explore::Bank;
use crate::wording::count;
use crate::{Banks, Summary};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figures {
    #[serde(rename = "pressure")]
    pub summary: Summary,
    /// The summary's count.
    pub instructions: u32,
    /// Between AGPRs and VGPRs, by loop depth from 0.
    pub copies: Vec<Copies>,
    /// Not among those: copies that are unread or only go out and back, which later passes remove.
    pub transient_copies: Copies,
    /// Those that the transforms found, hinted or not.
    pub clauses: u32,
    pub kills: u32,
    pub bundles: u32,
    /// Bundles that need more whole registers at once than the allocator has.
    pub overfull_bundles: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Copies {
    pub instructions: u32,
    /// In 32-bit registers: each is one hardware move.
    pub registers: u32,
}

/// A copy between AGPRs and VGPRs inside a loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crossing {
    pub line: u32,
    pub loop_depth: u32,
    /// The register that it writes.
    pub register: String,
    pub into: Bank,
    pub registers: u32,
    /// Why the value is in VGPRs.
    pub cause: String,
    pub cause_line: Option<u32>,
    /// See [`Figures::transient_copies`].
    pub transient: bool,
}

impl Crossing {
    /// "%16: 4 registers into VGPRs".
    pub fn heading(&self) -> String {
        format!("{}: {} into {}s", self.register, count(self.registers, "register"), self.into.label())
    }
}

/// One line of a table of figures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FigureRow {
    pub label: String,
    pub values: Vec<u32>,
    /// Whether a rise is a gain. `None` where it is neither gain nor loss.
    pub more_is_better: Option<bool>,
}

impl FigureRow {
    /// From the first column to the last: "+4", "−2", or nothing.
    pub fn difference(&self) -> String {
        match (self.values[0], self.values[self.values.len() - 1]) {
            (first, last) if last > first => format!("+{}", last - first),
            (first, last) if last < first => format!("−{}", first - last),
            _ => String::new(),
        }
    }

    pub fn is_gain(&self) -> Option<bool> {
        let (first, last) = (self.values[0], self.values[self.values.len() - 1]);
        Some(self.more_is_better? == (last > first)).filter(|_| first != last)
    }
}

impl Figures {
    /// A column for each of `all`. Rows that are zero throughout are left out.
    pub fn table(all: &[&Self]) -> Vec<FigureRow> {
        let mut rows = Vec::new();
        let mut row = |label: &str, more_is_better, figure: &dyn Fn(&Self) -> u32| {
            let values: Vec<u32> = all.iter().map(|figures| figure(figures)).collect();
            if values.iter().any(|value| *value > 0) {
                rows.push(FigureRow { label: label.into(), values, more_is_better });
            }
        };
        row("Peak vector registers", Some(false), &|of| of.summary.peak_vector);
        if all.iter().any(|figures| figures.summary.peak.agpr > 0) {
            row("Peak VGPRs", Some(false), &|of| of.summary.peak.vgpr);
            row("Peak AGPRs", Some(false), &|of| of.summary.peak.agpr);
        }
        row("Peak SGPRs", Some(false), &|of| of.summary.peak.sgpr);
        if all.iter().all(|figures| figures.summary.occupancy.is_some()) {
            let is_bound = all.iter().any(|figures| !figures.summary.unknown.is_empty());
            let label = if is_bound { "Occupancy, in waves at most" } else { "Occupancy, in waves" };
            row(label, Some(true), &|of| of.summary.occupancy.unwrap_or(0));
        }
        for depth in (0..all.iter().map(|figures| figures.copies.len()).max().unwrap_or(0)).rev() {
            let place = if depth == 0 { "outside loops".into() } else { format!("at loop depth {depth}") };
            let moves = |of: &Self| of.copies.get(depth).map_or(0, |copies| copies.registers);
            row(&format!("AGPR↔VGPR moves {place}"), Some(false), &moves);
        }
        row("Moves left for later passes to remove", None, &|of| of.transient_copies.registers);
        row("Clauses", None, &|of| of.clauses);
        row("KILLs", None, &|of| of.kills);
        row("Bundles", None, &|of| of.bundles);
        row("Bundles over the budget", Some(false), &|of| of.overfull_bundles);
        row("Instructions", None, &|of| of.instructions);
        rows
    }
}

/// One function in the JSON of `lanescope apply`.
#[derive(Debug, Serialize)]
pub struct ChangeReport<'a> {
    pub name: &'a str,
    pub demangled: Option<&'a str>,
    /// That of the result.
    pub peak: Banks,
    pub before: &'a Figures,
    pub after: &'a Figures,
    pub remarks: Vec<RemarkReport<'a>>,
    /// Those of the result.
    pub crossings: &'a [Crossing],
}

#[derive(Debug, Serialize)]
pub struct RemarkReport<'a> {
    pub transform: &'static str,
    pub outcome: Outcome,
    /// Its instructions in the input, and in the result.
    pub lines_before: Vec<u32>,
    pub lines_after: Vec<u32>,
    pub message: &'a str,
}

impl<'a> ChangeReport<'a> {
    pub fn new(comparison: &'a Comparison, steps: &[Step]) -> Self {
        let [before, after] = &comparison.sides;
        let remarks = comparison.remarks.iter().map(|remark| {
            let [lines_before, lines_after] = [0, 1].map(|side| {
                let lines = remark.rows.iter().map(|row| comparison.rows[*row as usize].cells[side].line);
                lines.filter(|line| *line != 0).collect()
            });
            let transform = steps[remark.step as usize].name();
            RemarkReport {
                transform,
                outcome: remark.outcome,
                lines_before,
                lines_after,
                message: &remark.message,
            }
        });
        Self {
            name: &after.figures.summary.name,
            demangled: after.figures.summary.demangled.as_deref(),
            peak: after.figures.summary.peak,
            before: &before.figures,
            after: &after.figures,
            remarks: remarks.collect(),
            crossings: &after.crossings,
        }
    }
}
