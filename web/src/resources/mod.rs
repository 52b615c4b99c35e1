//! The Resources view.

use leptos::prelude::*;

#[component]
pub fn ResourcesView() -> impl IntoView {
    view! { <p class="empty">"This view is not written yet."</p> }
}
