use lanescope_protocol::{Error, Request, dispatch_to_engine};

use crate::files::{Attachments, attached_text};
use crate::{Analysis, Input, compare, kernels, passes, schedule};

/// The state behind one page: its input, the chosen function, and what each view has worked out.
#[derive(Default)]
pub struct Session {
    pub attachments: Box<dyn Attachments>,
    pub(crate) input: Option<Input>,
    pub(crate) function: usize,
    /// Rises whenever the input or the function changes, so that a view can tell its memory is stale.
    pub(crate) generation: u32,
    pub(crate) compare: compare::Memory,
    pub(crate) kernels: kernels::Table,
    pub(crate) passes: passes::Memory,
    pub(crate) schedule: schedule::Memory,
}

impl Session {
    pub fn new(attachments: impl Attachments + 'static) -> Self {
        Self { attachments: Box::new(attachments), ..Self::default() }
    }

    /// The encoded `Result` of the query.
    pub fn handle(&mut self, request: Request) -> Vec<u8> {
        dispatch_to_engine(request, self)
    }

    pub(crate) fn attached_text(&self, file: usize) -> Result<String, Error> {
        attached_text(&*self.attachments, file)
    }

    pub(crate) fn input(&self) -> Result<&Input, Error> {
        self.input
            .as_ref()
            .filter(|input| self.function < input.function_names().len())
            .ok_or(Error::NoFunction)
    }

    /// The chosen function.
    pub(crate) fn analysis(&self) -> Result<Analysis<'_>, Error> {
        Ok(self.input()?.analysis(self.function))
    }
}
