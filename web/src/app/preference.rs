//! Choices that belong to this browser, not to a link. Where storage is refused, they last for the visit.

use leptos::prelude::window;
use wasm_bindgen::JsValue;

pub fn get(name: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(&format!("lanescope.{name}")).ok()?
}

pub fn set(name: &str, value: &str) {
    let _ = try_set(name, value);
}

/// For the user's own work, whose loss must be reported.
pub fn try_set(name: &str, value: &str) -> Result<(), JsValue> {
    window().local_storage()?.ok_or(JsValue::NULL)?.set_item(&format!("lanescope.{name}"), value)
}
