//! The texts that the page's views save.

use std::io::Write;

use lanescope_protocol::export::Print;
use lanescope_protocol::{Answers, Error, Tracker};

use crate::compare::comparison_text;
use crate::passes::history_csv;
use crate::resources::{CSV_HEADING, csv_row, resources_text};
use crate::{Session, render};

impl Answers<Print> for Session {
    fn answer(&mut self, print: Print) -> Result<String, Error> {
        let (mut out, tracker) = (Vec::new(), Tracker::Upward);
        let written = match print {
            Print::PressureCsv => {
                let analysis = self.analysis()?;
                out.write_all(render::pressure_csv_header(true).as_bytes()).and_then(|()| {
                    render::pressure_csv(&mut out, analysis, render::Origin::default(), tracker, true)
                })
            }
            Print::PressureJson => render::json(
                &mut out,
                &[self.analysis()?.pressure(tracker, true)],
                self.input()?.diagnostics(),
            ),
            Print::ExplanationMarkdown => {
                render::explanation_markdown(&mut out, &self.analysis()?.explain_report(None, None))
            }
            Print::Diff(comparison) => comparison_text(&mut out, &comparison),
            Print::PassesCsv(history) => history_csv(&mut out, [(*history).clone()].into_iter(), false),
            Print::Resources { defs_only } => {
                resources_text(&mut out, &self.input()?.resources(), self.function, defs_only, true)
            }
            Print::KernelsCsv(arrangement) => self.kernels.arranged(&arrangement).csv(&mut out),
            Print::ResourcesCsv => {
                let report = self.input()?.resources().report(self.function);
                out.write_all(CSV_HEADING.as_bytes())
                    .and_then(|()| csv_row(&mut out, &report, render::Origin::default()))
            }
        };
        written.expect("memory can be written to");
        Ok(String::from_utf8(out).expect("reports are text"))
    }
}
