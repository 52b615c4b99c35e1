use serde::{Deserialize, Serialize};

use crate::wording::count;
use crate::{Limiter, TargetReport};

/// One function's figures, as llc prints them. `None` is a figure that the input does not give.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceReport {
    pub name: String,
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
    /// With VCC and the other extras.
    pub sgprs: Option<u32>,
    /// For each work-item, callees included.
    pub scratch_bytes: Option<u32>,
    pub lds_bytes: u32,
    pub occupancy: Option<u32>,
    pub limiter: Option<Limiter>,
    pub flags: ResourceFlags,
    /// 32-bit registers spilt, as `.vgpr_spill_count` and `.sgpr_spill_count` have them.
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
    /// What the code shows, by where the values go.
    pub spills: SpillTotals,
    pub calls: Vec<CallReport>,
}

impl ResourceReport {
    /// The name, with the pass where an input has several dumps of it.
    pub fn title(&self) -> String {
        crate::wording::title(&self.name, self.pass.as_deref())
    }

    /// A register count, marked if it is a bound or a guess.
    pub fn show_count(&self, count: Option<u32>) -> String {
        self.show(count, if self.basis == Basis::Pressure { "≥" } else { "" })
    }

    pub fn show_occupancy(&self) -> String {
        self.show(self.occupancy, if self.basis == Basis::Pressure { "≤" } else { "" })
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

impl Allocation {
    /// "Reported 214 vector registers and 34 SGPRs, without code".
    pub fn counts_sentence(&self) -> String {
        let counts = [(self.total_vgprs, "vector register"), (self.sgprs, "SGPR")];
        let known: Vec<String> =
            counts.into_iter().filter_map(|(figure, noun)| Some(count(figure?, noun))).collect();
        match known.is_empty() {
            true => "Reported without code or register counts".into(),
            false => format!("Reported {}, without code", known.join(" and ")),
        }
    }

    /// "2 waves, bound by vector registers".
    pub fn occupancy_sentence(&self) -> Option<String> {
        Some(format!(
            "{}, {}",
            count(self.occupancy?, "wave"),
            self.limiter.map_or("as reported", Limiter::describe)
        ))
    }

    /// "2 waves with 120 vector registers allocated", where that is fewer than the pressure allows.
    pub fn shortfall(&self, allowed: u32) -> Option<String> {
        let waves = self.occupancy.filter(|waves| *waves < allowed)?;
        let held = match self.limiter? {
            Limiter::ScalarRegisters => count(self.sgprs?, "SGPR"),
            _ => count(self.total_vgprs?, "vector register"),
        };
        Some(format!(
            "{}{} with {held} allocated",
            if self.omits_callees { "at most " } else { "" },
            count(waves, "wave")
        ))
    }
}

/// What the counts rest on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The physical registers of allocated code.
    #[default]
    Allocated,
    /// Peak pressure before allocation, up to where the allocator would spill.
    Pressure,
    /// Remarks or metadata, with no code.
    Reported,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SpillKind {
    Scratch,
    Lane,
    Agpr,
}

impl SpillKind {
    pub const ALL: [Self; 3] = [Self::Scratch, Self::Lane, Self::Agpr];

    pub fn describe(self) -> &'static str {
        match self {
            Self::Scratch => "To scratch",
            Self::Lane => "SGPRs to lanes",
            Self::Agpr => "VGPRs to AGPRs",
        }
    }
}

/// 32-bit registers moved, each instruction counted once however often it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpillCount {
    pub spilt: u32,
    pub reloaded: u32,
    /// The spills and reloads that are inside a loop.
    pub in_loops: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpillTotals {
    pub scratch: SpillCount,
    pub lane: SpillCount,
    pub agpr: SpillCount,
}

impl SpillTotals {
    pub fn of(mut self, kind: SpillKind) -> SpillCount {
        *self.of_mut(kind)
    }

    /// "To scratch: 14 registers spilt, 14 reloaded; 6 of these moves in loops", if there are any.
    pub fn sentence(self, kind: SpillKind) -> Option<String> {
        let SpillCount { spilt, reloaded, in_loops } =
            Some(self.of(kind)).filter(|moved| *moved != SpillCount::default())?;
        let in_loops =
            if in_loops > 0 { format!("; {in_loops} of these moves in loops") } else { String::new() };
        Some(format!(
            "{}: {} spilt, {reloaded} reloaded{in_loops}",
            kind.describe(),
            count(spilt, "register")
        ))
    }

    pub fn of_mut(&mut self, kind: SpillKind) -> &mut SpillCount {
        match kind {
            SpillKind::Scratch => &mut self.scratch,
            SpillKind::Lane => &mut self.lane,
            SpillKind::Agpr => &mut self.agpr,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallReport {
    /// `None` for an indirect call.
    pub callee: Option<String>,
    /// The callee's position in the input, if it is there.
    pub function: Option<usize>,
    pub line: u32,
    pub tail: bool,
}
