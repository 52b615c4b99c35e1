//! The text of source files.

use serde::{Deserialize, Serialize};

use super::SourceReport;
use crate::compare::Other;

/// A larger file was generated, and is not shown.
pub const MOST_SOURCE_BYTES: u64 = 8 << 20;

/// Finds the text of a file that the chosen function names. File `i` of the request has path `i` of `candidates`.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadSource {
    pub file: String,
    pub candidates: Vec<String>,
    /// The path of the build. Of candidates that fit alike, the nearest to it is taken.
    pub build: String,
    /// Asks of the chosen function's partner in this build.
    pub other: Option<Other>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceText {
    /// The path of the candidate. `None` where the input holds the text.
    pub from: Option<String>,
    pub text: String,
    pub doubt: Option<Doubt>,
}

/// Why a text cannot be the one that was compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    Checksum,
    MissingLine {
        line: u32,
    },
    NoCodeThere {
        line: u32,
        column: u32,
    },
    /// The line does not assign the variable that the compiler named there.
    OtherVariable {
        line: u32,
    },
}

impl SourceText {
    /// For a text that is shown all the same.
    pub fn warning(&self) -> Option<String> {
        Some(self.mismatch()? + " The figures may stand on the wrong lines.")
    }

    pub fn mismatch(&self) -> Option<String> {
        let cause = match self.doubt? {
            Doubt::Checksum => "its checksum differs".into(),
            Doubt::MissingLine { line } => format!("there is code from line {line}, past its end"),
            Doubt::NoCodeThere { line, column: 0 } => {
                format!("there is code from line {line}, which has none")
            }
            Doubt::NoCodeThere { line, column } => {
                format!("there is code from line {line}, column {column}, which has none")
            }
            Doubt::OtherVariable { line } => format!("line {line} made another variable"),
        };
        let name = self.from.as_deref().unwrap_or("The embedded source");
        Some(format!("{name} is not the text that was compiled: {cause}."))
    }
}

/// Lays an old and a new text side by side.
#[derive(Debug, Serialize, Deserialize)]
pub struct PairLines(pub [String; 2]);

impl PairLines {
    /// An edit in place leaves the old build without its text. Then each line's variables stand for the
    /// line, provided that most lines have some. `None` where lines cannot be paired.
    pub fn of(sides: [(&SourceReport, Option<&SourceText>); 2]) -> Option<Self> {
        let texts = sides.map(|(_, text)| text.filter(|text| text.doubt.is_none()));
        if let [Some(old), Some(new)] = texts {
            return Some(Self([old.text.clone(), new.text.clone()]));
        }
        let [old, new] = sides.map(|(report, _)| variables_as_text(report));
        Some(Self([old?, new?]))
    }
}

fn variables_as_text(report: &SourceReport) -> Option<String> {
    let lines = report.lines.get(1..report.own_count())?;
    let last = lines.last()?.line;
    let named = lines.iter().filter(|line| !line.variables.is_empty()).count();
    if 2 * named < lines.len() || u64::from(last) > MOST_SOURCE_BYTES / 16 {
        return None;
    }
    let written = |number| report.line(number).map_or(String::new(), |line| line.variables.join(" "));
    Some((1..=last).map(|number| written(number) + "\n").collect())
}

/// A row of two texts side by side, the old one first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinePair {
    pub lines: [Option<u32>; 2],
    /// For a line that has moved, its number on the other side.
    pub moved: Option<u32>,
}

impl LinePair {
    /// The old and the new number of its line, wherever that has moved.
    pub fn compared(self) -> [Option<u32>; 2] {
        self.lines.map(|number| number.or(self.moved))
    }

    /// A line that has moved has two rows, of which this is the one at its old place.
    pub fn has_moved_away(self) -> bool {
        self.moved.is_some() && self.lines[1].is_none()
    }
}
