//! The Resources view: what a function takes from the hardware, why, and what would buy a wave.

mod calls;
mod counts;
mod figures;
mod map;
mod occupancy;
mod parts;
mod spills;
mod what_if;

use lanescope_protocol::resources::{Overview, Survey};
use lanescope_protocol::source::Layout;
use leptos::prelude::*;

use crate::app::{App, Shared};
use crate::source::CodePane;
use crate::widgets::Split;

/// The worker's latest survey. `None` while the input has no function.
type Surveyed = Memo<Option<Shared<Overview>>>;

#[component]
pub fn ResourcesView() -> impl IntoView {
    let app = App::get();
    let answer = app.query(|| Some(Survey));
    let overview: Surveyed = Memo::new(move |_| answer.get()?.ok());
    let panels = view! {
        <div class="scrolls resources" tabindex="0" role="group" aria-label="Resources">
            {figures::figures(overview)}
            {occupancy::panel(app, overview)}
            <div class="resources-row">
                {counts::counts(app, overview)}
                {counts::agprs(overview)}
            </div>
            {calls::graph(app, overview)}
            {map::files(app)}
            {spills::slots(app, overview)}
        </div>
    };
    let has_source = Memo::new(move |_| app.source_layout.get() != Layout::Listing);
    view! {
        <div class="column" class:with-source=has_source>
            <Split name="Resources editor width" percent=30 first=view! { <CodePane /> }.into_any() second=panels.into_any() />
        </div>
    }
}
