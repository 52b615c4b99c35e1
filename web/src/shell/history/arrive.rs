//! What to show when the browser comes to an entry: by a link, a reload, back or forward.

use std::sync::Arc;

use js_sys::JsString;
use lanescope_protocol::compare::Build;
use lanescope_protocol::learn;
use lanescope_protocol::link::{self, Document, Input, View, ViewState};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::{Entry, History, new_key};
use crate::deferred::NOT_LOADED;
use crate::glue;
use crate::shell::{examples, intake};

impl History {
    /// Shows what the browser's current entry stands for: a state that was left, a link, or nothing yet.
    pub(super) async fn arrive(self) {
        let app = self.app;
        app.client().hurry();
        self.write_is_due.set_value(false);
        self.is_unread.set_value(false);
        self.arriving.set(true);
        self.arrivals.update_value(|arrivals| *arrivals += 1);
        let (arrival, loads) = (self.arrivals.get_value(), app.loads.get_untracked());
        let destination = self.destination().await;
        // While that was fetched, the browser may have moved on, or the user may have opened something.
        if arrival != self.arrivals.get_value() {
            return;
        }
        if loads == app.loads.get_untracked() {
            self.show(destination);
        }
        self.arriving.set(false);
    }

    fn show(self, Destination { text, entry }: Destination) {
        let app = self.app;
        match &text {
            Some(text) => app.load(text, entry.example.clone(), entry.state.clone()),
            None => app.restore(entry.state.clone()),
        }
        if text.is_some() {
            self.borrowed_at.set_value((!entry.text_key.is_empty()).then(|| app.revision.get_untracked()));
        }
        let text_key = if entry.text_key.is_empty() { new_key() } else { entry.text_key };
        let entry = Entry { text_key, example: app.example.get_untracked(), ..entry };
        self.current.set_value((app.loads.get_untracked(), entry));
        self.write(None, false);
    }

    /// Changes nothing but the notice. Whatever cannot be had leaves the page as it is.
    async fn destination(self) -> Destination {
        let app = self.app;
        let left = window().history().and_then(|history| history.state()).ok();
        let hash = window().location().hash().unwrap_or_default();
        let asked = match left.filter(JsValue::is_object) {
            Some(state) => self.resumed(state).await.transpose(),
            None => None,
        };
        let asked = match asked {
            None | Some(Err(_)) if link::is_link(&hash) => Some(self.linked(hash.clone()).await),
            other => other,
        };
        match asked {
            Some(Ok(destination)) => return destination,
            Some(Err(message)) => {
                self.is_unread.set_value(message == NOT_LOADED);
                app.notice.set(Some(message));
            }
            None => {}
        }
        let mut fallback = Destination { text: None, entry: self.current.get_value().1 };
        if app.loads.get_untracked() == 0 {
            let first =
                Document { input: Input::Example(examples::FIRST.into()), state: ViewState::default() };
            fallback = Destination::of(first).await.unwrap_or_else(|message| {
                app.notice.set(Some(message));
                Destination { text: Some("".into()), entry: Entry::default() }
            });
        }
        if let Some(lesson) = learn::State::from_fragment(&hash) {
            (fallback.entry.state.learn, fallback.entry.state.view) = (lesson, View::Learn);
        }
        fallback
    }

    async fn linked(self, link: String) -> Result<Destination, String> {
        Destination::of(self.app.deferred.read_link(self.app, link).await?).await
    }

    /// `None` if the entry is not one of this page's.
    async fn resumed(self, state: JsValue) -> Result<Option<Destination>, String> {
        let Some(mut entry) = (self.app.deferred.load().await?.read_entry)(state) else { return Ok(None) };
        entry.text_key = glue::latest_key(&entry.text_key);
        if let Some(key) = entry.other_key.take() {
            let text = self.other_text(key).await;
            let other = &mut entry.state.compare.other;
            *other = other.take().zip(text).map(|(build, text)| Build { text, ..build });
        }
        if self.current.with_value(|(_, current)| current.text_key == entry.text_key) {
            return Ok(Some(Destination { text: None, entry }));
        }
        let (text, example) = match (stored(&entry.text_key).await, entry.example) {
            (Some(text), _) => (text, None),
            (None, Some(id)) => intake::text_of(Input::Example(id)).await?,
            (None, None) => {
                return Err("The text that was open here is no longer stored in this browser.".into());
            }
        };
        Ok(Some(Destination { text: Some(text), entry: Entry { example, ..entry } }))
    }

    async fn other_text(self, key: String) -> Option<Arc<str>> {
        if self.stored_other.with_value(|latest| latest.as_ref().is_none_or(|(_, latest)| *latest != key)) {
            self.stored_other.set_value(Some((String::from(stored(&key).await?).into(), key)));
        }
        self.stored_other.get_value().map(|(text, _)| text)
    }
}

async fn stored(key: &str) -> Option<JsString> {
    glue::load_text(key).await.ok()?.dyn_into().ok()
}

/// What to show on arriving.
struct Destination {
    /// `None` keeps the text that is open.
    text: Option<JsString>,
    /// Its key is empty for a text that has none yet.
    entry: Entry,
}

impl Destination {
    async fn of(Document { input, state }: Document) -> Result<Self, String> {
        let (text, example) = intake::text_of(input).await?;
        Ok(Self { text: Some(text), entry: Entry { example, state, ..Entry::default() } })
    }
}
