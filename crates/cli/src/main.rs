//! The `lanescope` command. Each subcommand is a thin shell round the engine.

mod arguments;
mod collection;
mod commands;
mod folder_diff;
mod log;
mod output;
mod selection;
mod source_files;
mod terminal;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use output::Output;
use terminal::Escaping;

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

/// Whether the output is the input's own text, which a file or a pipe must get byte for byte.
fn writes_a_document(matches: &ArgMatches) -> bool {
    match matches.subcommand() {
        Some(("apply", options)) => !options.get_flag("diff"),
        Some((name, _)) => name == "link",
        None => false,
    }
}

/// clap quotes a bad argument as it is, and a wildcard can make one of any file's name.
fn exit_with_usage(error: &clap::Error) -> ! {
    let has_control =
        std::env::args_os().any(|argument| argument.to_string_lossy().contains(char::is_control));
    if !(has_control && error.use_stderr()) {
        error.exit();
    }
    let _ = write!(terminal::errors(), "{error}");
    std::process::exit(UNUSABLE.into())
}

fn main() -> ExitCode {
    let matches = Cli::command().try_get_matches().unwrap_or_else(|error| exit_with_usage(&error));
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| exit_with_usage(&error));
    let stdout = io::stdout().lock();
    let is_verbatim = writes_a_document(&matches) && !stdout.is_terminal();
    let mut stdout: Box<dyn Write> = if is_verbatim { Box::new(stdout) } else { Box::new(Escaping(stdout)) };
    let mut out = Output::with_capacity(1 << 16, &mut *stdout);
    let result = cli.command.run(&mut out).and_then(|status| Ok(out.flush().map(|()| status)?));
    result.unwrap_or_else(|error| {
        // Errors of reading carry their file's name as context, so a bare one is from writing.
        let message = match error.downcast_ref::<io::Error>().filter(|_| error.chain().count() == 1) {
            Some(error) if error.kind() == ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Some(error) => format!("cannot write the output: {error}"),
            None => format!("{error:#}"),
        };
        arguments::note(&message);
        ExitCode::from(UNUSABLE)
    })
}
