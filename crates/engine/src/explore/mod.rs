//! Answers for the Explore view.

mod explanation;
mod profile;
mod ranges;

use lanescope_protocol::explore::{Explain, Explanation, LlvmOverlay, LlvmPoint};
use lanescope_protocol::{Answers, Column, Error};

pub(crate) use profile::bank;

use crate::Session;

impl Answers<Explain> for Session {
    fn answer(&mut self, query: Explain) -> Result<Explanation, Error> {
        Ok(self.analysis()?.explain(query.point, query.resource))
    }
}

impl Answers<LlvmOverlay> for Session {
    fn answer(&mut self, LlvmOverlay(tracker): LlvmOverlay) -> Result<Column<LlvmPoint>, Error> {
        Ok(self.analysis()?.llvm_overlay(tracker))
    }
}
