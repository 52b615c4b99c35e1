//! The chart of a function's figures from pass to pass.

mod columns;

use lanescope_protocol::explore::Bank;
use lanescope_protocol::figures::{Figures, Metric};
use lanescope_protocol::passes::{Finding, FindingKind, History, Pass};
use lanescope_protocol::wording::count;

pub use columns::Columns;

use crate::axis::Panel;
use crate::tracks::{RULER_HEIGHT, draw_title};
use crate::{Align, Color, Font, Painter, Palette, Rect};

const CALLOUT_ROW: f64 = 15.0;
const CALLOUT_ROWS: usize = 2;
const WAVES_HEIGHT: f64 = 17.0;
/// Above each lower panel, for its title.
const HEADROOM: f64 = 20.0;

type Figure = fn(&Figures) -> u32;

fn is_ever(history: &History, holds: fn(&Figures) -> bool) -> bool {
    history.passes.iter().any(|pass| pass.is_measured() && holds(&pass.figures))
}

/// The colours of the vector panel.
pub fn legend(history: &History, palette: &Palette) -> Vec<(String, Color)> {
    let agprs = is_ever(history, |figures| figures.peak.agpr > 0).then_some(Bank::Agpr);
    [Bank::Vgpr]
        .into_iter()
        .chain(agprs)
        .map(|bank| (format!("{} peak", bank.label()), palette.bank(bank)))
        .collect()
}

/// What the thin line in the vector panel stands for, if there is one.
pub fn line_meaning(history: &History) -> Option<&'static str> {
    match (is_ever(history, |figures| figures.peak.agpr > 0), is_ever(history, Figures::is_allocated)) {
        (true, true) => Some("both, then allocated"),
        (true, false) => Some("both"),
        (false, allocated) => allocated.then_some("allocated"),
    }
}

pub fn draw(painter: &Painter<'_>, history: &History) {
    let chart = Chart { painter, history, columns: Columns::new(history, painter.width) };
    let (left, right) = chart.columns.ends();
    let has_spills = chart.highest(Figures::spills) > 0;
    let top = RULER_HEIGHT + CALLOUT_ROW * CALLOUT_ROWS as f64 + 12.0;
    let lower_panels = 2.0 + f64::from(u8::from(has_spills));
    let waves_height = if history.target.is_some() { WAVES_HEIGHT + 6.0 } else { 0.0 };
    let room = (painter.height - top - waves_height - 8.0 - HEADROOM * lower_panels).max(8.0);
    let lower_height = room * 0.14;
    let mut bottom = top + room - lower_height * lower_panels;

    chart.phases();
    chart.vector(Rect::new(left, top, right, bottom));
    chart.waves(bottom + 6.0);
    bottom += waves_height;
    let palette = painter.palette;
    let lower: [(&str, Color, Figure); 3] = [
        ("SGPR", palette.bank(Bank::Sgpr), |figures| figures.peak.sgpr),
        ("Copies", palette.muted, |figures| figures.copies),
        ("Spills", palette.danger, Figures::spills),
    ];
    for (title, color, figure) in lower.into_iter().take(lower_panels as usize) {
        let area = Rect::new(left, bottom + HEADROOM, right, bottom + HEADROOM + lower_height);
        let panel = Panel { area, most: chart.highest(figure).max(1) };
        draw_title(painter, title, area.top - 9.0);
        chart.bars(panel, color, figure);
        painter.rule(left, right, area.bottom, palette.grid);
        painter.text(
            &chart.highest(figure).to_string(),
            (left - 7.0, area.top + 4.0),
            Align::Right,
            Font::Plain,
            palette.muted,
        );
        bottom = area.bottom;
    }
}

struct Chart<'a> {
    painter: &'a Painter<'a>,
    history: &'a History,
    columns: Columns,
}

impl Chart<'_> {
    /// The passes that have figures, each with its left and right edge.
    fn measured(&self) -> impl Iterator<Item = (&Pass, (f64, f64))> {
        self.history.passes.iter().zip(self.columns.all()).filter(|(pass, _)| pass.is_measured())
    }

    fn highest(&self, figure: Figure) -> u32 {
        self.measured().map(|(pass, _)| figure(&pass.figures)).max().unwrap_or(0)
    }

    /// Each stretch of passes that agree in `key`, with its edges.
    fn runs<K: PartialEq>(&self, key: impl Fn(&Pass) -> K) -> Vec<(K, f64, f64)> {
        let mut runs: Vec<(K, f64, f64)> = Vec::new();
        for (pass, (left, right)) in self.measured() {
            match runs.last_mut().filter(|run| run.0 == key(pass)) {
                Some(run) => run.2 = right,
                None => runs.push((key(pass), left, right)),
            }
        }
        runs
    }

    /// A box with the first of `labels` that fits in it.
    fn labelled(&self, area: Rect, ground: Color, labels: &[&str]) {
        self.painter.fill(Rect { right: area.right - 1.0, ..area }, ground);
        if let Some(label) = labels.iter().find(|label| Font::Plain.width(label) + 4.0 < area.width()) {
            let middle = (area.left.midpoint(area.right), area.middle());
            self.painter.text(label, middle, Align::Center, Font::Plain, self.painter.palette.text);
        }
    }

    fn phases(&self) {
        let (painter, palette) = (self.painter, self.painter.palette);
        painter.fill(Rect::new(0.0, 0.0, painter.width, RULER_HEIGHT), palette.sunken);
        draw_title(painter, "Phase", RULER_HEIGHT / 2.0);
        for (phase, left, right) in self.runs(|pass| pass.phase) {
            let ground = palette.grid.over(palette.sunken, 0.7);
            self.labelled(Rect::new(left, 2.0, right, RULER_HEIGHT - 2.0), ground, &[phase.describe()]);
            painter.post(left - 1.0, RULER_HEIGHT, painter.height - 8.0, palette.grid);
        }
    }

    fn waves(&self, top: f64) {
        let palette = self.painter.palette;
        let runs = self
            .runs(|pass| pass.figures.occupancy.map(|waves| (waves, pass.figures.mark(Metric::Occupancy))));
        let Some((best, _)) = runs.iter().filter_map(|run| run.0).max() else { return };
        draw_title(self.painter, "Waves", top + WAVES_HEIGHT / 2.0);
        for ((waves, mark), left, right) in
            runs.into_iter().filter_map(|(waves, left, right)| Some((waves?, left, right)))
        {
            let ground = if waves < best {
                palette.danger.over(palette.surface, 0.22)
            } else {
                palette.grid.over(palette.surface, 0.6)
            };
            self.labelled(
                Rect::new(left, top, right, top + WAVES_HEIGHT),
                ground,
                &[&format!("{mark}{}", count(waves, "wave")), &format!("{mark}{waves}")],
            );
        }
    }

    /// One bar for each pass. Bars that share a pixel show their highest.
    fn bars(&self, panel: Panel, color: Color, figure: Figure) {
        let mut drawn = (f64::MIN, 0);
        for (pass, (left, right)) in self.measured() {
            let value = figure(&pass.figures);
            if value == 0 || (right.floor() == drawn.0 && value <= drawn.1) {
                continue;
            }
            drawn = (right.floor(), value);
            let width = right - left - if right - left >= 3.0 { 1.0 } else { 0.0 };
            let bar = Rect::new(left, panel.y(value), left + width, panel.area.bottom);
            let (surface, strength) = (self.painter.palette.surface, if pass.changed { 0.55 } else { 0.17 });
            self.painter.fill(bar, color.over(surface, strength));
            self.painter.fill(
                Rect { bottom: bar.bottom.min(bar.top + 2.0), ..bar },
                color.over(surface, strength + 0.45),
            );
        }
    }

    fn line(&self, panel: Panel, color: Color, width: f64, figure: impl Fn(&Figures) -> Option<u32>) {
        let runs = self.runs(|pass| figure(&pass.figures)).into_iter();
        let corners = runs
            .filter_map(|(value, left, right)| value.map(|value| [left, right].map(|x| (x, panel.y(value)))));
        self.painter.path(corners.flatten(), color, width);
    }

    fn vector(&self, area: Rect) {
        let (painter, palette) = (self.painter, self.painter.palette);
        let highest = self.highest(vector_total).max(2);
        let steps = self.history.vector_steps.iter().map(|step| step.0);
        let step_above =
            steps.filter(|step| (highest..=highest.saturating_add(highest / 2)).contains(step)).min();
        let panel = Panel { area, most: step_above.unwrap_or(highest) };
        draw_title(painter, "Vector", area.top - 14.0);
        let has_agprs = self.highest(|figures| figures.peak.agpr) > 0;
        self.bars(panel, palette.bank(Bank::Vgpr), |figures| figures.peak.vgpr);
        self.occupancy_steps(panel);
        self.line(panel, palette.bank(Bank::Agpr), 2.0, |figures| has_agprs.then_some(figures.peak.agpr));
        self.line(panel, palette.text, 1.0, |figures| {
            (has_agprs || figures.is_allocated()).then(|| vector_total(figures))
        });
        panel.draw_scale(painter);
        self.callouts(panel);
    }

    fn occupancy_steps(&self, panel: Panel) {
        let spills = self.highest(|figures| figures.excess) > 0;
        let limit = self.history.vector_steps.last().filter(|_| spills);
        panel.draw_steps(self.painter, &self.history.vector_steps, limit);
    }

    /// Names the passes that matter, the gravest first, while there is room.
    fn callouts(&self, panel: Panel) {
        let (painter, palette) = (self.painter, self.painter.palette);
        let mut findings: Vec<&Finding> = self.history.findings.iter().collect();
        findings.sort_by_key(|finding| finding.rank());
        let mut taken: Vec<(usize, f64, f64)> = Vec::new();
        for finding in findings {
            let index = finding.index as usize;
            let Some((pass, (left, right))) = self.history.passes.get(index).zip(self.columns.span(index))
            else {
                continue;
            };
            let color = match finding.kind {
                FindingKind::GainsWaves => palette.good,
                FindingKind::BorrowsWaves => palette.muted,
                _ => palette.danger,
            };
            let (x, y) = (left.midpoint(right), panel.y(vector_total(&pass.figures)));

            let label = Font::Bold.clip(&format!("{} {}", pass.label, finding.effect), painter.width - 16.0);
            let width = Font::Bold.width(&label);
            let start = (x - width / 2.0).max(panel.area.left).min(painter.width - width - 8.0);
            // A label in the upper row also needs a way down through the lower one.
            let is_free = |row: usize, from: f64, to: f64| {
                taken.iter().all(|other| other.0 != row || other.2 + 8.0 < from || to + 8.0 < other.1)
            };
            let fits = |row: &usize| {
                is_free(*row, start, start + width) && (0..*row).all(|lower| is_free(lower, x, x))
            };
            if let Some(row) = (0..CALLOUT_ROWS).find(fits) {
                let middle = panel.area.top - 18.0 - CALLOUT_ROW * row as f64;
                // The width is only an estimate, so a label that was pushed aside keeps to its edge.
                let (anchor, align) = if start > x - width / 2.0 {
                    (start, Align::Left)
                } else {
                    (start + width / 2.0, Align::Center)
                };
                painter.text(&label, (anchor, middle), align, Font::Bold, color);
                painter.polygon([(x - 4.0, y - 9.0), (x + 4.0, y - 9.0), (x, y - 2.0)], color);
                painter.post(x - 0.5, middle + 7.0, y - 8.0, color);
                taken.push((row, start, start + width));
                taken.extend((0..row).map(|lower| (lower, x, x)));
            }
        }
    }
}

/// What presses on the vector file: the registers held once they are allocated, and the peak before.
fn vector_total(figures: &Figures) -> u32 {
    figures.total_vgprs.filter(|_| figures.is_allocated()).unwrap_or(0).max(figures.peak_vector)
}
