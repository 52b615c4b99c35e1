//! The ways that an input arrives: paste, drop, file, example and link.

use js_sys::JsString;
use lanescope_protocol::explore;
use lanescope_protocol::link::{self, Document, Input, View, ViewState};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, ClipboardEvent, DragEvent, File};

use super::file::OpenedFile;
use crate::app::App;
use crate::glue;
use crate::widgets::{comes_from, is_in_text_field};

/// Enough of a text's start to tell that it is a link.
const LINK_HEAD: u32 = 512;

/// Takes pastes and drops anywhere on the page. The signal is true while a file is held over it.
pub fn listen(app: App) -> RwSignal<bool> {
    // In the capture phase, to come before the editor.
    let on_paste = glue::function(Closure::<dyn Fn(ClipboardEvent)>::new(move |event| paste(app, event)));
    let _ = window().add_event_listener_with_callback_and_bool("paste", &on_paste, true);

    let dragging = RwSignal::new(false);
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    window_event_listener(ev::dragover, move |event| {
        if has_files(&event) {
            event.prevent_default();
            crate::app::change(dragging, true);
        }
    });
    window_event_listener(ev::dragleave, move |event| {
        dragging.set(event.related_target().is_some() && dragging.get_untracked())
    });
    window_event_listener(ev::drop, move |event| {
        dragging.set(false);
        if let Some(file) = dropped_file(&event).filter(|_| !comes_from(&event, "[data-takes-files]")) {
            spawn_local(open(app, file.into()));
        }
    });
    dragging
}

/// Also keeps the browser from opening the file itself.
pub fn dropped_file(event: &DragEvent) -> Option<File> {
    event.data_transfer()?.files()?.get(0).inspect(|_| event.prevent_default())
}

/// A paste is a new input, unless it is an edit of the user's own text or goes into a field.
fn paste(app: App, event: ClipboardEvent) {
    let Some(data) = event.clipboard_data() else { return };
    let text = data.get_data("text/plain").unwrap_or_default();
    let editor = app.editor();
    let over_example = app.example.with_untracked(Option::is_some) && text.trim().contains('\n');
    let replaces =
        if editor.has_focus() { over_example || editor.is_all_selected() } else { !is_in_text_field(&event) };
    let file = data.files().and_then(|files| files.get(0)).map(Blob::from);
    let pasted = if text.trim().is_empty() {
        file
    } else {
        Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into())).ok()
    };
    if let Some(pasted) = pasted.filter(|_| replaces) {
        event.prevent_default();
        event.stop_propagation();
        spawn_local(open(app, pasted));
    }
}

/// Opens a file or a paste: code, a pass log, or a saved link. A failure leaves the page as it was.
pub async fn open(app: App, file: Blob) {
    app.notice.set(None);
    let is_latest = begin(app);
    let opening = async {
        let file = OpenedFile::new(&file).await?;
        if file.is_log(app).await {
            if is_latest() {
                crate::passes::open_log(app, file.plain);
            }
            return Ok(());
        }
        let text = file.text(app).await?;
        if link::is_link(&String::from(text.substring(0, LINK_HEAD))) {
            let document = app.deferred.read_link(app, text.into()).await?;
            return if is_latest() { open_document(app, document).await } else { Ok(()) };
        }
        if is_latest() {
            app.load(&text, None, fresh_state(app));
        }
        Ok(())
    };
    if let Err(message) = opening.await
        && is_latest()
    {
        app.notice.set(Some(message));
    }
}

/// Returns a test of whether nothing else has been asked for or shown since.
fn begin(app: App) -> impl Fn() -> bool {
    app.intakes.update_value(|intakes| *intakes += 1);
    let now = move || (app.intakes.get_value(), app.loads.get_untracked());
    let then = now();
    move || now() == then
}

/// A new input keeps the view and how it is drawn, but nothing that was about the old input. The
/// processor goes too: it would silently override the new input's own.
pub fn fresh_state(app: App) -> ViewState {
    let explore::State { stacking, order, llvm, .. } = app.explore.get_untracked();
    let view = Some(app.view.get_untracked()).filter(|view| !matches!(view, View::Passes | View::Learn));
    ViewState {
        view: view.unwrap_or_default(),
        explore: explore::State { stacking, order, llvm, ..Default::default() },
        ..ViewState::default()
    }
}

pub async fn open_document(app: App, document: Document) -> Result<(), String> {
    let is_latest = begin(app);
    let (text, example) = text_of(document.input).await?;
    if is_latest() {
        app.load(&text, example, document.state);
    }
    Ok(())
}

/// With the id of the example that it is.
pub async fn text_of(input: Input) -> Result<(JsString, Option<String>), String> {
    match input {
        Input::Text(text) => Ok((text.into(), None)),
        Input::Example(id) => Ok((example_text(&id).await?, Some(id))),
    }
}

async fn example_text(id: &str) -> Result<JsString, String> {
    if !is_plain_id(id) {
        return Err("This link names an example that does not exist.".into());
    }
    let fetched = glue::fetch_text(&format!("examples/{id}.txt")).await;
    fetched.map_err(|error| format!("The example could not be loaded ({}).", glue::describe(&error)))
}

/// Whether an id from a link can name only a file in its own folder.
pub fn is_plain_id(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}
