use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use lanescope_engine::render::Style;
use lanescope_engine::source::{SOURCE_CSV_HEADING, source_csv, source_json, source_text};
use lanescope_protocol::Tracker;

use crate::arguments::Inputs;
use crate::collection::{Collection, Strays};
use crate::output::Output;
use crate::selection::{Layout, Scope, Subject};
use crate::source_files::SourceRoots;

/// Your own source, with the registers that each line holds and spills.
///
/// Source files may be named among the inputs. The code needs line tables, as -gline-tables-only gives.
#[derive(Args)]
pub struct Source {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print the whole file, and under each line the helpers that it inlined.
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    roots: SourceRoots,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Csv,
}

impl Source {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let layout = match self.format {
            Format::Text => Layout::Text,
            Format::Json => Layout::Json,
            Format::Markdown => Layout::Markdown,
            Format::Csv => Layout::Rows(SOURCE_CSV_HEADING),
        };
        let mut collection = Collection::find(&self.inputs.paths, Strays::SeekSources)?;
        let finder = self.roots.finder(&self.inputs.paths, std::mem::take(&mut collection.sources))?;
        let report = |out: &mut Output, subject: Subject<'_>| {
            let Subject { input, index, origin, .. } = subject;
            Ok(input.visit(index, |analysis| {
                let (summary, report) = (analysis.summary(Tracker::Upward), analysis.source_report());
                let read = |file: &str| finder.text(analysis, file, origin.path);
                let text = report.file().filter(|_| !matches!(self.format, Format::Csv)).and_then(read);
                let helpers =
                    self.all.then(|| report.files.iter().map(|file| read(file)).collect::<Vec<_>>());
                let (figures, text) = ((&summary, &report), text.as_ref());
                let lines = || analysis.counted_lines(&report);
                match self.format {
                    Format::Text => source_text(out, figures, text, Style::Plain, helpers.as_deref()),
                    Format::Markdown => source_text(out, figures, text, Style::Markdown, helpers.as_deref()),
                    Format::Json => subject.json(out, source_json(&summary, &report, lines(), text)),
                    Format::Csv => source_csv(out, &summary, &lines(), origin),
                }
            })?)
        };
        self.inputs.select(Scope::WithCode, layout).write_collection(out, collection, report)
    }
}
