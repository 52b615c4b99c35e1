use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Error, Result, bail};
use clap::Args;
use encoding_rs_io::DecodeReaderBytesBuilder;
use lanescope_engine::passes::{Log, render};
use lanescope_engine::render::separated;
use lanescope_protocol::Settings;
use lanescope_protocol::passes::History;

use crate::output::{Output, TableFormat};
use crate::source::{self, Source, display_name};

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
    source: Source,
}

impl Passes {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let Source { file, function, target } = &self.source;
        let log = read_log(file, &target.settings(), function.as_deref())?;
        let histories = log.functions().filter_map(|function| log.history(function.id).ok());
        match (&self.dump, self.format) {
            (Some(pass), _) => {
                out.write_all(dumps(file, &log, pass, |history| history.find(pass))?.as_bytes())?
            }
            (None, TableFormat::Json) => render::history_json(out, &log, self.changed)?,
            (None, TableFormat::Csv) => render::history_csv(out, histories, self.changed)?,
            (None, TableFormat::Text) => separated(out, "\n", histories, |out, history| {
                render::history_text(out, &history, self.changed)
            })?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Indexes a log and prints its diagnostics. Fails if it holds no function.
pub fn read_log(path: &Path, settings: &Settings, only: Option<&str>) -> Result<Log> {
    let unreadable = || format!("cannot read {}", display_name(path));
    let (mut reader, size) = decoded(path).with_context(unreadable)?;
    let mut log = Log::new(settings, only, size).map_err(Error::msg)?;
    let mut chunk = vec![0; 1 << 17];
    while let length @ 1.. = reader.read(&mut chunk).with_context(unreadable)? {
        log.feed(&chunk[..length]).map_err(Error::msg)?;
    }
    let finished = log.finish();
    source::print_diagnostics(path, log.diagnostics());
    finished.map_err(Error::msg).with_context(|| display_name(path))?;
    Ok(log)
}

/// One dump of each function, as `choose` picks it, read again from the file.
pub fn dumps(
    path: &Path,
    log: &Log,
    pass: &str,
    choose: impl Fn(&History) -> Option<usize>,
) -> Result<String> {
    if path == "-" {
        bail!("a dump is fetched by reading the log again, so the log must be a file");
    }
    let mut wanted = Vec::new();
    for function in log.functions() {
        if let Some(index) = choose(&log.history(function.id).map_err(Error::msg)?) {
            wanted.push((
                log.locate(function.id, index as u32).map_err(Error::msg)?,
                function.id,
                index as u32,
            ));
        }
    }
    if wanted.is_empty() {
        bail!("{} has no dump for {pass}; `lanescope passes` lists the names", display_name(path));
    }
    wanted.sort_by_key(|(bytes, ..)| bytes.start);
    let mut fetch = || -> Result<String> {
        let (mut reader, mut offset, mut text) = (decoded(path)?.0, 0, String::new());
        for (range, function, index) in wanted.drain(..) {
            io::copy(&mut reader.by_ref().take((range.start - offset).into()), &mut io::sink())?;
            let mut bytes = Vec::with_capacity(range.len());
            reader.by_ref().take(range.len() as u64).read_to_end(&mut bytes)?;
            text += &log.extract(function, index, &bytes).map_err(Error::msg)?;
            offset = range.end;
        }
        Ok(text)
    };
    fetch().with_context(|| format!("cannot read {} again", display_name(path)))
}

/// Follows a UTF-16 byte-order mark, which PowerShell's `2>` writes.
fn decoded(path: &Path) -> io::Result<(impl Read + use<>, u64)> {
    let (reader, size) = source::reader(path)?;
    Ok((DecodeReaderBytesBuilder::new().utf8_passthru(true).build(reader), size))
}
