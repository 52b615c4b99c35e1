//! The Compare view.

use leptos::prelude::*;

#[component]
pub fn CompareView() -> impl IntoView {
    view! { <p class="empty">"This view is not written yet."</p> }
}
