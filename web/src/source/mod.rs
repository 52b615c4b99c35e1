//! The author's source beside the listing, with what each line holds and spills.

mod cells;
mod compared;
mod lines;
mod list;
mod text;

use lanescope_protocol::source::{Citation, Layout, SourcePlace, file_name};
use leptos::prelude::*;

pub use compared::{ComparedSources, has_both_texts};
pub use text::read_source;

use crate::app::{App, field};
use crate::widgets::{EditorHost, Segmented, Select, Split};

/// The source, the listing, or one above the other.
#[component]
pub fn CodePane() -> impl IntoView {
    let app = App::get();
    let (wish, shows_debug_lines) = (field!(app.source, layout), field!(app.source, shows_debug_lines));
    let layouts = [(Layout::Source, "Source"), (Layout::Both, "Both"), (Layout::Listing, "Listing")];
    let layouts = layouts.map(|(layout, label)| (layout, label.to_owned())).to_vec();
    let has_debug_lines = move || app.analysed.get().is_some_and(|analysed| !analysed.quiet_lines.is_empty());
    let content = move || {
        let (source, listing) =
            (|| view! { <lines::SourceLines /> }.into_any(), || view! { <EditorHost /> }.into_any());
        match app.source_layout.get() {
            Layout::Source => source(),
            Layout::Listing => listing(),
            Layout::Both => view! { <Split name="Source height" stacked=true percent=76 first=source() second=listing() /> }.into_any(),
        }
    };
    view! {
        <div class="column code-pane" class:listing-only=move || app.source_layout.get() == Layout::Listing>
            <div class="bar code-bar">
                <Segmented label="Code" options=layouts value=app.source_layout on_change=move |layout| wish.set(Some(layout)) />
                <FilePicker />
                <label class="debug-lines" title=".loc, DBG_VALUE and their like" hidden=move || !has_debug_lines() || app.source_layout.get() == Layout::Source>
                    <input type="checkbox" prop:checked=*shows_debug_lines on:change=move |event| shows_debug_lines.set(event_target_checked(&event)) />
                    "Debug lines"
                </label>
            </div>
            {content}
        </div>
    }
}

/// Chooses the file whose lines everything counts towards.
#[component]
fn FilePicker() -> impl IntoView {
    let app = App::get();
    let files = Memo::new(move |_| {
        let paths =
            app.charted().map(|analysed| analysed.profile.source.report.files.clone()).unwrap_or_default();
        let has_namesake =
            |path: &String| paths.iter().filter(|other| file_name(other) == file_name(path)).count() > 1;
        paths
            .iter()
            .map(|path| (path.clone(), if has_namesake(path) { path } else { file_name(path) }.to_owned()))
            .collect::<Vec<_>>()
    });
    let chosen = Memo::new(move |_| app.source_file().unwrap_or_default());
    let choose = move |path: String| {
        app.settings.update(|settings| settings.source_file = Some(path));
        app.source.update(|state| *state = state.without_places());
    };
    move || {
        let is_offered = !files.read().is_empty() && app.source_layout.get() != Layout::Listing;
        is_offered
            .then(|| view! { <Select label="Source file" options=files value=chosen on_change=choose /> })
    }
}

/// A source line that the Source pane goes to.
#[component]
pub fn SourceLink(place: SourcePlace, words: String) -> impl IntoView {
    let (app, title) = (App::get(), format!("Show {}:{}", place.file, place.line));
    view! { <button class="link source-link" title=title on:click=move |_| app.go_to_source(place.clone())>{words}</button> }
}

/// A text with a link on each source line that it names.
pub fn with_links(text: &str, citations: &[Citation]) -> AnyView {
    let (mut parts, mut rest) = (Vec::new(), text);
    for Citation { words, place } in citations {
        let Some((before, after)) = rest.split_once(words.as_str()) else { continue };
        parts.extend([
            before.to_owned().into_any(),
            view! { <SourceLink place=place.clone() words=words.clone() /> }.into_any(),
        ]);
        rest = after;
    }
    parts.push(rest.to_owned().into_any());
    parts.into_any()
}
