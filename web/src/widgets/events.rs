//! Where an event comes from, and the keys of a view.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent};

const TEXT_FIELDS: &str = "input:not([type=file],[type=checkbox]),textarea,dialog,.cm-editor";

pub fn comes_from(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
}

pub fn is_in_text_field(event: &Event) -> bool {
    comes_from(event, TEXT_FIELDS)
}

/// Whether an event comes from somewhere that takes text or arrow keys for itself.
pub fn is_typing(event: &Event) -> bool {
    is_in_text_field(event) || comes_from(event, "select,[role=separator]")
}

/// Whether the key is pressed alone or with Shift, and is not being typed into something.
pub fn is_plain(event: &KeyboardEvent) -> bool {
    !(is_typing(event) || event.ctrl_key() || event.meta_key() || event.alt_key())
}

/// Hears every key for as long as the calling component lives. `press` gives `None` where the key
/// means nothing just now, which leaves it to the browser.
pub fn on_key(press: impl Fn(&KeyboardEvent) -> Option<()> + 'static) {
    let listener = window_event_listener(ev::keydown, move |event| {
        if untrack(|| press(&event)).is_some() {
            event.prevent_default();
        }
    });
    on_cleanup(move || listener.remove());
}
