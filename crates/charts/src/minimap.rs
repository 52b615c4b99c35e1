use crate::axis::Panel;
use crate::tracks::draw_title;
use crate::{Column, Horizontal, Painter, Rect, Viewport};

/// The whole function's curve, in miniature.
pub fn draw(painter: &Painter<'_>, curve: &[u32]) {
    let horizontal = Horizontal::new(Viewport::new(None, curve.len()), painter.width);
    let area = Rect::new(horizontal.left, 4.0, horizontal.right, painter.height - 1.0);
    let panel = Panel { area, most: curve.iter().copied().fold(1, u32::max) };
    let columns: Vec<Column> = horizontal.columns(curve.len()).collect();
    let outline = panel.steps(&columns, |index| curve[columns[index].highest(curve)]);
    panel.fill_under(painter, &outline, painter.palette.muted.over(painter.palette.surface, 0.45));
    draw_title(painter, "Overview", painter.height / 2.0);
}
