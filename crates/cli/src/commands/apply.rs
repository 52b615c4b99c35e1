use std::io::Write;
use std::process::ExitCode;

use anyhow::{Error, Result, bail};
use clap::{ArgAction, Args, ValueEnum};
use lanescope_engine::compare::{Chain, comparison_text};
use lanescope_engine::{Input, render};
use lanescope_protocol::compare::{ChangeReport, ClauseSettings, FoldSettings, Hint, PressureCheck, Step};

use crate::output::{self, Output};
use crate::source::{Source, display_name};

/// Rewrite MIR as one of LLVM's passes would, and say why.
#[derive(Args)]
pub struct Apply {
    /// One transform, or several with commas between them.
    #[arg(value_enum, required = true, num_args = 1, value_delimiter = ',', action = ArgAction::Set)]
    transform: Vec<Transform>,
    /// Print the figures, the diff and every remark in place of the MIR.
    #[arg(long)]
    diff: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    fold: FoldArgs,
    #[command(flatten)]
    clauses: ClauseArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Transform {
    /// The AGPR folds of si-fold-operands, for MIR in SSA form.
    FoldAgpr,
    /// si-form-memory-clauses, for MIR before register allocation.
    FormClauses,
    /// si-post-ra-bundler, for MIR after register allocation.
    BundleClauses,
    /// Reorder instructions to lower the peak. It ignores latency, and does not predict llc's order.
    MinPressure,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    /// The figures and remarks, without the MIR.
    Json,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "fold-agpr")]
struct FoldArgs {
    /// Fold no PHI input that is two copies away from its AGPR.
    #[arg(long)]
    no_two_copies: bool,
    /// Remove every copy that a fold leaves unread.
    #[arg(long)]
    remove_dead_copies: bool,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "form-clauses")]
struct ClauseArgs {
    #[arg(long, value_enum, default_value_t)]
    hint: HintArg,
    /// Wins over the function's target features.
    #[arg(long, value_enum)]
    xnack: Option<Switch>,
    /// The most loads in a clause; wins over amdgpu-max-memory-clause, whose default is 15.
    #[arg(long, value_name = "LOADS")]
    max_clause: Option<u32>,
    /// How much of the register budget a clause may fill.
    #[arg(long, value_enum, default_value_t)]
    pressure_check: CheckArg,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum HintArg {
    /// KILLs after the last load.
    #[default]
    Kill,
    /// The older BUNDLE with early-clobber results.
    Bundle,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum CheckArg {
    #[default]
    Half,
    Whole,
    Off,
}

impl Apply {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let steps = self.steps()?;
        let (input, chosen) = self.source.open()?;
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

    fn steps(&self) -> Result<Vec<Step>> {
        let unused = |transform, has_options: bool| has_options && !self.transform.contains(&transform);
        if unused(Transform::FoldAgpr, self.fold != FoldArgs::default()) {
            bail!("--no-two-copies and --remove-dead-copies are options of fold-agpr");
        }
        if unused(Transform::FormClauses, self.clauses != ClauseArgs::default()) {
            bail!("--hint, --xnack, --max-clause and --pressure-check are options of form-clauses");
        }
        let step = |transform: &Transform| match transform {
            Transform::FoldAgpr => Step::FoldAgpr(FoldSettings {
                two_copies: !self.fold.no_two_copies,
                remove_dead_copies: self.fold.remove_dead_copies,
            }),
            Transform::FormClauses => Step::FormClauses(self.clauses.settings()),
            Transform::BundleClauses => Step::BundleClauses,
            Transform::MinPressure => Step::MinPressure,
        };
        Ok(self.transform.iter().map(step).collect())
    }

    /// Bare MIR says nothing of why it is unchanged, so that goes to standard error.
    fn print_notices(&self, input: &Input, chosen: &[usize], chain: &Chain) {
        let (file, names) = (display_name(&self.source.file), input.function_names().collect::<Vec<_>>());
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

impl ClauseArgs {
    fn settings(&self) -> ClauseSettings {
        ClauseSettings {
            hint: if self.hint == HintArg::Kill { Hint::Kill } else { Hint::Bundle },
            xnack: self.xnack.map(|switch| switch == Switch::On),
            max_length: self.max_clause,
            pressure_check: match self.pressure_check {
                CheckArg::Half => PressureCheck::Half,
                CheckArg::Whole => PressureCheck::Whole,
                CheckArg::Off => PressureCheck::Off,
            },
        }
    }
}
