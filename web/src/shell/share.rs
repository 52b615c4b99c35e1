use lanescope_protocol::explore::{FunctionId, MakeLink};
use lanescope_protocol::link::{Document, Input, LONGEST_URL, View, ViewState, length_warning};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::export::save;
use super::{examples, history};
use crate::app::{App, effect};
use crate::glue;

#[derive(Clone)]
pub struct Made {
    address: String,
    trimmed: bool,
    whole: bool,
    copied: bool,
}

/// The link goes to the address bar and the clipboard; a card says how far it will travel.
#[component]
pub fn Share() -> impl IntoView {
    let app = App::get();
    let made = RwSignal::new(None::<Made>);
    effect(move || {
        app.revision.track();
        app.state();
        made.set(None);
    });
    view! {
        <button class="primary" on:click=move |_| share(app, made, false)>"Share"</button>
        {move || made.get().map(|link| app.deferred.show(|part| (part.link_card)(made, link)))}
    }
}

fn share(app: App, made: RwSignal<Option<Made>>, whole: bool) {
    spawn_local(async move {
        match async { (app.deferred.load().await?.make_link)(app, whole).await }.await {
            Ok(link) => made.set(Some(link)),
            Err(message) => app.notice.set(Some(message)),
        }
    });
}

pub fn card(made: RwSignal<Option<Made>>, link: Made) -> AnyView {
    let app = App::get();
    let length = link.address.len();
    let headline = match (length <= LONGEST_URL, link.copied) {
        (true, true) => "Link copied, and in the address bar.",
        (true, false) => "The link is in the address bar; the browser would not copy it.",
        (false, _) => "No link: the document is too large for one.",
    };
    let as_file = move |_| save(app, "lanescope", link.address.as_str().into());
    view! {
        <section class="card share" role="status" aria-label="Link">
            <header>
                <strong>{headline}</strong>
                <button class="icon" aria-label="Close" on:click=move |_| made.set(None)>"✕"</button>
            </header>
            <p>{length} " characters. It holds the code itself; nothing was uploaded."</p>
            {length_warning(length).map(|warning| view! { <p class="danger">{warning}</p> })}
            {(link.trimmed || link.whole).then(|| view! {
                <label>
                    <input type="checkbox" prop:checked=link.whole on:change=move |event| share(app, made, event_target_checked(&event)) />
                    "Keep the IR bodies too, which only llc needs"
                </label>
            })}
            <button on:click=as_file>"Save as a file"</button>
        </section>
    }
    .into_any()
}

fn document(app: App) -> Document {
    // A lesson's link must not carry whatever the user had open beside it.
    if let Some(learn) = app.lesson() {
        let state = ViewState { view: View::Learn, learn, ..ViewState::default() };
        return Document { input: Input::Example(examples::FIRST.into()), state };
    }
    let mut state = app.state();
    // The receiver would otherwise get whichever function peaks highest.
    if let Some(shown) = app.analysed.get().filter(|shown| shown.functions.len() > 1) {
        state.function = Some(FunctionId::of(&shown.functions, shown.chosen));
    }
    Document {
        input: app.example.get().map_or_else(|| Input::Text(app.editor().text()), Input::Example),
        state,
    }
}

pub async fn make(app: App, whole: bool) -> Result<Made, String> {
    let (fragment, trimmed) = match untrack(|| app.lesson()).and_then(|lesson| lesson.fragment()) {
        Some(fragment) => (fragment, false),
        None => {
            let link =
                app.client().ask(MakeLink { document: Box::new(untrack(|| document(app))), whole }).await?;
            (format!("#{}", link.fragment), link.trimmed)
        }
    };
    let address = history::page_address() + &fragment;
    let fits = address.len() <= LONGEST_URL;
    if fits {
        history::show_address(&address)
            .map_err(|error| format!("The address bar refused the link: {}", glue::describe(&error)))?;
    }
    let copied = fits && glue::copy_text(&address).await.is_ok();
    Ok(Made { address, trimmed, whole, copied })
}
