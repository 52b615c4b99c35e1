//! Reports as text, for the command line and for the page's exports alike.

mod explanation;
mod listing;
mod pressure;

use std::io::{self, Write};

use lanescope_protocol::{Diagnostic, Report};
use serde::Serialize;

pub use explanation::{explanation_markdown, explanation_text};
pub use listing::llvm_listing;
pub use pressure::{headline, pressure_csv, pressure_text};

pub fn json<F: Serialize>(
    out: &mut impl Write,
    functions: &[F],
    diagnostics: &[Diagnostic],
) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &Report::new(functions, diagnostics))?;
    out.write_all(b"\n")
}

/// Writes `number` right-aligned in `width`, several times faster than `write!`.
#[inline]
fn padded(out: &mut impl Write, number: u32, width: usize) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(number).as_bytes();
    out.write_all(&b"        "[..width.saturating_sub(digits.len())])?;
    out.write_all(digits)
}

/// Keeps a spreadsheet from running a name as a formula.
pub(crate) fn inert_cell(text: &str) -> std::borrow::Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

/// Escapes text from the input so that Markdown shows it as it is, in a table cell too.
pub(crate) fn markdown_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if "\\`*_[]<>|&~$#@!".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}
