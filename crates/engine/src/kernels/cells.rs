//! What each column says of a kernel.

use lanescope_protocol::difference::Status;
use lanescope_protocol::kernels::{Cell, Column, Row, Trend};
use lanescope_protocol::resources::Basis;
use lanescope_protocol::{Limiter, Unknown};

use super::measure::Kernel;
use super::sheet::Entry;

impl Kernel {
    /// `None` for a column of words, or a figure that the input does not give.
    pub(super) fn figure(&self, column: Column) -> Option<u32> {
        let Self { report, figures, .. } = self;
        let or_excess = |spills: Option<u32>, excess: u32| match excess {
            0 => spills,
            _ => Some(excess.saturating_add(spills.unwrap_or(0))),
        };
        match column {
            Column::Vector => report.total_vgprs,
            Column::Vgprs => report.vgprs,
            Column::Agprs => report.agprs,
            Column::Sgprs => report.sgprs,
            Column::Spills => or_excess(report.vgpr_spills, figures.excess),
            Column::SgprSpills => or_excess(report.sgpr_spills, figures.sgpr_excess),
            Column::Scratch => report.scratch_bytes,
            Column::Lds => Some(report.lds_bytes)
                .filter(|bytes| *bytes > 0 || !report.unknown.contains(&Unknown::LdsSize)),
            Column::Waves => report.occupancy,
            Column::Name
            | Column::Change
            | Column::Label
            | Column::Processor
            | Column::Limiter
            | Column::From => None,
        }
    }

    /// A callable function has none: its kernel sets the occupancy.
    pub(super) fn limiter(&self) -> Option<Limiter> {
        self.report.limiter.filter(|_| !self.is_only_called)
    }

    /// Empty for a column of figures, and for those that only a row can fill.
    fn words(&self, column: Column) -> &str {
        match column {
            Column::Label => &self.label,
            Column::Processor => self.processor().unwrap_or_default(),
            Column::Limiter if self.is_only_called => "its caller",
            Column::Limiter => self.limiter().map_or("", Limiter::name),
            // An entry of Triton's cache has a hash for its path.
            Column::From if self.build.traits.is_empty() => &self.build.path,
            Column::From => &self.build.folder,
            _ => "",
        }
    }

    fn show(&self, column: Column) -> String {
        match column {
            Column::Scratch => self.report.show_scratch(),
            Column::Lds => self.report.show_lds(),
            Column::Waves => self.report.show_occupancy(),
            _ if column.is_figure() => self.report.show_count(self.figure(column)),
            _ => self.words(column).into(),
        }
    }
}

impl Entry {
    pub(super) fn words(&self, column: Column) -> &str {
        match column {
            Column::Name => &self.title,
            Column::Change => self.status.map_or("", Status::word),
            _ => self.kernel.words(column),
        }
    }

    pub(super) fn cell(&self, column: Column) -> Cell {
        if matches!(column, Column::Name | Column::Change | Column::Label | Column::From) {
            return Cell { text: self.words(column).into(), ..Cell::default() };
        }
        let text = self.kernel.show(column);
        let old = self.old.as_ref().map(|old| old.show(column)).filter(|old| *old != text);
        Cell { text, old, trend: self.trend(column) }
    }

    fn trend(&self, column: Column) -> Option<Trend> {
        let (old, new) = (self.old.as_ref()?.figure(column)?, self.kernel.figure(column)?);
        let is_better = (new > old) == (column == Column::Waves);
        (old != new).then_some(if is_better { Trend::Better } else { Trend::Worse })
    }

    /// The characters of its cell. Plain figures and words are counted without the cost of writing them.
    pub(super) fn width(&self, column: Column) -> u32 {
        const ARROW: &str = " → ";
        let Kernel { report, figures, .. } = &*self.kernel;
        let is_plain = report.exact
            && report.basis != Basis::Pressure
            && report.unknown.is_empty()
            && figures.dynamic_stack != Some(true);
        let characters = match self.kernel.figure(column) {
            Some(figure) if is_plain && self.old.is_none() => {
                figure.checked_ilog10().unwrap_or(0) as usize + 1
            }
            None if !column.is_figure() && self.old.is_none() => self.words(column).chars().count(),
            _ => {
                let Cell { text, old, .. } = self.cell(column);
                text.chars().count() + old.map_or(0, |old| old.chars().chain(ARROW.chars()).count())
            }
        };
        characters as u32
    }

    pub(super) fn row(&self) -> Row {
        Row {
            kernel: self.kernel.id(),
            old: self.old.as_ref().map(|old| old.id()),
            name: self.kernel.report.title(),
            path: self.kernel.build.path.clone(),
            has_code: self.kernels().all(|kernel| kernel.report.basis != Basis::Reported),
            spilling: self.kernel.spilling,
            status: self.status,
            cells: Column::ALL.iter().map(|column| self.cell(*column)).collect(),
        }
    }
}
