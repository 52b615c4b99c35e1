use lanescope_protocol::link::{Contents, LONGEST_URL, MakeLink, View, length_warning};
use lanescope_protocol::wording::count;
use lanescope_workspace::{Entry, sharing};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::export::save;
use super::history;
use crate::app::{App, Failure, effect};
use crate::glue;

#[derive(Clone)]
pub struct Made {
    address: String,
    /// The builds that it holds, of those that are open.
    builds: (usize, usize),
    trimmed: bool,
    whole: bool,
    copied: bool,
}

/// The link goes to the address bar and the clipboard; a card says how far it will travel.
#[component]
pub fn Share() -> impl IntoView {
    let app = App::get();
    let made = RwSignal::new(None::<Made>);
    let screen = Memo::new(move |_| screen(app));
    effect(move || screen.with(|_| made.set(None)));
    view! {
        <button class="primary" on:click=move |_| share(app, made, false)>"Share"</button>
        {move || made.get().map(|link| app.deferred.show(|part| (part.link_card)(made, link)))}
    }
}

fn share(app: App, made: RwSignal<Option<Made>>, whole: bool) {
    spawn_local(async move {
        let link = async { (app.deferred.load().await?.make_link)(app, whole).await };
        app.report(link.await.map(|link| made.set(Some(link))));
    });
}

pub fn card(made: RwSignal<Option<Made>>, link: Made) -> AnyView {
    let app = App::get();
    let length = link.address.len();
    let headline = match (length <= LONGEST_URL, link.copied) {
        (true, true) => "Link copied, and in the address bar.",
        (true, false) => "The link is in the address bar; the browser would not copy it.",
        (false, _) => "No link: the code is too large for one.",
    };
    let held = match link.builds {
        (0, _) => "the lesson, and none of your own code".into(),
        (1, 1) => "the code itself".into(),
        (held, open) if held >= open => format!("the code of {}", count(held as u32, "build")),
        (held, open) => format!("the code of {held} of your {open} builds"),
    };
    let as_file = move |_| save(app, "lanescope", link.address.as_str().into());
    view! {
        <section class="card share" role="status" aria-label="Link">
            <header>
                <strong>{headline}</strong>
                <button class="icon" aria-label="Close" on:click=move |_| made.set(None)>"✕"</button>
            </header>
            <p>{format!("{length} characters. It holds {held}; nothing was uploaded.")}</p>
            {length_warning(length).map(|warning| view! { <p class="danger">{warning}</p> })}
            {(link.trimmed || link.whole).then(|| view! {
                <label>
                    <input type="checkbox" prop:checked=link.whole on:change=move |event| share(app, made, event_target_checked(&event)) />
                    "Keep the IR bodies too, for llc's exact output"
                </label>
            })}
            <button on:click=as_file>"Save as a file"</button>
        </section>
    }
    .into_any()
}

fn screen(app: App) -> Option<Entry> {
    let state = app.state();
    app.intake.read().entry(state)
}

fn contents(app: App) -> Contents {
    let mut state = app.state();
    // The receiver would otherwise get whichever function peaks highest.
    if let Some(shown) =
        app.analysed.get().filter(|shown| shown.functions.len() > 1 && state.function.is_none())
    {
        state.function = shown.function();
    }
    sharing::contents(&app.intake.read(), state)
}

/// Returns the fragment, and whether it was trimmed.
async fn encode(app: App, contents: Contents, whole: bool) -> Result<(String, bool), Failure> {
    if let Some(address) = contents.state.learn.fragment().filter(|_| contents.state.view == View::Learn) {
        return Ok((address, false));
    }
    let mut files = Vec::new();
    for build in &contents.builds {
        files.push(app.file_of(build.id).await?);
    }
    let (link, _) = app.client().ask_about(MakeLink { contents: contents.into(), whole }, files).await?;
    Ok((format!("#{}", link.fragment), link.trimmed))
}

pub async fn make(app: App, whole: bool) -> Result<Made, Failure> {
    // A large link takes a while, and must be of the screen as it is when it appears.
    let (entry, held, (fragment, trimmed)) = loop {
        let (entry, contents) = untrack(|| (screen(app), contents(app)));
        let (entry, held) = (entry.ok_or(Failure::Superseded)?, contents.builds.len());
        let encoded = encode(app, contents, whole).await;
        if untrack(|| screen(app)).as_ref() == Some(&entry) {
            break (entry, held, encoded?);
        }
    };
    let address = history::page_address() + &fragment;
    let fits = address.len() <= LONGEST_URL;
    if fits {
        app.intake.update(|intake| intake.keep_link(entry, fragment));
    }
    let copied = fits && glue::copy_text(&address).await.is_ok();
    Ok(Made { address, builds: (held, untrack(|| app.builds().len())), trimmed, whole, copied })
}
