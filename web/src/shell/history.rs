//! Back, forward and reload. A history entry holds the view's state and the key of its text, which
//! is too large for the entry itself and lives in the browser's own database.

use std::time::Duration;

use js_sys::JsString;
use lanescope_protocol::learn;
use lanescope_protocol::link::{self, Document, Input, View, ViewState};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::{examples, intake};
use crate::app::{App, effect};
use crate::deferred::NOT_LOADED;
use crate::glue;

/// Browsers refuse to rewrite an entry as often as a drag would.
const WRITE_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    text_key: String,
    example: Option<String>,
    state: ViewState,
}

#[derive(Clone, Copy)]
struct History {
    app: App,
    /// What the browser's current entry holds, or soon will, and the load that it describes.
    current: StoredValue<(u32, Entry)>,
    /// Set while the browser, not the user, is choosing what the app shows.
    arriving: RwSignal<bool>,
    arrivals: StoredValue<u32>,
    write_is_due: StoredValue<bool>,
    /// Set while the browser's entry is one that could not be read for want of a deferred part. It
    /// is never overwritten, so that a reload can try again.
    is_unread: StoredValue<bool>,
    /// The revision at which the text came from the store, until it is edited.
    borrowed_at: StoredValue<Option<u32>>,
}

pub fn follow(app: App) {
    let history = History {
        app,
        is_unread: StoredValue::new(false),
        current: StoredValue::default(),
        arriving: RwSignal::new(true),
        arrivals: StoredValue::new(0),
        borrowed_at: StoredValue::new(None),
        write_is_due: StoredValue::new(false),
    };
    effect(move || history.record());
    let save = async move || {
        if let Err(error) = history.save().await {
            app.notice.set(Some(format!(
                "This browser would not store your text, so a reload will lose it ({}).",
                glue::describe(&error)
            )));
        }
    };
    effect(move || {
        app.revision.track();
        if !history.arriving.get() && app.example.with(Option::is_none) {
            spawn_local(async move { save().await });
        }
    });
    // A link in the address bar no longer describes an edited text.
    Effect::new(move |earlier: Option<(u32, u32)>| {
        let now = (app.loads.get(), app.revision.get());
        if earlier.is_some_and(|earlier| earlier.0 == now.0)
            && window().location().hash().is_ok_and(|hash| !hash.is_empty())
        {
            history.write(Some(&page_address()), false);
        }
        now
    });
    window_event_listener(ev::popstate, move |_| spawn_local(history.arrive()));
    window_event_listener(ev::beforeunload, move |_| history.flush());
    spawn_local(history.arrive());
}

/// The page's address without its fragment.
pub fn page_address() -> String {
    window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().into()
}

/// Changes the address bar, and nothing else.
pub fn show_address(address: &str) -> Result<(), JsValue> {
    let history = window().history()?;
    history.replace_state_with_url(&history.state()?, "", Some(address))
}

fn new_key() -> String {
    format!("{}-{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e9) as u64)
}

impl History {
    /// Another input, view, function or lesson is a new entry; any other change rewrites the current one.
    fn record(self) {
        let (loads, example, state) = (self.app.loads.get(), self.app.example.get(), self.app.state());
        if self.arriving.get() {
            return;
        }
        let (recorded_load, old) = self.current.get_value();
        if loads != recorded_load {
            self.borrowed_at.set_value(None);
        }
        let text_key = if loads == recorded_load { old.text_key.clone() } else { new_key() };
        let entry = Entry { text_key, example, state };
        let moved = entry.text_key != old.text_key
            || entry.state.view != old.state.view
            || entry.state.function != old.state.function
            || entry.state.learn.lesson != old.state.learn.lesson;
        if moved {
            self.flush();
        }
        self.current.set_value((loads, entry));
        if moved {
            self.write(Some(&page_address()), true);
        } else if !self.write_is_due.get_value() {
            self.write_is_due.set_value(true);
            set_timeout(move || self.flush(), WRITE_DELAY);
        }
    }

    fn flush(self) {
        if self.write_is_due.get_value() {
            self.write(None, false);
        }
    }

    fn write(self, address: Option<&str>, as_new_entry: bool) {
        self.write_is_due.set_value(false);
        if self.is_unread.get_value() {
            // An example that stands in for it has nothing worth an entry.
            if as_new_entry || self.app.example.with_untracked(Option::is_none) {
                self.is_unread.set_value(false);
                self.write(Some(&page_address()), true);
            }
            return;
        }
        let entry = self.current.with_value(|(_, entry)| glue::to_js(entry));
        // Every step of a lesson has an address of its own.
        let step = untrack(|| self.app.lesson())
            .map(|lesson| page_address() + &lesson.fragment().unwrap_or_default());
        let address = step.as_deref().or(address);
        // A refusal costs only this entry's latest cursor.
        let _ = window().history().and_then(|history| {
            if as_new_entry {
                history.push_state_with_url(&entry, "", address)
            } else {
                history.replace_state_with_url(&entry, "", address)
            }
        });
    }

    /// Stores the text. One that came from the store may be open in another tab too, so its first
    /// edit takes a new key.
    async fn save(self) -> Result<(), JsValue> {
        match self.borrowed_at.get_value() {
            Some(revision) if revision == self.app.revision.get_untracked() => return Ok(()),
            Some(_) => {
                self.borrowed_at.set_value(None);
                self.current.update_value(|(_, entry)| entry.text_key = new_key());
                self.write(None, false);
            }
            None => {}
        }
        glue::save_text(&self.current.get_value().1.text_key, &self.app.editor()).await
    }

    /// Shows what the browser's current entry stands for: a state that was left, a link, or nothing yet.
    async fn arrive(self) {
        let app = self.app;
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
        let Some(entry) = (self.app.deferred.load().await?.read_entry)(state) else { return Ok(None) };
        if self.current.with_value(|(_, current)| current.text_key == entry.text_key) {
            return Ok(Some(Destination { text: None, entry }));
        }
        let stored =
            glue::load_text(&entry.text_key).await.ok().and_then(|text| text.dyn_into::<JsString>().ok());
        let (text, example) = match (stored, entry.example) {
            (Some(text), _) => (text, None),
            (None, Some(id)) => (intake::example_text(&id).await?, Some(id)),
            (None, None) => {
                return Err("The text that was open here is no longer stored in this browser.".into());
            }
        };
        Ok(Some(Destination { text: Some(text), entry: Entry { example, ..entry } }))
    }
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
        let (text, example) = match input {
            Input::Text(text) => (text.into(), None),
            Input::Example(id) => (intake::example_text(&id).await?, Some(id)),
        };
        Ok(Self { text: Some(text), entry: Entry { text_key: String::new(), example, state } })
    }
}
