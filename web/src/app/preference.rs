//! Choices that belong to this browser, not to a link. Where storage is refused, they last for the visit.

use leptos::prelude::window;

pub fn get(name: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(&format!("lanescope.{name}")).ok()?
}

pub fn set(name: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        let _ = storage.set_item(&format!("lanescope.{name}"), value);
    }
}
