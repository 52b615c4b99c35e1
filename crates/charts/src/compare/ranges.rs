//! The values that changed: each has its range before, above its range after.

use lanescope_protocol::compare::{ChangedValue, Stretch};

use crate::{Align, Color, Font, Horizontal, Painter, Rect, Viewport};

pub struct Ranges<'a> {
    pub values: &'a [ChangedValue],
    pub viewport: Viewport,
    /// How far the rows have moved up, in CSS pixels.
    pub scroll: f64,
    /// A register's name.
    pub selected: Option<&'a str>,
}

impl Ranges<'_> {
    pub const ROW_HEIGHT: f64 = 20.0;

    pub fn draw(&self, painter: &Painter<'_>) {
        let horizontal = Horizontal::new(self.viewport, painter.width);
        let first = (self.scroll / Self::ROW_HEIGHT) as usize;
        for (index, value) in
            self.values.iter().enumerate().skip(first).take((painter.height / Self::ROW_HEIGHT) as usize + 2)
        {
            let top = index as f64 * Self::ROW_HEIGHT - self.scroll;
            let row = painter.band(top, Self::ROW_HEIGHT);
            self.draw_row(&row, horizontal, value);
            // plotters moves a text that lies outside the drawing to its edge.
            if (0.0..painter.height).contains(&(top + Self::ROW_HEIGHT / 2.0)) {
                draw_labels(&row, horizontal, value);
            }
        }
    }

    fn draw_row(&self, painter: &Painter<'_>, horizontal: Horizontal, value: &ChangedValue) {
        let palette = painter.palette;
        if value.names.iter().any(|name| Some(name.as_str()) == self.selected) {
            painter.fill(
                Rect::new(0.0, 0.0, painter.width, Self::ROW_HEIGHT),
                palette.accent.over(palette.surface, 0.15),
            );
        }
        painter.rule(0.0, painter.width, Self::ROW_HEIGHT - 1.0, palette.grid.faded(0.45));
        let bars = |stretches: &[Stretch],
                    (top, bottom): (f64, f64),
                    least_width: f64,
                    color: &dyn Fn(&Stretch) -> Color| {
            let first =
                stretches.partition_point(|stretch| f64::from(stretch.end) / 2.0 <= self.viewport.start);
            for stretch in stretches[first..]
                .iter()
                .take_while(|stretch| f64::from(stretch.start) / 2.0 < self.viewport.end)
            {
                let (left, right) =
                    (horizontal.x_of_instant(stretch.start), horizontal.x_of_instant(stretch.end));
                painter.fill(Rect::new(left, top, right.max(left + least_width), bottom), color(stretch));
            }
        };
        for (side, rows, strength) in [(0, (3.0, 7.0), 0.5), (1, (8.0, 16.0), 0.8)] {
            // A bar is paler where only part of the value is live.
            let share =
                |stretch: &Stretch| (f64::from(stretch.registers) / f64::from(value.size.max(1))).min(1.0);
            let color = |stretch: &Stretch| {
                palette.bank(value.banks[side]).over(palette.surface, strength * (0.5 + share(stretch) / 2.0))
            };
            bars(&value.live[side], rows, 1.0, &color);
        }
        bars(&value.gained, (8.0, 16.0), 3.0, &|_| palette.danger);
    }
}

fn draw_labels(painter: &Painter<'_>, horizontal: Horizontal, value: &ChangedValue) {
    let (palette, middle) = (painter.palette, painter.height / 2.0);
    let room = horizontal.left - 13.0;
    let name = Some(value.name()).filter(|both| Font::Code.width(both) <= room);
    painter.text(
        &Font::Code.clip(name.as_ref().unwrap_or(&value.names[0]), room),
        (10.0, middle),
        Align::Left,
        Font::Code,
        palette.text,
    );
    let change = value.describe();
    if Font::Plain.width(&change) <= painter.width - horizontal.right - 9.0 {
        painter.text(&change, (horizontal.right + 7.0, middle), Align::Left, Font::Plain, palette.muted);
    }
}
