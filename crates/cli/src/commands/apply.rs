use std::io::Write;
use std::process::ExitCode;

use anyhow::{Error, Result};
use clap::{Args, ValueEnum};
use lanescope_engine::compare::{Chain, comparison_text};
use lanescope_engine::{Input, render};
use lanescope_protocol::compare::ChangeReport;

use super::transforms::{TransformOptions, Transforms};
use crate::arguments::{OneInput, display_name};
use crate::output::{self, Output};

/// Rewrite MIR as one of LLVM's passes would, and say why.
#[derive(Args)]
pub struct Apply {
    #[command(flatten)]
    transforms: Transforms,
    /// Print the figures, the diff and every remark in place of the MIR.
    #[arg(long)]
    diff: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: OneInput,
    #[command(flatten)]
    options: TransformOptions,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    /// The figures and remarks, without the MIR.
    Json,
}

impl Apply {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let steps = self.options.steps(&self.transforms)?;
        let (input, chosen) = self.input.open()?;
        let chain = Chain::run(input, &chosen, &steps)?;
        let positions: Vec<usize> = (0..chosen.len()).collect();
        let comparison = |position| chain.comparison(input, position).map_err(Error::msg);
        if self.format == Format::Json {
            output::each_as_json(out, input.diagnostics(), &positions, |out, position| {
                Ok(render::json_value(out, &ChangeReport::new(&comparison(position)?, &steps))?)
            })?;
        } else if self.diff {
            output::each(out, "\n", &positions, |out, position| {
                Ok(comparison_text(out, &comparison(position)?)?)
            })?;
        } else {
            self.print_notices(input, &chosen, &chain);
            chain.text().try_for_each(|piece| out.write_all(piece.as_bytes()))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Bare MIR says nothing of why it is unchanged, so that goes to standard error.
    fn print_notices(&self, input: &Input, chosen: &[usize], chain: &Chain) {
        let (file, names) = (display_name(&self.input.file), input.function_names().collect::<Vec<_>>());
        let mut errors = crate::terminal::errors();
        for (position, function) in chosen.iter().enumerate() {
            for (step, outcome, message) in chain.notices(position) {
                let (function, step) = (lanescope_engine::names::readable(names[*function]), step.name());
                // A closed standard error must not cost the results.
                let _ = writeln!(errors, "{file}: {}: {step} on {function}: {message}", outcome.label());
            }
        }
    }
}
