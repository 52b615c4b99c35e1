//! Answers for the Passes view and its commands.

mod compilation;
mod findings;
mod log;
mod place;
mod text;

use lanescope_protocol::difference::FunctionChange;
use lanescope_protocol::passes::{
    BeginLog, ChangeSince, Contents, EndLog, ExtractDump, FeedLog, FindPlace, GetHistory, History, IsLog,
    ListFunctions, LocateDump, Place,
};
use lanescope_protocol::{Answers, Error, LogError};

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

impl Answers<IsLog> for Session {
    fn answer(&mut self, query: IsLog) -> Result<bool, Error> {
        Ok(lanescope_import::recognise("", &query.head, query.size as u64)
            == lanescope_protocol::workspace::Kind::PassLog)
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
    /// A dump, read as the open input is.
    fn other_version(&self, text: String) -> Result<Input, Error> {
        let other = Input::open(text, self.input()?.settings());
        if other.function_names().len() == 0 { Err(LogError::DumpUnreadable.into()) } else { Ok(other) }
    }
}

impl Answers<FindPlace> for Session {
    fn answer(&mut self, query: FindPlace) -> Result<Place, Error> {
        Ok(place::find(self.analysis()?, self.other_version(query.text)?.analysis(0), &query.place))
    }
}

impl Answers<ChangeSince> for Session {
    fn answer(&mut self, ChangeSince(text): ChangeSince) -> Result<FunctionChange, Error> {
        let earlier = self.other_version(text.as_ref().into())?;
        Ok(changes([&earlier, self.input()?], &[[Some(0), Some(self.function)]], true).remove(0))
    }
}
