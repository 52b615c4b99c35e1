use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use lanescope_engine::render;
use lanescope_protocol::Resource;

use crate::output::{self, Output, ProseFormat};
use crate::source::Source;

/// The verdict, what is live at the peak, and what would end spilling or reach the next wave.
#[derive(Args)]
pub struct Explain {
    #[arg(long, value_enum, default_value_t)]
    format: ProseFormat,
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

#[derive(Clone, Copy, ValueEnum)]
enum Registers {
    Vector,
    Scalar,
}

impl Explain {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let (input, mut chosen) = self.source.open_any()?;
        let resource = self.registers.map(|registers| match registers {
            Registers::Vector => Resource::Vector,
            Registers::Scalar => Resource::Scalar,
        });
        if let Some(line) = self.line {
            chosen.retain(|index| input.has_code(*index) && input.lines(*index).contains(&line));
            ensure!(!chosen.is_empty(), "line {line} is in no function that was asked for");
        }
        let report = |out: &mut Output, index| {
            let report = input.visit(index, |analysis| analysis.explain_report(self.line, resource));
            Ok(match self.format {
                ProseFormat::Text => render::explanation_text(out, &report, self.all),
                ProseFormat::Json if !input.has_code(index) => {
                    render::json_without_code(out, &report.summary)
                }
                ProseFormat::Json => render::json_value(out, &report),
                ProseFormat::Markdown => render::explanation_markdown(out, &report),
            }?)
        };
        match self.format {
            ProseFormat::Json => output::each_as_json(out, input.diagnostics(), &chosen, report)?,
            ProseFormat::Text | ProseFormat::Markdown => output::each(out, "\n", &chosen, report)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
