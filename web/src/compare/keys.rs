//! The keys that move through a comparison.

use lanescope_interact::next_stop;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::panes::Panes;
use crate::widgets::{comes_from, is_plain, on_key};

pub(super) fn listen(panes: Panes) {
    on_key(move |event| is_plain(event).then(|| press(panes, event))?);
}

pub(super) fn go_to_change(panes: Panes, forwards: bool) -> Option<()> {
    let stops = panes.comparison.get_untracked()?.change_starts();
    next_stop(&stops, panes.row.get_untracked()?, forwards).map(|row| panes.go_to(row))
}

/// `None` where the key means nothing just now.
fn press(panes: Panes, event: &KeyboardEvent) -> Option<()> {
    let (comparison, row, forwards) = (panes.comparison.get()?, panes.row.get()?, !event.shift_key());
    // The lists beside the chart scroll by the arrows.
    let in_list = comes_from(event, ".compare-details");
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
