//! Waves against one resource, with the kernel's place on the stairs.

use lanescope_protocol::explore::Bank;
use lanescope_protocol::resources::{Axis, Curve};

use crate::axis::{Panel, ticks};
use crate::{Align, Font, Painter, Rect};

const LEFT: f64 = 26.0;
const RIGHT: f64 = 12.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 18.0;
const KIB: u32 = 1024;

fn end(curve: &Curve) -> u32 {
    curve.steps.last().map_or(1, |(last, _)| (*last).max(1))
}

/// The value under `x` in a chart of this width.
pub fn value_at(curve: &Curve, x: f64, width: f64) -> u32 {
    let share = ((x - LEFT) / (width - LEFT - RIGHT).max(1.0)).clamp(0.0, 1.0);
    (share * f64::from(end(curve))).round() as u32
}

/// `waves` is the kernel's occupancy, which another resource may hold below this curve.
pub fn draw(painter: &Painter<'_>, curve: &Curve, waves: u32, max_waves: u32) {
    let palette = painter.palette;
    let area = Rect::new(LEFT, TOP, painter.width - RIGHT, painter.height - BOTTOM);
    let panel = Panel { area, most: max_waves };
    let x = |value: u32| area.left + area.width() * (f64::from(value) / f64::from(end(curve))).min(1.0);
    let color = match curve.axis {
        Axis::Vector => palette.bank(Bank::Vgpr),
        Axis::Scalar => palette.bank(Bank::Sgpr),
        Axis::Lds | Axis::WorkGroup => palette.muted,
    };
    let starts = [0].into_iter().chain(curve.steps.iter().map(|(last, _)| *last));
    let treads = starts
        .zip(&curve.steps)
        .flat_map(|(first, &(last, waves))| [first, last].map(|value| (x(value), panel.y(waves))));
    panel.draw_area(painter, &treads.collect::<Vec<_>>(), color);
    painter.rule(area.left, area.right, area.bottom, palette.grid);
    let label = |waves: u32, color| {
        painter.text(&waves.to_string(), (area.left - 8.0, panel.y(waves)), Align::Right, Font::Plain, color)
    };
    label(waves, palette.accent);
    if panel.y(waves) - area.top > 11.0 {
        label(max_waves, palette.muted);
    }

    let unit = if curve.axis == Axis::Lds { KIB } else { 1 };
    for tick in ticks(0..(end(curve) / unit).max(1), (area.width() / 40.0) as usize) {
        let label = if unit == KIB && tick > 0 { format!("{tick}K") } else { tick.to_string() };
        painter.post(x(tick * unit), area.bottom, area.bottom + 3.0, palette.grid);
        painter.text(&label, (x(tick * unit), area.bottom + 10.0), Align::Center, Font::Plain, palette.muted);
    }
    painter.dashed_rule(area.left, area.right, panel.y(waves), palette.accent);
    let (across, up) = (x(curve.value), panel.y(curve.waves));
    painter.post(across, up, area.bottom, palette.text);
    let diamond = [(-5.0, 0.0), (0.0, -5.0), (5.0, 0.0), (0.0, 5.0)];
    painter.polygon(diamond.map(|(right, down)| (across + 0.5 + right, up + down)), palette.text);
}
