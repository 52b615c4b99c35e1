use leptos::html;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use super::local_position;
use crate::app::preference;

/// Two panes and a handle between them, which remembers where it was left. On a narrow screen the
/// panes stack.
#[component]
pub fn Split(
    /// Names the handle for screen readers, and the preference that keeps its place.
    name: &'static str,
    /// One above the other, rather than side by side.
    #[prop(optional)]
    stacked: bool,
    /// The first pane's share at first.
    percent: u32,
    first: AnyView,
    second: AnyView,
) -> impl IntoView {
    let element = NodeRef::<html::Div>::new();
    let share = RwSignal::new(
        preference::get(name).and_then(|kept| kept.parse::<u32>().ok()).unwrap_or(percent * 10),
    );
    let set = move |per_mille: u32| {
        share.set(per_mille.clamp(100, 900));
        preference::set(name, &share.get_untracked().to_string());
    };
    let handle = |event: &PointerEvent| event_target::<web_sys::Element>(event);
    let drag = move |event: PointerEvent| {
        if let Some(whole) =
            element.get_untracked().filter(|_| handle(&event).has_pointer_capture(event.pointer_id()))
        {
            let (x, y) = local_position(&whole, &event);
            set((1000.0
                * if stacked {
                    y / f64::from(whole.client_height())
                } else {
                    x / f64::from(whole.client_width())
                }) as u32);
        }
    };
    let nudge = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => set(share.get_untracked() - 20),
        "ArrowRight" | "ArrowDown" => set(share.get_untracked() + 20),
        _ => {}
    };
    view! {
        <div class="split" class:stacked=stacked node_ref=element style=move || format!("--share:{}", share.get())>
            <div class="pane">{first}</div>
            <div
                class="handle"
                role="separator"
                tabindex="0"
                aria-label=name
                aria-orientation=if stacked { "horizontal" } else { "vertical" }
                aria-valuenow=move || share.get() / 10
                on:pointerdown=move |event| drop(handle(&event).set_pointer_capture(event.pointer_id()))
                on:pointermove=drag
                on:dblclick=move |_| set(percent * 10)
                on:keydown=nudge
            />
            <div class="pane">{second}</div>
        </div>
    }
}
