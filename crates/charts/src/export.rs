//! Whole charts with a title and legend, for SVG and PNG files.

use lanescope_protocol::Summary;
use lanescope_protocol::explore::{Bank, LlvmPoint, Origin, Profile, Stacking, State};

use crate::pressure::{Curves, PressureChart};
use crate::rows::Rows;
use crate::timeline::Timeline;
use crate::tracks::{RULER_HEIGHT, draw_ribbon, draw_ruler, ribbon_height};
use crate::{Align, Color, Font, Horizontal, Painter, Palette, Rect, Viewport};

pub const WIDTH: u32 = 1200;
/// The tallest timeline that is exported by default, in rows.
pub const ROWS: usize = 120;
const HEADING: f64 = 64.0;
const PRESSURE_HEIGHT: f64 = 380.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Pressure,
    Timeline { most_rows: usize },
}

/// The colours in use, each with its meaning.
pub fn legend(profile: &Profile, stacking: Stacking, palette: &Palette) -> Vec<(&'static str, Color)> {
    let mut entries: Vec<_> = match stacking {
        Stacking::Bank => {
            let used = Bank::ALL
                .into_iter()
                .filter(|bank| profile.points.iter().any(|point| point.at().of(*bank) > 0));
            used.map(|bank| (bank.label(), palette.bank(bank))).collect()
        }
        Stacking::Origin => {
            let used = Origin::ALL
                .into_iter()
                .filter(|origin| profile.segments.iter().any(|segment| segment.origin() == *origin));
            used.map(|origin| (origin.label(), palette.origin(origin))).collect()
        }
    };
    if profile.points.iter().any(|point| point.spill != 0) {
        entries.extend([("spill", palette.danger), ("reload", palette.accent)]);
    }
    entries
}

pub struct Export<'a> {
    kind: Kind,
    profile: &'a Profile,
    summary: &'a Summary,
    stacking: Stacking,
    viewport: Viewport,
    llvm: Option<&'a [LlvmPoint]>,
    rows: Rows,
}

impl<'a> Export<'a> {
    /// `cursor` is a point; it matters to the "live at the cursor" filter.
    pub fn new(
        kind: Kind,
        profile: &'a Profile,
        summary: &'a Summary,
        state: &State,
        viewport: Viewport,
        cursor: u32,
    ) -> Self {
        let mut rows = Rows::default();
        if let Kind::Timeline { most_rows } = kind {
            rows = Rows::new(profile, state, summary.peak_of(summary.focus()).1.point, cursor);
            rows.rows.truncate(most_rows);
        }
        Self { kind, profile, summary, stacking: state.stacking, viewport, llvm: None, rows }
    }

    pub fn with_llvm(self, llvm: Option<&'a [LlvmPoint]>) -> Self {
        Self { llvm, ..self }
    }

    pub fn height(&self) -> u32 {
        let body = match self.kind {
            Kind::Pressure => PRESSURE_HEIGHT,
            Kind::Timeline { .. } => RULER_HEIGHT + 4.0 + ribbon_height(self.profile) + self.rows.height(),
        };
        (HEADING + body + 8.0) as u32
    }

    pub fn svg(&self, width: u32, palette: &Palette) -> String {
        crate::svg(width, self.height(), palette, |painter| self.draw(painter))
    }

    pub fn draw(&self, painter: &Painter<'_>) {
        self.draw_heading(painter);
        let Self { profile, summary, stacking, viewport, llvm, .. } = *self;
        if self.kind == Kind::Pressure {
            let curves = Curves::new(profile, summary.has_separate_agprs());
            return PressureChart { profile, summary, curves: &curves, viewport, stacking, llvm }
                .draw(&painter.band(HEADING, PRESSURE_HEIGHT));
        }
        let horizontal = Horizontal::new(viewport, painter.width);
        let ribbon_top = HEADING + RULER_HEIGHT + 4.0;
        draw_ruler(&painter.band(HEADING, RULER_HEIGHT), horizontal, profile);
        draw_ribbon(&painter.band(ribbon_top, ribbon_height(profile)), horizontal, profile);
        let timeline = Timeline {
            profile,
            rows: &self.rows,
            viewport,
            scroll: 0.0,
            colouring: stacking,
            selected: None,
        };
        timeline.draw(&painter.band(ribbon_top + ribbon_height(profile), self.rows.height()));
    }

    fn draw_heading(&self, painter: &Painter<'_>) {
        let palette = painter.palette;
        let target = self
            .summary
            .target
            .as_ref()
            .map(|target| format!(" on {}", target.processor))
            .unwrap_or_default();
        let shown = self.rows.rows.iter().filter(|row| row.lanes.is_none()).count();
        let cut = if shown < self.rows.values {
            format!(": the first {shown} of {} values", self.rows.values)
        } else {
            String::new()
        };
        let title = format!("{}{target}{cut}", Font::Bold.clip(&self.summary.title(), painter.width / 2.0));
        painter.text(&title, (10.0, 14.0), Align::Left, Font::Bold, palette.text);
        painter.text(&self.summary.verdict(), (10.0, 31.0), Align::Left, Font::Plain, palette.muted);
        let overlay =
            self.llvm.filter(|_| self.kind == Kind::Pressure).map(|_| ("amdgpu-print-rp", palette.text));
        let mut x = 10.0;
        for (label, color) in legend(self.profile, self.stacking, palette).into_iter().chain(overlay) {
            painter.fill(Rect::new(x, 45.0, x + 9.0, 54.0), color);
            painter.text(label, (x + 13.0, 49.5), Align::Left, Font::Plain, palette.text);
            x += Font::Plain.width(label) + 24.0;
        }
    }
}
