use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use lanescope_engine::render;
use lanescope_protocol::Resource;

use crate::arguments::Inputs;
use crate::output::{Output, ProseFormat};
use crate::selection::{Layout, Scope, Subject};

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
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Registers {
    Vector,
    Scalar,
}

impl Explain {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let resource = self.registers.map(|registers| match registers {
            Registers::Vector => Resource::Vector,
            Registers::Scalar => Resource::Scalar,
        });
        let layout = match self.format {
            ProseFormat::Text => Layout::Text,
            ProseFormat::Json => Layout::Json,
            ProseFormat::Markdown => Layout::Markdown,
        };
        let scope = self.line.map_or(Scope::All, Scope::AtLine);
        self.inputs.select(scope, layout).write(out, |out: &mut Output, subject: Subject<'_>| {
            let Subject { input, index, .. } = subject;
            let report = input.visit(index, |analysis| analysis.explain_report(self.line, resource));
            Ok(match self.format {
                ProseFormat::Text => render::explanation_text(out, &report, self.all),
                ProseFormat::Json if !input.has_code(index) => {
                    subject.json(out, render::without_code(&report.summary)?)
                }
                ProseFormat::Json => subject.json(out, report),
                ProseFormat::Markdown => render::explanation_markdown(out, &report),
            }?)
        })
    }
}
