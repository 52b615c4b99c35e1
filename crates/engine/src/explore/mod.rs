//! Answers for the Explore view.

mod explanation;
mod profile;
mod ranges;

use lanescope_protocol::explore::{Explain, Explanation, Export, LlvmOverlay, LlvmPoint};
use lanescope_protocol::{Answers, Column, Error, Tracker};

pub(crate) use profile::bank;

use crate::{Session, render};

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

impl Answers<Export> for Session {
    fn answer(&mut self, format: Export) -> Result<String, Error> {
        let (analysis, tracker) = (self.analysis()?, Tracker::Upward);
        let mut out = Vec::new();
        let written = match format {
            Export::Csv => {
                out.extend(render::pressure_csv_header(true).bytes());
                render::pressure_csv(&mut out, analysis, render::Origin::default(), tracker, true)
            }
            Export::Json => {
                render::json(&mut out, &[analysis.pressure(tracker, true)], self.input()?.diagnostics())
            }
            Export::Markdown => render::explanation_markdown(&mut out, &analysis.explain_report(None, None)),
        };
        written.expect("memory can be written to");
        Ok(String::from_utf8(out).expect("reports are text"))
    }
}
