use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use lanescope_engine::{Analysis, render};
use lanescope_protocol::Resource;

use crate::Output;
use crate::source::Source;

/// What is live at the peak, and what would reach the next occupancy step.
#[derive(Args)]
pub struct Explain {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Explain the instruction on this line, not the peak.
    #[arg(long)]
    line: Option<u32>,
    /// Which registers to explain. By default, those that bound occupancy.
    #[arg(long, value_enum)]
    registers: Option<Registers>,
    /// List every value and line, not only the first few.
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// A summary for a bug report.
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
enum Registers {
    Vector,
    Scalar,
}

impl Explain {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let (input, chosen) = self.source.open()?;
        let resource = self.registers.map(|registers| match registers {
            Registers::Vector => Resource::Vector,
            Registers::Scalar => Resource::Scalar,
        });
        let explain = |analysis: Analysis<'_>| {
            let wanted = self.line.is_none_or(|line| analysis.lines().contains(&line));
            wanted.then(|| analysis.explain_report(self.line, resource))
        };
        let reports: Vec<_> = chosen.into_iter().filter_map(|index| input.visit(index, explain)).collect();
        ensure!(!reports.is_empty(), "line {} is in no function that was asked for", self.line.unwrap_or(0));
        if let Format::Json = self.format {
            render::json(out, &reports, input.diagnostics())?;
            return Ok(ExitCode::SUCCESS);
        }
        for (position, report) in reports.iter().enumerate() {
            out.write_all(if position == 0 { b"" } else { b"\n" })?;
            match self.format {
                Format::Markdown => render::explanation_markdown(out, report)?,
                _ => render::explanation_text(out, report, self.all)?,
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
