//! One row of the table.

use lanescope_protocol::difference::Status;
use lanescope_protocol::kernels::{Cell, Column, Row, Spilling, Trend};
use lanescope_workspace::Cause;
use leptos::prelude::*;

use super::grid::ROW_HEIGHT;
use super::table::Table;
use crate::app::change;

pub(super) fn row_id(position: u32) -> String {
    format!("kernel-{position}")
}

pub(super) fn row(table: Table, columns: &[Column], position: u32, row: Row) -> AnyView {
    let kept = StoredValue::new(row.clone());
    let is_chosen = move || match table.pending.get() {
        Some(pending) => pending == position,
        None => kept.read_value().kernels().any(|kernel| table.shown.read().as_ref() == Some(kernel)),
    };
    let show = move |_| {
        change(table.pending, None);
        table.show(&kept.get_value(), Cause::User);
    };
    let cells = columns.iter().map(|column| match column {
        Column::Name => name(&row, move || table.open(&kept.get_value())),
        _ => cell(&row, *column),
    });
    view! {
        <div
            class="kernels-row"
            class:removed=row.status == Some(Status::Removed)
            id=row_id(position)
            role="row"
            aria-rowindex=position + 2
            aria-selected=move || is_chosen().to_string()
            style:top=format!("{}px", position * ROW_HEIGHT)
            on:click=show
            on:dblclick=move |_| table.open(&kept.get_value())
        >
            {cells.collect_view()}
        </div>
    }
    .into_any()
}

fn name(row: &Row, open: impl Fn() + 'static) -> AnyView {
    let mark = row.spilling.map(|spilling| {
        let is_mild = spilling >= Spilling::Possibly;
        view! { <span class="kernels-mark" class:mild=is_mild>{spilling.words()}</span> }
    });
    let open = move |event: leptos::ev::MouseEvent| {
        event.stop_propagation();
        open();
    };
    view! {
        <div role="gridcell" class="kernels-name">
            <button class="link code clipped" tabindex="-1" title=format!("{}\n{}", row.name, row.path) on:click=open>
                {row.cell(Column::Name).text.clone()}
            </button>
            {mark}
        </div>
    }
    .into_any()
}

fn cell(row: &Row, column: Column) -> AnyView {
    let Cell { text, old, trend } = row.cell(column).clone();
    let is_nothing = matches!(text.as_str(), "0" | "–");
    let tone = match (column, trend, row.status) {
        (_, Some(Trend::Worse), _) | (Column::Change, _, Some(Status::Worse)) => "danger",
        (_, Some(Trend::Better), _) | (Column::Change, _, Some(Status::Better)) => "good",
        _ if old.is_some() => "",
        (Column::Label, ..) => "code",
        (Column::Change, _, Some(status)) if status != Status::Same => "",
        // In a pair, what did not change steps back.
        _ if is_nothing || !column.is_figure() || row.old.is_some() => "muted",
        (Column::Spills, ..) if row.spilling.is_some() => "danger",
        _ => "",
    };
    let title = matches!(column, Column::Label | Column::From).then(|| text.clone());
    let old = old.map(|old| view! { <span class="muted">{old + " → "}</span> });
    let class = format!("{tone}{}", if column.is_figure() { " number" } else { "" });
    view! { <div role="gridcell" class=class title=title>{old}{text}</div> }.into_any()
}
