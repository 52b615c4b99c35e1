//! The thin tracks round a chart: line numbers, and blocks with their loops.

use lanescope_protocol::explore::{BlockSpan, Profile};

use crate::axis::ticks;
use crate::{Align, Column, Font, Horizontal, Painter, Rect};

pub const RULER_HEIGHT: f64 = 20.0;
const BLOCK_ROW: f64 = 16.0;
const LOOP_ROW: f64 = 4.0;
const DEEPEST_DRAWN: u32 = 4;

/// A track's name, in the left margin.
pub fn draw_title(painter: &Painter<'_>, title: &str, y: f64) {
    painter.text(title, (10.0, y), Align::Left, Font::Plain, painter.palette.muted);
}

/// Input line numbers, along the top of the painter.
pub fn draw_ruler(painter: &Painter<'_>, horizontal: Horizontal, profile: &Profile) {
    let palette = painter.palette;
    painter.fill(Rect::new(0.0, 0.0, painter.width, RULER_HEIGHT), palette.sunken);
    draw_title(painter, "Line", RULER_HEIGHT / 2.0);
    let line_at = |x| profile.points.get(horizontal.point(x) as usize).map(|point| point.line);
    let (Some(first), Some(last)) = (line_at(horizontal.left), line_at(horizontal.right)) else { return };
    let mut free_from = 0.0;
    for line in
        ticks(first..last.max(first + 1), ((horizontal.right - horizontal.left) / 70.0).max(5.0) as usize)
    {
        let point = profile.point_at_line(line);
        let (position, label) = (f64::from(point) + 0.5, profile.points[point as usize].line.to_string());
        let x = horizontal.x(position);
        if horizontal.shows(position) && x - Font::Plain.width(&label) / 2.0 > free_from {
            painter.post(x, RULER_HEIGHT - 4.0, RULER_HEIGHT, palette.muted);
            painter.text(&label, (x, RULER_HEIGHT / 2.0 - 1.0), Align::Center, Font::Plain, palette.muted);
            free_from = x + Font::Plain.width(&label) / 2.0 + 8.0;
        }
    }
}

pub fn ribbon_height(profile: &Profile) -> f64 {
    let deepest = profile.blocks.iter().map(|block| block.loop_depth).max().unwrap_or(0);
    BLOCK_ROW + LOOP_ROW * f64::from(deepest.min(DEEPEST_DRAWN)) + 4.0
}

/// Blocks along the top of the painter and, under them, a bar for each level of loop.
pub fn draw_ribbon(painter: &Painter<'_>, horizontal: Horizontal, profile: &Profile) {
    let palette = painter.palette;
    draw_title(painter, "Blocks", BLOCK_ROW / 2.0);
    let first =
        profile.blocks.partition_point(|block| f64::from(block.points.end) <= horizontal.viewport.start);
    let in_view = profile.blocks[first..]
        .iter()
        .take_while(|block| f64::from(block.points.start) < horizontal.viewport.end);
    let edges =
        |block: &BlockSpan| (horizontal.x(block.points.start.into()), horizontal.x(block.points.end.into()));
    let mut drawn_to = 0.0;
    for block in in_view.filter(|block| !block.points.is_empty()) {
        let (left, right) = edges(block);
        // Blocks thinner than a pixel share it with the first of them.
        if right <= drawn_to {
            continue;
        }
        drawn_to = right.max(left + 2.0);
        let tint =
            palette.accent.over(palette.surface, 0.1 + 0.07 * f64::from(block.loop_depth.min(DEEPEST_DRAWN)));
        let ground = if block.loop_depth == 0 { palette.grid.over(palette.surface, 0.6) } else { tint };
        painter.fill(Rect::new(left, 0.0, (right - 1.0).max(left + 1.0), BLOCK_ROW), ground);
        let name = if block.is_loop_header { format!("{} (loop)", block.name) } else { block.name.clone() };
        if right - left > 36.0 {
            painter.text(
                &Font::Code.clip(&name, right - left - 8.0),
                (left + 4.0, BLOCK_ROW / 2.0),
                Align::Left,
                Font::Code,
                palette.text,
            );
        }
        for level in 0..block.loop_depth.min(DEEPEST_DRAWN) {
            let top = BLOCK_ROW + 1.0 + LOOP_ROW * f64::from(level);
            painter.fill(
                Rect::new(left, top, drawn_to.min(horizontal.right), top + LOOP_ROW - 1.0),
                palette.accent,
            );
        }
    }
}

/// Shades the columns in which a source line runs, under a solid cap.
pub fn draw_lit_line(painter: &Painter<'_>, profile: &Profile, line: u32, columns: &[Column], area: Rect) {
    let runs_in = |column: &Column| {
        profile.source.of_points.get(column.points.clone()).is_some_and(|lines| lines.contains(&line))
    };
    for run in columns.chunk_by(|one, other| runs_in(one) == runs_in(other)).filter(|run| runs_in(&run[0])) {
        let (left, right) = (run[0].left, run[run.len() - 1].right);
        painter.fill(Rect { left, right, ..area }, painter.palette.accent.faded(0.16));
        painter.fill(Rect::new(left, area.top, right, area.top + 3.0), painter.palette.accent);
    }
}
