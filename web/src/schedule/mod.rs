//! The Schedule view.

use leptos::prelude::*;

#[component]
pub fn ScheduleView() -> impl IntoView {
    view! { <p class="empty">"This view is not written yet."</p> }
}
