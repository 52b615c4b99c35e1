//! A vertical scale, and step curves against it.

use lanescope_protocol::wording::count;
use plotters::coord::ranged1d::{BoldPoints, Ranged};
use plotters::coord::types::RangedCoordu32;

use crate::{Align, Color, Column, Font, Painter, Rect};

/// Round numbers within `range`, at most `most` of them.
pub fn ticks(range: std::ops::Range<u32>, most: usize) -> Vec<u32> {
    RangedCoordu32::from(range).key_points(BoldPoints(most.max(2)))
}

/// A plotting area whose height stands for zero to `most`.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    pub area: Rect,
    pub most: u32,
}

impl Panel {
    pub fn y(self, value: u32) -> f64 {
        self.area.bottom - self.area.height() * (f64::from(value) / f64::from(self.most.max(1))).min(1.0)
    }

    /// The base line, and numbers in the left margin.
    pub fn draw_scale(self, painter: &Painter<'_>) {
        let palette = painter.palette;
        let mut values = ticks(0..self.most.max(1), (self.area.height() / 26.0) as usize + 1);
        if values.len() < 2 {
            values = vec![0, self.most];
        }
        for tick in values {
            let y = self.y(tick);
            painter.rule(self.area.left - 4.0, self.area.left, y, palette.grid);
            painter.text(
                &tick.to_string(),
                (self.area.left - 7.0, y.min(self.area.bottom - 4.0)),
                Align::Right,
                Font::Plain,
                palette.muted,
            );
        }
        painter.rule(self.area.left, self.area.right, self.area.bottom, palette.grid);
    }

    /// The occupancy steps, labelled in the right margin from the top down while there is room.
    pub fn draw_steps(self, painter: &Painter<'_>, steps: &[(u32, u32)], spill_limit: Option<&(u32, u32)>) {
        let (palette, area) = (painter.palette, self.area);
        let narrow = painter.width - area.right < 60.0;
        let mut free_from = f64::MIN;
        for step in steps.iter().rev().filter(|(registers, _)| *registers <= self.most) {
            let (&(registers, waves), y) = (step, self.y(step.0));
            if y < free_from {
                continue;
            }
            free_from = y + 13.0;
            let label =
                if narrow { format!("{waves}w") } else { format!("{registers} · {}", count(waves, "wave")) };
            let color = if spill_limit == Some(step) { palette.danger } else { palette.muted };
            painter.dashed_rule(area.left, area.right + 3.0, y, color.faded(0.75));
            painter.text(&label, (area.right + 7.0, y), Align::Left, Font::Plain, color);
            if spill_limit == Some(step) {
                painter.fill(Rect::new(area.left, area.top, area.right, y), palette.danger.faded(0.06));
                if y - area.top > 26.0 {
                    painter.text(
                        "spills",
                        (area.right + 7.0, (area.top + y) / 2.0),
                        Align::Left,
                        Font::Plain,
                        color,
                    );
                }
            }
        }
    }

    /// The corners of a step curve with one value for each column.
    pub fn steps(self, columns: &[Column], value: impl Fn(usize) -> u32) -> Vec<(f64, f64)> {
        let mut corners: Vec<(f64, f64)> = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            let y = self.y(value(index));
            match corners.last_mut().filter(|last| last.1 == y) {
                Some(last) => last.0 = column.right,
                None => corners.extend([(column.left, y), (column.right, y)]),
            }
        }
        corners
    }

    /// Fills from the base line up to a curve from [`Self::steps`].
    pub fn fill_under(self, painter: &Painter<'_>, curve: &[(f64, f64)], color: Color) {
        if let (Some(first), Some(last)) = (curve.first(), curve.last()) {
            let base = [(last.0, self.area.bottom), (first.0, self.area.bottom)];
            painter.polygon(curve.iter().copied().chain(base), color);
        }
    }

    /// A soft area under a firm line: how pressure looks everywhere.
    pub fn draw_area(self, painter: &Painter<'_>, curve: &[(f64, f64)], color: Color) {
        self.fill_under(painter, curve, color.over(painter.palette.surface, 0.36));
        painter.path(curve.iter().copied(), color, 1.0);
    }
}
