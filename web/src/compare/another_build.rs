//! Asks for the build to compare the input with.

use lanescope_protocol::compare::Build;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{ClipboardEvent, File, HtmlInputElement};

use crate::app::App;
use crate::shell::file::OpenedFile;
use crate::shell::intake::dropped_file;
use crate::widgets::Dialog;

#[component]
pub(super) fn AnotherBuild() -> impl IntoView {
    let (app, open) = (App::get(), RwSignal::new(false));
    let take = move |name: &str, text: String| {
        open.try_set(false);
        let other = Build { name: name.into(), text: text.into(), is_before: true, pairing: None };
        app.compare.try_update(|state| state.other = Some(other));
    };
    let read_file = move |file: Option<File>| {
        let Some(file) = file else { return };
        spawn_local(async move {
            let reading = async { OpenedFile::new(&file).await?.text(app).await };
            match reading.await {
                Ok(text) => take(&file.name(), text.into()),
                Err(message) => drop((open.try_set(false), app.notice.try_set(Some(message)))),
            }
        });
    };
    let read_paste = move |event: ClipboardEvent| {
        event.prevent_default();
        let text = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok());
        take("the pasted build", text.unwrap_or_default());
    };
    view! {
        <button title="Compare the input with other MIR or assembly" on:click=move |_| open.set(true)>"Another build"</button>
        <span data-takes-files on:drop=move |event| read_file(dropped_file(&event))>
            <Dialog title="Compare with another build" open=open>
                <div class="compare-intake">
                    <p class="muted">"MIR, a dump or assembly. It is taken as the old side; register and block numbers need not agree."</p>
                    <input type="file" aria-label="File of the other build" on:change=move |event| read_file(event_target::<HtmlInputElement>(&event).files().and_then(|files| files.get(0))) />
                    <textarea aria-label="Text of the other build" placeholder="Or paste it here" rows="4" on:paste=read_paste on:change=move |event| take("the typed build", event_target_value(&event)) />
                    <p>
                        <button on:click=move |_| take("a copy of the input", app.editor().text())>"Use a copy of the input"</button>
                        <span class="muted">" to compare two of its functions, or to see what your edits do"</span>
                    </p>
                </div>
            </Dialog>
        </span>
    }
}
