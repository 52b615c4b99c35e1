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
use crate::app::{App, run_latest};
use crate::glue;

/// Browsers refuse to rewrite an entry as often as a drag would.
const WRITE_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Entry {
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
    write_is_due: StoredValue<bool>,
}

pub fn follow(app: App) {
    let history = History {
        app,
        current: StoredValue::default(),
        arriving: RwSignal::new(true),
        write_is_due: StoredValue::new(false),
    };
    Effect::new(move || history.record());
    let saved_key = move || {
        app.revision.track();
        (!history.arriving.get() && app.example.with(Option::is_none)).then_some(())
    };
    let save = async move |()| glue::save_text(&history.current.get_value().1.text_key, &app.editor()).await;
    run_latest(saved_key, save, move |saved| {
        if let Err(error) = saved {
            app.notice.set(Some(format!(
                "This browser would not store your text, so a reload will lose it ({}).",
                glue::describe(&error)
            )));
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

    /// Shows what the browser's current entry stands for: a state that was left, a link, or nothing yet.
    async fn arrive(self) {
        let app = self.app;
        self.write_is_due.set_value(false);
        self.arriving.set(true);
        let left = window()
            .history()
            .and_then(|history| history.state())
            .ok()
            .and_then(|state| serde_wasm_bindgen::from_value(state).ok());
        let loads_before = app.loads.get_untracked();
        let mut text_key = match left {
            Some(entry) => self.resume(entry).await,
            None => None,
        };
        let hash = window().location().hash().unwrap_or_default();
        let lesson = learn::State::from_fragment(&hash);
        if text_key.is_none() && link::is_link(&hash) {
            app.notice.set(intake::open_link(app, hash).await.err());
        }
        if app.loads.get_untracked() == 0 {
            let first =
                Document { input: Input::Example(examples::FIRST.into()), state: ViewState::default() };
            if let Err(message) = intake::open_document(app, first).await {
                app.notice.set(Some(message));
                app.load(&"".into(), None, ViewState::default());
            }
        }
        if let Some(lesson) = lesson.filter(|_| text_key.is_none()) {
            app.learn.set(lesson);
            app.view.set(View::Learn);
        }
        let loads = app.loads.get_untracked();
        if loads == loads_before {
            text_key.get_or_insert(self.current.get_value().1.text_key);
        }
        let entry = Entry {
            text_key: text_key.unwrap_or_else(new_key),
            example: app.example.get_untracked(),
            state: untrack(|| app.state()),
        };
        self.current.set_value((loads, entry));
        self.write(None, false);
        self.arriving.set(false);
    }

    /// The entry's key, if its text is still to be had.
    async fn resume(self, entry: Entry) -> Option<String> {
        if self.current.with_value(|(_, current)| current.text_key == entry.text_key) {
            self.app.restore(entry.state);
            return Some(entry.text_key);
        }
        let stored =
            glue::load_text(&entry.text_key).await.ok().and_then(|text| text.dyn_into::<JsString>().ok());
        match (stored, entry.example) {
            (Some(text), _) => self.app.load(&text, None, entry.state),
            (None, Some(id)) => self.app.load(&intake::example_text(&id).await.ok()?, Some(id), entry.state),
            (None, None) => {
                self.app
                    .notice
                    .set(Some("The text that was open here is no longer stored in this browser.".into()));
                return None;
            }
        }
        Some(entry.text_key)
    }
}
