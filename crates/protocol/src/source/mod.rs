//! The author's source: what each of its lines costs, and its text.

mod phrases;
mod state;
mod text;

pub use lanescope_terms::source::{
    Lifetime, SourceLine, SourcePlace, SpillsAtDepth, file_name, shared_suffix,
};
use serde::{Deserialize, Serialize};

pub use phrases::{
    Citation, HOW_TO_GET_LINES, Phrase, compared_peaks, describe, largest_shares, spill_shares,
};
pub use state::{Chosen, Layout, State};
pub use text::{Doubt, LinePair, MOST_SOURCE_BYTES, PairLines, ReadSource, SourceText};

use crate::Column;
use crate::explore::Share;

/// Empty for a function without source lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceReport {
    /// The paths of the files that it has code from.
    pub files: Vec<String>,
    /// Whether the input holds the text of the chosen file.
    pub is_embedded: bool,
    /// The line at the peak of demand, as the verdict names it.
    pub peak: Option<SourcePlace>,
    /// First line 0 of the chosen file, then that file's lines in order, then those of other files.
    pub lines: Vec<SourceLine>,
}

impl SourceReport {
    /// The chosen one.
    pub fn file(&self) -> Option<&str> {
        self.lines.first().map(|none| none.file.as_str())
    }

    /// How many of [`Self::lines`] are of the chosen file.
    pub fn own_count(&self) -> usize {
        self.lines.partition_point(|line| Some(line.file.as_str()) == self.file())
    }

    /// The position of a line of the chosen file.
    pub fn position_of(&self, number: u32) -> Option<usize> {
        self.lines[..self.own_count()].binary_search_by_key(&number, |line| line.line).ok()
    }

    /// The figures of a line of the chosen file, if it has any.
    pub fn line(&self, number: u32) -> Option<&SourceLine> {
        Some(&self.lines[self.position_of(number)?])
    }

    pub fn find(&self, place: &SourcePlace) -> Option<usize> {
        self.lines.iter().position(|line| line.line == place.line && line.file == place.file)
    }

    /// The highest of one figure.
    pub fn most(&self, figure: impl Fn(&SourceLine) -> u32) -> u32 {
        self.lines.iter().map(figure).max().unwrap_or(0)
    }
}

/// Ties a profile to the source. A line is a position in [`SourceReport::lines`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SourceMap {
    pub report: SourceReport,
    /// The line that runs at each point, and the one that made each value.
    pub of_points: Column<u32>,
    pub of_values: Column<u32>,
    /// By rising position among the profile's values.
    pub variables: Vec<(u32, String)>,
    /// The lines that have a layer of the chart to themselves.
    pub layers: Vec<u32>,
    pub shares: Column<Share>,
}

impl SourceMap {
    /// The layer that all other lines share, and so the most that have their own.
    pub const OTHER_LINES: usize = 8;

    pub fn layer_of(&self, line: u32) -> usize {
        self.layers.iter().position(|own| *own == line).unwrap_or(Self::OTHER_LINES)
    }

    pub fn variable(&self, value: usize) -> Option<&str> {
        let position = self.variables.binary_search_by_key(&(value as u32), |(own, _)| *own).ok()?;
        Some(&self.variables[position].1)
    }

    pub fn line_of_point(&self, point: u32) -> Option<&SourceLine> {
        self.real_line(*self.of_points.get(point as usize)?)
    }

    pub fn line_of_value(&self, value: usize) -> Option<&SourceLine> {
        self.real_line(*self.of_values.get(value)?)
    }

    fn real_line(&self, line: u32) -> Option<&SourceLine> {
        self.report.lines.get(line as usize).filter(|line| line.line > 0)
    }
}

/// What a file beside the code calls the values of one line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineVariable {
    /// Without its folder.
    pub file: String,
    pub line: u32,
    pub name: String,
}
