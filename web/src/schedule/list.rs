//! The region's instructions in the order being tried. Only the rows in view exist.

use lanescope_interact::Reach;
use lanescope_protocol::Tracker;
use lanescope_protocol::schedule::{Board, Listing, Mode};
use leptos::prelude::*;
use web_sys::PointerEvent;

use super::Lab;
use crate::app::field;
use crate::widgets::{Content, Scroller, local_position, size_of};

/// As in the style sheet.
const ROW_HEIGHT: f64 = 20.0;
/// Rows kept beyond each edge, and between the cursor and an edge.
const MARGIN_ROWS: usize = 3;
const CURSOR_ID: &str = "schedule-cursor";

pub(super) fn pane(lab: Lab) -> AnyView {
    // While the pointer is down: whether the instruction has moved yet.
    let drag = StoredValue::new(None::<bool>);
    let list = follow(lab, drag);
    let (scroller, top, size) = (list.element, list.top, size_of(list.element));
    let in_view = Memo::new(move |_| {
        let row = |y: f64| (y / ROW_HEIGHT) as usize;
        row(top.get()).saturating_sub(MARGIN_ROWS)..row(top.get() + size.get().1) + MARGIN_ROWS
    });

    let position_under = move |event: &PointerEvent| {
        let element = scroller.get_untracked()?;
        Some(((local_position(&element, event).1 + f64::from(element.scroll_top())) / ROW_HEIGHT).floor()
            as isize)
    };
    let press = move |event: PointerEvent| {
        let within = |selector| crate::widgets::comes_from(&event, selector);
        let Some(position) =
            position_under(&event).filter(|_| event.button() == 0 && within(".schedule-row"))
        else {
            return;
        };
        // A finger scrolls the list, unless it is on a grip.
        let drags = lab.state.read_untracked().mode == Mode::Move
            && (event.pointer_type() != "touch" || within(".schedule-grip"));
        if let Some(element) = scroller.get_untracked().filter(|_| drags) {
            drag.set_value(Some(false));
            let _ = element.set_pointer_capture(event.pointer_id());
        }
        lab.select(position as usize);
    };
    let slide = move |event: PointerEvent| {
        if let Some((has_moved, position)) = drag.get_value().zip(position_under(&event)) {
            drag.set_value(Some(lab.move_to(position, has_moved) || has_moved));
        }
    };
    let rows = move || {
        let (board, listing, order, reach) =
            (lab.board.get()?, lab.listing.get()?, lab.order.read(), lab.reach.read());
        let sheet = Sheet {
            peak: board.pressure.iter().copied().max()?,
            board: &board,
            listing: &listing,
            reach: reach.as_ref(),
        };
        Some(
            in_view
                .get()
                .filter_map(|position| Some(sheet.row(position, *order.get(position)?)))
                .collect_view(),
        )
    };
    let has_cursor =
        move || lab.reach.read().as_ref().is_some_and(|reach| in_view.read().contains(&reach.position));
    view! {
        <div
            class="scrolls schedule-list"
            class:movable=move || lab.state.read().mode == Mode::Move
            node_ref=scroller
            role="listbox"
            aria-label="Instructions of the region"
            aria-activedescendant=move || has_cursor().then_some(CURSOR_ID)
            tabindex="0"
            style=move || format!("--bank:var(--{})", lab.with_board(|board| board.figure).bank().label().to_ascii_lowercase())
            on:scroll=move |_| list.settle()
            on:pointerdown=press
            on:pointermove=slide
            on:lostpointercapture=move |_| drag.set_value(None)
            on:dblclick=move |_| untrack(|| lab.pick_at_cursor().unwrap_or_default())
        >
            <div style=move || format!("height:{}px", lab.order.read().len() as f64 * ROW_HEIGHT)>{rows}</div>
        </div>
    }
    .into_any()
}

/// Scrolls to the cursor when it moves, and to the edge of the picks when that does.
fn follow(lab: Lab, drag: StoredValue<Option<bool>>) -> Scroller {
    let places = Memo::new(move |_| {
        let board = lab.board.get().filter(|_| lab.listing.read().is_some())?;
        let edge = board.picking.as_ref().map(|picking| {
            let filled = picking.filled(board.order.len());
            if picking.direction == Tracker::Upward { filled.start } else { filled.end }
        });
        Some((edge, lab.reach.read().as_ref().map(|reach| reach.position)))
    });
    let content = Memo::new(move |_| {
        let (edge, cursor) = places.get()?;
        let anchor = edge.or(cursor).map(|position| position as u32);
        Some(Content { height: lab.order.read().len() as f64 * ROW_HEIGHT, anchor })
    });
    let reveal = move |position: usize, is_edge: bool, top: f64, height: f64| {
        // Scrolling a row from under the pointer would move it further.
        let margin = match drag.get_value() {
            Some(_) => 0.0,
            None if is_edge => height / 3.0,
            None => MARGIN_ROWS as f64 * ROW_HEIGHT,
        };
        let y = position as f64 * ROW_HEIGHT;
        let nearest = top.min(y - margin).max(y + ROW_HEIGHT + margin - height);
        let is_far = (nearest - top).abs() > height / 2.0;
        if is_far { y - height / 2.0 } else { nearest }
    };
    let reveal_anchor = move |top, height| {
        let (edge, cursor) = places.get().unwrap_or_default();
        reveal(edge.or(cursor).unwrap_or(0), edge.is_some(), top, height)
    };
    let list =
        Scroller::new(NodeRef::new(), field!(lab.app.schedule, scroll), content, Box::new(reveal_anchor));
    // While picking, the list follows the edge. A move of the cursor alone scrolls it as the user would.
    Effect::new(move |earlier: Option<Option<(Option<usize>, Option<usize>)>>| {
        let now = places.get();
        if let (Some((earlier_edge, _)), Some((Some(edge), Some(cursor)))) = (earlier.flatten(), now)
            && earlier_edge == Some(edge)
            && let Some(element) = list.element.get_untracked()
        {
            let top = reveal(cursor, false, element.scroll_top().into(), element.client_height().into());
            element.set_scroll_top(top as i32);
        }
        now
    });
    list
}

struct Sheet<'a> {
    board: &'a Board,
    listing: &'a Listing,
    reach: Option<&'a Reach>,
    peak: u32,
}

impl Sheet<'_> {
    fn row(&self, position: usize, node: u32) -> AnyView {
        let is_cursor = self.reach.is_some_and(|reach| reach.position == position);
        let (class, mark) = self.standing(position, node);
        let pressure = self.board.pressure.get(position).copied().unwrap_or(0);
        let style =
            format!("top:{}px;--share:{}%", position as f64 * ROW_HEIGHT, 100 * pressure / self.peak.max(1));
        let text = self.listing.text(node).to_owned();
        view! {
            <div class=format!("schedule-row {class}") role="option" aria-selected=is_cursor.to_string() id=is_cursor.then_some(CURSOR_ID) style=style>
                <span class="schedule-grip">{mark}</span>
                <span class="muted number">{self.listing.line(node)}</span>
                <span class="code clipped" title=text.clone()>{text.clone()}</span>
                <span class="schedule-load number" class:peak=pressure == self.peak>{pressure}</span>
            </div>
        }
        .into_any()
    }

    /// The row's class, and the mark in its margin.
    fn standing(&self, position: usize, node: u32) -> (&'static str, &'static str) {
        match (&self.board.picking, self.reach) {
            (Some(picking), _) if picking.filled(self.board.order.len()).contains(&position) => {
                ("picked", "✓")
            }
            (Some(picking), _) if picking.ready.binary_search_by_key(&node, |one| one.node).is_ok() => {
                ("ready", "▸")
            }
            (Some(_), _) => ("waiting", ""),
            (None, Some(reach)) if reach.span.contains(&position) => ("legal", "⠿"),
            (None, Some(reach))
                if position + 1 == *reach.span.start() || position == reach.span.end() + 1 =>
            {
                ("stop", "⠿")
            }
            (None, _) => ("", "⠿"),
        }
    }
}
