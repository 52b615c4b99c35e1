//! Says which build is shown, and chooses another.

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
    let content = move || {
        match (is_example.get(), has_several.get()) {
        (true, _) => view! { <span class="muted">"This is an example. Paste your code anywhere, or drop files or a folder."</span><OfferLast /> }.into_any(),
        (_, true) => view! { <Select label="Build" options=titles value=app.build on_change=move |build| app.show_kernel(Cause::User, build, None, None) /> }.into_any(),
        _ => view! { <span class="muted clipped">{move || titles.read().first().map(|(_, title)| title.clone())}</span> }.into_any(),
    }
    };
    view! {
        <div class="document" data-testid="document">
            {content}
            <Show when=move || is_edited.get()><span class="tag">"edited"</span></Show>
        </div>
    }
}
