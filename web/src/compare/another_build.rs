//! Asks for the build to compare the shown one with.

use lanescope_protocol::compare::Other;
use lanescope_protocol::link::View;
use lanescope_protocol::workspace::BuildId;
use leptos::prelude::*;
use web_sys::ClipboardEvent;

use crate::app::{App, Fleeting};
use crate::shell::intake::{self, Incoming};
use crate::widgets::{Dialog, Select};

/// A longer list is for the table of kernels.
const MOST_LISTED: usize = 200;

fn old_side(build: BuildId) -> Option<Other> {
    Some(Other { build, is_before: true, pairing: None })
}

#[component]
pub(super) fn AnotherBuild() -> impl IntoView {
    let (app, open) = (App::get(), Fleeting::new(false));
    let take = move |incoming: Option<Incoming>| {
        let Some(incoming) = incoming else { return };
        open.set(false);
        intake::add(app, incoming, |arrival, first| {
            if arrival.workspace.builds.last().is_some_and(|last| last.id == first) {
                arrival.state.compare.other = old_side(first);
            } else {
                arrival.state.view = View::Kernels;
            }
        });
    };
    let take_draft =
        move |_| take(Some(Incoming::text("the typed build", &std::mem::take(&mut *app.draft.write()))));
    // A paste into an empty box is the whole build. Any other is an edit of the draft.
    let take_paste = move |event: ClipboardEvent| {
        let text = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok());
        if let Some(text) =
            text.filter(|text| app.draft.read_untracked().is_empty() && !text.trim().is_empty())
        {
            event.prevent_default();
            take(Some(Incoming::text("the pasted build", &text)));
        }
    };
    let others = Memo::new(move |_| {
        let (builds, shown) = (app.builds(), app.build.get());
        let others = builds.iter().filter(|build| build.id != shown).take(MOST_LISTED);
        let titles = others.map(|build| (Some(build.id), build.title(true)));
        [(None, "A build that is open…".to_owned())].into_iter().chain(titles).collect::<Vec<_>>()
    });
    let choose = move |build: Option<BuildId>| {
        open.set(false);
        app.compare.update(|state| state.other = build.and_then(old_side));
    };
    view! {
        <button title="Compare the input with other MIR or assembly" on:click=move |_| open.set(true)>"Another build"</button>
        <span data-takes-files on:drop=move |event| take(Incoming::dropped(&event))>
            <Dialog title="Compare with another build" open=open>
                <div class="compare-intake">
                    <p class="muted">"MIR, a dump or assembly. It is taken as the old side; register and block numbers need not agree."</p>
                    <Show when=move || { others.read().len() > 1 }>
                        <Select label="A build that is open" options=others value=Signal::stored(None) on_change=choose />
                    </Show>
                    <input type="file" multiple aria-label="File of the other build" on:change=move |event| take(Incoming::chosen(&event)) />
                    <textarea
                        aria-label="Text of the other build"
                        placeholder="Or paste it here"
                        rows="4"
                        prop:value=app.draft
                        on:paste=take_paste
                        on:input=move |event| app.draft.set(event_target_value(&event))
                    />
                    <p>
                        <button class="primary" hidden=move || app.draft.read().trim().is_empty() on:click=take_draft>"Compare with this text"</button>
                        " "
                        <button on:click=move |_| take(Some(Incoming::text("a copy of the input", &app.editor().text())))>"Use a copy of the input"</button>
                        <span class="muted">" to compare two of its functions, or to see what your edits do"</span>
                    </p>
                </div>
            </Dialog>
        </span>
    }
}
