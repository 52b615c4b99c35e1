//! Standard output, the formats that several commands share, and writing a report for each function.

use std::io::{BufWriter, Write};

use anyhow::Result;
use clap::ValueEnum;
use lanescope_engine::render::{json_envelope, separated};
use lanescope_protocol::Diagnostic;
use rayon::prelude::*;

pub type Output<'a> = BufWriter<&'a mut dyn Write>;

/// For what people read.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ProseFormat {
    #[default]
    Text,
    Json,
    /// For a bug report or a pull request.
    Markdown,
}

/// For rows of figures.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum TableFormat {
    #[default]
    Text,
    Json,
    Csv,
}

/// Fewer functions than this do not repay starting threads.
const LEAST_FOR_THREADS: usize = 16;
/// How many reports wait in memory at once.
const BATCH: usize = 64;

/// Writes a report on each of `functions`, in order. Those of a large module are made on every core.
pub fn each(
    out: &mut Output,
    separator: &str,
    functions: &[usize],
    report: impl Fn(&mut Output, usize) -> Result<()> + Sync,
) -> Result<()> {
    if functions.len() < LEAST_FOR_THREADS {
        return separated(out, separator, functions.iter().copied(), report);
    }
    let in_memory = |function: &usize| in_memory(|out| report(out, *function));
    let texts = functions.chunks(BATCH).flat_map(|batch| batch.par_iter().map(in_memory).collect::<Vec<_>>());
    separated(out, separator, texts, |out, text| Ok(out.write_all(&text?)?))
}

/// As [`each`], for reports that are the entries of a JSON output.
pub fn each_as_json(
    out: &mut Output,
    diagnostics: &[Diagnostic],
    functions: &[usize],
    report: impl Fn(&mut Output, usize) -> Result<()> + Sync,
) -> Result<()> {
    json_envelope(out, |out| each(out, ",", functions, report).map(|()| diagnostics))
}

/// What `write` writes.
pub fn in_memory(write: impl FnOnce(&mut Output) -> Result<()>) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    let mut buffered = Output::new(&mut text);
    write(&mut buffered)?;
    buffered.flush()?;
    drop(buffered);
    Ok(text)
}
