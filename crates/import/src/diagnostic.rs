use lanescope_ir::Arrange;

use crate::lines::Line;
use crate::paste::Margins;

/// Past this many, further diagnostics only hide the first.
const MOST_REPORTED: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// From 1. Zero for the input as a whole.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    pub width: u32,
    pub message: String,
}

#[derive(Default)]
pub(crate) struct Diagnostics {
    reported: Vec<Diagnostic>,
    left_out: usize,
}

impl Diagnostics {
    /// Points at `part`, a slice of `line`.
    pub fn at(&mut self, severity: Severity, line: Line<'_>, part: &str, message: impl Into<String>) {
        // Lesser diagnostics must not crowd out the error that says a function was lost.
        let room = MOST_REPORTED - 100 * (Severity::Error as usize - severity as usize);
        if self.reported.len() >= room {
            self.left_out += 1;
            return;
        }
        let offset = part.as_ptr() as usize - line.text.as_ptr() as usize;
        let column = line.indent + line.text[..offset].chars().count() as u32 + 1;
        let width = part.chars().count().max(1) as u32;
        self.reported.push(Diagnostic {
            severity,
            line: line.number,
            column,
            width,
            message: message.into(),
        });
    }

    pub fn about_line(&mut self, severity: Severity, line: Line<'_>, message: impl Into<String>) {
        self.at(severity, line, line.text, message);
    }

    pub fn about_input(&mut self, severity: Severity, message: String) {
        self.reported.push(Diagnostic { severity, line: 0, column: 0, width: 0, message });
    }

    /// Drops what was reported from `line` on, to make way for the one cause behind it all.
    pub fn replace_from(&mut self, line: u32) {
        self.reported.retain(|diagnostic| diagnostic.line < line);
        self.left_out = 0;
    }

    pub fn has_errors(&self) -> bool {
        self.reported.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Sorts them, and moves columns back to where they are in the text as it was pasted.
    pub fn finish(mut self, margins: &Margins) -> Vec<Diagnostic> {
        for diagnostic in &mut self.reported {
            diagnostic.column += margins.removed_from(diagnostic.line);
        }
        self.reported.arrange_by_key(|diagnostic| (diagnostic.line, diagnostic.column));
        if self.left_out > 0 {
            self.about_input(Severity::Note, format!("{} more diagnostics are not shown", self.left_out));
        }
        self.reported
    }
}

/// A piece of the input, short enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(48) {
        Some((cut, _)) => format!("`{}…`", &text[..cut]),
        None => format!("`{text}`"),
    }
}
