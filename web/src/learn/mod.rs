//! The Learn view.

use leptos::prelude::*;

#[component]
pub fn LearnView() -> impl IntoView {
    view! { <p class="empty">"This view is not written yet."</p> }
}
