//! Drawing in CSS pixels, on any plotters back end.

use plotters::coord::Shift;
use plotters::prelude::{
    Circle, DrawingArea, DrawingBackend, FontDesc, FontFamily, FontStyle, IntoDrawingArea, PathElement,
    Polygon, RGBAColor, Rectangle, SVGBackend, ShapeStyle, Text,
};
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::{Color, Palette};

const SANS: &str = "Inter, system-ui, sans-serif";
const MONO: &str = "ui-monospace, SFMono-Regular, Menlo, Consolas, DejaVu Sans Mono, monospace";
/// plotters' SVG back end divides every font size by this.
const SVG_FONT_SHRINK: f64 = 1.24;

/// In CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn new(left: f64, top: f64, right: f64, bottom: f64) -> Self {
        Self { left, top, right, bottom }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn middle(self) -> f64 {
        (self.top + self.bottom) / 2.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    Plain,
    Bold,
    Code,
}

impl Font {
    const SIZE: f64 = 11.0;

    /// A safe estimate; measuring would tie layout to one back end.
    pub fn width(self, text: &str) -> f64 {
        text.chars().count() as f64 * self.advance()
    }

    fn advance(self) -> f64 {
        if self == Self::Plain { 6.2 } else { 6.7 }
    }

    /// As much of `text` as fits.
    pub fn clip(self, text: &str, width: f64) -> String {
        let room = (width / self.advance()) as usize;
        if text.chars().count() <= room {
            text.into()
        } else {
            text.chars().take(room.saturating_sub(1)).chain((room > 1).then_some('…')).collect()
        }
    }
}

type Device = (i32, i32);

/// The few plotters elements that charts use, behind one object so that charts are not generic.
trait Surface {
    fn rectangle(&self, corners: [Device; 2], style: ShapeStyle);
    fn polygon(&self, corners: Vec<Device>, style: ShapeStyle);
    fn path(&self, corners: Vec<Device>, style: ShapeStyle);
    fn circle(&self, centre: Device, radius: u32, style: ShapeStyle);
    fn text(&self, text: Text<'_, Device, &str>);
}

// Neither a canvas nor a string can fail to be drawn on, so the results say nothing.
impl<B: DrawingBackend> Surface for DrawingArea<B, Shift> {
    fn rectangle(&self, corners: [Device; 2], style: ShapeStyle) {
        let _ = self.draw(&Rectangle::new(corners, style));
    }

    fn polygon(&self, corners: Vec<Device>, style: ShapeStyle) {
        let _ = self.draw(&Polygon::new(corners, style));
    }

    fn path(&self, corners: Vec<Device>, style: ShapeStyle) {
        let _ = self.draw(&PathElement::new(corners, style));
    }

    fn circle(&self, centre: Device, radius: u32, style: ShapeStyle) {
        let _ = self.draw(&Circle::new(centre, radius, style));
    }

    fn text(&self, text: Text<'_, Device, &str>) {
        let _ = self.draw(&text);
    }
}

#[derive(Clone, Copy)]
pub struct Painter<'a> {
    surface: &'a dyn Surface,
    pub palette: &'a Palette,
    /// The size of the drawing, in CSS pixels.
    pub width: f64,
    pub height: f64,
    /// Device pixels for each CSS pixel.
    scale: f64,
    font_scale: f64,
    top: f64,
}

impl<'a> Painter<'a> {
    /// Clears the back end, whose size is in device pixels, and draws on it.
    pub fn draw_on<B: DrawingBackend>(
        backend: B,
        scale: f64,
        palette: &Palette,
        draw: impl FnOnce(&Painter<'_>),
    ) {
        let area = backend.into_drawing_area();
        let (width, height) = area.dim_in_pixel();
        let (width, height) = (f64::from(width) / scale, f64::from(height) / scale);
        let painter = Painter { surface: &area, palette, width, height, scale, font_scale: scale, top: 0.0 };
        painter.fill(Rect::new(0.0, 0.0, width, height), palette.surface);
        draw(&painter);
    }

    /// A horizontal band of the drawing, as a drawing of its own.
    pub fn band(&self, top: f64, height: f64) -> Painter<'a> {
        Self { top: self.top + top, height, ..*self }
    }

    fn device(&self, (x, y): (f64, f64)) -> Device {
        ((x * self.scale).round() as i32, ((y + self.top) * self.scale).round() as i32)
    }

    fn style(&self, color: Color, stroke: Option<f64>) -> ShapeStyle {
        let stroke_width = (stroke.unwrap_or(1.0) * self.scale).round().max(1.0) as u32;
        ShapeStyle { color: rgba(color), filled: stroke.is_none(), stroke_width }
    }

    /// Never thinner than one device pixel, so that nothing small vanishes.
    pub fn fill(&self, rect: Rect, color: Color) {
        let (from, to) = (self.device((rect.left, rect.top)), self.device((rect.right, rect.bottom)));
        self.surface.rectangle([from, (to.0.max(from.0 + 1), to.1.max(from.1 + 1))], self.style(color, None));
    }

    pub fn outline(&self, rect: Rect, color: Color) {
        self.rule(rect.left, rect.right, rect.top, color);
        self.rule(rect.left, rect.right, rect.bottom - 1.0, color);
        self.post(rect.left, rect.top, rect.bottom, color);
        self.post(rect.right - 1.0, rect.top, rect.bottom, color);
    }

    /// A crisp horizontal line.
    pub fn rule(&self, left: f64, right: f64, y: f64, color: Color) {
        self.fill(Rect::new(left, y, right, y + 1.0), color);
    }

    pub fn dashed_rule(&self, left: f64, right: f64, y: f64, color: Color) {
        for dash in 0..((right - left) / 8.0).ceil() as u32 {
            let start = left + f64::from(dash) * 8.0;
            self.rule(start, (start + 5.0).min(right), y, color);
        }
    }

    /// A crisp vertical line.
    pub fn post(&self, x: f64, top: f64, bottom: f64, color: Color) {
        self.fill(Rect::new(x, top, x + 1.0, bottom), color);
    }

    pub fn polygon(&self, corners: impl IntoIterator<Item = (f64, f64)>, color: Color) {
        self.surface.polygon(
            corners.into_iter().map(|corner| self.device(corner)).collect(),
            self.style(color, None),
        );
    }

    pub fn path(&self, corners: impl IntoIterator<Item = (f64, f64)>, color: Color, width: f64) {
        self.surface.path(
            corners.into_iter().map(|corner| self.device(corner)).collect(),
            self.style(color, Some(width)),
        );
    }

    pub fn disc(&self, centre: (f64, f64), radius: f64, color: Color) {
        self.surface.circle(
            self.device(centre),
            (radius * self.scale).round() as u32,
            self.style(color, None),
        );
    }

    pub fn ring(&self, centre: (f64, f64), radius: f64, color: Color, width: f64) {
        let style = self.style(color, Some(width));
        self.surface.circle(self.device(centre), (radius * self.scale).round() as u32, style);
    }

    /// `at` is on the text's middle line.
    pub fn text(&self, text: &str, at: (f64, f64), align: Align, font: Font, color: Color) {
        // plotters would move it to the edge, on top of whatever is there.
        if !(0.0..=self.height).contains(&at.1) {
            return;
        }
        let family = FontFamily::Name(if font == Font::Code { MONO } else { SANS });
        let weight = if font == Font::Bold { FontStyle::Bold } else { FontStyle::Normal };
        let anchor = Pos::new([HPos::Left, HPos::Center, HPos::Right][align as usize], VPos::Center);
        let style =
            FontDesc::new(family, Font::SIZE * self.font_scale, weight).color(&rgba(color)).pos(anchor);
        // XML has no way to write a control character.
        let printable = text.replace(
            |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'),
            " ",
        );
        self.surface.text(Text::new(printable.as_str(), self.device(at), style));
    }
}

fn rgba(color: Color) -> RGBAColor {
    RGBAColor(color.rgb[0], color.rgb[1], color.rgb[2], color.alpha)
}

/// Draws an SVG document of this size.
pub fn svg(width: u32, height: u32, palette: &Palette, draw: impl FnOnce(&Painter<'_>)) -> String {
    let mut document = String::new();
    Painter::draw_on(SVGBackend::with_string(&mut document, (width, height)), 1.0, palette, |painter| {
        draw(&Painter { font_scale: SVG_FONT_SHRINK, ..*painter });
    });
    document
}
