//! Whole charts with a title and legend, for SVG and PNG files.

use lanescope_interact::Curves;
use lanescope_protocol::compare::{Comparison, Figures};
use lanescope_protocol::explore::{Bank, LlvmPoint, Profile, Stacking, State};
use lanescope_protocol::kernels::{Comparing, Outline, Place};
use lanescope_protocol::passes::History;
use lanescope_protocol::{Summary, TargetReport};

use crate::kernels::KernelChart;
use crate::pressure::PressureChart;
use crate::rows::Rows;
use crate::timeline::Timeline;
use crate::tracks::{RULER_HEIGHT, draw_ribbon, draw_ruler, ribbon_height};
use crate::{Color, Horizontal, Painter, Palette, Sheet, Viewport, compare, passes, schedule};

pub const WIDTH: u32 = 1200;
/// The tallest timeline that the command line draws by default, in rows.
pub const ROWS: usize = 120;
const CHART_HEIGHT: f64 = 380.0;
const PASSES_HEIGHT: f64 = 460.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Pressure,
    Timeline { most_rows: usize },
}

/// The colours in use, each with its meaning.
pub fn legend(profile: &Profile, stacking: Stacking, palette: &Palette) -> Vec<(String, Color)> {
    let mut entries: Vec<_> = match profile.stacking(stacking) {
        Stacking::Bank => {
            let used = Bank::ALL
                .into_iter()
                .filter(|bank| profile.points.iter().any(|point| point.at.of(*bank) > 0));
            used.map(|bank| (bank.label().into(), palette.bank(bank))).collect()
        }
        stacking => {
            profile.layers(stacking).into_iter().map(|(layer, label)| (label, palette.layer(layer))).collect()
        }
    };
    if profile
        .points
        .iter()
        .any(|point| point.vector.demand > point.vector.live || point.scalar.demand > point.scalar.live)
    {
        entries.push(("spilled".into(), palette.spilled()));
    }
    if profile.points.iter().any(|point| point.spill != 0) {
        entries.extend(owned([("spill", palette.danger), ("reload", palette.accent)]));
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
    /// How many values lie above the first row.
    values_above: usize,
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
        Self { kind, profile, summary, stacking: state.stacking, viewport, llvm: None, rows, values_above: 0 }
    }

    pub fn with_llvm(self, llvm: Option<&'a [LlvmPoint]>) -> Self {
        Self { llvm, ..self }
    }

    /// Keeps the timeline's rows whose middles lie between these heights.
    pub fn between(mut self, top: f64, bottom: f64) -> Self {
        let rows = &mut self.rows.rows;
        rows.retain(|row| row.top.midpoint(row.bottom()) <= bottom);
        let above = rows.partition_point(|row| row.top.midpoint(row.bottom()) < top);
        self.values_above = rows.drain(..above).filter(|row| row.lanes.is_none()).count();
        let origin = rows.first().map_or(0.0, |row| row.top);
        rows.iter_mut().for_each(|row| row.top -= origin);
        self
    }

    pub fn sheet(self, palette: &'a Palette) -> Sheet<'a> {
        let (shown, all) =
            (self.rows.rows.iter().filter(|row| row.lanes.is_none()).count(), self.rows.values);
        let cut = match self.values_above {
            _ if shown == all => String::new(),
            0 => format!(": the first {shown} of {all} values"),
            above => format!(": values {} to {} of {all}", above + 1, above + shown),
        };
        let overlay =
            self.llvm.filter(|_| self.kind == Kind::Pressure).map(|_| ("amdgpu-print-rp", palette.text));
        Sheet {
            name: self.summary.title(),
            subject: on(&self.summary.target) + &cut,
            summary: self.summary.verdict.clauses.iter().map(|clause| clause.text.clone()).collect(),
            legend: [legend(self.profile, self.stacking, palette), owned(overlay)].concat(),
            palette,
            body_height: match self.kind {
                Kind::Pressure => CHART_HEIGHT,
                Kind::Timeline { .. } => {
                    RULER_HEIGHT + 4.0 + ribbon_height(self.profile) + self.rows.height()
                }
            },
            body: Box::new(move |painter| self.draw(painter)),
        }
    }

    fn draw(&self, painter: &Painter<'_>) {
        let Self { profile, summary, stacking, viewport, llvm, .. } = *self;
        if self.kind == Kind::Pressure {
            let curves = Curves::new(profile, summary.has_separate_agprs());
            return PressureChart {
                profile,
                summary,
                curves: &curves,
                viewport,
                stacking,
                llvm,
                lit_line: None,
            }
            .draw(painter);
        }
        let horizontal = Horizontal::new(viewport, painter.width);
        let ribbon_top = RULER_HEIGHT + 4.0;
        draw_ruler(&painter.band(0.0, RULER_HEIGHT), horizontal, profile);
        draw_ribbon(&painter.band(ribbon_top, ribbon_height(profile)), horizontal, profile);
        let timeline = Timeline {
            profile,
            rows: &self.rows,
            viewport,
            scroll: 0.0,
            colouring: stacking,
            selected: None,
            lit_line: None,
        };
        timeline.draw(&painter.band(ribbon_top + ribbon_height(profile), self.rows.height()));
    }
}

/// `cause` says what is compared, such as the transforms.
pub fn comparison<'a>(
    comparison: &'a Comparison,
    cause: &str,
    series: compare::Series,
    viewport: Viewport,
    palette: &'a Palette,
) -> Sheet<'a> {
    let [before, after] = comparison.sides.each_ref().map(|side| &side.figures);
    let changed = Figures::table(&[before, after]).into_iter().filter(|row| row.values[0] != row.values[1]);
    let changed = changed.map(|row| format!("{}: {} → {}", row.label.trim(), row.values[0], row.values[1]));
    let curves = compare::Curves::new(comparison, series);
    Sheet {
        name: after.summary.title(),
        subject: format!("{}: {cause}", on(&after.summary.target)),
        summary: [comparison.tally()].into_iter().chain(changed).collect(),
        legend: owned(series.legend(palette)),
        palette,
        body_height: CHART_HEIGHT,
        body: Box::new(move |painter| compare::Chart { comparison, curves: &curves, viewport }.draw(painter)),
    }
}

pub fn passes<'a>(history: &'a History, palette: &'a Palette) -> Sheet<'a> {
    let finding = history.main_finding().map(|finding| history.sentence(finding));
    let line = passes::line_meaning(history).map(|meaning| (meaning.to_owned(), palette.text));
    Sheet {
        name: history.title(),
        subject: format!("{}: peak pressure after each pass", on(&history.target)),
        summary: finding.into_iter().chain([history.tally()]).collect(),
        legend: passes::legend(history, palette).into_iter().chain(line).collect(),
        palette,
        body_height: PASSES_HEIGHT,
        body: Box::new(move |painter| passes::draw(painter, history)),
    }
}

pub fn kernels<'a>(outline: &'a Outline, shown: Option<Place>, palette: &'a Palette) -> Sheet<'a> {
    let sides = match &outline.comparing {
        Comparing::Folders { old, new } => format!(", from {old} to {new}"),
        _ => String::new(),
    };
    Sheet {
        name: "Waves against vector registers".into(),
        subject: sides,
        summary: vec![outline.tally.sentence()],
        // The plot has its own, since its marks differ in shape.
        legend: Vec::new(),
        palette,
        body_height: CHART_HEIGHT,
        body: Box::new(move |painter| {
            KernelChart::new(&outline.plot, painter.width, painter.height).draw(painter, shown);
        }),
    }
}

pub fn region<'a>(summary: &Summary, chart: schedule::Chart<'a>, palette: &'a Palette) -> Sheet<'a> {
    let board = chart.board;
    let region = board.regions.iter().find(|(start, _)| *start == board.start);
    let figures = schedule::figures(board, chart.floor).into_iter();
    Sheet {
        name: summary.title(),
        subject: format!("{}: {}", on(&summary.target), region.map_or("", |(_, label)| label)),
        summary: figures.filter_map(|(label, figure)| Some(format!("{label} {}", figure?))).collect(),
        legend: schedule::legend(board, chart.bound().is_some(), palette),
        palette,
        body_height: CHART_HEIGHT,
        body: Box::new(move |painter| chart.draw(painter)),
    }
}

fn on(target: &Option<TargetReport>) -> String {
    target.as_ref().map(|target| format!(" on {}", target.processor)).unwrap_or_default()
}

fn owned(entries: impl IntoIterator<Item = (&'static str, Color)>) -> Vec<(String, Color)> {
    entries.into_iter().map(|(label, color)| (label.into(), color)).collect()
}
