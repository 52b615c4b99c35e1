use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use lanescope_protocol::compare::Step;

use crate::Output;
use crate::source::Source;

/// Rewrite MIR as one of LLVM's passes would.
#[derive(Args)]
pub struct Apply {
    #[arg(value_enum)]
    transform: Transform,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, ValueEnum)]
enum Transform {}

impl Apply {
    fn step(&self) -> Step {
        match self.transform {}
    }

    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let (input, chosen) = self.source.open()?;
        out.write_all(input.rewritten(&chosen, &self.step()).as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}
