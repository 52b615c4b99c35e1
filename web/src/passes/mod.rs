//! The Passes view.

use leptos::prelude::*;

#[component]
pub fn PassesView() -> impl IntoView {
    view! { <p class="empty">"This view is not written yet."</p> }
}

/// Takes over a pasted or opened file if it is a pass log. Returns whether it did.
pub async fn open_if_log(_app: crate::app::App, _file: &web_sys::Blob) -> bool {
    false
}

#[derive(Clone, Copy, Default)]
pub struct Log;

#[component]
pub fn PassBar() -> impl IntoView {}
