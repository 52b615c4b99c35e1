use lanescope_protocol::link::{Contents, LONGEST_URL, Link, MakeLink, View, length_warning};
use lanescope_protocol::wording::count;
use lanescope_workspace::{Entry, sharing};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::export::save;
use super::history;
use crate::app::workspace::content;
use crate::app::{App, Failure, effect};
use crate::glue;
use crate::source::read_source;
use crate::widgets::on_key;

#[derive(Clone)]
pub struct Made {
    address: String,
    /// The builds that it holds, of those that are open.
    builds: (usize, usize),
    trimmed: bool,
    /// The paths of the source files that it could hold.
    sources: Vec<String>,
    choices: Choices,
    copied: bool,
}

#[derive(Clone, Default)]
pub struct Choices {
    whole: bool,
    /// The paths of source files.
    left_out: Vec<String>,
}

/// The link goes to the address bar and the clipboard; a card says how far it will travel.
#[component]
pub fn Share() -> impl IntoView {
    let app = App::get();
    let made = RwSignal::new(None::<Made>);
    let screen = Memo::new(move |_| screen(app));
    effect(move || screen.with(|_| made.set(None)));
    view! {
        <button class="primary" on:click=move |_| share(app, made, Choices::default())>"Share"</button>
        {move || made.get().map(|link| app.deferred.show(|part| (part.link_card)(made, link)))}
    }
}

fn share(app: App, made: RwSignal<Option<Made>>, choices: Choices) {
    spawn_local(async move {
        let link = async { (app.deferred.load().await?.make_link)(app, choices).await };
        app.report(link.await.map(|link| made.set(Some(link))));
    });
}

pub fn card(made: RwSignal<Option<Made>>, link: Made) -> AnyView {
    let app = App::get();
    let length = link.address.len();
    on_key(move |event| (event.key() == "Escape").then(|| made.set(None)));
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
    let (whole, choices) = (link.choices.whole, StoredValue::new(link.choices));
    let choose = move |change: &dyn Fn(&mut Choices)| {
        choices.update_value(change);
        share(app, made, choices.get_value());
    };
    let source = move |path: String| {
        let (is_held, label) = (!choices.read_value().left_out.contains(&path), path.clone());
        let toggle = move |_| {
            choose(&|choices| {
                if is_held {
                    choices.left_out.push(path.clone())
                } else {
                    choices.left_out.retain(|own| *own != path)
                }
            })
        };
        view! { <label><input type="checkbox" prop:checked=is_held on:change=toggle />{label}</label> }
    };
    let sources = (!link.sources.is_empty()).then(|| view! {
        <fieldset><legend>"It holds these source files:"</legend>{link.sources.into_iter().map(source).collect_view()}</fieldset>
    });
    let as_file = move |_| save(app, "lanescope", link.address.as_str().into());
    view! {
        <section class="card share" role="status" aria-label="Link">
            <header>
                <strong>{headline}</strong>
                <button class="icon" aria-label="Close" on:click=move |_| made.set(None)>"✕"</button>
            </header>
            <p>{format!("{length} characters. It holds {held}, with any paths that the compiler wrote there. Nothing was uploaded.")}</p>
            {length_warning(length).map(|warning| view! { <p class="danger">{warning}</p> })}
            {sources}
            {(link.trimmed || whole).then(|| view! {
                <label>
                    <input type="checkbox" prop:checked=whole on:change=move |_| choose(&|choices| choices.whole = !whole) />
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

/// The paths of the workspace's source files that the functions on screen have code from.
async fn sources_on_screen(app: App) -> Result<Vec<String>, Failure> {
    let own = untrack(|| app.charted()).map(|analysed| (analysed.profile.source.report.files.clone(), None));
    let compared = untrack(|| {
        let (comparison, other) = (app.views.comparison.get()?.get()?, app.compare.read().other?);
        Some((comparison.sides[1 - comparison.input_side].source.files.clone(), Some(other)))
    });
    let mut paths = Vec::new();
    for (files, other) in own.into_iter().chain(compared) {
        for file in files {
            let from = read_source(app, file, other).await?.and_then(|found| found.from);
            paths.extend(from.filter(|path| !paths.contains(path)).into_iter().collect::<Vec<_>>());
        }
    }
    Ok(paths)
}

/// The link's fragment has its `#`, and its `embedded` every source file that it could hold.
async fn encode(
    app: App,
    mut contents: Contents,
    Choices { whole, left_out }: Choices,
) -> Result<Link, Failure> {
    if let Some(fragment) = contents.state.learn.fragment().filter(|_| contents.state.view == View::Learn) {
        return Ok(Link { fragment, trimmed: false, embedded: Vec::new() });
    }
    let mut files = Vec::new();
    for build in &contents.builds {
        files.push(app.file_of(build.id).await?);
    }
    let sources = if contents.builds.is_empty() { Vec::new() } else { sources_on_screen(app).await? };
    let workspace = app.workspace.get_untracked();
    let held = sources.iter().filter(|path| !left_out.contains(path));
    for (path, document) in held.filter_map(|path| workspace.documents.get_key_value(path)) {
        contents.sources.push(sharing::source(path, document));
        files.push(content(&document.content).await?);
    }
    let (link, _) =
        app.client().ask_about(MakeLink { contents: contents.into(), whole, left_out }, files).await?;
    Ok(Link { fragment: format!("#{}", link.fragment), embedded: [sources, link.embedded].concat(), ..link })
}

pub async fn make(app: App, choices: Choices) -> Result<Made, Failure> {
    // A large link takes a while, and must be of the screen as it is when it appears.
    let (entry, held, Link { fragment, trimmed, embedded: sources }) = loop {
        let (entry, contents) = untrack(|| (screen(app), contents(app)));
        let (entry, held) = (entry.ok_or(Failure::Superseded)?, contents.builds.len());
        let encoded = encode(app, contents, choices.clone()).await;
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
    Ok(Made { address, builds: (held, untrack(|| app.builds().len())), trimmed, sources, choices, copied })
}
