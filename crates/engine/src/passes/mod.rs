//! Answers for the Passes view and its commands.

mod compilation;
mod findings;
mod log;
mod place;
mod text;

use lanescope_protocol::difference::FunctionChange;
use lanescope_protocol::passes::{
    BeginLog, Contents, EndLog, ExtractDump, FeedLog, FindPlace, GetHistory, History, ListFunctions,
    LocateDump, PassEffect, Place,
};
use lanescope_protocol::{Answers, Error, LogError, Settings};

pub use log::Log;
pub use text::{history_csv, history_json, history_text};

use crate::diff::changes;
use crate::{Input, Session};

/// What the worker keeps between this view's questions.
#[derive(Default)]
pub(crate) struct Memory {
    log: Option<Log>,
}

impl Memory {
    fn log(&mut self) -> Result<&mut Log, Error> {
        self.log.as_mut().ok_or(LogError::NotOpen.into())
    }
}

impl Answers<BeginLog> for Session {
    fn answer(&mut self, query: BeginLog) -> Result<(), Error> {
        self.passes.log = None;
        self.passes.log = Some(Log::new(&query.settings, None, query.size as u64)?);
        Ok(())
    }
}

impl Answers<FeedLog> for Session {
    fn answer(&mut self, FeedLog(bytes): FeedLog) -> Result<(), Error> {
        self.passes.log()?.feed(&bytes)
    }
}

impl Answers<EndLog> for Session {
    fn answer(&mut self, _: EndLog) -> Result<(), Error> {
        self.passes.log()?.finish()
    }
}

impl Answers<ListFunctions> for Session {
    fn answer(&mut self, _: ListFunctions) -> Result<Contents, Error> {
        let log = self.passes.log()?;
        Ok(Contents { functions: log.functions().collect(), diagnostics: log.diagnostics().to_vec() })
    }
}

impl Answers<GetHistory> for Session {
    fn answer(&mut self, query: GetHistory) -> Result<History, Error> {
        self.passes.log()?.history(query.function)
    }
}

impl Answers<LocateDump> for Session {
    fn answer(&mut self, query: LocateDump) -> Result<(u32, u32), Error> {
        self.passes.log()?.locate(query.function, query.pass).map(|bytes| (bytes.start, bytes.end))
    }
}

impl Answers<ExtractDump> for Session {
    fn answer(&mut self, query: ExtractDump) -> Result<String, Error> {
        self.passes.log()?.extract(query.function, query.pass, &query.bytes)
    }
}

impl Session {
    fn attached_dump(&self, file: usize, settings: &Settings) -> Result<Input, Error> {
        let dump = Input::open(self.attached_text(file)?, settings);
        if dump.function_names().len() == 0 { Err(LogError::DumpUnreadable.into()) } else { Ok(dump) }
    }
}

impl Answers<FindPlace> for Session {
    fn answer(&mut self, FindPlace(place): FindPlace) -> Result<Place, Error> {
        let other = self.attached_dump(0, self.input()?.settings())?;
        Ok(place::find(self.analysis()?, other.analysis(0), &place))
    }
}

impl Answers<PassEffect> for Session {
    fn answer(&mut self, PassEffect(settings): PassEffect) -> Result<FunctionChange, Error> {
        let (before, after) = (self.attached_dump(0, &settings)?, self.attached_dump(1, &settings)?);
        Ok(changes([&before, &after], &[[Some(0); 2]]).remove(0))
    }
}
