//! The frame round every view: toolbar, verdict, messages, and the ways in and out.

mod document;
mod examples;
pub mod export;
mod files;
pub mod get_input;
pub mod help;
mod history;
pub mod intake;
mod keeping;
pub mod links;
mod open;
pub mod recent;
pub mod resume;
pub mod share;
mod toolbar;
mod verdict;

use lanescope_protocol::learn::Mode;
use lanescope_protocol::link::View;
use leptos::prelude::*;

pub use open::{AddFolder, ChooseSource};
pub use toolbar::ProcessorPicker;
pub use verdict::{Drawn, Verdict};

use crate::app::{App, Theme};
use crate::explore::ExploreView;

#[component]
pub fn Shell() -> impl IntoView {
    Theme::provide();
    let app = App::provide();
    provide_context(Drawn::default());
    app.deferred.prefetch(app);
    history::follow(app);
    keeping::follow(app);
    let dragging = intake::listen(app);
    let mode = Memo::new(move |_| app.lesson().map(|lesson| lesson.mode));
    view! {
        <div
            class="shell"
            class:dragging=dragging
            class:in-lesson=move || mode.get().is_some()
            class:present=move || mode.get() == Some(Mode::Present)
            class:embed=move || mode.get() == Some(Mode::Embed)
        >
            <toolbar::Toolbar />
            <main>
                <Notice />
                <examples::Introduction />
                {move || app.progress.get().map(|text| view! { <p class="opening" role="status">{text}</p> })}
                <Show when=move || app.view.get() != View::Learn>
                    <Verdict><document::DocumentName /></Verdict>
                </Show>
                {move || app.deferred.loaded().map(|part| untrack(part.pass_bar))}
                <CurrentView />
            </main>
        </div>
    }
}

/// The view that the nearest app has chosen.
#[component]
pub fn CurrentView() -> impl IntoView {
    let app = App::get();
    let current = move || match app.view.get() {
        View::Explore => view! { <ExploreView /> }.into_any(),
        view => app.deferred.show(|part| (part.view)(view)),
    };
    view! { <div class="view">{current}</div> }
}

#[component]
fn Notice() -> impl IntoView {
    let notice = App::get().notice;
    move || {
        let message = notice.get()?.to_string();
        Some(view! {
            <div class="notice" role="alert">
                <p>{message}</p>
                <button class="icon" aria-label="Dismiss" on:click=move |_| notice.set(None)>"✕"</button>
            </div>
        })
    }
}
