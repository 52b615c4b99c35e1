//! Waves against vector registers, for many kernels.

use lanescope_protocol::explore::Bank;
use lanescope_protocol::kernels::{Arrow, Place, Plot, Spot};

use crate::axis::{Panel, ticks};
use crate::{Align, Color, Font, Painter, Rect};

const LEFT: f64 = 34.0;
const RIGHT: f64 = 26.0;
const TOP: f64 = 36.0;
const BOTTOM: f64 = 36.0;
const LEGEND_MIDDLE: f64 = 13.0;
/// How near the pointer must come to a spot.
const REACH: f64 = 14.0;
/// The least distance between the numbers on the axis of registers.
const TICK_GAP: f64 = 28.0;
const ARC_POINTS: u32 = 8;

type Point = (f64, f64);

#[derive(Clone, Copy)]
enum Mark {
    Kernel,
    /// Its waves are an upper bound.
    AtMost,
    Spilling,
}

impl Mark {
    fn of(spot: &Spot) -> Self {
        match spot {
            Spot { spilling: 1.., .. } => Self::Spilling,
            Spot { is_at_most: true, .. } => Self::AtMost,
            _ => Self::Kernel,
        }
    }

    fn draw(self, painter: &Painter<'_>, (x, y): Point, radius: f64) {
        let palette = painter.palette;
        let triangle = |size: f64| {
            [(x, y - size * 1.25), (x + size * 1.2, y + size * 0.85), (x - size * 1.2, y + size * 0.85)]
        };
        // A rim of the background keeps neighbours apart.
        match self {
            Self::Spilling => {
                painter.polygon(triangle(radius + 2.0), palette.surface);
                painter.polygon(triangle(radius + 0.5), palette.danger);
            }
            Self::Kernel => {
                painter.disc((x, y), radius + 1.0, palette.surface);
                painter.disc((x, y), radius, palette.bank(Bank::Vgpr));
            }
            Self::AtMost => {
                painter.disc((x, y), radius, palette.bank(Bank::Vgpr));
                painter.disc((x, y), radius - 1.5, palette.surface);
            }
        }
    }
}

/// A plot at one size.
pub struct KernelChart<'a> {
    plot: &'a Plot,
    panel: Panel,
    most_registers: u32,
}

impl<'a> KernelChart<'a> {
    pub fn new(plot: &'a Plot, width: f64, height: f64) -> Self {
        let places =
            || plot.spots.iter().map(|spot| spot.place).chain(plot.arrows.iter().map(|arrow| arrow.from));
        let registers = places().map(|place| place.registers).max().unwrap_or(0).max(1);
        // The axis ends a little past the last kernel, or with the register file.
        let file = plot.steps.last().map_or(u32::MAX, |(last, _)| *last);
        let waves = places().map(|place| place.waves).chain(plot.steps.iter().map(|(_, waves)| *waves)).max();
        let area = Rect::new(LEFT, TOP, (width - RIGHT).max(LEFT + 1.0), (height - BOTTOM).max(TOP + 1.0));
        Self {
            plot,
            panel: Panel { area, most: waves.unwrap_or(1) },
            most_registers: registers.saturating_add(registers / 8).min(file).max(registers),
        }
    }

    fn x(&self, registers: u32) -> f64 {
        let area = self.panel.area;
        area.left + area.width() * (f64::from(registers) / f64::from(self.most_registers)).min(1.0)
    }

    pub fn point(&self, place: Place) -> Point {
        (self.x(place.registers), self.panel.y(place.waves))
    }

    /// The nearest spot within reach.
    pub fn spot_at(&self, (x, y): Point) -> Option<&'a Spot> {
        let distance = |spot: &Spot| {
            let at = self.point(spot.place);
            (at.0 - x).hypot(at.1 - y)
        };
        let near = self.plot.spots.iter().filter(|spot| distance(spot) <= REACH);
        near.min_by(|one, other| distance(one).total_cmp(&distance(other)))
    }

    /// `shown` is ringed.
    pub fn draw(&self, painter: &Painter<'_>, shown: Option<Place>) {
        self.draw_steps(painter);
        self.draw_axes(painter);
        self.draw_legend(painter);
        self.plot.arrows.iter().for_each(|arrow| self.draw_arrow(painter, *arrow));
        // The first rows are drawn last, on top.
        for spot in self.plot.spots.iter().rev() {
            Mark::of(spot).draw(painter, self.point(spot.place), radius(spot));
        }
        self.draw_counts(painter);
        if let Some(place) = shown {
            painter.ring(self.point(place), 10.0, painter.palette.accent, 2.0);
        }
    }

    fn draw_steps(&self, painter: &Painter<'_>) {
        let steps = &self.plot.steps;
        let starts = [0].into_iter().chain(steps.iter().map(|(last, _)| *last));
        let treads = starts.zip(steps).take_while(|(first, _)| *first < self.most_registers).flat_map(
            |(first, &(last, waves))| [first, last].map(|registers| self.point(Place { registers, waves })),
        );
        let (treads, palette) = (treads.collect::<Vec<_>>(), painter.palette);
        self.panel.fill_under(painter, &treads, palette.bank(Bank::Vgpr).over(palette.surface, 0.07));
        if !treads.is_empty() {
            painter.path(treads, step_color(painter), 1.0);
        }
    }

    fn draw_axes(&self, painter: &Painter<'_>) {
        let (area, palette) = (self.panel.area, painter.palette);
        for waves in ticks(0..self.panel.most.max(1), (area.height() / 13.0) as usize + 1) {
            let y = self.panel.y(waves);
            painter.rule(area.left, area.right, y, palette.grid.faded(if waves == 0 { 1.0 } else { 0.45 }));
            painter.text(&waves.to_string(), (area.left - 10.0, y), Align::Right, Font::Plain, palette.muted);
        }
        // The counts at which a wave is lost say more than round numbers do, as far as they go.
        let step_ends =
            self.plot.steps.iter().map(|(last, _)| *last).filter(|last| *last <= self.most_registers);
        let mut marked: Vec<u32> = [0].into_iter().chain(step_ends).collect();
        let last_end = marked[marked.len() - 1];
        let round = ticks(0..self.most_registers, (area.width() / 70.0) as usize);
        marked.extend(round.into_iter().filter(|registers| *registers > last_end));
        let mut free_from = f64::MIN;
        for registers in marked {
            let x = self.x(registers);
            painter.post(x, area.bottom, area.bottom + 4.0, palette.grid);
            if x >= free_from {
                painter.text(
                    &registers.to_string(),
                    (x, area.bottom + 12.0),
                    Align::Center,
                    Font::Plain,
                    palette.muted,
                );
                free_from = x + TICK_GAP;
            }
        }
        let middle = (area.left + area.right) / 2.0;
        painter.text(
            "Vector registers",
            (middle, area.bottom + 26.0),
            Align::Center,
            Font::Plain,
            palette.muted,
        );
        painter.text("Waves", (8.0, LEGEND_MIDDLE), Align::Left, Font::Plain, palette.muted);
    }

    /// From the right, for as long as there is room.
    fn draw_legend(&self, painter: &Painter<'_>) {
        let (plot, y) = (self.plot, LEGEND_MIDDLE);
        let mut right = painter.width - 10.0;
        let mut key = |is_needed: bool, text: &str, symbol: &dyn Fn(f64)| {
            let left = right - Font::Plain.width(text) * 0.92;
            if is_needed && left > 70.0 {
                symbol(left - 12.0);
                painter.text(text, (left, y), Align::Left, Font::Plain, painter.palette.muted);
                right = left - 32.0;
            }
        };
        let has = |is_wanted: fn(Mark) -> bool| plot.spots.iter().map(Mark::of).any(is_wanted);
        key(has(|mark| matches!(mark, Mark::Spilling)), "spilling", &|x| {
            Mark::Spilling.draw(painter, (x, y), 3.5)
        });
        key(has(|mark| matches!(mark, Mark::AtMost)), "waves at most", &|x| {
            Mark::AtMost.draw(painter, (x, y), 4.0)
        });
        let arrows = if plot.is_cut { "old to new, first rows only" } else { "old to new" };
        key(!plot.arrows.is_empty(), arrows, &|x| {
            arrow(painter, vec![(x - 8.0, y)], (x + 7.0, y), painter.palette.muted)
        });
        if let Some(processor) = &plot.processor {
            let text = format!("what registers allow on {processor}");
            key(true, &text, &|x| painter.rule(x - 7.0, x + 7.0, y, step_color(painter)));
        }
    }

    fn draw_arrow(&self, painter: &Painter<'_>, Arrow { from, to }: Arrow) {
        let is_worse = (to.waves, from.registers) < (from.waves, to.registers);
        let color = if is_worse { painter.palette.danger } else { painter.palette.good };
        let (from, to) = (self.point(from), self.point(to));
        painter.disc(from, 2.0, color.faded(0.7));
        // An arc, so that arrows along one step stay apart. It stops short of the spot that it points at.
        let distance = |one: Point, other: Point| (one.0 - other.0).hypot(one.1 - other.1);
        let rise = (distance(from, to) / 5.0).min(16.0);
        let along = |share: f64| {
            let height = 4.0 * rise * share * (1.0 - share);
            (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share - height)
        };
        let mut arc: Vec<Point> =
            (0..ARC_POINTS).map(|step| along(f64::from(step) / f64::from(ARC_POINTS))).collect();
        arc.retain(|point| distance(*point, to) > 12.0);
        if !arc.is_empty() {
            arrow(painter, arc, along(1.0 - 6.0 / distance(from, to)), color.faded(0.7));
        }
    }

    /// Above each spot of several kernels, unless another spot is too near to tell whose count it is.
    fn draw_counts(&self, painter: &Painter<'_>) {
        let mut places: Vec<(u32, u32)> =
            self.plot.spots.iter().map(|spot| (spot.place.waves, spot.place.registers)).collect();
        places.sort_unstable();
        for spot in self.plot.spots.iter().filter(|spot| spot.count > 1) {
            let (Place { registers, waves }, text) = (spot.place, format!("×{}", spot.count));
            let (x, y) = self.point(spot.place);
            let own = places.partition_point(|place| *place < (waves, registers));
            let mut neighbours =
                [own.wrapping_sub(1), own + 1].into_iter().filter_map(|index| places.get(index));
            let room = Font::Plain.width(&text);
            if !neighbours.any(|other| other.0 == waves && (self.x(other.1) - x).abs() < room) {
                painter.text(&text, (x, y - 16.0), Align::Center, Font::Plain, painter.palette.text);
            }
        }
    }
}

/// It grows with the number of kernels, slowly.
fn radius(spot: &Spot) -> f64 {
    3.5 + f64::from(spot.count.max(1)).log2().min(5.0) * 0.5
}

fn step_color(painter: &Painter<'_>) -> Color {
    painter.palette.bank(Bank::Vgpr).over(painter.palette.surface, 0.55)
}

fn arrow(painter: &Painter<'_>, shaft: Vec<Point>, tip: Point, color: Color) {
    let Some(&from) = shaft.last() else { return };
    let length = (tip.0 - from.0).hypot(tip.1 - from.1);
    let (along, down) = ((tip.0 - from.0) / length, (tip.1 - from.1) / length);
    let base = (tip.0 - along * 6.0, tip.1 - down * 6.0);
    painter.path(shaft.into_iter().chain([base]), color, 1.0);
    painter.polygon(
        [tip, (base.0 - down * 3.0, base.1 + along * 3.0), (base.0 + down * 3.0, base.1 - along * 3.0)],
        color,
    );
}
