use lanescope_terms::{Basis, SpillTotals};
use serde::{Deserialize, Serialize};

use crate::{Limiter, TargetReport, Unknown};

/// One function's figures. Counts are as llc prints them. `None` is a figure that the input does not give.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceReport {
    pub name: String,
    /// `None` unless the name is a mangled one.
    pub demangled: Option<String>,
    /// The pass that a dump's banner names.
    pub pass: Option<String>,
    pub line: u32,
    pub basis: Basis,
    /// False where some of its text, or of a callee's, was not understood.
    pub exact: bool,
    /// Whether hardware launches it. llc prints an occupancy only for such a function.
    pub entry: bool,
    pub target: Option<TargetReport>,
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    pub total_vgprs: Option<u32>,
    /// What each wave is given: with any padding, and rounded up to the granule.
    pub allocated_vgprs: Option<u32>,
    /// With VCC and the other extras.
    pub sgprs: Option<u32>,
    /// For each work-item, callees included.
    pub scratch_bytes: Option<u32>,
    pub lds_bytes: u32,
    /// The waves that the hardware keeps on its fullest SIMD. Zero where not one work-group fits.
    pub occupancy: Option<u32>,
    /// The waves that llc 22 prints.
    pub llvm_occupancy: Option<u32>,
    /// Unless this is empty, the occupancy is an upper bound.
    pub unknown: Vec<Unknown>,
    pub limiter: Option<Limiter>,
    pub flags: ResourceFlags,
    /// 32-bit registers spilled, as `.vgpr_spill_count` and `.sgpr_spill_count` have them.
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
    /// What the code shows, by where the values go.
    pub spills: SpillTotals,
    pub calls: Vec<CallReport>,
}

impl ResourceReport {
    /// The demangled name, with the pass where an input has several dumps of it.
    pub fn title(&self) -> String {
        crate::wording::title(self.demangled.as_ref().unwrap_or(&self.name), self.pass.as_deref())
    }

    /// A register count, marked if it is pressure or a guess.
    pub fn show_count(&self, count: Option<u32>) -> String {
        self.show(count, if self.basis == Basis::Pressure { "≈" } else { "" })
    }

    pub fn show_occupancy(&self) -> String {
        if self.unknown.is_empty() {
            self.show_count(self.occupancy)
        } else {
            self.show(self.occupancy, "≤")
        }
    }

    pub fn show_lds(&self) -> String {
        super::show_size(self.lds_bytes, self.unknown.contains(&Unknown::LdsSize))
    }

    /// A stack of unknown depth comes on top of the figure.
    pub fn show_scratch(&self) -> String {
        let unbounded = self.scratch_bytes.is_some() && (self.flags.dynamic_stack || self.flags.recursion);
        self.show(self.scratch_bytes, "") + if unbounded { "+" } else { "" }
    }

    pub fn show_spills(&self) -> String {
        let figures = [self.vgpr_spills, self.sgpr_spills];
        figures.map(|figure| self.show(figure, "")).join(" / ")
    }

    fn show(&self, figure: Option<u32>, bound: &str) -> String {
        figure
            .map_or_else(|| "–".into(), |figure| format!("{}{figure}", if self.exact { bound } else { "~" }))
    }
}

/// What a function holds once it is allocated, as opposed to what is live in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allocation {
    /// False for remarks or metadata alone. There is then no pressure to measure.
    pub has_code: bool,
    /// Set where its callees may raise the counts further.
    pub omits_callees: bool,
    pub total_vgprs: Option<u32>,
    pub sgprs: Option<u32>,
    pub occupancy: Option<u32>,
    pub limiter: Option<Limiter>,
    /// "46 fewer vector registers gives 3 waves".
    pub next_step: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceFlags {
    pub uses_vcc: bool,
    pub uses_flat_scratch: bool,
    pub dynamic_stack: bool,
    pub recursion: bool,
    pub indirect_call: bool,
}

impl ResourceFlags {
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let all = [
            (self.uses_vcc, "VCC"),
            (self.uses_flat_scratch, "flat scratch"),
            (self.dynamic_stack, "dynamic stack"),
            (self.recursion, "may recurse"),
            (self.indirect_call, "unknown callee"),
        ];
        all.into_iter().filter_map(|(is_set, name)| is_set.then_some(name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallReport {
    /// `None` for an indirect call.
    pub callee: Option<String>,
    pub demangled: Option<String>,
    /// The callee's position in the input, if it is there.
    pub function: Option<usize>,
    pub line: u32,
    pub tail: bool,
}

impl CallReport {
    /// The callee's demangled name.
    pub fn title(&self) -> Option<&str> {
        self.demangled.as_deref().or(self.callee.as_deref())
    }
}
