//! The Learn view: a list of lessons beside the stepper, or one lesson.

mod catalogue;
mod edits;
mod lesson;
mod panel;
mod progress;
mod stepper;

use lanescope_protocol::learn::{Lesson, ReadLesson};
use leptos::prelude::*;

pub use lesson::Class;

use crate::app::workspace::is_plain_id;
use crate::app::{App, Failure, Fleeting, Shared, run_latest};
use crate::glue;

#[component]
pub fn LearnView() -> impl IntoView {
    let app = App::get();
    let id = Memo::new(move |_| app.learn.with(|state| state.lesson.clone()));
    let loaded = Fleeting::new(None::<(String, Result<Shared<Lesson>, Failure>)>);
    let fetch = async move |id: String| (id.clone(), fetch_lesson(app, &id).await.map(Shared::new));
    run_latest(move || id.get(), fetch, move |result| loaded.set(Some(result)));
    move || {
        match (id.get(), loaded.get().filter(|(own, _)| Some(own) == id.get().as_ref())) {
        (None, _) => {
            // A lesson that was here has left its own app in the context.
            provide_context(app);
            view! { <div class="learn"><catalogue::Catalogue /><stepper::Stepper /></div> }.into_any()
        }
        (Some(_), None) => ().into_any(),
        (_, Some((_, Ok(lesson)))) => view! { <lesson::LessonView host=app lesson=lesson /> }.into_any(),
        (_, Some((_, Err(message)))) => view! {
            <p class="empty" role="alert">
                {message.to_string()} " " <button on:click=move |_| app.learn.set(Default::default())>"All lessons"</button>
            </p>
        }
        .into_any(),
    }
    }
}

async fn fetch_file(name: &str) -> Result<String, Failure> {
    let fetched = glue::fetch_text(&format!("lessons/{name}")).await;
    fetched.map(String::from).map_err(Failure::not_fetched("lesson"))
}

async fn fetch_lesson(app: App, id: &str) -> Result<Lesson, Failure> {
    if !is_plain_id(id) {
        return Err(Failure::NoSuch("lesson"));
    }
    let client = app.client();
    Ok(client.ask(ReadLesson(fetch_file(&format!("{id}.yaml")).await?)).await?)
}
