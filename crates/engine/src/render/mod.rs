//! Reports as text, for the command line and for the page's exports alike.

mod explanation;
mod listing;
mod pressure;
mod table;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use lanescope_protocol::{Diagnostic, Summary};
use serde::Serialize;

pub use explanation::{explanation_markdown, explanation_text};
pub use listing::llvm_listing;
pub(crate) use pressure::{headline, target_phrase, verdict_lines};
pub use pressure::{pressure_csv, pressure_csv_header, pressure_text};
pub use table::Style;
pub(crate) use table::Table;

pub(crate) const BEFORE_ALLOCATION: &str = "Before allocation, the register counts are peak pressure, which holds for that order of instructions only.";

/// A diagnostic of a JSON output.
#[derive(Serialize)]
pub struct Located {
    #[serde(flatten)]
    diagnostic: Diagnostic,
    path: String,
}

pub fn located(path: &str, diagnostics: &[Diagnostic]) -> Vec<Located> {
    diagnostics.iter().map(|own| Located { diagnostic: own.clone(), path: path.into() }).collect()
}

/// The build that a function is from.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Origin<'a> {
    pub path: &'a str,
    pub label: &'a str,
}

impl Origin<'_> {
    /// A report's keys, and then these.
    pub fn with(self, report: impl Serialize) -> impl Serialize {
        #[derive(Serialize)]
        struct Both<'a, T> {
            #[serde(flatten)]
            report: T,
            #[serde(flatten)]
            origin: Origin<'a>,
        }
        Both { report, origin: self }
    }

    pub(crate) fn cells(&self) -> [Cow<'_, str>; 2] {
        [self.path, self.label].map(inert_cell)
    }
}

/// A label that is only a part of the path is left out.
impl fmt::Display for Origin<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, label } = self;
        if path.contains(label) { write!(out, "{path}") } else { write!(out, "{label} · {path}") }
    }
}

/// The envelope of every JSON output. `functions` writes the entries, with commas between them,
/// and returns the diagnostics.
pub fn json_envelope<W: Write, D: Serialize, E: From<io::Error>>(
    out: &mut W,
    functions: impl FnOnce(&mut W) -> Result<D, E>,
) -> Result<(), E> {
    out.write_all(br#"{"version":1,"functions":["#)?;
    let diagnostics = functions(out)?;
    out.write_all(br#"],"diagnostics":"#)?;
    json_value(out, &diagnostics)?;
    Ok(out.write_all(b"}\n")?)
}

pub fn json_value(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(serde_json::to_writer(out, value)?)
}

/// The entry of a function that has no code, and so no peaks.
pub fn without_code(summary: &Summary) -> io::Result<serde_json::Value> {
    let mut entry = serde_json::to_value(summary)?;
    let of_code = [
        "peak",
        "peak_vector",
        "peak_vector_at",
        "peak_sgpr_at",
        "demand",
        "demand_at",
        "sgpr_demand",
        "sgpr_demand_at",
    ];
    of_code.into_iter().for_each(|key| entry[key] = serde_json::Value::Null);
    Ok(entry)
}

pub fn json<W: Write>(
    out: &mut W,
    functions: impl IntoIterator<Item: Serialize>,
    diagnostics: &[Diagnostic],
) -> io::Result<()> {
    json_envelope(out, |out| {
        separated(out, ",", functions, |out, entry| json_value(out, &entry)).map(|()| diagnostics)
    })
}

/// Writes each item, with `separator` between them.
pub fn separated<W: Write, T, E: From<io::Error>>(
    out: &mut W,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut W, T) -> Result<(), E>,
) -> Result<(), E> {
    items.into_iter().enumerate().try_for_each(|(position, item)| {
        out.write_all(if position == 0 { b"" } else { separator.as_bytes() })?;
        write(out, item)
    })
}

/// CSV rows. An error of writing keeps its kind, so that a closed pipe is known for one.
pub(crate) fn csv<W: Write>(
    out: W,
    rows: impl FnOnce(&mut csv::Writer<W>) -> csv::Result<()>,
) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    match rows(&mut table).map_err(csv::Error::into_kind) {
        Ok(()) => table.flush(),
        Err(csv::ErrorKind::Io(error)) => Err(error),
        Err(other) => Err(io::Error::other(format!("{other:?}"))),
    }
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
pub(crate) fn inert_cell(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

/// Escapes text from the input so that Markdown shows it as it is, in a table cell too.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if "\\`*_[]<>|&~$#@!".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}
