//! Answers for the Passes view and its commands.

pub mod check;
mod compilation;
mod difference;
mod figures;
mod findings;
mod log;
pub mod render;

use lanescope_protocol::Answers;
use lanescope_protocol::passes::{
    BeginLog, Contents, EndLog, ExtractDump, FeedLog, GetHistory, History, ListFunctions, LocateDump,
};

pub use difference::{changes, pair_functions};
pub use log::Log;

use crate::Session;

/// What the worker keeps between this view's questions.
#[derive(Default)]
pub(crate) struct Memory {
    log: Option<Log>,
}

impl Memory {
    fn log(&mut self) -> Result<&mut Log, String> {
        self.log.as_mut().ok_or_else(|| "No log is open.".into())
    }
}

impl Answers<BeginLog> for Session {
    fn answer(&mut self, query: BeginLog) -> Result<(), String> {
        self.passes.log = None;
        self.passes.log = Some(Log::new(&query.settings, None, query.size as u64)?);
        Ok(())
    }
}

impl Answers<FeedLog> for Session {
    fn answer(&mut self, FeedLog(bytes): FeedLog) -> Result<u32, String> {
        let log = self.passes.log()?;
        log.feed(&bytes)?;
        Ok(log.dumps())
    }
}

impl Answers<EndLog> for Session {
    fn answer(&mut self, _: EndLog) -> Result<(), String> {
        self.passes.log()?.finish()
    }
}

impl Answers<ListFunctions> for Session {
    fn answer(&mut self, _: ListFunctions) -> Result<Contents, String> {
        let log = self.passes.log()?;
        Ok(Contents { functions: log.functions().collect(), diagnostics: log.diagnostics().to_vec() })
    }
}

impl Answers<GetHistory> for Session {
    fn answer(&mut self, query: GetHistory) -> Result<History, String> {
        self.passes.log()?.history(query.function)
    }
}

impl Answers<LocateDump> for Session {
    fn answer(&mut self, query: LocateDump) -> Result<(u32, u32), String> {
        self.passes.log()?.locate(query.function, query.pass).map(|bytes| (bytes.start, bytes.end))
    }
}

impl Answers<ExtractDump> for Session {
    fn answer(&mut self, query: ExtractDump) -> Result<String, String> {
        self.passes.log()?.extract(query.function, query.pass, &query.bytes)
    }
}
