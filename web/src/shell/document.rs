//! Says which build is shown, and chooses another.

use lanescope_protocol::link::View;
use lanescope_workspace::Cause;
use leptos::prelude::*;

use super::recent::OfferLast;
use crate::app::App;
use crate::widgets::Select;

/// A longer list is for the table of kernels.
const MOST_LISTED: usize = 200;

#[component]
pub fn DocumentName() -> impl IntoView {
    let app = App::get();
    let is_example = Memo::new(move |_| app.shows_example());
    let is_edited = Memo::new(move |_| app.is_edited(app.build.get()));
    let can_revert = Memo::new(move |_| {
        app.intake.read().open().is_some_and(|(_, edits)| edits.of(app.build.get()).is_some())
    });
    let titles = Memo::new(move |_| {
        let (builds, shown) = (app.builds(), app.build.get());
        let with_folder = builds.iter().any(|build| build.folder != builds[0].folder);
        let position = builds.iter().position(|build| build.id == shown).unwrap_or(0);
        let first = position.saturating_sub(MOST_LISTED / 2).min(builds.len().saturating_sub(MOST_LISTED));
        builds
            .iter()
            .skip(first)
            .take(MOST_LISTED)
            .map(|build| (build.id, build.title(with_folder)))
            .collect::<Vec<_>>()
    });
    let has_several = Memo::new(move |_| titles.read().len() > 1);
    let kernel = move || {
        let (analysed, build) = (app.analysed.get()?, app.find_build(app.build.get())?);
        let with_folder = app.builds().iter().any(|other| other.folder != build.folder);
        Some(
            view! { <strong class="code clipped">{analysed.title()?.to_owned()}</strong> <span class="muted clipped">{build.title(with_folder)}</span> },
        )
    };
    let is_in_table = Memo::new(move |_| app.view.get() == View::Kernels);
    let content = move || {
        match (is_example.get(), has_several.get()) {
        _ if is_in_table.get() => kernel.into_any(),
        (true, _) => view! { <span class="muted">"An example. Paste your own code anywhere, or drop a folder."</span><OfferLast /> }.into_any(),
        (_, true) => view! { <Select label="Build" options=titles value=app.build on_change=move |build| app.show_kernel(Cause::User, build, None, None) /> }.into_any(),
        _ => view! { <span class="muted clipped">{move || titles.read().first().map(|(_, title)| title.clone())}</span> }.into_any(),
    }
    };
    view! {
        <div class="document" data-testid="document">
            {content}
            <Show when=move || is_edited.get()><span class="tag">"edited"</span></Show>
            <Show when=move || can_revert.get()>
                <button class="link" title="Back to the text that was opened. Undo brings your edits back." on:click=move |_| app.revert()>"Revert"</button>
            </Show>
        </div>
    }
}
