//! The open log. The file stays with the browser: the worker is fed it in chunks and keeps only figures.

use std::sync::Arc;

use futures_channel::oneshot;
use js_sys::{Date, Uint8Array};
use lanescope_protocol::compare::Build;
use lanescope_protocol::link::{View, ViewState};
use lanescope_protocol::passes::{
    BeginLog, Contents, EndLog, ExtractDump, FeedLog, GetHistory, History, ListFunctions, LocateDump, State,
};
use lanescope_protocol::{Column, Settings};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use super::choice::Choice;
use crate::app::{App, Shared, change, run_latest};
use crate::glue;
use crate::shell::intake::fresh_state;

const CHUNK_BYTES: f64 = (4 << 20) as f64;
/// When the first results are shown, and how often after that: drawing them slows the reading.
const FIRST_REFRESH_MS: f64 = 250.0;
const REFRESH_MS: f64 = 1000.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Progress {
    #[default]
    Done,
    /// Both with the percentage that has been read.
    Reading(u32),
    Stopped(u32),
}

#[derive(Clone, Copy)]
pub struct Log {
    file: StoredValue<Option<Blob>, LocalStorage>,
    /// As in [`State::log`]. Zero while the worker has no log.
    id: RwSignal<u32>,
    /// Rises to end the reading that is under way.
    ticket: StoredValue<u32>,
    /// What the worker's figures were made with: the log, the settings, and which worker it was.
    read_with: StoredValue<Option<Reading>>,
    pub(super) progress: RwSignal<Progress>,
    pub(super) contents: RwSignal<Option<Shared<Contents>>>,
    /// The dump that is on its way to becoming the input.
    pub(super) wanted: RwSignal<Option<Choice>>,
    /// The dump before the one that is the input.
    pub(super) previous: RwSignal<Option<Build>>,
}

type Reading = (u32, Settings, u32);

impl Default for Log {
    fn default() -> Self {
        Self {
            file: StoredValue::new_local(None),
            id: RwSignal::default(),
            ticket: StoredValue::default(),
            read_with: StoredValue::default(),
            progress: RwSignal::default(),
            contents: RwSignal::default(),
            wanted: RwSignal::default(),
            previous: RwSignal::default(),
        }
    }
}

pub fn open(app: App, file: Blob) {
    let id = 1 + (js_sys::Math::random() * 1e9) as u32;
    app.log.file.set_value(Some(file));
    app.log.id.set(id);
    app.log.wanted.set(None);
    app.log.contents.set(None);
    app.log.progress.set(Progress::Reading(0));
    app.restore(ViewState {
        view: View::Passes,
        passes: State { log: id, ..State::default() },
        ..fresh_state(app)
    });
}

/// Whether the app's state is about the log that is open, so that other dumps can be fetched.
pub(super) fn is_live(app: App) -> bool {
    app.passes.with(|state| state.log != 0 && state.log == app.log.id.get())
}

fn reading(app: App) -> Reading {
    (app.log.id.get(), app.settings.get(), app.restarts.get())
}

/// Reads the log when it is opened, and again for other settings or a new worker.
pub(super) fn keep_read(app: App) {
    let log = app.log;
    let needed = Memo::new(move |_| is_live(app).then(|| reading(app)));
    let request = move || {
        log.ticket.update_value(|ticket| *ticket += 1);
        needed.get().filter(|needed| log.read_with.with_value(|done| done.as_ref() != Some(needed)))
    };
    run_latest(
        request,
        async move |reading: Reading| {
            log.read_with.set_value(None);
            if let Err(message) = read(app, &reading).await
                // After a worker's death, the next one reads the log from its start.
                && (log.id.get_untracked(), app.restarts.get_untracked()) == (reading.0, reading.2)
            {
                log.id.set(0);
                log.progress.set(Progress::Done);
                app.notice.set(Some(format!("The log could not be read: {message}")));
            }
        },
        drop,
    );
}

async fn read(app: App, reading: &Reading) -> Result<(), String> {
    let (log, client, ticket) = (app.log, app.client(), app.log.ticket.get_value());
    let file = log.file.get_value().ok_or("it is no longer open")?;
    let is_superseded = || log.ticket.try_get_value() != Some(ticket);
    let is_stopped = || matches!(log.progress.get_untracked(), Progress::Stopped(_));
    log.progress.set(Progress::Reading(0));
    client.ask(BeginLog { settings: reading.1.clone(), size: file.size() }).await?;
    let (mut offset, mut refresh_at, mut feeding) = (0.0, Date::now() + FIRST_REFRESH_MS, None);
    let mut next = slice(&file, 0.0, CHUNK_BYTES);
    while offset < file.size() && !is_stopped() {
        offset += CHUNK_BYTES;
        // The browser reads one chunk ahead, and the worker has one waiting, so neither is idle.
        let chunk = bytes(std::mem::replace(&mut next, slice(&file, offset, offset + CHUNK_BYTES))).await?;
        finished(feeding.replace(feed(app, chunk))).await?;
        if is_superseded() {
            return Ok(());
        }
        if !is_stopped() {
            change(log.progress, Progress::Reading((100.0 * offset / file.size()).min(99.0) as u32));
        }
        if Date::now() > refresh_at && offset < file.size() {
            refresh(app, &is_superseded).await?;
            let has_results = log.contents.with_untracked(Option::is_some);
            refresh_at = Date::now() + if has_results { REFRESH_MS } else { FIRST_REFRESH_MS };
        }
    }
    finished(feeding).await?;
    if !is_stopped() {
        client.ask(EndLog).await?;
    }
    refresh(app, &is_superseded).await?;
    if !is_superseded() {
        log.read_with.set_value(Some(reading.clone()));
        change(log.progress, if is_stopped() { log.progress.get_untracked() } else { Progress::Done });
        let state = app.passes.get_untracked();
        if state.pass.is_none() && state.history.is_some() && log.wanted.get_untracked().is_none() {
            log.wanted.set(Some(Choice { function: state.function, pass: None, view: None }));
        }
    }
    Ok(())
}

type Feeding = oneshot::Receiver<Result<(), lanescope_protocol::Error>>;

/// Sends a chunk without waiting for the worker to take it.
fn feed(app: App, chunk: Uint8Array) -> Feeding {
    let (client, (done, feeding)) = (app.client(), oneshot::channel());
    spawn_local(async move {
        drop(done.send(client.ask_carrying(FeedLog(Column::default()), Some(chunk)).await))
    });
    feeding
}

async fn finished(feeding: Option<Feeding>) -> Result<(), String> {
    let Some(feeding) = feeding else { return Ok(()) };
    Ok(feeding.await.map_err(|_| "the page was closed")??)
}

/// Shows what has been read. Until the reader chooses, that is the function with the highest peak.
async fn refresh(app: App, is_superseded: &dyn Fn() -> bool) -> Result<(), String> {
    let contents = app.client().ask(ListFunctions).await?;
    let chosen = || app.passes.try_with_untracked(|state| state.pass.map(|_| state.function)).flatten();
    let highest = contents.functions.iter().rev().max_by_key(|function| function.peak_vector);
    let Some(function) = chosen().or(highest.map(|function| function.id)) else { return Ok(()) };
    let Ok(history) = history(app, function).await else { return Ok(()) };
    if !is_superseded() && chosen().is_none_or(|chosen| chosen == function) {
        app.log.contents.set(Some(Shared::new(contents)));
        change(app.passes, State { history: Some(history), function, ..app.passes.get_untracked() });
    }
    Ok(())
}

pub(super) async fn history(app: App, function: u32) -> Result<Arc<History>, String> {
    Ok(Arc::new(app.client().ask(GetHistory { function }).await?))
}

/// A pass's code, read again from the file.
pub(super) async fn dump(app: App, function: u32, pass: u32) -> Result<String, String> {
    let (client, file) = (app.client(), app.log.file.get_value().ok_or("the log is no longer open")?);
    let (start, end) = client.ask(LocateDump { function, pass }).await?;
    let bytes = bytes(slice(&file, start.into(), end.into())).await?;
    Ok(client.ask_carrying(ExtractDump { function, pass, bytes: Column::default() }, Some(bytes)).await?)
}

/// Starts reading at once.
fn slice(file: &Blob, start: f64, end: f64) -> Result<JsFuture, JsValue> {
    Ok(file.slice_with_f64_and_f64(start, end)?.array_buffer().into())
}

async fn bytes(slice: Result<JsFuture, JsValue>) -> Result<Uint8Array, String> {
    let buffer = async { slice?.await }.await.map_err(|error| glue::describe(&error))?;
    Ok(Uint8Array::new(&buffer))
}
