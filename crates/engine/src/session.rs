use lanescope_import::{import_mir, is_surely_mir};
use lanescope_protocol::explore::{CheckFile, Explain, ListProcessors, Open};
use lanescope_protocol::{self as protocol, Request};

use crate::{Analysis, Input, compare, passes, schedule};

/// The state behind one page: its input, the chosen function, and what each view has worked out.
#[derive(Default)]
pub struct Session {
    pub(crate) input: Option<Input>,
    pub(crate) function: usize,
    /// Rises whenever the input or the function changes, so that a view can tell its memory is stale.
    pub(crate) generation: u32,
    pub(crate) compare: compare::Memory,
    pub(crate) passes: passes::Memory,
    pub(crate) schedule: schedule::Memory,
}

impl Session {
    /// An encoded `Result` of the query's answer, or of a message for the user.
    pub fn handle(&mut self, mut request: Request) -> Option<Vec<u8>> {
        let views = [
            protocol::explore::dispatch,
            protocol::compare::dispatch,
            protocol::passes::dispatch,
            protocol::resources::dispatch,
            protocol::schedule::dispatch,
            protocol::learn::dispatch,
        ];
        views.iter().find_map(|dispatch| dispatch(&mut request, self))
    }

    /// As [`Self::handle`], for only what it takes to show MIR in the Explore view. A first visit
    /// downloads no code that this does not reach.
    pub fn handle_first_view(&mut self, mut request: Request) -> Option<Vec<u8>> {
        if let Some(query) = request.take::<Open>() {
            let is_mir = query.text.as_ref().is_none_or(|text| str::from_utf8(text).is_ok_and(is_surely_mir));
            return is_mir.then(|| protocol::encode(&self.open(query, import_mir)));
        }
        request
            .put_to::<Explain>(self)
            .or_else(|| request.put_to::<ListProcessors>(self))
            .or_else(|| request.put_to::<CheckFile>(self))
    }

    pub(crate) fn input(&self) -> Result<&Input, String> {
        self.input
            .as_ref()
            .filter(|input| self.function < input.function_names().len())
            .ok_or_else(|| "There is no function to analyse.".into())
    }

    /// The chosen function.
    pub(crate) fn analysis(&self) -> Result<Analysis<'_>, String> {
        Ok(self.input()?.analysis(self.function))
    }
}
