use lanescope_protocol::link::View;
use leptos::prelude::*;

use super::{choice, log};
use crate::app::App;
use crate::widgets::{is_plain, on_key};

/// Runs the log for as long as the page lives, and steps through its passes from any other view.
#[component]
pub fn PassBar() -> impl IntoView {
    let app = App::get();
    log::keep_read(app);
    on_key(move |event| {
        let is_step =
            is_plain(event) && matches!(event.key().as_str(), "," | ".") && app.view.get() != View::Learn;
        is_step.then(|| choice::step(app, event.key() == "."))
    });

    let caption = Memo::new(move |_| {
        let pass = choice::chosen(app).filter(|_| !matches!(app.view.get(), View::Passes | View::Learn))?;
        let history = app.passes.get().history?;
        let place = format!("pass {} of {}", pass + 1, history.passes.len());
        let remark = if app.is_edited(app.build.get()) {
            "edited: the figures are no longer the pass's"
        } else {
            history.remark(pass)
        };
        Some([history.label(pass).to_owned(), place, remark.into()])
    });
    let part = move |index: usize| move || caption.get().map(|parts| parts[index].clone());
    view! {
        <Show when=move || caption.with(Option::is_some)>
            <div class="bar passes-bar" role="group" aria-label="Pass">
                <Steps />
                <strong class="code">{part(0)}</strong>
                <span class="muted">{part(1)}</span>
                <span>{part(2)}</span>
            </div>
        </Show>
    }
}

#[component]
pub(super) fn Steps() -> impl IntoView {
    let app = App::get();
    let button = move |(forwards, label, sign): (bool, &'static str, &'static str)| {
        view! {
            <button aria-label=label title=label disabled=move || choice::neighbour(app, forwards).is_none() on:click=move |_| choice::step(app, forwards)>
                {sign}
            </button>
        }
    };
    [(false, "Previous pass with a change (,)", "‹"), (true, "Next pass with a change (.)", "›")].map(button)
}
