//! The view's keys. `shell/help.rs` lists them for the user.

use lanescope_interact::{next_stop, peaks};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::Explore;
use crate::app::{Analysed, change};
use crate::widgets::{comes_from, is_plain, on_key};

pub(super) fn listen(explore: Explore) {
    on_key(move |event| {
        if event.key() == "Escape" && explore.app.editor().has_focus() && !event.default_prevented() {
            focus("[data-testid=charts]");
        }
        is_plain(event).then(|| press(explore, &*explore.app.charted()?, event))?
    });
}

fn focus(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        let _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

/// `None` where the key means nothing just now.
fn press(explore: Explore, analysed: &Analysed, event: &KeyboardEvent) -> Option<()> {
    let (app, profile) = (explore.app, &analysed.profile);
    let (viewport, point, forwards) = (app.viewport(), explore.point.get()?, !event.shift_key());
    let stride = if event.shift_key() { 10 } else { 1 };
    let within = |selector| comes_from(event, selector);
    match event.key().to_ascii_lowercase().as_str() {
        "f" => {
            let of_value = |value| {
                let segments = profile.segments_of(value);
                (segments[0].start / 2, segments[segments.len() - 1].end.div_ceil(2))
            };
            let (first, end) = app
                .range
                .get()
                .or(explore.selected.get().map(of_value))
                .unwrap_or((point.saturating_sub(15), point + 16));
            app.show(viewport.framing(first..end));
        }
        "arrowleft" => app.go_to_point(point.saturating_sub(stride)),
        "arrowright" => app.go_to_point((point + stride).min(profile.points.len() as u32 - 1)),
        "p" => app.go_to_point(next_stop(&peaks(analysed.curves.of(analysed.focus())), point, forwards)?),
        "n" => {
            let stops: Vec<u32> =
                profile.touches_of(explore.selected.get()?).iter().map(|touch| touch.point).collect();
            app.go_to_point(next_stop(&stops, point, forwards)?);
        }
        // The inspector's lists scroll by these.
        key @ ("arrowup" | "arrowdown") if !within(".inspector") => {
            let value = explore.rows.get()?.1.neighbour(explore.selected.get(), key == "arrowdown")?;
            app.selection.set(Some(profile.selection(value).id()));
        }
        "enter" if !within("button,a,summary") => explore.toggle_lanes(explore.selected.get()?),
        "[" => {
            app.range.update(|range| *range = Some((point, range.map_or(0, |range| range.1).max(point + 1))))
        }
        "]" => app
            .range
            .update(|range| *range = Some((range.map_or(point, |range| range.0.min(point)), point + 1))),
        "l" => app.explore.update(|state| state.filter.live_at_cursor ^= true),
        "/" => focus("[data-testid=search]"),
        "escape" if !within("[popover],[popovertarget]") => {
            change(app.range, None);
            change(app.selection, None);
        }
        // Zooming holds still the point under the pointer, or else the cursor.
        key => app.show(viewport.after_key(key, app.hover.get().unwrap_or(point))?),
    }
    Some(())
}
