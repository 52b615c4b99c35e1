//! What the table keeps of a build, once its code is dropped.

use std::sync::Arc;

use lanescope_analysis::budget::Standing;
use lanescope_analysis::resources::is_only_called;
use lanescope_protocol::explore::FunctionId;
use lanescope_protocol::figures::Figures;
use lanescope_protocol::kernels::{KernelId, Place, Spilling};
use lanescope_protocol::resources::{Basis, ResourceReport};
use lanescope_protocol::workspace::Build;
use lanescope_protocol::{Error, Severity};
use rustc_hash::FxHashMap;

use crate::Input;
use crate::figures::figures;

pub struct Measured {
    pub(super) build: Arc<Build>,
    pub(super) kernels: Vec<Arc<Kernel>>,
    /// The first in its text. A function may have been lost to it.
    pub(super) error: Option<Error>,
}

pub(super) struct Kernel {
    pub build: Arc<Build>,
    /// Among the functions of its name in its build.
    pub occurrence: u32,
    pub label: String,
    pub report: ResourceReport,
    pub figures: Figures,
    pub spilling: Option<Spilling>,
    pub is_only_called: bool,
}

impl Measured {
    /// `functions` are positions in the input, in rising order.
    pub fn new(build: Build, input: &Input, functions: &[usize]) -> Self {
        let (build, resources) = (Arc::new(build), input.resources());
        let mut labels = input.function_labels(label_in_folder(&build));
        let mut namesakes: FxHashMap<&str, u32> = FxHashMap::default();
        let kernels = functions.iter().map(|&index| {
            let (function, usage) = (&input.module.functions[index], &input.usage().functions[index]);
            let (report, figures, spilling) = input.visit(index, |analysis| {
                let report = resources.report_of(index, analysis);
                let figures = figures(function, &analysis.kept_summary().0, &report);
                let standing =
                    Standing::new(function, usage, &analysis.demand().spills, analysis.loops, input.given());
                (report, figures, spilling(&standing, &figures))
            });
            let seen = namesakes.entry(&function.name).or_default();
            *seen += 1;
            Arc::new(Kernel {
                build: build.clone(),
                occurrence: *seen - 1,
                label: std::mem::take(&mut labels[index]),
                report: ResourceReport { calls: Vec::new(), ..report },
                figures,
                spilling,
                is_only_called: is_only_called(function),
            })
        });
        let kernels = kernels.collect();
        let error = input.diagnostics().iter().find(|found| found.severity == Severity::Error).map(|found| {
            let place = if found.line == 0 { String::new() } else { format!("line {}: ", found.line) };
            Error::Unreadable { path: build.path.clone(), cause: place + &found.message }
        });
        Self { build, kernels, error }
    }
}

/// A label ends with its folder where nothing else differs. The table shows that elsewhere.
fn label_in_folder(Build { label, folder, .. }: &Build) -> &str {
    let rest = label.strip_suffix(folder.as_str()).filter(|rest| rest.is_empty() || rest.ends_with(' '));
    rest.map_or(label, str::trim_end)
}

/// Registers that a function only saves for its caller are no sign.
fn spilling(standing: &Standing<'_>, figures: &Figures) -> Option<Spilling> {
    let has_only_scratch =
        figures.basis == Basis::Reported && figures.vgpr_spills.is_none() && figures.scratch_bytes > Some(0);
    let signs = [
        (Spilling::Vector, standing.spills_own_vectors()),
        (Spilling::WouldSpill, figures.excess > 0),
        (Spilling::Callee, standing.usage.spilling_callee.is_some()),
        (Spilling::Possibly, has_only_scratch),
        (Spilling::Sgprs, standing.spills_own_sgprs()),
        (Spilling::WouldSpillSgprs, figures.sgpr_excess > 0),
    ];
    signs.into_iter().find_map(|(spilling, is_seen)| is_seen.then_some(spilling))
}

impl Kernel {
    pub fn id(&self) -> KernelId {
        let function = FunctionId { name: self.report.name.clone(), occurrence: self.occurrence };
        KernelId { build: self.build.id, function }
    }

    pub fn is(&self, KernelId { build, function }: &KernelId) -> bool {
        (self.build.id, self.occurrence, &self.report.name) == (*build, function.occurrence, &function.name)
    }

    pub fn processor(&self) -> Option<&str> {
        self.report.target.as_ref().map(|target| target.processor.as_str())
    }

    pub fn place(&self) -> Option<Place> {
        Some(Place { registers: self.report.total_vgprs?, waves: self.report.occupancy? })
    }
}
