use std::sync::Arc;

use lanescope_protocol::passes::{FindingKind, History, Pass};
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::choice;
use crate::app::{App, effect, field};

/// A longer history shows this many rows round the chosen one.
const MOST_ROWS: usize = 600;

pub(super) fn passes(app: App, history: Memo<Arc<History>>) -> AnyView {
    let show_all = field!(app.passes, lists_unchanged);
    let chosen = Memo::new(move |_| choice::chosen(app));
    let listed = Memo::new(move |_| {
        let (history, chosen) = (history.get(), chosen.get());
        let wanted =
            |index: &usize| show_all.get() || history.passes[*index].changed || Some(*index) == chosen;
        let all: Vec<usize> = (0..history.passes.len()).filter(wanted).collect();
        let page = all.partition_point(|index| Some(*index) < chosen) / (MOST_ROWS / 3);
        let first = (page.saturating_sub(1) * (MOST_ROWS / 3)).min(all.len().saturating_sub(MOST_ROWS));
        all.into_iter().skip(first).take(MOST_ROWS).collect::<Vec<_>>()
    });
    let scroller = NodeRef::<html::Div>::new();
    effect(move || {
        chosen.track();
        listed.track();
        scroller
            .get()
            .into_iter()
            .for_each(|scroller| request_animation_frame(move || reveal(&scroller).unwrap_or_default()));
    });
    let rows = move || {
        let history = history.get();
        listed.get().into_iter().filter_map(|index| row(app, &history, index, chosen)).collect_view()
    };
    view! {
        <div class="bar">
            <label><input type="checkbox" prop:checked=*show_all on:change=move |event| show_all.set(event_target_checked(&event)) />"List the passes that changed nothing"</label>
        </div>
        <div class="scrolls passes-table" node_ref=scroller>
            <table aria-label="Passes">
                <thead>
                    <tr>
                        <th class="number">"#"</th>
                        <th>"Pass"</th>
                        {Pass::COLUMNS.map(|name| view! { <th class="number">{name}</th> })}
                        <th>"Effect"</th>
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
            <Show when=move || listed.read().len() == MOST_ROWS>
                <p class="muted">{format!("{MOST_ROWS} rows round the chosen pass are shown; lanescope passes lists them all.")}</p>
            </Show>
        </div>
    }
    .into_any()
}

/// Scrolls the list alone: `scrollIntoView` would move a phone's whole page.
fn reveal(scroller: &HtmlElement) -> Option<()> {
    let row: HtmlElement = scroller.query_selector(".selected").ok()??.unchecked_into();
    let (top, margin, height) = (row.offset_top(), 2 * row.offset_height(), scroller.client_height());
    if !(scroller.scroll_top() + margin..scroller.scroll_top() + height - margin).contains(&top) {
        scroller.set_scroll_top(top - height / 2);
    }
    Some(())
}

fn row(app: App, history: &History, index: usize, chosen: Memo<Option<usize>>) -> Option<AnyView> {
    let pass = history.passes.get(index)?;
    let before = history.previous(index).map(|previous| history.passes[previous].columns());
    let cells = pass.cells().into_iter().zip(pass.columns()).enumerate().map(|(column, (text, figure))| {
        let is_steady = before.is_some_and(|before| before[column] == figure);
        view! { <td class=if is_steady { "number muted" } else { "number passes-moved" }>{text}</td> }
    });
    let tone = match history.finding_at(index).map(|finding| finding.kind) {
        Some(FindingKind::GainsWaves) => "good",
        Some(FindingKind::BorrowsWaves) => "muted",
        _ => "danger",
    };
    let is_chosen = move || chosen.get() == Some(index);
    let row = view! {
        <tr class:selected=is_chosen class:passes-unchanged=!pass.changed on:click=move |_| choice::choose(app, index, None)>
            <td class="number muted">{(index + 1).to_string()}</td>
            <td><button class="link code" aria-current=move || is_chosen().then_some("true")>{pass.label.clone()}</button></td>
            {cells.collect_view()}
            <td class=tone>{history.remark(index).to_owned()}</td>
        </tr>
    };
    Some(row.into_any())
}
