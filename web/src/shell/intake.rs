//! Pastes, drops and chosen files.

use std::sync::Arc;

use lanescope_protocol::source::{Layout, file_name};
use lanescope_protocol::workspace::{BuildId, HasFunctions, Kind};
use lanescope_workspace::{Arrival, Cause, Document};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ClipboardEvent, DragEvent};

use super::examples;
use super::files::{self, File, Sorted};
use crate::app::workspace::hold;
use crate::app::{App, Failure};
use crate::glue;
use crate::widgets::{comes_from, is_in_text_field};

const PASTED: &str = "pasted text";

/// Files on their way from the browser.
pub enum Incoming {
    Files(Vec<File>),
    /// A drop, whose folders are still being walked.
    Dropped(JsFuture),
    /// A file among the site's examples.
    Example(&'static str),
}

impl Incoming {
    pub fn text(name: &str, text: &str) -> Self {
        Self::Files(vec![File { path: name.into(), content: glue::blob_of(&text.into()) }])
    }

    /// Also keeps the browser from opening the files itself.
    pub fn dropped(event: &DragEvent) -> Option<Self> {
        let data = event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0))?;
        event.prevent_default();
        Some(Self::Dropped(glue::dropped_files(&data).into()))
    }

    /// Also empties the input, or choosing the same file again, after editing it, would do nothing.
    pub fn chosen(event: &ev::Event) -> Option<Self> {
        let input = event_target::<web_sys::HtmlInputElement>(event);
        let files = File::list(glue::chosen_files(&input.files()?).into());
        input.set_value("");
        (!files.is_empty()).then_some(Self::Files(files))
    }

    async fn sort(self, app: App) -> Result<Sorted, Failure> {
        let files = match self {
            Self::Files(files) => files,
            Self::Dropped(walk) => File::list(walk.await.map_err(Failure::unreadable)?),
            Self::Example(name) => {
                let content = glue::fetch_blob(&format!("examples/{name}")).await;
                vec![File { path: name.into(), content: content.map_err(Failure::not_fetched("example"))? }]
            }
        };
        files::sort(app, files).await
    }
}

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
        if !comes_from(&event, "[data-takes-files]")
            && let Some(incoming) = Incoming::dropped(&event)
        {
            open(app, incoming);
        }
    });
    dragging
}

/// A paste is a new input, unless it is an edit of the user's own text or goes into a field.
fn paste(app: App, event: ClipboardEvent) {
    let Some(data) = event.clipboard_data() else { return };
    let text = data.get_data("text/plain").unwrap_or_default();
    let (editor, words) = (app.editor(), text.trim());
    // A name that was copied to search for may well be an opcode.
    let is_word =
        !words.is_empty() && !words.contains(|character: char| character.is_whitespace() || character == '/');
    let over_example = untrack(|| app.shows_example()) && words.contains('\n');
    let in_editor = editor.has_focus();
    let replaces = if in_editor {
        // One build among others keeps its place, and what the files beside it say.
        over_example || (editor.is_all_selected() && !is_word && untrack(|| app.builds().len()) <= 1)
    } else {
        !is_in_text_field(&event)
    };
    let files = data.files().map(|files| File::list(glue::chosen_files(&files).into())).unwrap_or_default();
    if !replaces || (words.is_empty() && files.is_empty()) {
        return;
    }
    event.prevent_default();
    event.stop_propagation();
    if words.is_empty() {
        return open(app, Incoming::Files(files));
    }
    start(app, async move {
        let sorted = Incoming::text(PASTED, &text).sort(app).await?;
        let is_prose = match sorted.lone() {
            Some((Kind::Other | Kind::Source, text)) if !in_editor => {
                !app.client().ask_urgently(HasFunctions, vec![text.clone()]).await?.0
            }
            _ => false,
        };
        if is_word || is_prose { Err(Failure::PasteIsNoCode) } else { arrival(app, sorted).await }
    });
}

/// Opens code, folders, archives, a pass log or a saved link. A failure leaves the page as it was.
pub fn open(app: App, incoming: Incoming) {
    start(app, async move { arrival(app, incoming.sort(app).await?).await });
}

fn start(app: App, plan: impl Future<Output = Result<Arrival, Failure>> + 'static) {
    app.notice.set(None);
    leptos::task::spawn_local(async move {
        let result = app.take_in(Cause::User, plan).await;
        // It may have called off the first thing that this page was to show.
        if result.is_err() && app.shown.get_untracked().is_none() {
            app.start(Cause::Page, examples::staying_or_first(app));
        }
        app.report(result);
    });
}

async fn arrival(app: App, sorted: Sorted) -> Result<Arrival, Failure> {
    match sorted.lone() {
        Some((Kind::Link, link)) => (app.deferred.load().await?.open_link)(app, link.clone()).await,
        _ if sorted.is_only_source() && untrack(|| app.analysed.read().is_some() && !app.shows_example()) => {
            with_sources(app, sorted.into_files())
        }
        _ => Ok(app.entering(sorted.into_workspace(app).await?)),
    }
}

/// The open workspace with these source files. They are kept even if the shown function names none of them.
fn with_sources(app: App, files: Vec<File>) -> Result<Arrival, Failure> {
    let mut arrival = app.staying()?;
    let named = untrack(|| app.charted())
        .map(|analysed| analysed.profile.source.report.files.clone())
        .unwrap_or_default();
    let is_named = |file: &File| named.iter().any(|path| file_name(path) == file_name(&file.path));
    if files.iter().any(is_named) {
        arrival.state.source.layout.take_if(|layout| *layout == Layout::Listing);
    } else if arrival.workspace.builds.len() == 1 {
        app.notice
            .set(Some(Failure::SourceNotNamed(named.iter().map(|path| file_name(path).into()).collect())));
    }
    for File { path, content } in files {
        Arc::make_mut(&mut arrival.workspace).add_source(&path, Document::new(hold(&content)));
    }
    Ok(arrival)
}

/// Takes a file for the source at `path`.
pub fn attach_as(app: App, incoming: Incoming, path: String) {
    app.start(Cause::User, async move {
        let files = incoming.sort(app).await?.into_files().into_iter().take(1);
        with_sources(app, files.map(|file| File { path: path.clone(), ..file }).collect())
    });
}

/// Adds builds to the open workspace. `then` is given the first of them, and sets the view's state.
pub fn add(app: App, incoming: Incoming, then: impl FnOnce(&mut Arrival, BuildId) + 'static) {
    app.start(Cause::User, async move {
        let sorted = incoming.sort(app).await?;
        if sorted.is_only_source() {
            return with_sources(app, sorted.into_files());
        }
        let is_link = sorted.lone().is_some_and(|(kind, _)| kind == Kind::Link);
        let mut added = sorted.into_workspace(app).await?;
        if is_link || added.builds.is_empty() {
            return Err(Failure::NothingToAdd);
        }
        let mut arrival = app.staying()?;
        let workspace = Arc::make_mut(&mut arrival.workspace);
        // Each side is one folder from now on, whatever folders it holds.
        workspace.join_folders();
        added.join_folders();
        let first = workspace.add(added);
        then(&mut arrival, first);
        Ok(arrival)
    });
}
