//! Physical registers against instructions, with what each register does at its file's peak.

use lanescope_protocol::explore::{Bank, PointPressure, Profile};
use lanescope_protocol::resources::{FileMap, RegisterMap, Role};

use crate::tracks::{self, RULER_HEIGHT};
use crate::{Align, Color, Font, Horizontal, Painter, Palette, Rect};

/// Rows grow until the files together are about this tall.
const WANTED_HEIGHT: f64 = 440.0;
const TALLEST_ROW: f64 = 8.0;
const GAP: f64 = 14.0;
const SPILL_TRACK: f64 = 24.0;
const ROLE_STRIP: f64 = 12.0;

pub fn role_color(role: Role, bank: Bank, palette: &Palette) -> Color {
    match role {
        Role::Live => palette.bank(bank),
        Role::Hole => palette.bank(bank).over(palette.surface, 0.25),
        Role::Alignment => palette.accent,
        Role::Reserved => palette.danger,
        Role::Untouched => palette.grid,
        Role::Extra => palette.good,
        Role::Rounding => palette.muted,
    }
}

pub struct MapChart<'a> {
    map: &'a RegisterMap,
    profile: &'a Profile,
    row: f64,
    has_spills: bool,
}

impl<'a> MapChart<'a> {
    pub fn new(map: &'a RegisterMap, profile: &'a Profile) -> Self {
        let rows: usize = map.files.iter().map(|file| file.roles.len()).sum();
        let row = (WANTED_HEIGHT / rows.max(1) as f64).floor().clamp(1.0, TALLEST_ROW);
        Self { map, profile, row, has_spills: profile.points.iter().any(|point| point.spill != 0) }
    }

    fn tracks_height(&self) -> f64 {
        RULER_HEIGHT
            + 2.0
            + tracks::ribbon_height(self.profile)
            + if self.has_spills { SPILL_TRACK } else { 0.0 }
    }

    /// Each file with the y of its base line. Register 0 is at the bottom, as pressure is.
    fn files(&self) -> impl Iterator<Item = (&'a FileMap, f64)> {
        self.map.files.iter().scan(self.tracks_height() - GAP / 2.0, |bottom, file| {
            *bottom += GAP + self.row * file.roles.len() as f64;
            Some((file, *bottom))
        })
    }

    pub fn height(&self) -> f64 {
        self.files().last().map_or(self.tracks_height(), |(_, bottom)| bottom) + GAP
    }

    pub fn register_at(&self, y: f64) -> Option<(&'a FileMap, u32)> {
        let (file, bottom) = self.files().find(|(_, bottom)| y < *bottom)?;
        let index = ((bottom - y) / self.row).ceil() as usize - 1;
        (index < file.roles.len()).then_some((file, index as u32))
    }

    pub fn draw(&self, painter: &Painter<'_>, horizontal: Horizontal, selected: Option<(Bank, u32)>) {
        tracks::draw_ruler(painter, horizontal, self.profile);
        let ribbon = tracks::ribbon_height(self.profile);
        tracks::draw_ribbon(&painter.band(RULER_HEIGHT + 2.0, ribbon), horizontal, self.profile);
        if self.has_spills {
            self.draw_spills(&painter.band(self.tracks_height() - SPILL_TRACK, SPILL_TRACK), horizontal);
        }
        for (file, bottom) in self.files() {
            let rows = Rows { painter, horizontal, file, bottom, row: self.row };
            rows.draw_roles();
            rows.draw_ranges();
            rows.draw_labels();
            if let Some((_, index)) =
                selected.filter(|(bank, index)| *bank == file.bank && (*index as usize) < file.roles.len())
            {
                let top = rows.top(index);
                painter.outline(
                    Rect::new(horizontal.left, top - 1.0, horizontal.right, top + self.row + 1.0),
                    painter.palette.text,
                );
            }
        }
    }

    fn draw_spills(&self, painter: &Painter<'_>, horizontal: Horizontal) {
        let tracks = [
            ("Spills", PointPressure::SPILLS, 6.0, painter.palette.danger),
            ("Reloads", PointPressure::RELOADS, 18.0, painter.palette.accent),
        ];
        for (title, kind, middle, color) in tracks {
            tracks::draw_title(painter, title, middle);
            for column in horizontal.columns(self.profile.points.len()) {
                if self.profile.points[column.points.clone()].iter().any(|point| point.spill == kind) {
                    painter.fill(Rect::new(column.left, middle - 4.0, column.right, middle + 4.0), color);
                }
            }
        }
    }
}

/// One file's rows, placed on a drawing.
struct Rows<'a> {
    painter: &'a Painter<'a>,
    horizontal: Horizontal,
    file: &'a FileMap,
    bottom: f64,
    row: f64,
}

impl Rows<'_> {
    fn top(&self, index: u32) -> f64 {
        self.bottom - self.row * f64::from(index + 1)
    }

    /// A strip of roles in the right margin. Registers that are never free for a value are tinted throughout.
    fn draw_roles(&self) {
        let Self { painter, horizontal, file, .. } = *self;
        let palette = painter.palette;
        let mut first = 0;
        for run in file.roles.chunk_by(|a, b| a == b) {
            let (upper, lower) = (self.top(first + run.len() as u32 - 1), self.top(first) + self.row);
            let color = role_color(run[0], file.bank, palette);
            let is_set_aside = matches!(run[0], Role::Reserved | Role::Extra | Role::Rounding);
            let ground = if is_set_aside { color.over(palette.surface, 0.3) } else { palette.sunken };
            painter.fill(Rect::new(horizontal.left, upper, horizontal.right, lower), ground);
            painter.fill(
                Rect::new(horizontal.right + 8.0, upper, horizontal.right + 8.0 + ROLE_STRIP, lower),
                color,
            );
            first += run.len() as u32;
        }
    }

    /// Ranges less than a pixel apart are drawn as one.
    fn draw_ranges(&self) {
        let Self { painter, horizontal, file, .. } = *self;
        let color = painter.palette.bank(file.bank).over(painter.palette.surface, 0.8);
        let height = if self.row >= 3.0 { self.row - 1.0 } else { self.row };
        let fill = |(index, left, right): (u32, f64, f64)| {
            painter.fill(Rect::new(left, self.top(index), right, self.top(index) + height), color)
        };
        let mut open: Option<(u32, f64, f64)> = None;
        for &[index, start, end] in file.ranges.iter() {
            let (left, right) = (horizontal.x_of_instant(start), horizontal.x_of_instant(end));
            match &mut open {
                _ if right <= left => {}
                Some(run) if run.0 == index && left - run.2 < 1.0 => run.2 = right,
                _ => open.replace((index, left, right)).into_iter().for_each(fill),
            }
        }
        open.into_iter().for_each(fill);
    }

    fn draw_labels(&self) {
        let Self { painter, horizontal, file, .. } = *self;
        let palette = painter.palette;
        let count = file.roles.len() as u32;
        let (upper, lower) = (self.top(count.saturating_sub(1)), self.top(0) + self.row);
        let stride = ((24.0 / self.row).ceil() as u32).next_power_of_two();
        for index in (0..count).step_by(stride as usize) {
            let y = (self.top(index) + self.row / 2.0).min(lower - 4.0);
            painter.text(
                &file.register_name(index),
                (horizontal.left - 6.0, y),
                Align::Right,
                Font::Code,
                palette.muted,
            );
        }
        // A narrow margin has room only for the register names.
        if horizontal.left > 100.0 {
            tracks::draw_title(painter, file.bank.label(), upper + 5.0);
            painter.text(
                "at peak",
                (horizontal.right + 14.0 + ROLE_STRIP, upper + 5.0),
                Align::Left,
                Font::Plain,
                palette.muted,
            );
        }
        let peak = (f64::from(file.peak_instant) + 0.5) / 2.0;
        if horizontal.shows(peak) {
            let x = horizontal.x(peak);
            painter.post(x, upper, lower, palette.text);
            painter.polygon([(x - 3.5, upper - 6.0), (x + 4.5, upper - 6.0), (x + 0.5, upper)], palette.text);
        }
    }
}
