//! The Schedule view's chart: pressure along one region, in the order being tried.

use std::ops::Range;

use lanescope_interact::Reach;
use lanescope_protocol::Tracker;
use lanescope_protocol::schedule::{Board, Estimate, Floor, Picking};

use crate::axis::{Panel, ticks};
use crate::{Align, Color, Column, Font, Horizontal, Painter, Palette, Rect, Viewport};

/// While picking, the chart shows at least this many positions.
const NARROWEST_WINDOW: usize = 32;

fn estimate_color(palette: &Palette, estimate: Estimate) -> Color {
    match estimate {
        Estimate::WholeClass => palette.accent,
        Estimate::OldIntervals => palette.danger,
        Estimate::Operands => palette.text,
    }
}

pub fn legend(board: &Board, has_bound: bool, palette: &Palette) -> Vec<(String, Color)> {
    let color = palette.bank(board.figure.bank());
    let mut entries: Vec<(String, Color)> = vec![(format!("{}s in this order", board.figure.noun()), color)];
    if board.picking.is_some() {
        entries[0].1 = color.over(palette.surface, 0.3);
        entries.push(("true beyond each pick".into(), color));
        entries.extend(
            Estimate::ALL
                .map(|estimate| (estimate.label().to_ascii_lowercase(), estimate_color(palette, estimate))),
        );
    } else {
        entries.extend([
            ("input order".into(), palette.muted),
            ("legal span".into(), palette.accent.over(palette.surface, 0.3)),
        ]);
    }
    if has_bound {
        entries.push(("bound".into(), palette.good));
    }
    entries
}

/// The region's peak in the input and in this order, then the best found and the bound, which wait for the search.
pub fn figures(board: &Board, floor: Option<&Floor>) -> Vec<(&'static str, Option<u32>)> {
    let peak = |pressure: &[u32]| pressure.iter().copied().max();
    let mut figures = vec![
        ("The input peaks at", peak(&board.input_pressure)),
        ("This order peaks at", peak(&board.pressure)),
    ];
    // Where nothing may move there is no search.
    if floor.is_none_or(|floor| !floor.is_fixed) {
        figures.push(("The best found peaks at", floor.map(|floor| floor.best_peak)));
        figures.push(("No order gets below", floor.map(|floor| floor.bound)));
    }
    figures
}

pub struct Chart<'a> {
    pub board: &'a Board,
    pub floor: Option<&'a Floor>,
    /// Of the instruction at the cursor.
    pub reach: Option<&'a Reach>,
}

/// The positions in view. Once picking has begun they are those round the picks, which would
/// otherwise be lost in a long region.
pub fn horizontal(board: &Board, width: f64) -> Horizontal {
    let count = board.order.len();
    let zoom = board.picking.as_ref().filter(|picking| !picking.picks.is_empty()).map(|picking| {
        let window = (picking.picks.len() * 5 / 4).next_power_of_two().max(NARROWEST_WINDOW).min(count);
        let start = if picking.direction == Tracker::Upward { count - window } else { 0 };
        (start as f64, (start + window) as f64)
    });
    Horizontal { viewport: Viewport::new(zoom, count), left: 44.0, right: (width - 16.0).max(45.0) }
}

impl Chart<'_> {
    pub fn bound(&self) -> Option<u32> {
        self.floor.filter(|floor| !floor.is_fixed).map(|floor| floor.bound)
    }

    pub fn draw(&self, painter: &Painter<'_>) {
        let (board, palette) = (self.board, painter.palette);
        let horizontal = horizontal(board, painter.width);
        let trail = board.picking.iter().flat_map(|picking| picking.trail.as_flattened());
        let in_view = horizontal.viewport.start as usize..horizontal.viewport.end as usize;
        let orders = [&board.pressure, &board.input_pressure].map(|pressure| pressure.get(in_view.clone()));
        let shown = orders.into_iter().flatten().flatten().chain(trail).copied().chain(self.bound());
        let most = shown.fold(1, |most, one| most.max(one));
        let area = Rect::new(horizontal.left, 10.0, horizontal.right, painter.height - 22.0);
        let plot = Plot { painter, horizontal, panel: Panel { area, most: most + most.div_ceil(12) } };
        let color = palette.bank(board.figure.bank());

        let order = plot.curve(&board.pressure, 0..board.pressure.len());
        match &board.picking {
            Some(picking) => {
                plot.panel.fill_under(painter, &order, color.over(palette.surface, 0.14));
                painter.path(order, color.over(palette.surface, 0.5), 1.0);
                plot.draw_trail(picking, board.order.len(), color);
            }
            None => {
                plot.panel.draw_area(painter, &order, color);
                if board.pressure != board.input_pressure {
                    painter.path(
                        plot.curve(&board.input_pressure, 0..board.input_pressure.len()),
                        palette.muted,
                        1.0,
                    );
                }
            }
        }
        self.reach.inspect(|reach| plot.draw_reach(reach, board.picking.is_none()));
        plot.panel.draw_scale(painter);
        plot.draw_ruler();
        self.bound().inspect(|bound| plot.draw_bound(*bound));
    }
}

struct Plot<'a> {
    painter: &'a Painter<'a>,
    horizontal: Horizontal,
    panel: Panel,
}

impl Plot<'_> {
    /// A step curve over some positions. `values` has one for every position up to their end.
    fn curve(&self, values: &[u32], positions: Range<usize>) -> Vec<(f64, f64)> {
        let columns: Vec<Column> = self
            .horizontal
            .columns(positions.end)
            .filter(|column| column.points.end > positions.start)
            .collect();
        self.panel.steps(&columns, |index| values[columns[index].highest(values)])
    }

    /// The true figure beyond each pick as an area, and each estimate as a line.
    fn draw_trail(&self, picking: &Picking, count: usize, color: Color) {
        let filled = picking.filled(count);
        let curve = |account: usize| {
            let mut values = vec![0; filled.start];
            values.extend(picking.trail.iter().map(|figures| figures[account]));
            if picking.direction == Tracker::Upward {
                values[filled.start..].reverse();
            }
            self.curve(&values, filled.start..values.len())
        };
        self.panel.draw_area(self.painter, &curve(Estimate::ALL.len()), color);
        // Each is thinner than the last, so that all show where they agree.
        for (estimate, width) in Estimate::ALL.into_iter().zip([3.0, 2.0, 1.0]) {
            self.painter.path(
                curve(estimate as usize),
                estimate_color(self.painter.palette, estimate),
                width,
            );
        }
    }

    fn draw_reach(&self, reach: &Reach, with_span: bool) {
        let (area, accent) = (self.panel.area, self.painter.palette.accent);
        if with_span {
            let [left, right] = [*reach.span.start(), reach.span.end() + 1]
                .map(|position| self.horizontal.x(position as f64));
            self.painter.fill(Rect::new(left, area.top, right, area.bottom), accent.faded(0.12));
        }
        let middle = reach.position as f64 + 0.5;
        if self.horizontal.shows(middle) {
            self.painter.post(self.horizontal.x(middle), area.top, area.bottom, accent);
        }
    }

    /// Positions, counted from 1.
    fn draw_ruler(&self) {
        let (viewport, area) = (self.horizontal.viewport, self.panel.area);
        let numbers = ticks(viewport.start as u32 + 1..viewport.end as u32, (area.width() / 40.0) as usize);
        for number in numbers {
            let at = (self.horizontal.x(f64::from(number) - 0.5), area.bottom + 12.0);
            self.painter.text(
                &number.to_string(),
                at,
                Align::Center,
                Font::Plain,
                self.painter.palette.muted,
            );
        }
    }

    fn draw_bound(&self, bound: u32) {
        let (area, y) = (self.panel.area, self.panel.y(bound));
        self.painter.dashed_rule(area.left, area.right, y, self.painter.palette.good);
    }
}
