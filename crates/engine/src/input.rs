use std::sync::OnceLock;

use lanescope_analysis::explain::Ranges;
use lanescope_analysis::{Liveness, Loops, Point};
use lanescope_import::{Import, SourceLocations, TargetChoice};
use lanescope_ir::{Function, Module};
use lanescope_protocol::{Diagnostic, Place, Settings, Severity, Summary};

use crate::settings::target_choice;

pub(crate) type Importer = fn(String, TargetChoice) -> Import;

/// An imported text. Each function is analysed when it is first asked about.
pub struct Input {
    pub(crate) module: Module,
    pub(crate) settings: Settings,
    diagnostics: Vec<Diagnostic>,
    tables: Vec<OnceLock<Box<Tables>>>,
    locations: OnceLock<SourceLocations>,
    pub(crate) summaries: OnceLock<Vec<Summary>>,
}

struct Tables {
    liveness: Liveness,
    loops: Loops,
    ranges: OnceLock<Ranges>,
}

/// One function of an input, with the tables that every question needs.
#[derive(Clone, Copy)]
pub struct Analysis<'a> {
    pub(crate) input: &'a Input,
    pub(crate) function: &'a Function,
    pub(crate) liveness: &'a Liveness,
    pub(crate) loops: &'a Loops,
    ranges: &'a OnceLock<Ranges>,
}

impl Input {
    /// Never fails: an input with no functions has an error among its diagnostics.
    pub fn open(text: String, settings: &Settings) -> Self {
        Self::open_with(text, settings, lanescope_import::import)
    }

    pub(crate) fn open_with(text: String, settings: &Settings, importer: Importer) -> Self {
        let (module, diagnostics) = match target_choice(settings) {
            Ok(choice) => {
                let import = importer(text, choice);
                (import.module, import.diagnostics.into_iter().map(diagnostic).collect())
            }
            Err(message) => (
                Module::default(),
                vec![Diagnostic { severity: Severity::Error, line: 0, column: 0, width: 0, message }],
            ),
        };
        let tables = module.functions.iter().map(|_| OnceLock::new()).collect();
        Self {
            module,
            settings: settings.clone(),
            diagnostics,
            tables,
            locations: OnceLock::new(),
            summaries: OnceLock::new(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// In input order; a position in it is a function's index.
    pub fn function_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.module.functions.iter().map(|function| function.name.as_str())
    }

    /// The indexes of the functions called `name`, or of all of them.
    pub fn select(&self, name: Option<&str>) -> Result<Vec<usize>, String> {
        let matches = |(_, own): &(usize, &str)| name.is_none_or(|name| name == *own);
        let found: Vec<usize> =
            self.function_names().enumerate().filter(matches).map(|(index, _)| index).collect();
        match name.filter(|_| found.is_empty()) {
            None => Ok(found),
            Some(name) => {
                let some: Vec<&str> = self.function_names().take(8).collect();
                let more = if some.len() < self.function_names().len() { ", …" } else { "" };
                Err(format!("no function is called `{name}`; the input has {}{more}", some.join(", ")))
            }
        }
    }

    /// A function's lines in the input.
    pub fn lines(&self, index: usize) -> std::ops::Range<u32> {
        self.module.functions[index].lines.clone()
    }

    /// Panics if there is no such function.
    pub fn analysis(&self, index: usize) -> Analysis<'_> {
        let function = &self.module.functions[index];
        self.tables[index].get_or_init(|| Box::new(Tables::new(function))).about(self, function)
    }

    pub(crate) fn kept_liveness(&self, index: usize) -> Option<&Liveness> {
        self.tables[index].get().map(|tables| &tables.liveness)
    }

    /// Asks one thing of a function and keeps no new tables, so that a large module needs little memory.
    pub fn visit<T>(&self, index: usize, ask: impl FnOnce(Analysis<'_>) -> T) -> T {
        let function = &self.module.functions[index];
        match self.tables[index].get() {
            Some(kept) => ask(kept.about(self, function)),
            None => self.visit_variant(function, ask),
        }
    }

    /// As [`Self::visit`], for one of the input's functions or a rearranged copy of one.
    pub(crate) fn visit_variant<T>(&self, function: &Function, ask: impl FnOnce(Analysis<'_>) -> T) -> T {
        ask(Tables::new(function).about(self, function))
    }
}

impl Tables {
    fn new(function: &Function) -> Self {
        Self { liveness: Liveness::new(function), loops: Loops::new(function), ranges: OnceLock::new() }
    }

    fn about<'a>(&'a self, input: &'a Input, function: &'a Function) -> Analysis<'a> {
        Analysis { input, function, liveness: &self.liveness, loops: &self.loops, ranges: &self.ranges }
    }
}

impl<'a> Analysis<'a> {
    pub(crate) fn locations(&self) -> &'a SourceLocations {
        self.input.locations.get_or_init(|| SourceLocations::new(&self.input.module))
    }

    /// Live ranges, defs and uses, and origins; built on first use.
    pub(crate) fn ranges(&self) -> &'a Ranges {
        self.ranges.get_or_init(|| Ranges::new(self.function, self.liveness))
    }

    pub(crate) fn line(&self, point: Point) -> u32 {
        self.function.insts[self.liveness.points.head(point)].line
    }

    pub(crate) fn place(&self, point: Point) -> Place {
        if self.liveness.points.is_empty() {
            return Place { line: self.function.lines.start, ..Place::default() };
        }
        let loop_depth = self.loops.depth(self.liveness.points.block(point));
        Place { point: point.as_u32(), line: self.line(point), loop_depth }
    }
}

pub(crate) fn diagnostic(found: lanescope_import::Diagnostic) -> Diagnostic {
    let severity = match found.severity {
        lanescope_import::Severity::Note => Severity::Note,
        lanescope_import::Severity::Warning => Severity::Warning,
        lanescope_import::Severity::Error => Severity::Error,
    };
    Diagnostic {
        severity,
        line: found.line,
        column: found.column,
        width: found.width,
        message: found.message,
    }
}
