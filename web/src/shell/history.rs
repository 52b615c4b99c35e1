//! Back, forward, reload and the address bar. `lanescope_workspace` decides what is written, and when.

use std::time::Duration;

use lanescope_protocol::learn;
use lanescope_protocol::link::PREFIX;
use lanescope_workspace::{Arrival, Cause, EntryWrite, Timing};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::{examples, links};
use crate::app::{App, Failure, effect};
use crate::glue;

const WRITE_DELAY: Duration = Duration::from_millis(200);

pub fn follow(app: App) {
    let waiting = StoredValue::new(None::<EntryWrite>);
    let flush = move || {
        if let Some(due) = waiting.try_update_value(Option::take).flatten() {
            write(&due);
        }
    };
    effect(move || {
        app.intake.track();
        let state = app.state();
        let due = app.intake.write_untracked().record(state)?;
        match due.timing {
            Timing::Push => flush(),
            Timing::Replace => waiting.set_value(None),
            Timing::ReplaceSoon => {
                if waiting.try_update_value(|waiting| waiting.replace(due))?.is_none() {
                    set_timeout(flush, WRITE_DELAY);
                }
                return None;
            }
        }
        write(&due);
        Some(())
    });
    window_event_listener(ev::popstate, move |_| {
        // It was for the entry that has just been left.
        waiting.set_value(None);
        spawn_local(arrive(app));
    });
    window_event_listener(ev::beforeunload, move |_| flush());
    spawn_local(arrive(app));
}

/// The page's address without its fragment.
pub fn page_address() -> String {
    window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().into()
}

fn write(EntryWrite { entry, fragment, timing }: &EntryWrite) {
    let (entry, address) = (glue::to_js(entry), page_address() + fragment);
    // A refusal costs only this entry's latest cursor.
    let _ = window().history().and_then(|history| match timing {
        Timing::Push => history.push_state_with_url(&entry, "", Some(&address)),
        _ => history.replace_state_with_url(&entry, "", Some(&address)),
    });
}

/// Shows what the browser's present entry stands for. Whatever cannot be had leaves the page as it is.
async fn arrive(app: App) {
    app.client().replace_if_stuck();
    let Err(failure) = app.take_in(Cause::Browser, destination(app)).await else { return };
    let cause = if failure == Failure::PartNotLoaded { Cause::StandIn } else { Cause::Browser };
    app.notice.set(Some(failure));
    app.report(app.take_in(cause, examples::staying_or_first(app)).await);
}

/// A state that was left, a link, a lesson, or nothing yet.
async fn destination(app: App) -> Result<Arrival, Failure> {
    let fragment = window().location().hash().unwrap_or_default();
    let is_link = fragment.starts_with(&format!("#{PREFIX}"));
    let written = window().history().and_then(|history| history.state()).ok().filter(JsValue::is_object);
    if let Some(written) = written {
        match (app.deferred.load().await?.resume)(app, written).await {
            Ok(Some(resumed)) => {
                if let Some(entry) = resumed.entry.filter(|_| is_link) {
                    app.intake.write_untracked().keep_link(entry, fragment);
                }
                return Ok(resumed.arrival);
            }
            Err(failure) if !is_link => return Err(failure),
            _ => {}
        }
    }
    if let Some(lesson) = learn::State::from_fragment(&fragment) {
        return links::lesson(app, lesson).await;
    }
    if !is_link {
        return examples::staying_or_first(app).await;
    }
    let arrival =
        (app.deferred.load().await?.open_link)(app, glue::blob_of(&fragment.as_str().into())).await?;
    Ok(Arrival { link: Some(fragment), ..arrival })
}
