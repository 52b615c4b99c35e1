//! Answers for the Explore view, and those that open an input for every view.

mod explanation;
mod profile;

use lanescope_protocol::explore::{
    CheckSize, Explain, Explanation, Export, FunctionId, ListProcessors, LlvmOverlay, LlvmPoint, MakeLink,
    Open, Opened, ReadLink,
};
use lanescope_protocol::link::{Document, Link};
use lanescope_protocol::{Answers, Column, Summary, Tracker};

pub(crate) use profile::bank;

use crate::{Input, Session, link, processor_names, render};

/// A header shorter than this is not worth hiding.
const LEAST_FOLDED_LINES: u32 = 12;

impl Input {
    /// The function that `id` names or, failing that, the one with the highest peak.
    pub fn choose(&self, summaries: &[Summary], id: Option<&FunctionId>) -> usize {
        let named = id.and_then(|id| {
            self.select(Some(&id.name)).ok().map(|found| found[(id.occurrence as usize).min(found.len() - 1)])
        });
        let highest = || {
            summaries
                .iter()
                .enumerate()
                .rev()
                .max_by_key(|(_, summary)| {
                    (summary.peak_vector, summary.reported().map(|counts| counts.total_vgprs))
                })
                .map(|(index, _)| index)
        };
        named.or_else(highest).unwrap_or(0)
    }

    pub fn summaries(&self) -> Vec<Summary> {
        (0..self.function_names().len()).map(|index| self.analysis(index).summary(Tracker::Upward)).collect()
    }

    /// The embedded IR and each function's header, less their first lines.
    fn folds(&self) -> Vec<(u32, u32)> {
        let source = self.module.source.as_bytes();
        let line_of = |offset: u32| memchr::memchr_iter(b'\n', &source[..offset as usize]).count() as u32 + 1;
        let ir = self.module.embedded_ir.map(|ir| (line_of(ir.start), line_of(ir.end)));
        let headers = self.module.functions.iter().filter_map(|function| {
            Some((function.lines.start, function.blocks.values().next()?.line.checked_sub(2)?))
        });
        ir.into_iter()
            .chain(headers)
            .filter(|(first, last)| last.saturating_sub(*first) >= LEAST_FOLDED_LINES)
            .collect()
    }
}

impl Answers<CheckSize> for Session {
    fn answer(&mut self, CheckSize(bytes): CheckSize) -> Result<(), String> {
        crate::size_refusal(bytes as u64).map_or(Ok(()), |reason| Err(format!("Not opened: {reason}.")))
    }
}

impl Answers<Open> for Session {
    fn answer(&mut self, query: Open) -> Result<Opened, String> {
        let input = match (query.text, self.input.take()) {
            (Some(text), earlier) => {
                drop(earlier);
                Input::open(String::from_utf8(text.0).map_err(|error| error.to_string())?, &query.settings)
            }
            (None, Some(input)) if input.settings == query.settings => input,
            (None, _) => return Err("The text must be sent again when the settings change.".into()),
        };
        let functions = input.summaries();
        self.function = input.choose(&functions, query.function.as_ref());
        self.generation += 1;
        let input = self.input.insert(input);
        let profile =
            if functions.is_empty() { Default::default() } else { input.analysis(self.function).profile() };
        Ok(Opened {
            diagnostics: input.diagnostics().to_vec(),
            functions,
            chosen: self.function,
            profile,
            folds: input.folds(),
        })
    }
}

impl Answers<Explain> for Session {
    fn answer(&mut self, query: Explain) -> Result<Explanation, String> {
        Ok(self.analysis()?.explain(query.point, query.resource))
    }
}

impl Answers<LlvmOverlay> for Session {
    fn answer(&mut self, LlvmOverlay(tracker): LlvmOverlay) -> Result<Column<LlvmPoint>, String> {
        Ok(self.analysis()?.llvm_overlay(tracker))
    }
}

impl Answers<Export> for Session {
    fn answer(&mut self, format: Export) -> Result<String, String> {
        let (analysis, tracker) = (self.analysis()?, Tracker::Upward);
        let mut out = Vec::new();
        let written = match format {
            Export::Csv => {
                out.extend(render::pressure_csv_header(true).bytes());
                render::pressure_csv(&mut out, analysis, tracker, true)
            }
            Export::Json => {
                render::json(&mut out, &[analysis.pressure(tracker, true)], self.input()?.diagnostics())
            }
            Export::Markdown => render::explanation_markdown(&mut out, &analysis.explain_report(None, None)),
        };
        written.map_err(|error| error.to_string())?;
        String::from_utf8(out).map_err(|error| error.to_string())
    }
}

impl Answers<MakeLink> for Session {
    fn answer(&mut self, query: MakeLink) -> Result<Link, String> {
        link::encode(*query.document, query.whole)
    }
}

impl Answers<ReadLink> for Session {
    fn answer(&mut self, ReadLink(text): ReadLink) -> Result<Document, String> {
        link::decode(&text)
    }
}

impl Answers<ListProcessors> for Session {
    fn answer(&mut self, _: ListProcessors) -> Result<Vec<String>, String> {
        Ok(processor_names().filter(|name| name.starts_with("gfx")).map(String::from).collect())
    }
}
