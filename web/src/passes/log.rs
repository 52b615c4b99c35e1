//! Reads the workspace's log. The file stays with the browser: the worker is fed it in chunks and keeps only figures.

use std::sync::Arc;

use futures_channel::oneshot;
use js_sys::{Date, Uint8Array};
use lanescope_protocol::link::View;
use lanescope_protocol::passes::{
    BeginLog, Contents, EndLog, ExtractDump, FeedLog, GetHistory, History, ListFunctions, LocateDump, State,
};
use lanescope_protocol::workspace::DumpId;
use lanescope_protocol::{Column, Error, Settings};
use lanescope_workspace::{Cause, ContentKey};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use super::choice::{self, Choice};
use crate::app::workspace::content;
use crate::app::{App, Failure, Fleeting, Shared, change, effect, run_latest};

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

#[derive(Clone, Copy, Default)]
pub struct Log {
    /// What the worker's figures are from, once it has any.
    indexed: Fleeting<Option<Reading>>,
    pub(super) progress: Fleeting<Progress>,
    pub(super) contents: Fleeting<Option<Shared<Contents>>>,
    /// The dump that is on its way to being shown.
    pub(super) wanted: Fleeting<Option<Choice>>,
}

/// A log as one worker is to read it.
#[derive(Clone, PartialEq)]
struct Reading {
    content: ContentKey,
    settings: Settings,
    worker_epoch: u32,
}

/// Of the log that the view's state is about, if the workspace has it.
pub(super) fn path(app: App) -> Option<String> {
    app.workspace.get().logs.get(app.passes.read().log_position()?).cloned()
}

fn reading(app: App) -> Option<Reading> {
    let content = app.workspace.get().documents.get(&path(app)?)?.content.clone();
    Some(Reading { content, settings: app.settings.get(), worker_epoch: app.worker_epoch.get() })
}

/// Whether the worker has that log, so that other dumps can be fetched.
pub(super) fn is_live(app: App) -> bool {
    app.log.indexed.with(|indexed| indexed.is_some() && *indexed == reading(app))
}

/// Reads the log when it is opened, and again for other settings or a new worker.
pub(super) fn keep_read(app: App) {
    let (log, needed) = (app.log, Memo::new(move |_| reading(app)));
    let is_read = Memo::new(move |_| is_live(app) && !matches!(log.progress.get(), Progress::Reading(_)));
    effect(move || {
        let state = app.passes.read();
        let lacks_dump = state.pass.is_none() && state.history.is_some();
        let is_wanted = app.view.get() == View::Passes || app.code.read().is_none();
        if is_read.get() && lacks_dump && is_wanted && log.wanted.read_untracked().is_none() {
            choice::show(app, Cause::Page, Choice { function: state.function, pass: None, view: None });
        }
    });
    let work = async move |reading: Reading| {
        let is_superseded = || needed.try_get_untracked().flatten().as_ref() != Some(&reading);
        if log.indexed.get_untracked().as_ref() == Some(&reading) {
            return;
        }
        let result = read(app, &reading, &is_superseded).await;
        if result.is_err() {
            log.indexed.try_set(None);
        }
        // After a worker's death, the next one reads the log from its start.
        if let (Err(failure), false) = (result, is_superseded()) {
            give_up(app, failure);
        }
    };
    run_latest(move || needed.get(), work, drop);
}

fn give_up(app: App, failure: Failure) {
    let has_dump = app.code.read_untracked().is_some();
    // A log that was too large to store leaves its chart and the dumps that were shown.
    if !(has_dump && failure == Failure::FileNotStored) {
        app.notice.set(Some(Failure::Log(failure.into())));
    }
    if !has_dump {
        // There is nothing to show, so what was open before comes back.
        let _ = window().history().and_then(|history| history.back());
    }
}

async fn read(app: App, reading: &Reading, is_superseded: &dyn Fn() -> bool) -> Result<(), Failure> {
    let (log, client, file) = (app.log, app.client(), content(&reading.content).await?);
    let is_stopped = || matches!(log.progress.get_untracked(), Progress::Stopped(_));
    log.progress.set(Progress::Reading(0));
    log.contents.set(None);
    log.indexed.set(Some(reading.clone()));
    client.ask(BeginLog { settings: reading.settings.clone(), size: file.size() }).await?;
    let (mut offset, mut refresh_at, mut feeding) = (0.0, Date::now() + FIRST_REFRESH_MS, None);
    let mut next = slice(&file, 0.0, CHUNK_BYTES);
    while offset < file.size() && !is_stopped() {
        offset += CHUNK_BYTES;
        // The browser reads one chunk ahead, and the worker has one waiting, so neither is idle.
        let chunk = bytes(std::mem::replace(&mut next, slice(&file, offset, offset + CHUNK_BYTES))).await?;
        finished(feeding.replace(feed(app, chunk))).await?;
        if is_superseded() {
            return Err(Failure::Superseded);
        }
        if !is_stopped() {
            change(log.progress, Progress::Reading((100.0 * offset / file.size()).min(99.0) as u32));
        }
        if Date::now() > refresh_at && offset < file.size() {
            refresh(app, is_superseded).await?;
            let has_results = log.contents.with_untracked(Option::is_some);
            refresh_at = Date::now() + if has_results { REFRESH_MS } else { FIRST_REFRESH_MS };
        }
    }
    finished(feeding).await?;
    if !is_stopped() {
        client.ask(EndLog).await?;
    }
    refresh(app, is_superseded).await?;
    if is_superseded() {
        return Err(Failure::Superseded);
    }
    if !is_stopped() {
        log.progress.set(Progress::Done);
    }
    Ok(())
}

type Feeding = oneshot::Receiver<Result<(), Error>>;

/// Sends a chunk without waiting for the worker to take it.
fn feed(app: App, chunk: Uint8Array) -> Feeding {
    let (client, (done, feeding)) = (app.client(), oneshot::channel());
    spawn_local(async move {
        drop(done.send(client.ask_carrying(FeedLog(Column::default()), Some(chunk)).await))
    });
    feeding
}

async fn finished(feeding: Option<Feeding>) -> Result<(), Failure> {
    let Some(feeding) = feeding else { return Ok(()) };
    Ok(feeding.await.map_err(|_| Failure::Superseded)??)
}

/// Shows what has been read. Until the reader chooses, that is the function with the highest peak.
async fn refresh(app: App, is_superseded: &dyn Fn() -> bool) -> Result<(), Failure> {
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

pub(super) async fn history(app: App, function: u32) -> Result<Arc<History>, Failure> {
    Ok(Arc::new(app.client().ask(GetHistory { function }).await?))
}

/// A pass's code, read again from the file.
pub(super) async fn dump(app: App, DumpId { function, pass }: DumpId) -> Result<String, Failure> {
    let reading = untrack(|| reading(app)).ok_or(Failure::FileNotStored)?;
    let (client, file) = (app.client(), content(&reading.content).await?);
    let (start, end) = client.ask(LocateDump { function, pass }).await?;
    let bytes = bytes(slice(&file, start.into(), end.into())).await?;
    Ok(client.ask_carrying(ExtractDump { function, pass, bytes: Column::default() }, Some(bytes)).await?)
}

/// Starts reading at once.
fn slice(file: &Blob, start: f64, end: f64) -> Result<JsFuture, JsValue> {
    Ok(file.slice_with_f64_and_f64(start, end)?.array_buffer().into())
}

async fn bytes(slice: Result<JsFuture, JsValue>) -> Result<Uint8Array, Failure> {
    let buffer = async { slice?.await }.await.map_err(Failure::unreadable)?;
    Ok(Uint8Array::new(&buffer))
}
