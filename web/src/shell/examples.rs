use lanescope_protocol::link::{Document, Input};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::intake;
use crate::app::App;
use crate::widgets::Menu;

/// What the first visit shows.
pub const FIRST: &str = "attention";

/// Each example's id, which names its file and appears in links, with its title and description.
const EXAMPLES: [(&str, &str, &str); 1] =
    [(FIRST, "Attention that spills", "Triton on gfx942, before scheduling")];

#[component]
pub fn ExamplesMenu() -> impl IntoView {
    let app = App::get();
    let item = move |(id, title, description): (&'static str, &'static str, &'static str)| {
        let open = move |_| {
            spawn_local(async move {
                let document = Document { input: Input::Example(id.into()), state: intake::fresh_state(app) };
                app.notice.set(intake::open_document(app, document).await.err());
            });
        };
        view! { <button on:click=open>{title}<small>{description}</small></button> }
    };
    view! { <Menu label="Examples">{EXAMPLES.map(item)}</Menu> }
}
