//! Stores the open workspace, its edits and the view's state, for reloads and for Recent.

use std::time::Duration;

use lanescope_protocol::link::View;
use lanescope_protocol::wording::count;
use lanescope_workspace::Workspace;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::app::{App, Failure, Shared, effect};
use crate::glue;

const NOTE_DELAY: Duration = Duration::from_millis(500);

pub fn follow(app: App) {
    let edits = Memo::new(move |_| {
        let intake = app.intake.read();
        intake.open().filter(|_| intake.bare_example().is_none()).map(|(_, edits)| edits.clone())
    });
    Effect::new(move |given: Option<Option<Shared<Workspace>>>| {
        let (shown, workspace) = (app.shown.get()?, app.workspace.get());
        let given = given.flatten().filter(|given| *given == workspace);
        // An example whose edits are all undone has been stored with them.
        let edits = edits.get().or_else(|| glue::slot_of(&shown.workspace.0).map(|_| Default::default()))?;
        let manifest = if given.is_some() { JsValue::UNDEFINED } else { glue::to_js(&*workspace) };
        let content = workspace.document_of(shown.build).map(|document| document.content.0.as_str());
        let kept =
            JsFuture::from(glue::keep_workspace(&shown.workspace.0, manifest, glue::to_js(&edits), content));
        spawn_local(async move {
            app.report(kept.await.map_err(|error| Failure::NotStored(glue::describe(&error))))
        });
        Some(workspace)
    });

    let timer = StoredValue::new(None::<TimeoutHandle>);
    let latest = StoredValue::new(None);
    effect(move || {
        app.analysed.track();
        let (id, mut state) = (app.workspace_id()?, app.state());
        // A lesson beside it is no part of the workspace.
        if state.view == View::Learn {
            state.view = View::Explore;
        }
        if let Some(earlier) = timer.get_value().filter(|_| latest.get_value().as_ref() == Some(&id)) {
            earlier.clear();
        }
        latest.set_value(Some(id.clone()));
        let detail = untrack(|| detail(app));
        // The workspace is stored even if this is refused.
        let note = move || {
            spawn_local(async move { drop(glue::note_use(&id.0, glue::to_js(&state), &detail).await) })
        };
        timer.set_value(set_timeout_with_handle(note, NOTE_DELAY).ok());
        Some(())
    });
}

/// What tells an item of Recent from others of its name.
fn detail(app: App) -> String {
    let builds = app.builds().len() as u32;
    let function = app
        .analysed
        .get()
        .and_then(|analysed| Some(format!("{}: {}", analysed.title()?, analysed.summary()?.verdict.line())));
    let parts: Vec<String> =
        (builds > 1).then(|| count(builds, "build")).into_iter().chain(function).collect();
    parts.join(" · ")
}
