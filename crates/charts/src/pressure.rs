//! The pressure chart: a ruler, the vector file, the SGPRs, and the blocks.

use lanescope_interact::Curves;
use lanescope_protocol::explore::{Bank, LlvmPoint, Origin, PointPressure, Profile, Stacking};
use lanescope_protocol::{Resource, Summary};

use crate::axis::Panel;
use crate::tracks::{RULER_HEIGHT, draw_lit_line, draw_ribbon, draw_ruler, draw_title, ribbon_height};
use crate::{Align, Column, Font, Horizontal, Painter, Rect, Viewport};

/// Room above a panel for its peak's label.
const HEADROOM: f64 = 18.0;

pub struct PressureChart<'a> {
    pub profile: &'a Profile,
    pub summary: &'a Summary,
    pub curves: &'a Curves,
    pub viewport: Viewport,
    pub stacking: Stacking,
    /// What `amdgpu-print-rp` prints, drawn over the true figures.
    pub llvm: Option<&'a [LlvmPoint]>,
    /// The source line whose instructions are marked.
    pub lit_line: Option<u32>,
}

impl PressureChart<'_> {
    pub fn draw(&self, painter: &Painter<'_>) {
        let horizontal = Horizontal::new(self.viewport, painter.width);
        let columns: Vec<Column> = horizontal.columns(self.profile.points.len()).collect();
        let ribbon_top = painter.height - ribbon_height(self.profile);
        let room = ribbon_top - RULER_HEIGHT - 6.0;
        let scalar_share = match self.summary.focus() {
            Resource::Scalar => 0.62,
            Resource::Vector if self.summary.peak.sgpr == 0 => 0.0,
            Resource::Vector => 0.27,
        };
        let divide = RULER_HEIGHT + room * (1.0 - scalar_share);
        draw_ruler(painter, horizontal, self.profile);
        for (resource, top, bottom) in
            [(Resource::Vector, RULER_HEIGHT, divide), (Resource::Scalar, divide, ribbon_top - 6.0)]
        {
            if bottom - top < 1.0 {
                continue;
            }
            let area = Rect::new(
                horizontal.left,
                top + HEADROOM,
                horizontal.right,
                bottom.max(top + HEADROOM + 1.0),
            );
            let panel = Panel { area, most: self.scale_top(resource) };
            draw_title(painter, if resource == Resource::Vector { "Vector" } else { "SGPR" }, top + 10.0);
            self.draw_curves(painter, panel, &columns, resource);
            if let Some(line) = self.lit_line {
                draw_lit_line(painter, self.profile, line, &columns, area);
            }
            self.draw_steps(painter, panel, resource);
            self.draw_llvm(painter, panel, &columns, resource);
            panel.draw_scale(painter);
            self.draw_peak(painter, panel, horizontal, resource);
            if resource == Resource::Vector {
                self.draw_spills(painter, panel, &columns);
            }
        }
        draw_ribbon(&painter.band(ribbon_top, painter.height - ribbon_top), horizontal, self.profile);
    }

    fn steps(&self, resource: Resource) -> &[(u32, u32)] {
        self.summary.budget.as_ref().map_or(&[], |budget| {
            if resource == Resource::Vector { &budget.vector_steps } else { &budget.sgpr_steps }
        })
    }

    /// High enough for the peak and, if it is near, the step above it.
    fn scale_top(&self, resource: Resource) -> u32 {
        let llvm = self.llvm.unwrap_or_default().iter().map(|point| llvm_figure(point, resource));
        let peak = llvm.fold(self.summary.peak_of(resource).0, u32::max).max(2);
        let step_above =
            self.steps(resource).iter().map(|(registers, _)| *registers).find(|registers| *registers >= peak);
        step_above.filter(|registers| *registers <= peak + peak / 2).unwrap_or(peak)
    }

    fn draw_curves(&self, painter: &Painter<'_>, panel: Panel, columns: &[Column], resource: Resource) {
        let (palette, totals) = (painter.palette, self.curves.of(resource));
        let shown: Vec<usize> = columns.iter().map(|column| column.highest(totals)).collect();
        let figure = |column: usize| self.profile.points[shown[column]].figure(resource);
        let total = panel.steps(columns, |column| figure(column).live);
        let spills = (0..columns.len()).any(|column| figure(column).demand > figure(column).live);
        let stacking = self.profile.stacking(self.stacking);
        if stacking != Stacking::Bank {
            let by_layer = self.curves.by_layer(self.profile, resource, stacking);
            let is_shown = |layer: &usize| shown.iter().any(|point| by_layer[*point][*layer] > 0);
            for layer in (0..Origin::ALL.len()).rev().filter(is_shown) {
                let stacked = |column: usize| by_layer[shown[column]][..=layer].iter().sum::<u32>();
                let curve = panel.steps(columns, |column| stacked(column).min(figure(column).demand));
                panel.fill_under(painter, &curve, palette.layer(layer).over(palette.surface, 0.88));
            }
            return;
        }
        if spills {
            let demand = panel.steps(columns, |column| figure(column).demand);
            panel.fill_under(painter, &demand, palette.spilled());
            painter.path(demand, palette.danger, 1.0);
        }
        let separate = self.curves.separate_agprs;
        let bank = |bank| panel.steps(columns, |column| self.profile.points[shown[column]].fuller.of(bank));
        match (resource, self.summary.peak.agpr > 0) {
            (Resource::Scalar, _) => panel.draw_area(painter, &total, palette.bank(Bank::Sgpr)),
            (Resource::Vector, false) => panel.draw_area(painter, &total, palette.bank(Bank::Vgpr)),
            // Each bank has its own file, so they overlap rather than stack.
            (Resource::Vector, true) if separate => {
                panel.fill_under(painter, &total, palette.surface);
                for own in [Bank::Vgpr, Bank::Agpr] {
                    panel.fill_under(painter, &bank(own), palette.bank(own).faded(0.26));
                    painter.path(bank(own), palette.bank(own), 1.0);
                }
            }
            (Resource::Vector, true) => {
                panel.draw_area(painter, &total, palette.bank(Bank::Agpr));
                panel.draw_area(painter, &bank(Bank::Vgpr), palette.bank(Bank::Vgpr));
            }
        }
    }

    fn draw_steps(&self, painter: &Painter<'_>, panel: Panel, resource: Resource) {
        let spill_limit = self.steps(resource).last().filter(|_| self.summary.is_over_limit(resource));
        panel.draw_steps(painter, self.steps(resource), spill_limit);
    }

    fn draw_llvm(&self, painter: &Painter<'_>, panel: Panel, columns: &[Column], resource: Resource) {
        let Some(llvm) = self.llvm.filter(|llvm| llvm.len() == self.profile.points.len()) else { return };
        let under =
            |column: &Column| llvm[column.points.clone()].iter().map(|point| llvm_figure(point, resource));
        painter.path(
            panel.steps(columns, |column| under(&columns[column]).fold(0, u32::max)),
            painter.palette.text,
            1.0,
        );
        let differs = |column: &&Column| {
            !under(column).eq(self.profile.points[column.points.clone()]
                .iter()
                .map(|point| point.figure(resource).live))
        };
        for column in columns.iter().filter(differs) {
            painter.fill(
                Rect::new(column.left, panel.area.bottom - 3.0, column.right, panel.area.bottom),
                painter.palette.text,
            );
        }
    }

    fn draw_spills(&self, painter: &Painter<'_>, panel: Panel, columns: &[Column]) {
        for column in columns {
            for (kind, bottom, color) in [
                (PointPressure::SPILLS, panel.area.bottom - 6.0, painter.palette.danger),
                (PointPressure::RELOADS, panel.area.bottom, painter.palette.accent),
            ] {
                if self.profile.points[column.points.clone()].iter().any(|point| point.spill == kind) {
                    let x = (column.left + column.right) / 2.0;
                    painter.fill(Rect::new(x - 0.75, bottom - 5.0, x + 0.75, bottom), color);
                }
            }
        }
    }

    fn draw_peak(&self, painter: &Painter<'_>, panel: Panel, horizontal: Horizontal, resource: Resource) {
        let (registers, place) = self.summary.peak_of(resource);
        let position = f64::from(place.point) + 0.5;
        if registers == 0 || !horizontal.shows(position) {
            return;
        }
        let (x, y, color) = (horizontal.x(position), panel.y(registers), painter.palette.text);
        painter.polygon([(x - 4.0, y - 9.0), (x + 4.0, y - 9.0), (x, y - 2.0)], color);
        let figure = self.profile.points[place.point as usize].figure(resource);
        let label = match figure.demand - figure.live {
            0 => format!("peak {registers}"),
            spilled => format!("needs {registers}, {spilled} spilled"),
        };
        let (x, align) = if x + Font::Bold.width(&label) + 8.0 < horizontal.right {
            (x + 8.0, Align::Left)
        } else {
            (x - 8.0, Align::Right)
        };
        painter.text(&label, (x, y - 8.0), align, Font::Bold, color);
    }
}

pub fn llvm_figure(point: &LlvmPoint, resource: Resource) -> u32 {
    if resource == Resource::Vector { point.vector } else { point.sgpr }
}
