//! The `lanescope` command. Each subcommand is a thin shell round the engine.

mod commands;
mod log;
mod output;
mod source;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

use output::Output;

/// Register pressure in AMDGPU machine code: where it peaks, why, and what would lower it.
///
/// Results go to standard output and diagnostics to standard error. The exit status is 0 on
/// success, 1 for a failed budget, and 2 for unusable input or usage.
#[derive(Parser)]
#[command(name = "lanescope", version)]
pub struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    let mut stdout = io::stdout().lock();
    let mut out = Output::with_capacity(1 << 16, &mut stdout);
    let result = Cli::parse().command.run(&mut out).and_then(|status| Ok(out.flush().map(|()| status)?));
    result.unwrap_or_else(|error| {
        // Errors of reading carry their file's name as context, so a bare one is from writing.
        let message = match error.downcast_ref::<io::Error>().filter(|_| error.chain().count() == 1) {
            Some(error) if error.kind() == ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Some(error) => format!("cannot write the output: {error}"),
            None => format!("{error:#}"),
        };
        source::note(&message);
        ExitCode::from(UNUSABLE)
    })
}
