//! The table on screen. Only the rows in view, and a few round them, are in the document.

use lanescope_protocol::kernels::{Column, Heading, ListRows, Row, Sort};
use leptos::html;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::row::{row, row_id};
use super::table::{Table, answer};
use crate::app::{Fleeting, change, effect};
use crate::widgets::{comes_from, size_of};

/// In CSS pixels, for the heading too.
pub(super) const ROW_HEIGHT: u32 = 24;
/// The window of rows moves by this many, and has at least as many beyond each edge of the view.
const STEP: u32 = 16;

#[derive(Clone, Copy)]
struct Grid {
    table: Table,
    element: NodeRef<html::Div>,
    /// The first row that the element has in view, and how many fit.
    top_row: Fleeting<u32>,
    page: Memo<u32>,
    /// Where the element was last put to follow the state. A list that is still growing may end before that.
    put_at: StoredValue<Option<i32>>,
}

pub(super) fn grid(table: Table, label: &'static str) -> AnyView {
    let element = NodeRef::<html::Div>::new();
    let size = size_of(element);
    let page = Memo::new(move |_| (size.get().1 as u32 / ROW_HEIGHT).saturating_sub(1).max(1));
    let grid = Grid { table, element, top_row: Fleeting::new(0), page, put_at: StoredValue::new(None) };
    let listed = Memo::new(move |_| table.listed());
    effect(move || {
        table.first_row.track();
        listed.track();
        element.track();
        // The element has its new height only after this round of effects.
        request_animation_frame(move || _ = grid.follow_state());
    });
    effect(move || grid.reveal(table.pending.get()?));

    let headings =
        Memo::new(move |_| table.outline.get().map(|outline| outline.headings.clone()).unwrap_or_default());
    let columns =
        Memo::new(move |_| headings.read().iter().map(|heading| heading.column).collect::<Vec<_>>());
    let layout =
        move || layout(&headings.read(), table.outline.get().map_or(0, |outline| outline.mark_width));
    let rows = grid.window();
    let active_row = move || {
        let is_present = |position: &u32| rows.read().iter().any(|(own, _)| own == position);
        table.cursor().filter(is_present).map(row_id)
    };
    let nothing = move || {
        let total =
            table.outline.get().filter(|_| listed.get() == 0 && table.measuring.is_done())?.tally.total;
        let words =
            if total == 0 { "There is no function to list." } else { "No function passes the filter." };
        Some(view! { <p class="empty kernels-nothing">{words}</p> })
    };
    view! {
        <div
            class="scrolls kernels-grid"
            node_ref=element
            role="grid"
            tabindex="0"
            aria-label=label
            aria-rowcount=move || listed.get() + 1
            aria-activedescendant=active_row
            aria-busy=move || (!table.measuring.is_done()).to_string()
            style=layout
            on:scroll=move |_| _ = grid.scrolled()
            on:keydown=move |event| untrack(|| grid.press(&event)).map_or((), |()| event.prevent_default())
        >
            <div class="kernels-row kernels-head" role="row" aria-rowindex="1">
                {move || columns.get().into_iter().map(|column| heading(table, column)).collect_view()}
            </div>
            <div class="kernels-body" role="rowgroup" style:height=move || format!("{}px", listed.get() * ROW_HEIGHT)>
                {move || {
                    let columns = columns.get();
                    view! { <For each=move || rows.get() key=Clone::clone children=move |(position, own)| row(table, &columns, position, own) /> }
                }}
            </div>
        </div>
        {nothing}
    }
    .into_any()
}

impl Grid {
    /// The rows round those in view, with their positions.
    fn window(self) -> Memo<Vec<(u32, Row)>> {
        let Self { table, top_row, page, .. } = self;
        let span =
            Memo::new(move |_| ((top_row.get() / STEP).saturating_sub(1) * STEP, page.get() + 3 * STEP));
        let rows = answer(table.app, table.measuring, move || {
            let (first, count) = span.get();
            Some(ListRows { arrangement: table.arrangement.get(), first, count })
        });
        Memo::new(move |_| {
            rows.get().map(|rows| (rows.first..).zip(rows.rows.clone()).collect()).unwrap_or_default()
        })
    }

    fn scrolled(self) -> Option<()> {
        let top = self.element.get_untracked()?.scroll_top();
        change(self.top_row, row_at(top));
        if self.put_at.get_value() != Some(top) {
            self.put_at.set_value(None);
            self.table.first_row.set(row_at(top));
        }
        Some(())
    }

    fn follow_state(self) -> Option<()> {
        let (element, first_row) = (self.element.try_get_untracked()??, self.table.first_row.get_untracked());
        if row_at(element.scroll_top()) != first_row {
            element.set_scroll_top(first_row.saturating_mul(ROW_HEIGHT).try_into().ok()?);
            self.put_at.set_value(Some(element.scroll_top()));
        }
        Some(())
    }

    fn reveal(self, position: u32) -> Option<()> {
        let (element, height) = (self.element.get_untracked()?, ROW_HEIGHT as i32);
        let highest = position as i32 * height;
        // The heading covers one row.
        let lowest = highest + 2 * height - element.client_height();
        element.set_scroll_top(element.scroll_top().max(lowest).min(highest));
        Some(())
    }

    fn press(self, event: &KeyboardEvent) -> Option<()> {
        if comes_from(event, "[role=columnheader]") || event.alt_key() {
            return None;
        }
        let (cursor, last, page) =
            (self.table.cursor(), self.table.listed().checked_sub(1)?, self.page.get());
        let step = |by: i32| cursor.map_or(self.top_row.get(), |cursor| cursor.saturating_add_signed(by));
        let position = match event.key().as_str() {
            "ArrowDown" => step(1),
            "ArrowUp" => step(-1),
            "PageDown" => step(page as i32),
            "PageUp" => step(-(page as i32)),
            "Home" => 0,
            "End" => last,
            "Enter" => {
                self.table.open_at(step(0));
                return Some(());
            }
            _ => return None,
        };
        self.reveal(position.min(last));
        change(self.table.pending, Some(position.min(last)));
        Some(())
    }
}

fn row_at(scroll_top: i32) -> u32 {
    scroll_top.max(0) as u32 / ROW_HEIGHT
}

/// The columns' widths, which do not change with scrolling. Only words give way in a narrow window.
fn layout(headings: &[Heading], mark_width: u32) -> String {
    // Lengths are in `ch`, the width of a digit. Letters are narrower.
    const PADDING: f64 = 2.2;
    const SPARE: f64 = 1.5;
    const LETTER: f64 = 0.9;
    const CODE: f64 = 0.92;
    let mark = if mark_width > 0 { f64::from(mark_width + 3) * LETTER } else { 0.0 };
    let mark = format!("{mark:.1}ch * var(--mark-share)");
    let (mut tracks, mut narrowest) = (String::new(), 0.0);
    for &Heading { column, width } in headings {
        let between =
            |least: u32, most: u32, unit: f64| [least, most].map(|limit| f64::from(width.min(limit)) * unit);
        let cells = match column {
            Column::Name => between(24, 80, CODE),
            Column::Label => between(44, 100, CODE),
            Column::From => between(12, 60, LETTER),
            _ => [width.into(); 2],
        };
        // A heading has an arrow once it is sorted by.
        let [least, most] =
            cells.map(|cell| cell.max((column.heading().len() + 1) as f64 * LETTER) + PADDING);
        let beside = if column == Column::Name { &mark } else { "0ch" };
        tracks += &format!("minmax(calc({least:.1}ch + {beside}),calc({:.1}ch + {beside})) ", most + SPARE);
        narrowest += least;
    }
    format!("--row:{ROW_HEIGHT}px;--columns:{tracks};--narrowest:calc({narrowest:.1}ch + {mark})")
}

fn heading(table: Table, column: Column) -> AnyView {
    let direction = move || {
        let sort = table.sort.get().filter(|sort| sort.column == column)?;
        Some(if sort.descending { "descending" } else { "ascending" })
    };
    let sort = move |_| {
        table.sort.update(|sort| *sort = Sort::after_click(*sort, column));
        table.first_row.set(0);
    };
    view! {
        <div role="columnheader" class:number=column.is_figure() aria-sort=direction>
            <button title=column.describe() on:click=sort>{column.heading()}</button>
        </div>
    }
    .into_any()
}
