use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use lanescope_engine::render;
use lanescope_protocol::Tracker;

use crate::Output;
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
        let analyses = chosen.iter().map(|index| input.analysis(*index));
        match self.format {
            Format::Text => {
                for &index in &chosen {
                    out.write_all(if index == chosen[0] { b"" } else { b"\n" })?;
                    input.visit(index, |analysis| render::pressure_text(out, analysis, tracker, in_full))?;
                }
            }
            Format::Json => {
                let reports: Vec<_> = analyses.map(|analysis| analysis.pressure(tracker, in_full)).collect();
                render::json(out, &reports, input.diagnostics())?;
            }
            Format::Csv => render::pressure_csv(out, &analyses.collect::<Vec<_>>(), tracker, in_full)?,
            Format::Llvm => {
                for &index in &chosen {
                    input.visit(index, |analysis| render::llvm_listing(out, analysis, tracker))?;
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
