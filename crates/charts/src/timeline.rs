//! Live ranges, one row for each value, opening into lanes. Only what is in view is drawn.

use lanescope_protocol::explore::{Bank, PointPressure, Profile, Segment, Stacking, Touch};
use lanescope_protocol::lanes;
use lanescope_protocol::source::file_name;

use crate::rows::{Row, Rows};
use crate::tracks::draw_lit_line;
use crate::{Align, Color, Font, Horizontal, Painter, Rect, Viewport};

/// What one instruction does to the lanes of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Use,
    LastUse,
    Def,
    /// A def that nothing reads.
    DeadOnArrival,
    Spill,
    Reload,
}

impl Event {
    pub fn label(self) -> &'static str {
        ["use", "last use", "def", "dead on arrival", "spill", "reload"][self as usize]
    }
}

/// The read and the write of a touch, as they concern the lanes in `mask`.
pub fn events(
    profile: &Profile,
    value: usize,
    touch: &Touch,
    mask: u64,
) -> impl Iterator<Item = Event> + use<> {
    let (read, written) = (touch.read & mask, touch.written & mask);
    let kept = profile.lanes_at(value, 2 * touch.point + 1 + u32::from(touch.by_phi)) & !written;
    let reading = if read & kept == 0 { Event::LastUse } else { Event::Use };
    let writing = if touch.dead & written == written { Event::DeadOnArrival } else { Event::Def };
    let (reading, writing) = match touch.spill as u8 {
        PointPressure::SPILLS => (None, Event::Spill),
        PointPressure::RELOADS => (None, Event::Reload),
        _ => (Some(reading), writing),
    };
    reading.filter(|_| read != 0).into_iter().chain((written != 0).then_some(writing))
}

pub fn is_never_defined(profile: &Profile, value: usize, mask: u64) -> bool {
    profile.segments_of(value).iter().all(|segment| segment.lanes & mask == 0)
}

/// The state of a row at a point, in words, with its mask: "0xC live · last use".
pub fn describe(profile: &Profile, row: &Row, point: u32) -> String {
    let mask = row.lanes.unwrap_or(u64::MAX);
    let live = profile.lanes_at_point(row.value, point) & mask;
    let state = match live {
        0 if is_never_defined(profile, row.value, mask) => format!("{} never defined", lanes::hex(mask)),
        0 if row.lanes.is_some() => format!("{} not live", lanes::hex(mask)),
        0 => "not live".into(),
        live => format!("{} live", lanes::hex(live)),
    };
    let segment = profile.segment_at(row.value, 2 * point + 1).or(profile.segment_at(row.value, 2 * point));
    let Fill { spilled, parked, .. } = segment.map(|segment| Fill::of(segment, mask)).unwrap_or_default();
    let places = [(spilled, "spilled"), (parked, "parked in AGPRs")];
    let places = places
        .into_iter()
        .filter(|(registers, _)| *registers > 0)
        .map(|(registers, place)| format!("{registers} {place}"));
    let touches = profile.touches_of(row.value);
    let here = touches[touches.partition_point(|touch| touch.point < point)..]
        .iter()
        .take_while(|touch| touch.point == point);
    let happenings =
        here.flat_map(|touch| events(profile, row.value, touch, mask)).map(|event| event.label().to_owned());
    std::iter::once(state).chain(places).chain(happenings).collect::<Vec<_>>().join(" · ")
}

/// How many of a row's registers are live, and how many of those wait outside their bank.
#[derive(Clone, Copy, Default, PartialEq)]
struct Fill {
    live: u32,
    spilled: u32,
    parked: u32,
}

impl Fill {
    fn of(segment: &Segment, mask: u64) -> Self {
        let among = |bits: u32| {
            lanes::each_dword(segment.lanes & mask).filter(|dword| bits >> dword & 1 == 1).count() as u32
        };
        let (spilled, parked) = if segment.spilled | segment.parked == 0 {
            (0, 0)
        } else {
            (among(segment.spilled), among(segment.parked))
        };
        Self { live: lanes::dwords(segment.lanes & mask), spilled, parked }
    }
}

struct Bar {
    left: f64,
    right: f64,
    fill: Fill,
    color: Color,
}

pub struct Timeline<'a> {
    pub profile: &'a Profile,
    pub rows: &'a Rows,
    pub viewport: Viewport,
    /// How far the rows have moved up, in CSS pixels.
    pub scroll: f64,
    pub colouring: Stacking,
    pub selected: Option<usize>,
    /// The source line whose instructions and values are marked.
    pub lit_line: Option<u32>,
}

impl Timeline<'_> {
    pub fn draw(&self, painter: &Painter<'_>) {
        let horizontal = Horizontal::new(self.viewport, painter.width);
        for row in self.rows.between(self.scroll, self.scroll + painter.height) {
            let area = Rect::new(
                horizontal.left,
                row.top - self.scroll,
                horizontal.right,
                row.bottom() - self.scroll,
            );
            self.draw_ground(painter, row, area);
            self.draw_labels(painter, row, area);
            self.draw_bars(painter, row, area, horizontal);
            self.draw_events(painter, row, area, horizontal);
        }
        if let Some(line) = self.lit_line {
            let columns: Vec<_> = horizontal.columns(self.profile.points.len()).collect();
            let area = Rect::new(horizontal.left, 0.0, horizontal.right, painter.height);
            draw_lit_line(painter, self.profile, line, &columns, area);
        }
    }

    fn draw_ground(&self, painter: &Painter<'_>, row: &Row, area: Rect) {
        let (palette, across) = (painter.palette, Rect { left: 0.0, right: painter.width, ..area });
        if self.selected == Some(row.value) {
            painter.fill(
                across,
                palette.accent.over(palette.surface, if row.lanes.is_some() { 0.06 } else { 0.15 }),
            );
        } else if row.lanes.is_some() {
            painter.fill(across, palette.sunken);
        }
        if self.lit_line.is_some() && self.lit_line == self.profile.source.of_values.get(row.value).copied() {
            painter.fill(Rect { right: 3.0, ..across }, palette.accent);
        }
        if row.lanes.is_none() {
            let color = if row.starts_group { palette.muted } else { palette.grid.faded(0.45) };
            painter.rule(0.0, painter.width, area.top, color);
        }
    }

    fn draw_labels(&self, painter: &Painter<'_>, row: &Row, area: Rect) {
        let (palette, y) = (painter.palette, area.middle() + 0.5);
        let margin = painter.width - area.right - 9.0;
        let (indent, color, aside) = match row.lanes {
            Some(mask) => (if area.left < 100.0 { 6.0 } else { 30.0 }, palette.muted, lanes::hex(mask)),
            None => (
                21.0,
                palette.text,
                self.source_label(row.value, margin).unwrap_or_else(|| self.class_label(row.value)),
            ),
        };
        painter.text(
            &Font::Code.clip(&row.label(self.profile), area.left - indent - 3.0),
            (indent, y),
            Align::Left,
            Font::Code,
            color,
        );
        if Font::Code.width(&aside) <= margin {
            painter.text(&aside, (area.right + 7.0, y), Align::Left, Font::Code, palette.muted);
        }
        if row.lanes.is_none() {
            let arrow = if row.opened {
                [(8.0, -2.5), (16.0, -2.5), (12.0, 2.5)]
            } else {
                [(10.0, -4.0), (10.0, 4.0), (15.0, 0.0)]
            };
            painter.polygon(arrow.map(|(x, offset)| (x, area.middle() + offset)), palette.muted.faded(0.8));
        }
    }

    /// As much of ":19 res" as fits.
    fn source_label(&self, value: usize, width: f64) -> Option<String> {
        let source = &self.profile.source;
        let line = source.line_of_value(value)?;
        let file = if Some(line.file.as_str()) == source.report.file() { "" } else { file_name(&line.file) };
        let label = format!("{file}:{} {}", line.line, source.variable(value).unwrap_or_default());
        Some(Font::Code.clip(label.trim_end(), width))
    }

    /// A physical value has no class, so the line that tells it from its namesakes stands there.
    fn class_label(&self, value: usize) -> String {
        match self.profile.values[value].first_line() {
            None => self.profile.class(value).replace("_align2", ""),
            Some(0) => "input".into(),
            Some(line) => format!("line {line}"),
        }
    }

    fn color(&self, painter: &Painter<'_>, row: &Row, segment: &Segment) -> Color {
        let source = &self.profile.source;
        match self.profile.stacking(self.colouring) {
            Stacking::Source => painter.palette.layer(source.layer_of(source.of_values[row.value])),
            Stacking::Bank => painter.palette.bank(self.profile.values[row.value].bank()),
            Stacking::Origin => painter.palette.origin(segment.origin(row.lanes.unwrap_or(u64::MAX))),
        }
    }

    /// A value's bar is as thick as the share of its registers that are live.
    fn draw_bars(&self, painter: &Painter<'_>, row: &Row, area: Rect, horizontal: Horizontal) {
        let mask = row.lanes.unwrap_or(self.profile.values[row.value].lanes);
        if is_never_defined(self.profile, row.value, mask) {
            painter.text(
                "never defined",
                (area.left + 4.0, area.middle()),
                Align::Left,
                Font::Plain,
                painter.palette.muted,
            );
            return painter.dashed_rule(area.left + 88.0, area.right, area.middle(), painter.palette.grid);
        }
        let segments = self.profile.segments_of(row.value);
        let first = segments.partition_point(|segment| f64::from(segment.end) / 2.0 <= self.viewport.start);
        let in_view =
            segments[first..].iter().take_while(|segment| f64::from(segment.start) / 2.0 < self.viewport.end);
        let mut bars: Vec<Bar> = Vec::new();
        for segment in in_view.filter(|segment| segment.lanes & mask != 0) {
            let (left, right) =
                (horizontal.x_of_instant(segment.start), horizontal.x_of_instant(segment.end));
            let (fill, color) = (Fill::of(segment, mask), self.color(painter, row, segment));
            match bars.last_mut().filter(|last| {
                left - last.right < 0.5
                    && ((last.fill, last.color) == (fill, color) || right - last.left < 1.5)
            }) {
                Some(last) => {
                    (last.right, last.fill) =
                        (right, if fill.live > last.fill.live { fill } else { last.fill })
                }
                None => bars.push(Bar { left, right, fill, color }),
            }
        }
        let (top, bottom, palette) = (area.top + 4.0, area.bottom - 3.0, painter.palette);
        let height = |registers: u32| {
            ((bottom - top) * f64::from(registers) / f64::from(lanes::dwords(mask))).max(1.5)
        };
        for Bar { left, right, fill, color } in bars {
            if fill.live < lanes::dwords(mask) {
                painter.fill(Rect::new(left, top, right, bottom), color.over(palette.surface, 0.2));
            }
            // From the top down: what is spilled, what is parked, and what is in its own bank.
            let layers = [
                (fill.spilled, fill.live, palette.spilled()),
                (fill.parked, fill.live - fill.spilled, palette.bank(Bank::Agpr).over(palette.surface, 0.45)),
                (
                    fill.live - fill.spilled - fill.parked,
                    fill.live - fill.spilled - fill.parked,
                    color.over(palette.surface, 0.72),
                ),
            ];
            for (_, up_to, color) in layers.into_iter().filter(|(registers, ..)| *registers > 0) {
                painter.fill(Rect::new(left, bottom - height(up_to), right.max(left + 1.0), bottom), color);
            }
        }
    }

    /// A def is a post, a use a dot, a last use an arrowhead, and a dead def a cross. A spill
    /// and a reload are posts in their own colours.
    fn draw_events(&self, painter: &Painter<'_>, row: &Row, area: Rect, horizontal: Horizontal) {
        let (palette, touches) = (painter.palette, self.profile.touches_of(row.value));
        let first = touches.partition_point(|touch| f64::from(touch.point) + 0.5 < self.viewport.start);
        let in_view =
            touches[first..].iter().take_while(|touch| f64::from(touch.point) + 0.5 <= self.viewport.end);
        let (mask, y) = (row.lanes.unwrap_or(u64::MAX), area.middle() + 0.5);
        let size = if horizontal.pixels_per_point() > 6.0 { 2.0 } else { 1.0 };
        let mut free_from = [f64::MIN; 2];
        for touch in in_view.filter(|touch| (touch.read | touch.written) & mask != 0) {
            let x = horizontal.x_of_instant(2 * touch.point + 1 + u32::from(touch.by_phi));
            if free_from.iter().all(|free| x < *free) {
                continue;
            }
            for event in events(self.profile, row.value, touch, mask) {
                let free = &mut free_from[usize::from(matches!(event, Event::Use | Event::LastUse))];
                if x < *free {
                    continue;
                }
                *free = x + 5.0;
                match event {
                    Event::Def | Event::Spill | Event::Reload => {
                        let color = match event {
                            Event::Spill => palette.danger,
                            Event::Reload => palette.accent,
                            _ => palette.text.faded(0.75),
                        };
                        painter.fill(Rect::new(x, area.top + 3.0, x + size, area.bottom - 2.0), color)
                    }
                    Event::Use => painter
                        .fill(Rect::new(x - 2.0 * size, y - size, x, y + size), palette.text.faded(0.75)),
                    Event::LastUse => {
                        let reach = 1.5 + 1.5 * size;
                        painter.polygon(
                            [(x - reach, y - reach), (x - reach, y + reach), (x + 0.5, y)],
                            palette.text.faded(0.85),
                        );
                    }
                    Event::DeadOnArrival => {
                        painter.path([(x, y - 3.0), (x + 6.0, y + 3.0)], palette.danger, 1.5);
                        painter.path([(x, y + 3.0), (x + 6.0, y - 3.0)], palette.danger, 1.5);
                    }
                }
            }
        }
    }
}
