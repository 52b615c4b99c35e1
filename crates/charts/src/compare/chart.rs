//! Two pressure curves on one axis, their difference, and a bracket over each clause.

use lanescope_protocol::Banks;
use lanescope_protocol::compare::{ClauseSpan, Comparison};
use lanescope_protocol::explore::{Bank, PointPressure, Profile};
use lanescope_protocol::schedule::Figure;

use crate::axis::Panel;
use crate::tracks::{RULER_HEIGHT, draw_ribbon, draw_ruler, draw_title, ribbon_height};
use crate::{Align, Color, Column, Font, Horizontal, Painter, Palette, Rect, Viewport};

const CLAUSE_TRACK: f64 = 20.0;
const GAP: f64 = 9.0;

/// Which registers the curves count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Series {
    /// What presses on the vector file.
    Vector,
    Bank(Bank),
}

impl Series {
    pub fn label(self) -> &'static str {
        if let Self::Bank(bank) = self { bank.label() } else { "Vector" }
    }

    pub fn color(self, palette: &Palette) -> Color {
        palette.bank(if let Self::Bank(bank) = self { bank } else { Bank::Vgpr })
    }

    pub fn of(self, comparison: &Comparison, side: usize, pressure: Banks) -> u32 {
        match self {
            Self::Vector => pressure.vector(comparison.sides[side].figures.summary.has_separate_agprs()),
            Self::Bank(bank) => pressure.of(bank),
        }
    }

    /// Those worth a curve. Without AGPRs, the vector curve is the VGPRs'.
    pub fn offered(comparison: &Comparison) -> Vec<Self> {
        let has_agprs = comparison.sides.iter().any(|side| side.figures.summary.peak.agpr > 0);
        let banks = Bank::ALL.into_iter().filter(|bank| has_agprs || *bank == Bank::Sgpr);
        [Self::Vector].into_iter().chain(banks.map(Self::Bank)).collect()
    }

    pub fn figure(self) -> Figure {
        match self {
            Self::Vector => Figure::Vector,
            Self::Bank(Bank::Vgpr) => Figure::Vgpr,
            Self::Bank(Bank::Agpr) => Figure::Agpr,
            Self::Bank(Bank::Sgpr) => Figure::Sgpr,
        }
    }

    /// The one that was chosen, if it is offered.
    pub fn shown(comparison: &Comparison, chosen: Option<Figure>) -> Self {
        let found = Self::offered(comparison).into_iter().find(|series| Some(series.figure()) == chosen);
        found.unwrap_or_else(|| Self::most_telling(comparison))
    }

    pub fn legend(self, palette: &Palette) -> [(&'static str, Color); 4] {
        [
            ("before", palette.muted.over(palette.surface, 0.45)),
            ("after", self.color(palette)),
            ("more", palette.danger),
            ("fewer", palette.good),
        ]
    }

    /// The vector curve, unless another differs far more: a fold moves values from bank to bank.
    fn most_telling(comparison: &Comparison) -> Self {
        let change = |series: &Self| {
            let shared = comparison.rows.iter().filter(|row| row.cells.iter().all(|cell| cell.is_present()));
            let apart = shared.map(|row| {
                series.of(comparison, 0, row.cells[0].pressure).abs_diff(series.of(
                    comparison,
                    1,
                    row.cells[1].pressure,
                ))
            });
            apart.map(u64::from).sum::<u64>() * if *series == Self::Vector { 8 } else { 1 }
        };
        Self::offered(comparison).into_iter().rev().max_by_key(change).unwrap_or(Self::Vector)
    }
}

/// One series of a comparison, worked out once so that a frame only scans it.
pub struct Curves {
    series: Series,
    sides: [Vec<u32>; 2],
    /// How far the second is above the first, and below it.
    differences: [Vec<u32>; 2],
    peaks: [u32; 2],
    widest: u32,
    /// The lines and blocks, in the form that the shared tracks draw.
    tracks: Profile,
}

impl Curves {
    pub fn new(comparison: &Comparison, series: Series) -> Self {
        let sides: [Vec<u32>; 2] = [0, 1].map(|side| {
            comparison.rows.iter().map(|row| series.of(comparison, side, row.cells[side].pressure)).collect()
        });
        let differences: [Vec<u32>; 2] = [1, 0].map(|more| {
            sides[more].iter().zip(&sides[1 - more]).map(|(more, less)| more.saturating_sub(*less)).collect()
        });
        let lines = comparison.rows.iter().scan(0, |line, row| {
            *line = row.cells[comparison.input_side].line.max(*line);
            Some(PointPressure { line: *line, ..PointPressure::default() })
        });
        let most = |curve: &Vec<u32>| curve.iter().copied().fold(0, u32::max);
        Self {
            series,
            peaks: sides.each_ref().map(most),
            widest: differences.iter().map(most).fold(0, u32::max),
            sides,
            differences,
            tracks: Profile {
                points: lines.collect(),
                blocks: comparison.blocks.clone(),
                ..Profile::default()
            },
        }
    }
}

pub struct Chart<'a> {
    pub comparison: &'a Comparison,
    pub curves: &'a Curves,
    pub viewport: Viewport,
}

impl Chart<'_> {
    pub fn draw(&self, painter: &Painter<'_>) {
        let (horizontal, tracks) = (Horizontal::new(self.viewport, painter.width), &self.curves.tracks);
        let columns: Vec<Column> = horizontal.columns(tracks.points.len()).collect();
        let top =
            RULER_HEIGHT + if self.comparison.clauses.is_empty() { GAP } else { CLAUSE_TRACK + GAP / 2.0 };
        let ribbon_top = painter.height - ribbon_height(tracks);
        let divide = top + (ribbon_top - top) * 0.7;
        let area =
            |top: f64, bottom: f64| Rect::new(horizontal.left, top, horizontal.right, bottom.max(top + 1.0));
        draw_ruler(painter, horizontal, tracks);
        self.draw_curves(painter, area(top, divide), &columns);
        self.draw_difference(painter, area(divide + GAP, ribbon_top - GAP / 2.0), &columns);
        self.draw_clauses(painter, horizontal, area(top, divide));
        draw_ribbon(&painter.band(ribbon_top, painter.height - ribbon_top), horizontal, tracks);
    }

    /// The first function is a grey ground, and the second a line over it.
    fn draw_curves(&self, painter: &Painter<'_>, area: Rect, columns: &[Column]) {
        let (palette, Curves { series, sides, peaks, .. }) = (painter.palette, self.curves);
        let panel = Panel { area, most: peaks[0].max(peaks[1]).max(2) };
        let [before, after] =
            sides.each_ref().map(|side| panel.steps(columns, |column| side[columns[column].highest(side)]));
        panel.fill_under(painter, &before, palette.muted.over(palette.surface, 0.24));
        painter.path(before, palette.muted, 1.0);
        painter.path(after, series.color(palette), 1.5);
        panel.draw_scale(painter);
        draw_title(painter, series.label(), area.top + 4.0);

        let is_narrow = painter.width - area.right < 60.0;
        let lower = usize::from(peaks[1] < peaks[0]);
        for (side, word, color) in [(0, "was", palette.muted), (1, "peak", palette.text)] {
            let y = panel.y(peaks[side]).max(area.top + if side == lower { 13.0 } else { 0.0 });
            let label = if is_narrow { peaks[side].to_string() } else { format!("{word} {}", peaks[side]) };
            painter.text(
                &label,
                (area.right + 7.0, y + 2.0),
                Align::Left,
                [Font::Plain, Font::Bold][side],
                color,
            );
        }
    }

    /// More registers go up from a middle line, and fewer go down.
    fn draw_difference(&self, painter: &Painter<'_>, area: Rect, columns: &[Column]) {
        let (palette, middle, widest) = (painter.palette, area.middle().round(), self.curves.widest);
        draw_title(painter, "Change", middle);
        painter.rule(area.left, area.right, middle, palette.grid);
        let halves = [(area.top, "+", palette.danger), (area.bottom, "−", palette.good)];
        for (curve, (edge, sign, color)) in self.curves.differences.iter().zip(halves) {
            let y = |value: u32| middle + (edge - middle) * f64::from(value) / f64::from(widest.max(1));
            for column in columns {
                let value = curve[column.highest(curve)];
                if value > 0 {
                    painter.fill(
                        Rect::new(column.left, y(value).min(middle), column.right, y(value).max(middle)),
                        color,
                    );
                }
            }
            if widest > 0 {
                let at = (area.right + 7.0, edge + (middle - edge).signum() * 4.0);
                painter.text(&format!("{sign}{widest}"), at, Align::Left, Font::Plain, palette.muted);
            }
        }
    }

    fn draw_clauses(&self, painter: &Painter<'_>, horizontal: Horizontal, curves: Rect) {
        let (palette, clauses) = (painter.palette, &self.comparison.clauses);
        if clauses.is_empty() {
            return;
        }
        let (top, bottom) = (RULER_HEIGHT + CLAUSE_TRACK - 6.0, RULER_HEIGHT + CLAUSE_TRACK);
        draw_title(painter, "Clauses", top - 3.0);
        let first = clauses.partition_point(|clause| f64::from(clause.rows.end) <= self.viewport.start);
        let mut drawn_to = 0.0;
        for clause in
            clauses[first..].iter().take_while(|clause| f64::from(clause.rows.start) < self.viewport.end)
        {
            let (left, right) =
                (horizontal.x(clause.rows.start.into()), horizontal.x(clause.rows.end.into()));
            // Clauses thinner than a pixel share it, but one that may not fit is never left out.
            if right <= drawn_to && clause.overfull.is_none() {
                continue;
            }
            let right = (right - 2.0).max(left + 1.0);
            drawn_to = right + 1.0;
            let color = if clause.overfull.is_some() { palette.danger } else { palette.accent };
            painter.fill(Rect::new(left, top, right, curves.bottom), color.faded(0.09));
            painter.rule(left, right, top, color);
            [left, right - 1.0].into_iter().for_each(|x| painter.post(x, top, bottom, color));
            if let Some(label) =
                labels(clause).into_iter().find(|label| Font::Plain.width(label) <= right - left)
            {
                painter.text(&label, ((left + right) / 2.0, top - 6.0), Align::Center, Font::Plain, color);
            }
        }
    }
}

/// Longest first.
fn labels(clause: &ClauseSpan) -> [String; 2] {
    match clause.overfull {
        Some((needed, available)) => {
            [format!("needs {needed} registers of {available}"), format!("{needed}/{available}")]
        }
        None => [format!("clause of {}", clause.length), clause.length.to_string()],
    }
}
