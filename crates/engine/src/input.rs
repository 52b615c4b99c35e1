use std::sync::OnceLock;

use lanescope_analysis::budget::Given;
use lanescope_analysis::explain::{Explainer, Origins};
use lanescope_analysis::resources::{ModuleUsage, shares_xnack};
use lanescope_analysis::values::{Lives, Value, Values};
use lanescope_analysis::{Demand, Limit, Liveness, Loops, Point, TouchIndex};
use lanescope_import::{DebugInfo, TargetChoice};
use lanescope_ir::{Function, Module};
use lanescope_protocol::explore::{FunctionId, LoopCopies, Selection};
use lanescope_protocol::source::LineVariable;
use lanescope_protocol::workspace::StatedLaunch;
use lanescope_protocol::{Diagnostic, Error, Place, Settings, Severity, Summary};

use crate::names::{Pattern, short_titles};
use crate::settings::target_choice;

/// An imported text. Each function is analysed when it is first asked about.
pub struct Input {
    pub(crate) module: Module,
    pub(crate) settings: Settings,
    pub(crate) launch: StatedLaunch,
    diagnostics: Vec<Diagnostic>,
    tables: Vec<OnceLock<Box<Tables>>>,
    debug_info: OnceLock<DebugInfo>,
    variables: Vec<LineVariable>,
    usage: OnceLock<ModuleUsage>,
    pub(crate) shares_xnack: bool,
    pub(crate) summaries: OnceLock<Vec<Summary>>,
}

struct Tables {
    liveness: Liveness,
    loops: Loops,
    later: Later,
}

/// The tables that only some questions need, each built on first use.
#[derive(Default)]
pub(crate) struct Later {
    demand: OnceLock<Demand>,
    values: OnceLock<Values>,
    touches: OnceLock<TouchIndex>,
    origins: OnceLock<Origins>,
    pub summary: OnceLock<(Summary, Option<Limit>)>,
    pub source: crate::source::Tables,
    pub loop_copies: OnceLock<Vec<LoopCopies>>,
}

/// One function of an input, with the tables that every question needs.
#[derive(Clone, Copy)]
pub struct Analysis<'a> {
    pub(crate) input: &'a Input,
    pub(crate) function: &'a Function,
    pub(crate) liveness: &'a Liveness,
    pub(crate) loops: &'a Loops,
    /// Its position in the input. `None` for a rearranged copy.
    pub(crate) index: Option<usize>,
    pub(crate) later: &'a Later,
}

impl Input {
    /// Never fails: an input with no functions has an error among its diagnostics.
    pub fn open(text: String, settings: &Settings) -> Self {
        Self::of_build(text, &StatedLaunch::default(), settings)
    }

    /// Another text, such as a rewrite of this one, under the same launch and settings.
    pub fn open_alike(&self, text: String) -> Self {
        Self::of_build(text, &self.launch, &self.settings).with_variables(self.variables.clone())
    }

    /// As [`Self::open`], with what the files beside the text say. That counts as stated by the input.
    pub fn of_build(text: String, launch: &StatedLaunch, settings: &Settings) -> Self {
        let (module, diagnostics) = match target_choice(settings) {
            Ok(choice) => {
                let import = lanescope_import::import(text, TargetChoice { beside: *launch, ..choice });
                (import.module, import.diagnostics.into_iter().map(diagnostic).collect())
            }
            Err(error) => (Module::default(), vec![Diagnostic::about_input(error.to_string())]),
        };
        let tables = module.functions.iter().map(|_| OnceLock::new()).collect();
        Self {
            shares_xnack: shares_xnack(&module),
            usage: OnceLock::new(),
            module,
            settings: settings.clone(),
            launch: *launch,
            diagnostics,
            tables,
            debug_info: OnceLock::new(),
            variables: Vec::new(),
            summaries: OnceLock::new(),
        }
    }

    /// Adds what a file beside the text calls the values of each source line.
    pub fn with_variables(self, variables: Vec<LineVariable>) -> Self {
        Self { variables, ..self }
    }

    pub(crate) fn variable_at(&self, file: &str, line: u32) -> Option<&str> {
        self.variables.iter().find(|own| own.line == line && own.file == file).map(|own| own.name.as_str())
    }

    pub(crate) fn debug_info(&self) -> &DebugInfo {
        self.debug_info.get_or_init(|| DebugInfo::new(&self.module))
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

    /// The indexes of the functions that fit `name` best, as a [`Pattern`], or of all of them.
    pub fn select(&self, name: Option<&str>) -> Result<Vec<usize>, Error> {
        let Some(name) = name else { return Ok((0..self.function_names().len()).collect()) };
        let found = Pattern::new(name).select(self.function_names());
        if found.is_empty() {
            let some = short_titles(&self.function_names().take(8).collect::<Vec<_>>());
            let has_more = some.len() < self.function_names().len();
            return Err(Error::NoSuchFunction { name: name.into(), some, has_more });
        }
        Ok(found)
    }

    /// What the page and links call the function at `index`.
    pub fn function_id(&self, index: usize) -> FunctionId {
        let name = self.module.functions[index].name.clone();
        let occurrence = self.function_names().take(index).filter(|earlier| *earlier == name).count() as u32;
        FunctionId { name, occurrence }
    }

    pub fn processor(&self, index: usize) -> Option<&'static str> {
        self.module.functions[index].target().map(|target| target.processor.name())
    }

    /// A function's lines in the input.
    pub fn lines(&self, index: usize) -> std::ops::Range<u32> {
        self.module.functions[index].lines.clone()
    }

    /// Panics if there is no such function.
    pub fn analysis(&self, index: usize) -> Analysis<'_> {
        let function = &self.module.functions[index];
        self.tables[index].get_or_init(|| Box::new(Tables::new(function))).about(self, function, Some(index))
    }

    pub(crate) fn given(&self) -> Given {
        Given { lds_size: self.settings.lds_bytes.is_some(), wave_size: self.settings.wave_size.is_some() }
    }

    /// It is worked out for all functions at once, since callees count towards their callers.
    pub(crate) fn usage(&self) -> &ModuleUsage {
        let kept_liveness = |index: usize| self.tables[index].get().map(|tables| &tables.liveness);
        self.usage.get_or_init(|| ModuleUsage::new(&self.module, kept_liveness))
    }

    /// Asks one thing of a function and keeps no new tables, so that a large module needs little memory.
    pub fn visit<T>(&self, index: usize, ask: impl FnOnce(Analysis<'_>) -> T) -> T {
        let function = &self.module.functions[index];
        match self.tables[index].get() {
            Some(kept) => ask(kept.about(self, function, Some(index))),
            None => ask(Tables::new(function).about(self, function, Some(index))),
        }
    }

    /// As [`Self::visit`], for a rearranged copy of one of the input's functions.
    pub(crate) fn visit_variant<T>(&self, function: &Function, ask: impl FnOnce(Analysis<'_>) -> T) -> T {
        ask(Tables::new(function).about(self, function, None))
    }
}

impl Tables {
    fn new(function: &Function) -> Self {
        Self { liveness: Liveness::new(function), loops: Loops::new(function), later: Later::default() }
    }

    fn about<'a>(&'a self, input: &'a Input, function: &'a Function, index: Option<usize>) -> Analysis<'a> {
        Analysis { input, function, liveness: &self.liveness, loops: &self.loops, index, later: &self.later }
    }
}

impl<'a> Analysis<'a> {
    pub(crate) fn demand(&self) -> &'a Demand {
        self.later.demand.get_or_init(|| Demand::new(self.function, self.liveness))
    }

    /// The liveness that tracks spill space too, and its defs and uses.
    pub(crate) fn touches(&self) -> (&'a Liveness, &'a TouchIndex) {
        let liveness = self.demand().liveness(self.liveness);
        (liveness, self.later.touches.get_or_init(|| TouchIndex::new(liveness)))
    }

    pub(crate) fn lives(&self) -> Lives<'a> {
        let (function, spills, (liveness, touches)) = (self.function, &self.demand().spills, self.touches());
        let values = self.later.values.get_or_init(|| Values::new(function, liveness, spills));
        Lives { function, liveness, spills, values, touches }
    }

    pub(crate) fn explainer(&self) -> Explainer<'a> {
        let lives @ Lives { function, liveness, values, touches, .. } = self.lives();
        let origins = self.later.origins.get_or_init(|| Origins::new(lives));
        Explainer { function, liveness, loops: self.loops, demand: self.demand(), values, touches, origins }
    }

    /// The line that tells a value from its namesakes. `None` for a virtual register, which has none.
    pub(crate) fn first_line(&self, value: Value, first_write: Option<Point>) -> Option<u32> {
        (!self.lives().values.is_virtual(value)).then(|| first_write.map_or(0, |point| self.line(point)))
    }

    /// A value's name, and what selects it.
    pub(crate) fn name_and_id(&self, value: Value) -> (String, String) {
        let lives = self.lives();
        let name = lives.values.name(self.function, value);
        let first_write = if lives.values.is_virtual(value) { None } else { lives.of(value).first_write() };
        let id = Selection { name: &name, line: self.first_line(value, first_write) }.id();
        (name, id)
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
