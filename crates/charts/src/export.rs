//! Whole charts with a title and legend, for SVG and PNG files.

use lanescope_interact::Curves;
use lanescope_protocol::Summary;
use lanescope_protocol::explore::{Bank, LlvmPoint, Origin, Profile, Stacking, State};

use crate::pressure::PressureChart;
use crate::rows::Rows;
use crate::timeline::Timeline;
use crate::tracks::{RULER_HEIGHT, draw_ribbon, draw_ruler, ribbon_height};
use crate::{Align, Color, Font, Horizontal, Painter, Palette, Rect, Viewport};

pub const WIDTH: u32 = 1200;
/// The tallest timeline that is exported by default, in rows.
pub const ROWS: usize = 120;
/// The heading's height without its verdict, and that of each line of the verdict.
const HEADING: f64 = 47.0;
const VERDICT_LINE: f64 = 17.0;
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
                .filter(|bank| profile.points.iter().any(|point| point.at.of(*bank) > 0));
            used.map(|bank| (bank.label(), palette.bank(bank))).collect()
        }
        Stacking::Origin => {
            let used = Origin::ALL
                .into_iter()
                .filter(|origin| profile.shares.iter().any(|share| share.origin == *origin as u8));
            used.map(|origin| (origin.label(), palette.origin(origin))).collect()
        }
    };
    if profile
        .points
        .iter()
        .any(|point| point.vector.demand > point.vector.live || point.scalar.demand > point.scalar.live)
    {
        entries.push(("spilled", palette.spilled()));
    }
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

    /// The verdict, broken between clauses to fit.
    fn verdict_lines(&self, width: f64) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for clause in &self.summary.verdict.clauses {
            match lines
                .last_mut()
                .filter(|line| Font::Plain.width(line) + Font::Plain.width(&clause.text) < width - 40.0)
            {
                Some(line) => *line += &format!(" · {}", clause.text),
                None => lines.push(clause.text.clone()),
            }
        }
        lines
    }

    fn heading_height(&self, width: f64) -> f64 {
        HEADING + VERDICT_LINE * self.verdict_lines(width).len() as f64
    }

    pub fn height(&self, width: u32) -> u32 {
        let body = match self.kind {
            Kind::Pressure => PRESSURE_HEIGHT,
            Kind::Timeline { .. } => RULER_HEIGHT + 4.0 + ribbon_height(self.profile) + self.rows.height(),
        };
        (self.heading_height(width.into()) + body + 8.0) as u32
    }

    pub fn svg(&self, width: u32, palette: &Palette) -> String {
        crate::svg(width, self.height(width), palette, |painter| self.draw(painter))
    }

    pub fn draw(&self, painter: &Painter<'_>) {
        self.draw_heading(painter);
        let top = self.heading_height(painter.width);
        let Self { profile, summary, stacking, viewport, llvm, .. } = *self;
        if self.kind == Kind::Pressure {
            let curves = Curves::new(profile, summary.has_separate_agprs());
            return PressureChart { profile, summary, curves: &curves, viewport, stacking, llvm }
                .draw(&painter.band(top, PRESSURE_HEIGHT));
        }
        let horizontal = Horizontal::new(viewport, painter.width);
        let ribbon_top = top + RULER_HEIGHT + 4.0;
        draw_ruler(&painter.band(top, RULER_HEIGHT), horizontal, profile);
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
        let mut y = 31.0;
        for line in self.verdict_lines(painter.width) {
            painter.text(&line, (10.0, y), Align::Left, Font::Plain, palette.muted);
            y += VERDICT_LINE;
        }
        let overlay =
            self.llvm.filter(|_| self.kind == Kind::Pressure).map(|_| ("amdgpu-print-rp", palette.text));
        let mut x = 10.0;
        for (label, color) in legend(self.profile, self.stacking, palette).into_iter().chain(overlay) {
            painter.fill(Rect::new(x, y - 3.0, x + 9.0, y + 6.0), color);
            painter.text(label, (x + 13.0, y + 1.5), Align::Left, Font::Plain, palette.text);
            x += Font::Plain.width(label) + 24.0;
        }
    }
}
