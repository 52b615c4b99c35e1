mod apply;
mod chart;
mod check;
mod completions;
mod diff;
mod explain;
mod link;
mod passes;
mod pressure;
mod resources;
mod source;
mod transforms;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    Pressure(pressure::Pressure),
    Explain(explain::Explain),
    Source(source::Source),
    Chart(chart::Chart),
    Apply(apply::Apply),
    Resources(resources::Resources),
    Passes(passes::Passes),
    Diff(diff::Diff),
    Check(check::Check),
    Link(link::Link),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        match self {
            Self::Pressure(command) => command.run(out),
            Self::Apply(command) => command.run(out),
            Self::Resources(command) => command.run(out),
            Self::Passes(command) => command.run(out),
            Self::Diff(command) => command.run(out),
            Self::Check(command) => command.run(out),
            Self::Link(command) => command.run(out),
            Self::Explain(command) => command.run(out),
            Self::Source(command) => command.run(out),
            Self::Chart(command) => command.run(out),
            Self::Completions(command) => command.run(out),
        }
    }
}
