//! A chart under its title and legend, as SVG and PNG files show it.

use crate::{Align, Color, Font, Painter, Palette, Rect};

/// The heading's height without its summary, and that of each line of the summary.
const HEADING: f64 = 47.0;
const SUMMARY_LINE: f64 = 17.0;

pub struct Sheet<'a> {
    /// Of the function. It is clipped to leave room for `subject`.
    pub name: String,
    /// The rest of the title.
    pub subject: String,
    /// Clauses, between which its lines break.
    pub summary: Vec<String>,
    pub legend: Vec<(String, Color)>,
    pub palette: &'a Palette,
    /// In CSS pixels.
    pub body_height: f64,
    pub body: Box<dyn Fn(&Painter<'_>) + 'a>,
}

impl Sheet<'_> {
    fn summary_lines(&self, width: f64) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for clause in &self.summary {
            match lines
                .last_mut()
                .filter(|line| Font::Plain.width(line) + Font::Plain.width(clause) < width - 40.0)
            {
                Some(line) => *line += &format!(" · {clause}"),
                None => lines.push(clause.clone()),
            }
        }
        lines
    }

    fn heading_height(&self, width: f64) -> f64 {
        HEADING + SUMMARY_LINE * self.summary_lines(width).len() as f64
    }

    pub fn height(&self, width: u32) -> u32 {
        (self.heading_height(width.into()) + self.body_height + 8.0) as u32
    }

    pub fn svg(&self, width: u32) -> String {
        crate::svg(width, self.height(width), self.palette, |painter| self.draw(painter))
    }

    pub fn draw(&self, painter: &Painter<'_>) {
        let palette = painter.palette;
        let title = Font::Bold.clip(&self.name, painter.width / 2.0) + &self.subject;
        painter.text(&title, (10.0, 14.0), Align::Left, Font::Bold, palette.text);
        let mut y = 31.0;
        for line in self.summary_lines(painter.width) {
            painter.text(&line, (10.0, y), Align::Left, Font::Plain, palette.muted);
            y += SUMMARY_LINE;
        }
        let mut x = 10.0;
        for (label, color) in &self.legend {
            painter.fill(Rect::new(x, y - 3.0, x + 9.0, y + 6.0), *color);
            painter.text(label, (x + 13.0, y + 1.5), Align::Left, Font::Plain, palette.text);
            x += Font::Plain.width(label) + 24.0;
        }
        (self.body)(&painter.band(self.heading_height(painter.width), self.body_height));
    }
}
