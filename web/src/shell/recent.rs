//! What this browser has stored, to reopen or delete.

use js_sys::{Array, Date};
use lanescope_protocol::wording::count;
use lanescope_workspace::Cause;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;

use crate::app::{App, Failure};
use crate::glue::{self, Kept};
use crate::widgets::Dialog;

/// The latest first. A browser that refuses the store has none.
async fn stored() -> Vec<Kept> {
    // What cannot be moved now stays for the next visit.
    let _ = glue::migrate_released().await;
    let items = glue::list_recent().await.map(|items| items.unchecked_into::<Array>()).unwrap_or_default();
    items.iter().map(JsCast::unchecked_into).collect()
}

fn reopen(app: App, kept: Kept) {
    app.start(Cause::User, async move { (app.deferred.load().await?.reopen)(app, kept).await });
}

fn age(kept: &Kept) -> String {
    let minutes = ((Date::now() - kept.used()) / 60_000.0) as u32;
    match minutes {
        0 => "just now".into(),
        1..60 => format!("{} ago", count(minutes, "minute")),
        60..1440 => format!("{} ago", count(minutes / 60, "hour")),
        _ => format!("{} ago", count(minutes / 1440, "day")),
    }
}

#[component]
pub fn RecentButton() -> impl IntoView {
    let (deferred, open) = (App::get().deferred, RwSignal::new(false));
    view! {
        <button on:click=move |_| open.set(true)>"Recent"</button>
        <Dialog title="Recent" open=open>{deferred.show(|part| (part.recent)(open))}</Dialog>
    }
}

/// Offers the last thing that was open, beside an example.
#[component]
pub fn OfferLast() -> impl IntoView {
    let (app, last) = (App::get(), RwSignal::new_local(None::<Kept>));
    spawn_local(async move { drop(last.try_set(stored().await.into_iter().next())) });
    move || {
        let kept = last.get()?;
        let (label, title) =
            (format!("Reopen {}", kept.title()), format!("{}, {}", kept.detail(), age(&kept)));
        let kept = StoredValue::new_local(kept);
        Some(
            view! { <button class="clipped" title=title on:click=move |_| reopen(app, kept.get_value())>{label}</button> },
        )
    }
}

pub fn list(open: RwSignal<bool>) -> AnyView {
    let (app, items) = (App::get(), RwSignal::new_local(None::<Vec<Kept>>));
    let refresh = move || spawn_local(async move { drop(items.try_set(Some(stored().await))) });
    refresh();
    let delete = Callback::new(move |slots: Vec<String>| {
        spawn_local(async move {
            app.report(glue::delete_recent(slots).await.map_err(Failure::unreadable));
            refresh();
        });
    });
    let content = move || {
        let items = items.get()?;
        if items.is_empty() {
            return Some(view! { <p class="empty">"Nothing is stored. What you open or edit will be listed here."</p> }.into_any());
        }
        let all = delete_button(
            "Delete all".into(),
            "Delete all",
            Some("Really delete all?"),
            items.iter().map(Kept::slot).collect(),
            delete,
        );
        let rows = items.into_iter().map(|kept| row(app, kept, open, delete)).collect_view();
        Some(
            view! {
                <ul class="recent" aria-label="Stored work">{rows}</ul>
                <footer class="recent-foot">
                    <p class="muted">"Kept in this browser alone, until 14 days after it was last shown."</p>
                    {all}
                </footer>
            }
            .into_any(),
        )
    };
    content.into_any()
}

fn row(app: App, kept: Kept, open: RwSignal<bool>, delete: Callback<Vec<String>>) -> AnyView {
    let is_open = untrack(|| app.workspace_id()).and_then(|id| glue::slot_of(&id.0)) == Some(kept.slot());
    let (title, detail, is_edited) = (kept.title(), kept.detail(), kept.edits().length() > 0);
    let when = if is_open { "open now".into() } else { age(&kept) };
    let question = is_edited.then_some("Delete your edits?");
    let delete = delete_button(format!("Delete {title}"), "Delete", question, vec![kept.slot()], delete);
    let kept = StoredValue::new_local(kept);
    let choose = move |_| {
        if !is_open {
            reopen(app, kept.get_value());
        }
        open.set(false);
    };
    view! {
        <li>
            <button class="recent-item" on:click=choose>
                <span class="recent-name">
                    <strong class="clipped">{title}</strong>
                    {is_edited.then(|| view! { <span class="tag">"edited"</span> })}
                    <small>{when}</small>
                </span>
                <small class="clipped">{detail}</small>
            </button>
            {delete}
        </li>
    }
    .into_any()
}

/// With a `question`, it takes a second click: what the user typed is nowhere else.
fn delete_button(
    name: String,
    label: &'static str,
    question: Option<&'static str>,
    slots: Vec<String>,
    delete: Callback<Vec<String>>,
) -> AnyView {
    let asking = RwSignal::new(None);
    let press = move |_| match (question, asking.get_untracked()) {
        (Some(question), None) => asking.set(Some(question)),
        _ => delete.run(slots.clone()),
    };
    view! {
        <button
            class:danger=move || asking.get().is_some()
            aria-label=move || asking.get().map_or(name.clone(), String::from)
            on:click=press
            on:blur=move |_| _ = asking.try_set(None)
        >
            {move || asking.get().unwrap_or(label)}
        </button>
    }
    .into_any()
}
