//! The dumps of one function, from instruction selection to the last pass.

use std::ops::Range;
use std::sync::Arc;

use lanescope_import::log::{self, Banner, Dump};
use lanescope_protocol::figures::Figures;
use lanescope_protocol::passes::{History, Moment, Pass, Phase, Printed};
use lanescope_protocol::{Banks, Diagnostic, Settings, TargetReport, Tracker};
use rustc_hash::FxHashMap;

use super::findings::findings;
use crate::Input;
use crate::figures::figures;

/// Kept small, for a log may have a million.
pub(super) struct Entry {
    pub banner: Arc<Banner>,
    /// Where its code is in the log; for an omitted dump, that is the dump before.
    pub bytes: Range<u32>,
    line: u32,
    /// A position in `versions`.
    version: u32,
    phase: Phase,
    printed: Printed,
}

/// One distinct text of the function.
pub(super) struct Version {
    fingerprint: u64,
    pub figures: Figures,
}

#[derive(Default)]
pub(super) struct Compilation {
    pub name: String,
    pub number: u32,
    /// The IR that gives its processor and attributes.
    pub context: String,
    pub entries: Vec<Entry>,
    pub versions: Vec<Version>,
    /// Set where its first code could not be read at all, as with the host code in a HIP log.
    pub abandoned: bool,
    phase: Phase,
    target: Option<TargetReport>,
    vector_steps: Vec<(u32, u32)>,
}

impl Compilation {
    /// How many of the latest versions a dump is looked for in. A pass may undo the one before it.
    const RECENT: usize = 8;

    pub fn new(name: &str, number: u32, context: String) -> Self {
        Self { name: name.into(), number, context, ..Self::default() }
    }

    /// Whether `dump` belongs to a later compilation of the same name: no pass goes back to SSA.
    pub fn is_over_by(&self, dump: &Dump) -> bool {
        self.phase != Phase::Ssa && dump.has_property("IsSSA") && !dump.has_property("NoPHIs")
    }

    /// Parses the dump unless its text has been seen. Diagnostics come back located in the log.
    pub fn add(&mut self, dump: &Dump, banner: Arc<Banner>, settings: &Settings) -> Vec<Diagnostic> {
        self.phase = self.phase_of(dump);
        let mut diagnostics = Vec::new();
        let mut recent = self.versions.iter().enumerate().rev().take(Self::RECENT);
        let known = recent.find(|(_, version)| dump.complete && version.fingerprint == dump.fingerprint);
        let version =
            known.map(|(index, _)| index).or_else(|| self.measure(dump, settings, &mut diagnostics));
        self.entries.extend(version.map(|version| Entry {
            banner,
            bytes: dump.bytes.start as u32..dump.bytes.end as u32,
            line: dump.line,
            version: version as u32,
            phase: self.phase,
            printed: if dump.complete { Printed::Whole } else { Printed::Cut },
        }));
        diagnostics
    }

    pub fn add_unchanged(&mut self, banner: Arc<Banner>, line: u32) {
        if let Some(last) = self.entries.last().filter(|last| last.printed != Printed::Cut) {
            self.entries.push(Entry {
                banner,
                line,
                printed: Printed::Omitted,
                bytes: last.bytes.clone(),
                ..*last
            });
        }
    }

    pub fn fingerprint(&self, entry: &Entry) -> u64 {
        self.versions[entry.version as usize].fingerprint
    }

    fn measure(
        &mut self,
        dump: &Dump,
        settings: &Settings,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<usize> {
        if self.abandoned {
            return None;
        }
        let input = Input::open(dump.text(&self.context, &dump.banner), settings);
        // Half a function lacks blocks and definitions, and the one cause is reported by the log.
        if dump.complete {
            diagnostics.extend(input.diagnostics().iter().map(|found| Diagnostic {
                line: dump.line_in_log(&self.context, found.line),
                ..found.clone()
            }));
        }
        if input.function_names().len() == 0 {
            if self.versions.iter().all(|version| version.figures.peak == Banks::default()) {
                (self.abandoned, self.entries) = (true, Vec::new());
                return None;
            }
            // One damaged dump costs only its own figures.
            self.versions.push(Version { fingerprint: dump.fingerprint, figures: Figures::default() });
            return Some(self.versions.len() - 1);
        }
        let analysis = input.analysis(0);
        let summary = analysis.summary(Tracker::Upward);
        self.versions.push(Version {
            fingerprint: dump.fingerprint,
            figures: figures(analysis.function, &summary, &input.resources().report_of(0, analysis)),
        });
        self.target = summary.target;
        self.vector_steps = summary.budget.map(|budget| budget.vector_steps).unwrap_or_default();
        Some(self.versions.len() - 1)
    }

    fn phase_of(&self, dump: &Dump) -> Phase {
        let pass = dump.banner.pass.to_ascii_lowercase();
        let allocates = ["greedy", "regalloc", "virtregrewriter"].iter().any(|name| pass.contains(name));
        // A `-print-before` dump shows what the pass of the banner before it did.
        let has_allocated = allocates && dump.banner.moment != log::Moment::Before;
        if dump.has_property("IsSSA") {
            Phase::Ssa
        } else if dump.has_property("NoVRegs") {
            Phase::Allocated
        } else if has_allocated
            || self.phase == Phase::Allocation
            || dump.has_property("TracksDebugUserValues")
        {
            Phase::Allocation
        } else if dump.is_bare && !pass.starts_with("phielimination") {
            self.phase
        } else {
            Phase::OutOfSsa
        }
    }

    pub fn history(&self) -> History {
        let mut runs: FxHashMap<String, u32> = FxHashMap::default();
        let previous = [None].into_iter().chain(self.entries.iter().map(Some));
        let passes = self.entries.iter().zip(previous).map(|(entry, previous)| {
            let label = label(&entry.banner, previous.map(|previous| &*previous.banner));
            let figures = self.versions[entry.version as usize].figures;
            let run = *runs.entry(label.clone()).and_modify(|run| *run += 1).or_insert(1);
            Pass {
                pass: entry.banner.pass.clone(),
                title: entry.banner.title.clone(),
                when: match entry.banner.moment {
                    log::Moment::Before => Moment::Before,
                    log::Moment::After => Moment::After,
                    log::Moment::During => Moment::During,
                },
                label: if run == 1 { label } else { format!("{label}:{run}") },
                phase: if entry.phase == Phase::Allocation && figures.is_allocated() {
                    Phase::Allocated
                } else {
                    entry.phase
                },
                line: entry.line,
                printed: entry.printed,
                changed: previous.is_none_or(|previous| previous.version != entry.version),
                figures,
            }
        });
        let mut history = History {
            demangled: crate::names::demangle(&self.name),
            name: self.name.clone(),
            compilation: self.number,
            target: self.target.clone(),
            vector_steps: self.vector_steps.clone(),
            passes: passes.collect(),
            findings: Vec::new(),
        };
        history.findings = findings(&history);
        history
    }
}

/// Names the pass that ran between the previous dump and this one.
fn label(banner: &Banner, previous: Option<&Banner>) -> String {
    match (banner.moment, previous) {
        _ if banner.pass.is_empty() => "unnamed".into(),
        (log::Moment::After, _) => banner.pass.clone(),
        (log::Moment::During, _) => format!("in {}", banner.pass),
        (log::Moment::Before, Some(previous)) if previous.moment == log::Moment::Before => {
            previous.pass.clone()
        }
        (log::Moment::Before, _) => format!("before {}", banner.pass),
    }
}
