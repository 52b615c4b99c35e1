//! Answers that open an input, for every view.

use std::cmp::Reverse;

use lanescope_ir::{Arrange, Function};
use lanescope_protocol::explore::{FunctionEntry, FunctionId, ListProcessors, Open, Opened};
use lanescope_protocol::wording::title;
use lanescope_protocol::workspace::HasFunctions;
use lanescope_protocol::{Answers, Column, Error, Resource, Summary, Tracker, WorkerError};

use crate::names::short_titles;
use crate::settings::processor_names;
use crate::{Analysis, Input, Session};

/// A header shorter than this is not worth hiding.
const LEAST_FOLDED_LINES: u32 = 12;
/// A longer list of functions is for the table of kernels.
const MOST_TITLES: usize = 200;
/// The editor would take over a tenth of a second to hide more.
const MOST_QUIET_RUNS: usize = 50_000;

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
                .max_by_key(|(index, summary)| {
                    let spills = summary.is_over_limit(Resource::Vector)
                        || summary.reported().and(summary.vgpr_spills) > Some(0);
                    // Clang keeps a callable copy of each OpenCL kernel.
                    let is_copy = self.module.functions[*index].name.starts_with("__clang_ocl_kern_imp_");
                    (!is_copy, spills, summary.demand, summary.reported().map(|counts| counts.total_vgprs))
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

    fn titles_round(&self, chosen: usize) -> Vec<(usize, String)> {
        let functions = &self.module.functions;
        let first = chosen.saturating_sub(MOST_TITLES / 2).min(functions.len().saturating_sub(MOST_TITLES));
        let near = &functions[first..functions.len().min(first + MOST_TITLES)];
        let names: Vec<&str> = near.iter().map(|function| function.name.as_str()).collect();
        let titles = short_titles(&names).into_iter().zip(near);
        (first..).zip(titles.map(|(name, function)| title(&name, function.form.pass()))).collect()
    }

    fn quiet_lines(&self) -> Column<[u32; 2]> {
        let runs: Column<[u32; 2]> =
            self.module.functions.iter().flat_map(lanescope_import::quiet_lines).collect();
        if runs.len() > MOST_QUIET_RUNS { Column::default() } else { runs }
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

impl Answers<Open> for Session {
    fn answer(&mut self, query: Open) -> Result<Opened, Error> {
        let input = match (query.text, self.input.take()) {
            (Some(text), earlier) => {
                drop(earlier);
                let text = String::from_utf8(text.0).expect("the page encodes its text as UTF-8");
                Input::of_build(text, &query.launch, &query.settings).with_variables(query.variables)
            }
            (None, Some(input)) if input.settings == query.settings => input,
            (None, _) => return Err(WorkerError::TextNeeded.into()),
        };
        let entry = |function: &Function| FunctionEntry {
            name: function.name.clone(),
            lines: function.lines.clone(),
        };
        let functions: Vec<FunctionEntry> = input.module.functions.iter().map(entry).collect();
        self.function = input.choose(query.function.as_ref());
        self.generation += 1;
        let input = self.input.insert(input);
        let chosen = (!functions.is_empty()).then(|| input.analysis(self.function));
        Ok(Opened {
            diagnostics: input.diagnostics().to_vec(),
            functions,
            chosen: self.function,
            titles: input.titles_round(self.function),
            summary: chosen.map(|analysis| analysis.summary(Tracker::Upward)),
            profile: chosen.map(|analysis| analysis.profile()).unwrap_or_default(),
            folds: input.folds(),
            quiet_lines: input.quiet_lines(),
        })
    }
}

impl Answers<HasFunctions> for Session {
    fn answer(&mut self, _: HasFunctions) -> Result<bool, Error> {
        Ok(Input::open(self.attached_text(0)?, &Default::default()).function_names().len() > 0)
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
