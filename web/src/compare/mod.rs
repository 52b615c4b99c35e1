//! The Compare view: what a chain of transforms does to the function, or how another build differs.

mod another_build;
mod builds;
mod chain;
mod charts;
mod details;
mod diff;
mod keys;
mod options;
mod panes;
mod past;

use lanescope_protocol::compare::{Apply, CompareBuild, CompareHints, Step};
use leptos::prelude::*;

use panes::ComparisonPanes;
pub use past::{ChainChange, open_with};

use crate::app::App;

#[component]
pub fn CompareView() -> impl IntoView {
    let app = App::get();
    let steps = Memo::new(move |_| app.compare.with(|state| state.steps.clone()));
    let other = Memo::new(move |_| app.compare.with(|state| state.other));
    let has_other = Memo::new(move |_| other.with(Option::is_some));
    let transformed = app.query(move || (!has_other.get()).then(|| Apply(app.build.get(), steps.get())));
    let opened = builds::keep_open(app, other);
    let built = app.query(move || opened.get().map(|(other, _)| CompareBuild(other)));
    let answer = Signal::derive(move || if has_other.get() { built.get() } else { transformed.get() });
    let comparison = Memo::new(move |_| answer.get()?.ok());
    let is_ready = Memo::new(move |_| comparison.with(Option::is_some));
    let is_bare = Memo::new(move |_| steps.with(Vec::is_empty) && !has_other.get());
    let panes = move || {
        if !is_ready.get() {
            let message = move || {
                answer
                    .get()
                    .and_then(Result::err)
                    .map_or_else(|| "Comparing…".into(), |error| error.to_string())
            };
            return view! { <p class="empty" role="status">{message}</p> }.into_any();
        }
        let above_diff = move || is_bare.get().then(|| view! { <chain::Offers /> });
        view! { <ComparisonPanes comparison=comparison above_diff=above_diff.into_any() below_summary=hints(app, steps) /> }
            .into_any()
    };
    let header = move || {
        if has_other.get() {
            builds::header(app, other, opened)
        } else {
            view! { <chain::ChainBar steps=steps /> }.into_any()
        }
    };
    view! {
        <div class="column compare">
            {header}
            {panes}
        </div>
    }
}

/// No hint, KILLs and bundles side by side, for the chain's last step that forms clauses.
fn hints(app: App, steps: Memo<Vec<Step>>) -> AnyView {
    let answer = app.query(move || {
        let mut steps = Some(steps.get()).filter(|_| app.compare.with(|state| state.other.is_none()))?;
        loop {
            if let Step::FormClauses(settings) = steps.pop()? {
                return Some(CompareHints(app.build.get(), steps, settings));
            }
        }
    });
    let table = move || {
        let figures = answer.get()?.ok().filter(|figures| figures.iter().any(|hint| hint.clauses > 0))?;
        Some(details::figures_table("hints", &["Clause hint", "None", "KILL", "BUNDLE"], &figures.each_ref()))
    };
    table.into_any()
}
