//! Reads a pass log in chunks, and fetches dumps from it again.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Error, Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use lanescope_engine::passes::Log;
use lanescope_protocol::Settings;
use lanescope_protocol::passes::History;

use crate::arguments::{self, display_name};

/// Indexes a log and prints its diagnostics. Fails if it holds no function.
pub fn read_log(path: &Path, settings: &Settings, only: Option<&str>) -> Result<Log> {
    let unreadable = || format!("cannot read {}", display_name(path));
    let (mut reader, size) = decoded(path).with_context(unreadable)?;
    let mut log = Log::new(settings, only, size)?;
    let mut chunk = vec![0; 1 << 17];
    while let length @ 1.. = reader.read(&mut chunk).with_context(unreadable)? {
        log.feed(&chunk[..length])?;
    }
    let finished = log.finish();
    arguments::print_diagnostics(path, log.diagnostics());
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
    if !path.is_file() {
        bail!("a dump is fetched by reading the log again, so the log must be a file");
    }
    let mut wanted = Vec::new();
    for function in log.functions() {
        if let Some(index) = choose(&log.history(function.id)?) {
            wanted.push((log.locate(function.id, index as u32)?, function.id, index as u32));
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
            text += &log.extract(function, index, &bytes)?;
            offset = range.end;
        }
        Ok(text)
    };
    fetch().with_context(|| format!("cannot read {} again", display_name(path)))
}

/// Follows a UTF-16 byte-order mark, which PowerShell's `2>` writes.
fn decoded(path: &Path) -> io::Result<(impl Read + use<>, u64)> {
    let (reader, size) = arguments::reader(path)?;
    Ok((DecodeReaderBytesBuilder::new().utf8_passthru(true).build(reader), size))
}
