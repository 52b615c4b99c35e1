use lanescope_protocol::Request;
use serde::Serializer;

use crate::{Analysis, Input, compare, passes, resources, schedule};

/// The state behind one page: its input, the chosen function, and what each view has worked out.
#[derive(Default)]
pub struct Session {
    pub(crate) input: Option<Input>,
    pub(crate) function: usize,
    /// Rises whenever the input or the function changes, so that a view can tell its memory is stale.
    pub(crate) generation: u32,
    pub(crate) compare: compare::Memory,
    pub(crate) passes: passes::Memory,
    pub(crate) resources: resources::Memory,
    pub(crate) schedule: schedule::Memory,
}

impl Session {
    /// Serialises a `Result` of the query's answer, or of a message for the user.
    pub fn handle<S: Serializer>(&mut self, request: Request, serializer: S) -> Result<S::Ok, S::Error> {
        match request {
            Request::Explore(request) => request.dispatch(self, serializer),
            Request::Compare(request) => request.dispatch(self, serializer),
            Request::Passes(request) => request.dispatch(self, serializer),
            Request::Resources(request) => request.dispatch(self, serializer),
            Request::Schedule(request) => request.dispatch(self, serializer),
            Request::Learn(request) => request.dispatch(self, serializer),
        }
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
