//! The keys that move through a comparison.

use lanescope_charts::navigate::next_stop;
use leptos::ev;
use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent};

use super::panes::Panes;
use crate::widgets::is_typing;

pub(super) fn listen(panes: Panes) {
    let listener = window_event_listener(ev::keydown, move |event| {
        let has_modifier = event.ctrl_key() || event.meta_key() || event.alt_key();
        if !has_modifier && !is_typing(&event) && untrack(|| press(panes, &event)).is_some() {
            event.prevent_default();
        }
    });
    on_cleanup(move || listener.remove());
}

pub(super) fn go_to_change(panes: Panes, forwards: bool) -> Option<()> {
    let stops = panes.comparison.get_untracked()?.change_starts();
    next_stop(&stops, panes.row.get_untracked()?, forwards).map(|row| panes.go_to(row))
}

/// `None` where the key means nothing just now.
fn press(panes: Panes, event: &KeyboardEvent) -> Option<()> {
    let (comparison, row, forwards) = (panes.comparison.get()?, panes.row.get()?, !event.shift_key());
    // The lists beside the chart scroll by the arrows.
    let in_list = matches!(event_target::<Element>(event).closest(".compare-details"), Ok(Some(_)));
    match event.key().to_ascii_lowercase().as_str() {
        "n" => go_to_change(panes, forwards)?,
        "r" => {
            let stops: Vec<u32> =
                comparison.remarks.iter().filter_map(|remark| remark.rows.first().copied()).collect();
            panes.go_to(next_stop(&stops, row, forwards)?);
        }
        "m" => panes.go_to(comparison.rows.get(row as usize).filter(|row| row.change().is_move())?.partner),
        "arrowdown" if !in_list => panes.go_to(row + 1),
        "arrowup" if !in_list => panes.go_to(row.saturating_sub(1)),
        "f" => panes.frame_cursor(),
        key => panes.show(panes.viewport().after_key(key, panes.hover.get().unwrap_or(row))?),
    }
    Some(())
}
