//! The texts that the page's views save.

use std::io::Write;

use lanescope_protocol::export::{Print, Report};
use lanescope_protocol::{Answers, Error, Tracker};

use crate::Session;
use crate::compare::comparison_text;
use crate::passes::history_csv;
use crate::render::{self, Origin, Style, located};
use crate::resources::{CSV_HEADING, csv_row, resources_text};
use crate::source::{SOURCE_CSV_HEADING, source_csv, source_text};

impl Answers<Print> for Session {
    fn answer(&mut self, print: Print) -> Result<String, Error> {
        let (mut out, tracker) = (Vec::new(), Tracker::Upward);
        // A history needs no function to be open.
        let labels = self.input().map(|input| input.function_labels(&print.label)).unwrap_or_default();
        let origin = Origin { path: &print.path, label: labels.get(self.function).map_or("", |label| label) };
        let written = match print.report {
            Report::PressureCsv => {
                let analysis = self.analysis()?;
                out.write_all(render::pressure_csv_header(true).as_bytes())
                    .and_then(|()| render::pressure_csv(&mut out, analysis, origin, tracker, true))
            }
            Report::PressureJson => {
                let (report, input) = (self.analysis()?.pressure(tracker, true), self.input()?);
                render::json_envelope(&mut out, |out| {
                    render::json_value(out, &origin.with(report))
                        .map(|()| located(origin.path, input.diagnostics()))
                })
            }
            Report::ExplanationMarkdown => {
                render::explanation_markdown(&mut out, &self.analysis()?.explain_report(None, None))
            }
            Report::Diff(comparison) => comparison_text(&mut out, &comparison),
            Report::PassesCsv(history) => history_csv(&mut out, [(*history).clone()].into_iter(), false),
            Report::Resources { defs_only } => {
                resources_text(&mut out, &self.input()?.resources(), self.function, defs_only, true)
            }
            Report::KernelsCsv(arrangement) => self.kernels.arranged(&arrangement).csv(&mut out),
            Report::ResourcesCsv => {
                let resources = self.input()?.resources();
                out.write_all(CSV_HEADING.as_bytes())
                    .and_then(|()| csv_row(&mut out, &resources, self.function, origin))
            }
            Report::SourceMarkdown(text) => {
                let analysis = self.analysis()?;
                let figures = (&analysis.summary(tracker), &analysis.source_report());
                source_text(&mut out, figures, text.as_ref(), Style::Markdown, None)
            }
            Report::SourceCsv => {
                let analysis = self.analysis()?;
                out.write_all(SOURCE_CSV_HEADING.as_bytes()).and_then(|()| {
                    let lines = analysis.counted_lines(&analysis.source_report());
                    source_csv(&mut out, &analysis.summary(tracker), &lines, origin)
                })
            }
        };
        written.expect("memory can be written to");
        Ok(String::from_utf8(out).expect("reports are text"))
    }
}
