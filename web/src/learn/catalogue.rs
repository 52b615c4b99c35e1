use lanescope_protocol::learn::State;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::edits::Edits;
use super::{fetch_file, fetch_lesson};
use crate::app::{App, Fleeting};

#[component]
pub(super) fn Catalogue() -> impl IntoView {
    let app = App::get();
    let entries = Fleeting::new(Vec::<(String, String, String)>::new());
    spawn_local(async move {
        let ids = match fetch_file("index.txt").await {
            Ok(ids) => ids,
            Err(message) => return app.notice.set(Some(message)),
        };
        let mut found = Vec::new();
        for id in ids.split_whitespace() {
            let (title, summary) = fetch_lesson(app, id)
                .await
                .map_or_else(|cause| (id.into(), cause.to_string()), |lesson| (lesson.title, lesson.summary));
            found.push((id.to_owned(), title, summary));
        }
        entries.try_set(found);
    });
    let entry = move |(id, title, summary): (String, String, String)| {
        let mark = (!Edits::of(&id).is_empty()).then(|| view! { <em class="edited-mark">"edited"</em> });
        let open =
            move |_| app.learn.update(|state| *state = State { mode: state.mode, ..State::opening(&id) });
        view! { <li><button on:click=open><span>{title}{mark}</span><small>{summary}</small></button></li> }
    };
    view! {
        <nav class="lesson-panel catalogue" aria-label="Lessons">
            <h2>"Lessons"</h2>
            <p class="muted">"Start here if you know what a register is, and nothing about LLVM."</p>
            <ol>{move || entries.get().into_iter().map(entry).collect_view()}</ol>
        </nav>
    }
}
