//! The page's end of the worker. Replies come in the order of the requests.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use futures_channel::oneshot;
use js_sys::Uint8Array;
use lanescope_protocol::{Query, decode, encode};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::deferred::NOT_LOADED;
use crate::glue::{self, WorkerHandle};

type Reply = Result<Vec<u8>, String>;

#[derive(Clone)]
pub struct Client(Rc<Shared>);

struct Shared {
    /// Started by the first request after the last one died.
    worker: RefCell<Option<WorkerHandle>>,
    /// Each with the time at which it was asked.
    waiting: RefCell<VecDeque<(f64, oneshot::Sender<Reply>)>>,
    on_death: Box<dyn Fn()>,
}

impl Client {
    /// `on_death` runs when a worker, and all that it knew, is lost.
    pub fn new(on_death: impl Fn() + 'static) -> Self {
        let client = Self(Rc::new(Shared {
            worker: RefCell::default(),
            waiting: RefCell::default(),
            on_death: Box::new(on_death),
        }));
        client.worker();
        client
    }

    pub async fn ask<Q: Query>(&self, query: Q) -> Result<Q::Answer, String> {
        self.ask_carrying(query, None).await
    }

    /// `bytes` take the place of the query's empty column, and are moved to the worker without
    /// passing through this module's memory.
    pub async fn ask_carrying<Q: Query>(
        &self,
        query: Q,
        bytes: Option<Uint8Array>,
    ) -> Result<Q::Answer, String> {
        decode(&self.send(Q::NAME, encode(&query), bytes).await.map_err(|_| "The page was closed.")??)
    }

    fn send(&self, name: &str, body: Vec<u8>, bytes: Option<Uint8Array>) -> oneshot::Receiver<Reply> {
        let (sender, receiver) = oneshot::channel();
        self.0.waiting.borrow_mut().push_back((js_sys::Date::now(), sender));
        self.worker().post(name, body[..].into(), bytes);
        receiver
    }

    /// Has the worker load its deferred part now, and not when a request first needs it.
    pub fn prefetch(&self) -> JsFuture {
        self.worker().prefetch().into()
    }

    /// Replaces the worker if it has been on one request for this long.
    pub fn give_up_after(&self, milliseconds: f64) {
        let stuck = self
            .0
            .waiting
            .borrow()
            .front()
            .is_some_and(|(asked, _)| js_sys::Date::now() - asked > milliseconds);
        if stuck {
            self.worker().end("it took too long");
        }
    }

    fn worker(&self) -> WorkerHandle {
        self.0.worker.borrow_mut().get_or_insert_with(|| start(Rc::downgrade(&self.0))).clone()
    }
}

fn start(client: Weak<Shared>) -> WorkerHandle {
    let replied = client.clone();
    let on_reply = Closure::<dyn Fn(Option<Vec<u8>>)>::new(move |reply: Option<Vec<u8>>| {
        if let Some((_, sender)) =
            replied.upgrade().and_then(|client| client.waiting.borrow_mut().pop_front())
        {
            // The asker may have lost interest.
            let _ = sender.send(reply.ok_or_else(|| NOT_LOADED.into()));
        }
    });
    let on_death = Closure::<dyn Fn(String)>::new(move |cause| {
        let Some(client) = client.upgrade() else { return };
        client.worker.take();
        for (_, sender) in client.waiting.take() {
            let _ = sender.send(Err(format!("The analysis stopped: {cause}.")));
        }
        (client.on_death)();
    });
    WorkerHandle::new(&glue::function(on_reply), &glue::function(on_death))
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.worker.take().inspect(WorkerHandle::close);
    }
}
