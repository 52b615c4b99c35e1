//! Answers that open an input, for every view.

use std::cmp::Reverse;

use lanescope_ir::Arrange;
use lanescope_protocol::explore::{CheckFile, FunctionId, ListProcessors, Open, Opened};
use lanescope_protocol::{Answers, Error, Resource, Summary, Tracker, WorkerError};

use crate::settings::processor_names;
use crate::{Analysis, Input, Session};

/// A header shorter than this is not worth hiding.
const LEAST_FOLDED_LINES: u32 = 12;

impl Input {
    /// The function that `id` names or, failing that, the one with the highest demand, among those that spill if any do.
    pub fn choose(&self, id: Option<&FunctionId>) -> usize {
        let named = id.and_then(|id| {
            let namesakes = self.function_names().enumerate().filter(|(_, name)| *name == id.name);
            namesakes.map(|(index, _)| index).take((id.occurrence as usize).saturating_add(1)).last()
        });
        let highest = || {
            self.summaries()
                .iter()
                .enumerate()
                .rev()
                .max_by_key(|(_, summary)| {
                    let spills = summary.is_over_limit(Resource::Vector)
                        || summary.reported().and(summary.vgpr_spills) > Some(0);
                    (spills, summary.demand, summary.reported().map(|counts| counts.total_vgprs))
                })
                .map(|(index, _)| index)
        };
        named.or_else(highest).unwrap_or(0)
    }

    pub fn summaries(&self) -> &[Summary] {
        let summary = |analysis: Analysis<'_>| analysis.summary(Tracker::Upward);
        self.summaries.get_or_init(|| match self.function_names().len() {
            // A lone function is about to be asked more, so its tables are kept.
            1 => vec![summary(self.analysis(0))],
            count => (0..count).map(|index| self.visit(index, summary)).collect(),
        })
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

impl Answers<CheckFile> for Session {
    fn answer(&mut self, CheckFile { head, size }: CheckFile) -> Result<(), Error> {
        let by_head = lanescope_import::refusal(lanescope_import::recognise("", &head, size as u64), &head);
        let reason = crate::size_refusal(size as u64).or(by_head);
        reason.map_or(Ok(()), |reason| Err(Error::Refused { reason }))
    }
}

impl Answers<Open> for Session {
    fn answer(&mut self, query: Open) -> Result<Opened, Error> {
        let input = match (query.text, self.input.take()) {
            (Some(text), earlier) => {
                drop(earlier);
                let text = String::from_utf8(text.0).expect("the page encodes its text as UTF-8");
                Input::open(text, &query.settings)
            }
            (None, Some(input)) if input.settings == query.settings => input,
            (None, _) => return Err(WorkerError::TextNeeded.into()),
        };
        let functions = input.summaries().to_vec();
        self.function = input.choose(query.function.as_ref());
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

impl Answers<ListProcessors> for Session {
    fn answer(&mut self, _: ListProcessors) -> Result<Vec<String>, Error> {
        let mut names: Vec<&str> = processor_names().filter(|name| name.starts_with("gfx")).collect();
        // Newest first within a length, so that gfx942 and gfx1201 are near the top of their runs.
        names.arrange_by_key(|name| (name.contains('-'), Reverse((name.len().min(7), *name))));
        Ok(names.into_iter().map(String::from).collect())
    }
}
