use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use lanescope_engine::passes::{history_csv, history_json, history_text};
use lanescope_engine::render::separated;

use crate::arguments::OneInput;
use crate::log::{dumps, read_log};
use crate::output::{Output, TableFormat};

/// Pressure after each pass of a log, and the passes that cost a wave.
///
/// Make the log with `llc -print-after-all input.ll 2> passes.log`. -print-before-all,
/// -print-changed and -debug-only logs are read too.
#[derive(Args)]
#[command(mut_arg("file", |file| file.help("The log; `-` is standard input")))]
pub struct Passes {
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    /// Leave out the passes that changed nothing.
    #[arg(long)]
    changed: bool,
    /// Print the code after this pass: a name, `greedy:3` for its third run, or its number.
    #[arg(long, value_name = "PASS", conflicts_with_all = ["format", "changed"])]
    dump: Option<String>,
    #[command(flatten)]
    input: OneInput,
}

impl Passes {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let OneInput { file, function, target } = &self.input;
        let log = read_log(file, &target.settings(), function.as_deref())?;
        let histories = log.functions().filter_map(|function| log.history(function.id).ok());
        match (&self.dump, self.format) {
            (Some(pass), _) => {
                out.write_all(dumps(file, &log, pass, |history| history.find(pass))?.as_bytes())?
            }
            (None, TableFormat::Json) => history_json(out, &log, self.changed)?,
            (None, TableFormat::Csv) => history_csv(out, histories, self.changed)?,
            (None, TableFormat::Text) => {
                separated(out, "\n", histories, |out, history| history_text(out, &history, self.changed))?
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
