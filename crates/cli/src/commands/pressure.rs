use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use lanescope_engine::render;
use lanescope_protocol::Tracker;

use crate::arguments::Inputs;
use crate::output::Output;
use crate::selection::{Layout, Scope, Subject};

/// Peaks, the occupancy that they allow, and the pressure at each instruction.
#[derive(Args)]
pub struct Pressure {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[arg(long, value_enum, default_value_t)]
    tracker: TrackerArg,
    /// Leave out the blocks and instructions.
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
    /// What amdgpu-print-rp prints, its quirks included.
    Llvm,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum TrackerArg {
    /// A result may take the register of an operand that dies.
    #[default]
    Upward,
    /// Operands are held until the next instruction.
    Downward,
}

impl From<TrackerArg> for Tracker {
    fn from(tracker: TrackerArg) -> Self {
        match tracker {
            TrackerArg::Upward => Self::Upward,
            TrackerArg::Downward => Self::Downward,
        }
    }
}

impl Pressure {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let (tracker, in_full) = (self.tracker.into(), !self.summary);
        let layout = match self.format {
            Format::Text => Layout::Text,
            Format::Json => Layout::Json,
            Format::Csv => Layout::Rows(render::pressure_csv_header(in_full)),
            Format::Llvm => Layout::Listing,
        };
        self.inputs.select(Scope::WithCode, layout).write(out, |out: &mut Output, subject: Subject<'_>| {
            let Subject { input, index, origin, .. } = subject;
            Ok(input.visit(index, |analysis| match self.format {
                Format::Text => render::pressure_text(out, analysis, tracker, in_full),
                Format::Json if !input.has_code(index) => {
                    subject.json(out, render::without_code(&analysis.summary(Tracker::Upward))?)
                }
                Format::Json => subject.json(out, analysis.pressure(tracker, in_full)),
                Format::Csv => render::pressure_csv(out, analysis, origin, tracker, in_full),
                Format::Llvm => render::llvm_listing(out, analysis, tracker),
            })?)
        })
    }
}
