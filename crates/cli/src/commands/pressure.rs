use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use lanescope_engine::render;
use lanescope_protocol::Tracker;

use crate::output::{self, Layout, Output};
use crate::source::Source;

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
    source: Source,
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
        let (input, chosen) = self.source.open()?;
        let (tracker, in_full) = (self.tracker.into(), !self.summary);
        let report = |out: &mut Output, index| {
            Ok(input.visit(index, |analysis| match self.format {
                Format::Text => render::pressure_text(out, analysis, tracker, in_full),
                Format::Json => render::json_value(out, &analysis.pressure(tracker, in_full)),
                Format::Csv => render::pressure_csv(out, analysis, tracker, in_full),
                Format::Llvm => render::llvm_listing(out, analysis, tracker),
            })?)
        };
        let layout = match self.format {
            Format::Text => Layout::SeparatedBy("\n"),
            Format::Json => Layout::Json,
            Format::Csv | Format::Llvm => Layout::SeparatedBy(""),
        };
        if let Format::Csv = self.format {
            out.write_all(render::pressure_csv_header(in_full).as_bytes())?;
        }
        output::each_with_code(out, input, &chosen, layout, report)?;
        Ok(ExitCode::SUCCESS)
    }
}
