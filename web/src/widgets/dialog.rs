use leptos::html;
use leptos::prelude::*;

use crate::app::effect;

/// A modal dialog. Escape, its button or a click outside closes it.
#[component]
pub fn Dialog(title: &'static str, open: RwSignal<bool>, children: ChildrenFn) -> impl IntoView {
    let element = NodeRef::<html::Dialog>::new();
    effect(move || match (element.get(), open.get()) {
        (Some(dialog), true) => drop(dialog.show_modal()),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    // The dialog's children cover it, so only a click on the backdrop has the dialog as its target.
    let close_outside = move |event: web_sys::MouseEvent| {
        if event_target::<web_sys::Element>(&event).tag_name() == "DIALOG" {
            open.set(false);
        }
    };
    view! {
        <dialog node_ref=element aria-label=title on:close=move |_| open.set(false) on:click=close_outside>
            <header>
                <h2>{title}</h2>
                <button class="icon" aria-label="Close" on:click=move |_| open.set(false)>"✕"</button>
            </header>
            <div class="content">{move || open.get().then(|| children())}</div>
        </dialog>
    }
}

/// A button that drops a list of buttons. The browser closes the list, and so does any choice.
#[component]
pub fn Menu(label: &'static str, children: Children) -> impl IntoView {
    let (list, id) = (NodeRef::<html::Div>::new(), format!("menu-{label}"));
    let place = move |event: web_sys::MouseEvent| {
        let button = event_target::<web_sys::Element>(&event).get_bounding_client_rect();
        let style = format!("top:{}px;--edge:{}px", button.bottom() + 4.0, button.right());
        list.get_untracked().map(|list| list.set_attribute("style", &style));
    };
    view! {
        <button class="drops" popovertarget=id.clone() on:click=place>{label}</button>
        <div class="menu" id=id popover="auto" node_ref=list on:click=move |_| drop(list.get_untracked().map(|list| list.hide_popover()))>
            {children()}
        </div>
    }
}
