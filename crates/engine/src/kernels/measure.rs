//! What the table keeps of a build, once its code is dropped.

use std::sync::Arc;

use lanescope_analysis::resources::is_only_called;
use lanescope_protocol::explore::FunctionId;
use lanescope_protocol::figures::Figures;
use lanescope_protocol::kernels::{KernelId, Place, Spilling};
use lanescope_protocol::resources::{Basis, ResourceReport};
use lanescope_protocol::workspace::Build;
use lanescope_protocol::{Error, Severity, Tracker};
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
    pub report: ResourceReport,
    pub figures: Figures,
    pub spilling: Option<Spilling>,
    pub is_only_called: bool,
}

impl Measured {
    /// `functions` are positions in the input, in rising order.
    pub fn new(build: Build, input: &Input, functions: &[usize]) -> Self {
        let (build, resources) = (Arc::new(build), input.resources());
        let mut namesakes: FxHashMap<&str, u32> = FxHashMap::default();
        let kernels = functions.iter().map(|&index| {
            let function = &input.module.functions[index];
            let (report, summary) = input.visit(index, |analysis| {
                (resources.report_of(index, analysis), analysis.summary(Tracker::Upward))
            });
            let figures = figures(function, &summary, &report);
            let seen = namesakes.entry(&function.name).or_default();
            *seen += 1;
            Arc::new(Kernel {
                build: build.clone(),
                occurrence: *seen - 1,
                report: ResourceReport { calls: Vec::new(), ..report },
                spilling: spilling(&figures, input.usage().functions[index].spilling_callee.is_some()),
                figures,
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

fn spilling(figures: &Figures, has_spilling_callee: bool) -> Option<Spilling> {
    let has_only_scratch =
        figures.basis == Basis::Reported && figures.vgpr_spills.is_none() && figures.scratch_bytes > Some(0);
    let signs = [
        (Spilling::Vector, figures.vgpr_spills > Some(0)),
        (Spilling::WouldSpill, figures.excess > 0),
        (Spilling::Callee, has_spilling_callee),
        (Spilling::Possibly, has_only_scratch),
        (Spilling::Sgprs, figures.sgpr_spills > Some(0)),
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
