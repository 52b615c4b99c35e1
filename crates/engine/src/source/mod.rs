//! Answers in terms of the author's source.

mod changes;
mod fit;
mod pairing;
mod printed;
mod text;

use std::cmp::Reverse;
use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use lanescope_analysis::explain::Holding;
use lanescope_analysis::source::{Line, Lines, Makers, Names, Site, Tally};
use lanescope_analysis::values::Value;
use lanescope_analysis::{Point, Resource};
use lanescope_ir::Arrange;
use lanescope_protocol::source::{SourceLine, SourcePlace, SourceReport, file_name};
use rustc_hash::FxHashMap;

pub use changes::source_changes_text;
pub use printed::{SOURCE_CSV_HEADING, source_csv, source_json, source_text};
pub use text::Candidates;

use crate::Analysis;

const MOST_VARIABLES_OF_A_LINE: usize = 3;

/// Each is built on first use, and is `None` for a function without source lines.
#[derive(Default)]
pub(crate) struct Tables {
    lines: OnceLock<Option<Lines>>,
    makers: OnceLock<Option<Makers>>,
    names: OnceLock<Names>,
}

impl<'a> Analysis<'a> {
    pub(crate) fn source_lines(&self) -> Option<&'a Lines> {
        let read = || {
            Lines::new(
                self.input.debug_info().locations(self.function),
                self.input.settings.source_file.as_deref(),
            )
        };
        self.later.source.lines.get_or_init(read).as_ref()
    }

    /// Says so if the file that was asked for is none of the function's.
    pub(crate) fn note_on_source_file(&self) -> Option<String> {
        let (wanted, files) = (self.input.settings.source_file.as_deref()?, self.source_files());
        let names: Vec<&str> = files.iter().map(|path| file_name(path)).collect();
        (!names.is_empty() && !names.contains(&file_name(wanted)))
            .then(|| format!("No code comes from {wanted}. The function has code from {}.", names.join(", ")))
    }

    pub(crate) fn attribution(&self) -> Option<(&'a Lines, &'a Makers)> {
        let makers = || self.source_lines().map(|lines| Makers::new(self.explainer(), lines));
        self.source_lines().zip(self.later.source.makers.get_or_init(makers).as_ref())
    }

    pub(crate) fn tally(&self) -> Option<Tally<'a>> {
        self.attribution().map(|(lines, makers)| Tally::new(self.explainer(), lines, makers))
    }

    /// `None` for a site without a line.
    pub(crate) fn source_of_site(&self, site: Site) -> Option<SourcePlace> {
        let lines = self.source_lines()?;
        site.frame.map(|frame| lines.place(lines.of(Some(frame))))
    }

    pub(crate) fn source_of_value(&self, value: Value) -> Option<SourcePlace> {
        self.source_of_site(self.attribution()?.1.of_value(value))
    }

    pub(crate) fn source_of_holding(&self, value: Value, holding: &Holding) -> Option<SourcePlace> {
        self.source_of_site(self.attribution()?.1.site(value, holding.origin, holding.made_at))
    }

    /// The line that runs there, or nearest to it.
    pub(crate) fn source_near(&self, point: Point) -> Option<SourcePlace> {
        let lines = self.source_lines()?;
        Some(lines.place(lines.near(self.function, &self.liveness.points, point)?))
    }

    /// The line that runs there.
    pub(crate) fn line_of_point(&self, point: Point) -> Line {
        let frame = |lines: &Lines| lines.of(lines.frame_at(self.function, &self.liveness.points, point));
        self.source_lines().map_or(Line::NONE, frame)
    }

    /// The input's own name for a value or, failing that, what a file beside it calls the values of its line.
    pub(crate) fn variable_of(&self, value: Value) -> Option<&'a str> {
        self.noted_variable(value).map(|variable| variable.name.as_str()).or_else(|| {
            let (lines, makers) = self.attribution()?;
            let chain = lines.locations.real_chain(makers.of_value(value).frame?);
            chain.map(|frame| lines.locations.frames[frame]).find_map(|frame| {
                self.input.variable_at(file_name(&lines.locations.files[frame.file].path), frame.line)
            })
        })
    }

    fn noted_variable(&self, value: Value) -> Option<&'a lanescope_ir::locations::Variable> {
        let read = || Names::new(self.lives(), self.input.debug_info().variables(self.function));
        self.later.source.names.get_or_init(read).of(value)
    }

    /// The spills alone, for each line.
    pub(crate) fn spills_by_line(&self, counts: [Option<u32>; 2]) -> Vec<SourceLine> {
        self.tally().map(|tally| tally.with_spills(counts).finish()).unwrap_or_default()
    }

    pub fn source_report(&self) -> SourceReport {
        let Some((tally, lines)) = self.tally().zip(self.source_lines()) else {
            return SourceReport::default();
        };
        let mut rows = self.in_full(tally);
        self.name_lines(&mut rows);
        SourceReport {
            files: self.source_files(),
            is_embedded: lines.locations.files[lines.file].embedded.is_some(),
            peak: self.kept_summary().0.demand_source.clone(),
            lines: rows,
        }
    }

    /// The lines of `report` or, for a function that has none, line 0 with all its figures.
    pub fn counted_lines(&self, report: &SourceReport) -> Vec<SourceLine> {
        if !report.lines.is_empty() {
            return report.lines.clone();
        }
        let lines = Lines::none();
        self.in_full(Tally::new(self.explainer(), &lines, &Makers::new(self.explainer(), &lines)))
    }

    fn in_full(&self, tally: Tally<'_>) -> Vec<SourceLine> {
        let summary = &self.kept_summary().0;
        let mut tally =
            tally.with_running().with_spills([summary.vgpr_spills, summary.sgpr_spills]).with_lifetimes();
        for resource in [Resource::Vector, Resource::Scalar] {
            tally = tally.with_holders(resource, Point::from_u32(summary.peak_of(resource).1.point));
        }
        tally.finish()
    }

    /// A helper's name for a value would mislead on the line that calls the helper, and so would a variable
    /// that has less than a fifth of the line's registers.
    fn name_lines(&self, rows: &mut [SourceLine]) {
        let Some((lines, makers)) = self.attribution() else { return };
        let (values, mut sizes) = (self.lives().values, FxHashMap::<(Line, &str), u32>::default());
        let mut totals = vec![0; rows.len()];
        for value in values.all() {
            let (line, size) =
                (lines.of(makers.of_value(value).frame), values.lanes(self.function, value).dwords());
            totals[line.index()] += size;
            let noted = self.noted_variable(value).filter(|noted| !noted.is_inlined);
            let SourceLine { file, line: number, .. } = &rows[line.index()];
            let of_line = || self.input.variable_at(file_name(file), *number);
            if let Some(name) = noted.map(|noted| noted.name.as_str()).or_else(of_line) {
                *sizes.entry((line, name)).or_default() += size;
            }
        }
        let is_telling =
            |((line, _), size): &((Line, &str), u32)| *line != Line::NONE && 5 * size >= totals[line.index()];
        let mut sizes: Vec<((Line, &str), u32)> = sizes.into_iter().filter(is_telling).collect();
        sizes.arrange_by_key(|((_, name), size)| (Reverse(*size), *name));
        for ((line, name), _) in sizes {
            let variables = &mut rows[line.index()].variables;
            if variables.len() < MOST_VARIABLES_OF_A_LINE {
                variables.push(name.into());
            }
        }
    }
}
