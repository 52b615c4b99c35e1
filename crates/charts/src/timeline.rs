//! Live ranges, one row for each value, opening into lanes. Only what is in view is drawn.

use lanescope_protocol::explore::{Profile, Segment, Stacking, Touch};
use lanescope_protocol::lanes;

use crate::rows::{Row, Rows};
use crate::{Align, Color, Font, Horizontal, Painter, Rect, Viewport};

/// What one instruction does to the lanes of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Use,
    LastUse,
    Def,
    /// A def that nothing reads.
    DeadOnArrival,
}

impl Event {
    pub fn label(self) -> &'static str {
        ["use", "last use", "def", "dead on arrival"][self as usize]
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
    let kept = profile.lanes_at(value, 2 * touch.point + 1 + touch.by_phi) & !written;
    let reading = if read & kept == 0 { Event::LastUse } else { Event::Use };
    let writing = if touch.dead & written == written { Event::DeadOnArrival } else { Event::Def };
    (read != 0).then_some(reading).into_iter().chain((written != 0).then_some(writing))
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
    let touches = profile.touches_of(row.value);
    let here = touches[touches.partition_point(|touch| touch.point < point)..]
        .iter()
        .take_while(|touch| touch.point == point);
    let happenings =
        here.flat_map(|touch| events(profile, row.value, touch, mask)).map(|event| event.label().to_owned());
    std::iter::once(state).chain(happenings).collect::<Vec<_>>().join(" · ")
}

pub struct Timeline<'a> {
    pub profile: &'a Profile,
    pub rows: &'a Rows,
    pub viewport: Viewport,
    /// How far the rows have moved up, in CSS pixels.
    pub scroll: f64,
    pub colouring: Stacking,
    pub selected: Option<usize>,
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
        if row.lanes.is_none() {
            painter.rule(0.0, painter.width, area.top, palette.grid.faded(0.45));
        }
    }

    fn draw_labels(&self, painter: &Painter<'_>, row: &Row, area: Rect) {
        let (palette, y) = (painter.palette, area.middle() + 0.5);
        let margin = painter.width - area.right - 9.0;
        let (indent, color, aside) = match row.lanes {
            Some(mask) => (if area.left < 100.0 { 6.0 } else { 30.0 }, palette.muted, lanes::hex(mask)),
            None => (21.0, palette.text, self.profile.class(row.value).replace("_align2", "")),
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

    fn color(&self, painter: &Painter<'_>, row: &Row, segment: &Segment) -> Color {
        match self.colouring {
            Stacking::Bank => painter.palette.bank(self.profile.values[row.value].bank()),
            Stacking::Origin => painter.palette.origin(segment.origin()),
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
        let mut bars: Vec<(f64, f64, u32, Color)> = Vec::new();
        for segment in in_view.filter(|segment| segment.lanes & mask != 0) {
            let (left, right) =
                (horizontal.x_of_instant(segment.start), horizontal.x_of_instant(segment.end));
            let (live, color) = (lanes::dwords(segment.lanes & mask), self.color(painter, row, segment));
            match bars.last_mut().filter(|last| {
                left - last.1 < 0.5 && ((last.2, last.3) == (live, color) || right - last.0 < 1.5)
            }) {
                Some(last) => (last.1, last.2) = (right, last.2.max(live)),
                None => bars.push((left, right, live, color)),
            }
        }
        let (top, bottom) = (area.top + 4.0, area.bottom - 3.0);
        for (left, right, live, color) in bars {
            let share = f64::from(live) / f64::from(lanes::dwords(mask));
            if share < 1.0 {
                painter.fill(Rect::new(left, top, right, bottom), color.over(painter.palette.surface, 0.2));
            }
            let solid_top = bottom - ((bottom - top) * share).max(1.5);
            painter.fill(
                Rect::new(left, solid_top, right.max(left + 1.0), bottom),
                color.over(painter.palette.surface, 0.72),
            );
        }
    }

    /// A def is a post, a use a dot, a last use an arrowhead, and a dead def a cross.
    fn draw_events(&self, painter: &Painter<'_>, row: &Row, area: Rect, horizontal: Horizontal) {
        let (palette, touches) = (painter.palette, self.profile.touches_of(row.value));
        let first = touches.partition_point(|touch| f64::from(touch.point) + 0.5 < self.viewport.start);
        let in_view =
            touches[first..].iter().take_while(|touch| f64::from(touch.point) + 0.5 <= self.viewport.end);
        let (mask, y) = (row.lanes.unwrap_or(u64::MAX), area.middle() + 0.5);
        let size = if horizontal.pixels_per_point() > 6.0 { 2.0 } else { 1.0 };
        let mut free_from = [f64::MIN; 2];
        for touch in in_view.filter(|touch| (touch.read | touch.written) & mask != 0) {
            let x = horizontal.x_of_instant(2 * touch.point + 1 + touch.by_phi);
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
                    Event::Def => painter.fill(
                        Rect::new(x, area.top + 3.0, x + size, area.bottom - 2.0),
                        palette.text.faded(0.75),
                    ),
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
