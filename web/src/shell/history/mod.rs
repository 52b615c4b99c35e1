//! Back, forward and reload. A history entry holds the view's state and the key of its text, which
//! is too large for the entry itself and lives in the browser's own database.

mod arrive;

use std::sync::Arc;
use std::time::Duration;

use js_sys::JsString;
use lanescope_protocol::link::ViewState;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::app::{App, effect};
use crate::glue;

/// Browsers refuse to rewrite an entry as often as a drag would.
const WRITE_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    text_key: String,
    example: Option<String>,
    /// The key of the other build's text, which `state` then lacks.
    #[serde(default)]
    other_key: Option<String>,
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
    /// The address bar at the latest change. If it differs by the write, Share has put a link there.
    address_at_change: StoredValue<String>,
    /// Set while the browser's entry is one that could not be read for want of a deferred part. It
    /// is never overwritten, so that a reload can try again.
    is_unread: StoredValue<bool>,
    /// The revision at which the text came from the store, until it is edited.
    borrowed_at: StoredValue<Option<u32>>,
    /// The other build's text that was stored last, with its key.
    stored_other: StoredValue<Option<(Arc<str>, String)>>,
}

pub fn follow(app: App) {
    let history = History {
        app,
        is_unread: StoredValue::new(false),
        current: StoredValue::default(),
        arriving: RwSignal::new(true),
        arrivals: StoredValue::new(0),
        borrowed_at: StoredValue::new(None),
        stored_other: StoredValue::new(None),
        write_is_due: StoredValue::new(false),
        address_at_change: StoredValue::default(),
    };
    effect(move || history.record());
    effect(move || {
        app.revision.track();
        if !history.arriving.get() && app.example.with(Option::is_none) {
            spawn_local(async move { history.report(history.save().await) });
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
    whole_address().split('#').next().unwrap_or_default().into()
}

fn whole_address() -> String {
    window().location().href().unwrap_or_default()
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
        let entry = Entry { text_key, example, other_key: None, state };
        let moved = entry.text_key != old.text_key
            || entry.state.view != old.state.view
            || entry.state.function != old.state.function
            || entry.state.learn.lesson != old.state.learn.lesson;
        if moved {
            self.flush();
        }
        self.current.set_value((loads, entry));
        self.address_at_change.set_value(whole_address());
        if moved {
            self.write(Some(&page_address()), true);
        } else if !self.write_is_due.get_value() {
            self.write_is_due.set_value(true);
            set_timeout(move || self.flush(), WRITE_DELAY);
        }
    }

    fn flush(self) {
        if self.write_is_due.get_value() {
            let shared = Some(whole_address()).filter(|now| *now != self.address_at_change.get_value());
            self.write(None, false);
            // A refusal costs only the link in the address bar, which is on the clipboard too.
            let _ = shared.as_deref().map(show_address);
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
        let mut entry = self.current.get_value().1;
        entry.other_key =
            entry.state.compare.other.as_mut().map(|other| self.store_other(std::mem::take(&mut other.text)));
        let entry = glue::to_js(&entry);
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

    /// Returns its key.
    fn store_other(self, text: Arc<str>) -> String {
        if let Some((_, key)) = self.stored_other.get_value().filter(|(stored, _)| Arc::ptr_eq(stored, &text))
        {
            return key;
        }
        let key = new_key();
        self.stored_other.set_value(Some((text.clone(), key.clone())));
        let saved = key.clone();
        spawn_local(async move { self.report(glue::save_text(&saved, &JsString::from(&*text)).await) });
        key
    }

    fn report(self, saved: Result<(), JsValue>) {
        if let Err(error) = saved {
            let cause = glue::describe(&error);
            self.app.notice.set(Some(format!(
                "This browser would not store your text, so a reload will lose it ({cause})."
            )));
        }
    }

    /// Stores the text. One that came from the store may be open in another tab too, so its first
    /// edit takes a new key.
    async fn save(self) -> Result<(), JsValue> {
        match self.borrowed_at.get_value() {
            Some(revision) if revision == self.app.revision.get_untracked() => return Ok(()),
            Some(_) => {
                self.borrowed_at.set_value(None);
                self.current.update_value(|(_, entry)| {
                    let borrowed = std::mem::replace(&mut entry.text_key, new_key());
                    glue::replace_key(&borrowed, &entry.text_key);
                });
                self.write(None, false);
            }
            None => {}
        }
        glue::save_text(&self.current.get_value().1.text_key, &self.app.editor().js_text()).await
    }
}
