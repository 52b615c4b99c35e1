//! The page's end of a worker. Replies come in the order of the requests.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::time::Duration;

use futures_channel::oneshot;
use js_sys::{Date, Uint8Array};
use lanescope_protocol::{Error, Query, Worker, WorkerError, decode, encode};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use crate::glue::{self, WorkerHandle};

/// A worker that has spent this long on one request, while the user wants something else, is stuck or wasting its time.
const PATIENCE_MS: f64 = 8_000.0;
/// A worker that dies is replaced, but a request that has killed this many is not sent again.
const MOST_ATTEMPTS: usize = 3;

/// The encoded answer, and the files that came with it.
type Reply = Result<(Vec<u8>, Vec<Blob>), WorkerError>;

/// A query's name and its encoding.
type Question = (&'static str, Vec<u8>);

#[derive(Clone)]
pub struct Client(Rc<Shared>);

thread_local! {
    /// It keeps nothing, so every app shares it, and its death costs only what it was asked.
    static CODEC: Client = Client::of(Worker::Codec, Box::new(|| {}));
}

struct Shared {
    kind: Worker,
    /// Started by the first request after the last one died.
    worker: RefCell<Option<WorkerHandle>>,
    waiting: RefCell<VecDeque<(Question, oneshot::Sender<Reply>)>>,
    /// When the worker turned to the first of those.
    busy_since: Cell<f64>,
    /// What each worker was doing when it died.
    fatal: RefCell<Vec<Question>>,
    on_death: Box<dyn Fn()>,
}

impl Client {
    /// `on_death` runs when a worker, and all that it knew, is lost.
    pub fn new(on_death: impl Fn() + 'static) -> Self {
        Self::of(Worker::Engine, Box::new(on_death))
    }

    fn of(kind: Worker, on_death: Box<dyn Fn()>) -> Self {
        let client = Self(Rc::new(Shared {
            kind,
            worker: RefCell::default(),
            waiting: RefCell::default(),
            busy_since: Cell::default(),
            fatal: RefCell::default(),
            on_death,
        }));
        client.worker();
        client
    }

    fn answering(&self, kind: Worker) -> Self {
        if kind == self.0.kind { self.clone() } else { CODEC.with(Self::clone) }
    }

    pub async fn ask<Q: Query>(&self, query: Q) -> Result<Q::Answer, Error> {
        self.ask_carrying(query, None).await
    }

    /// `bytes` take the place of the query's empty column, and are moved to the worker without
    /// passing through this module's memory.
    pub async fn ask_carrying<Q: Query>(
        &self,
        query: Q,
        bytes: Option<Uint8Array>,
    ) -> Result<Q::Answer, Error> {
        decode(&self.answering(Q::WORKER).send((Q::NAME, encode(&query)), bytes, Vec::new()).await?.0)
    }

    /// The worker reads `files` for itself, and may answer with others.
    pub async fn ask_about<Q: Query>(
        &self,
        query: Q,
        files: Vec<Blob>,
    ) -> Result<(Q::Answer, Vec<Blob>), Error> {
        let (answer, files) = self.answering(Q::WORKER).send((Q::NAME, encode(&query)), None, files).await?;
        Ok((decode::<Result<_, Error>>(&answer)?, files))
    }

    /// For what the user is waiting on. Work in its way gets only so long, and if that costs the
    /// worker, the next one is asked.
    pub async fn ask_urgently<Q: Query>(
        &self,
        query: Q,
        files: Vec<Blob>,
    ) -> Result<(Q::Answer, Vec<Blob>), Error> {
        let client = self.answering(Q::WORKER);
        let ask = || {
            client.replace_if_stuck();
            client.send((Q::NAME, encode(&query)), None, files.clone())
        };
        let (answer, files) = match ask().await {
            Err(_) => ask().await?,
            reply => reply?,
        };
        Ok((decode::<Result<_, Error>>(&answer)?, files))
    }

    async fn send(&self, question: Question, bytes: Option<Uint8Array>, files: Vec<Blob>) -> Reply {
        if self.0.kind == Worker::Codec {
            // Nothing asks it again but the user.
            self.reset_failures();
        }
        if self.0.fatal.borrow().iter().filter(|fatal| **fatal == question).count() >= MOST_ATTEMPTS {
            return Err(WorkerError::KeepsDying);
        }
        if self.0.waiting.borrow().is_empty() {
            self.0.busy_since.set(Date::now());
        }
        let (sender, receiver) = oneshot::channel();
        let (name, body) = (question.0, question.1[..].into());
        self.0.waiting.borrow_mut().push_back((question, sender));
        self.worker().post(name, body, bytes, files);
        receiver.await.map_err(|_| WorkerError::Died { cause: "the page was closed".into() })?
    }

    /// Lets every request be tried again, now that the input is another.
    pub fn reset_failures(&self) {
        self.0.fatal.take();
    }

    /// Replaces the worker if it does not finish its present request in time.
    pub fn replace_if_stuck(&self) {
        if self.0.waiting.borrow().is_empty() {
            return;
        }
        let (client, since) = (Rc::downgrade(&self.0), self.0.busy_since.get());
        let give_up = move || {
            let is_stuck =
                |client: &Rc<Shared>| client.busy_since.get() == since && !client.waiting.borrow().is_empty();
            if let Some(client) = client.upgrade().filter(is_stuck) {
                Self(client).worker().end("it took too long");
            }
        };
        leptos::prelude::set_timeout(
            give_up,
            Duration::from_millis((since + PATIENCE_MS - Date::now()) as u64),
        );
    }

    fn worker(&self) -> WorkerHandle {
        self.0.worker.borrow_mut().get_or_insert_with(|| start(self.0.kind, Rc::downgrade(&self.0))).clone()
    }
}

fn start(kind: Worker, client: Weak<Shared>) -> WorkerHandle {
    let replied = client.clone();
    let on_reply = Closure::<dyn Fn(Vec<u8>, Vec<Blob>)>::new(move |reply, files| {
        let Some(client) = replied.upgrade() else { return };
        client.busy_since.set(Date::now());
        let answered = client.waiting.borrow_mut().pop_front();
        if let Some((_, sender)) = answered {
            // The asker may have lost interest.
            let _ = sender.send(Ok((reply, files)));
        }
    });
    let on_death = Closure::<dyn Fn(String)>::new(move |cause: String| {
        let Some(client) = client.upgrade() else { return };
        client.worker.take();
        let waiting = client.waiting.take();
        client.fatal.borrow_mut().extend(waiting.front().map(|(question, _)| question.clone()));
        for (_, sender) in waiting {
            let _ = sender.send(Err(WorkerError::Died { cause: cause.clone() }));
        }
        (client.on_death)();
    });
    glue::start_worker(kind == Worker::Codec, &glue::function(on_reply), &glue::function(on_death))
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.worker.take().inspect(WorkerHandle::close);
    }
}
