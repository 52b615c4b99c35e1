use std::sync::Arc;

use lanescope_protocol::difference::{Difference, ValueShift};
use lanescope_protocol::link::View;
use lanescope_protocol::passes::{ChangeSince, History, Moment};
use leptos::prelude::*;

use super::bar::Steps;
use super::{blame_lists, choice};
use crate::app::App;

/// What the chosen pass did, and the ways to see more.
pub(super) fn chosen_pass(app: App, history: Memo<Arc<History>>) -> AnyView {
    let pass = Memo::new(move |_| history.get().passes.get(choice::chosen(app)?).cloned());
    let change = app.query(move || {
        app.log
            .previous
            .get()
            .filter(|_| app.log.wanted.get().is_none())
            .map(|previous| ChangeSince(previous.text))
    });
    let open = move |(view, label): (View, &'static str)| {
        let lacks_dump = move || {
            pass.with(Option::is_none) || (view == View::Compare && app.log.previous.with(Option::is_none))
        };
        let open = move |_| {
            untrack(|| choice::chosen(app)).into_iter().for_each(|pass| choice::choose(app, pass, Some(view)))
        };
        view! { <button disabled=lacks_dump on:click=open>{label}</button> }
    };
    let origin = move || {
        let pass = pass.get()?;
        let moment = match pass.when {
            Moment::Before => "before",
            Moment::After => "after",
            Moment::During => "during",
        };
        let printed = if pass.title.is_empty() {
            "Printed".into()
        } else {
            format!("Printed {moment} {},", pass.title)
        };
        Some(format!("{printed} at line {} of the log.", pass.line))
    };
    let explore = Callback::new(move |value: ValueShift| {
        app.selection.set(value.selection(true));
        value.line.into_iter().for_each(|line| app.go_to_line(line));
        app.view.set(View::Explore);
    });
    let inferred = move |difference: Difference| {
        view! { <p>{difference.sentence()} <span class="muted">" · matches are inferred"</span></p> {blame_lists(&difference, explore)} }
    };
    let effects = move || {
        let (index, history) = (choice::chosen(app)?, history.get());
        let sentence = |text: &str| Some(view! { <p>{text.to_owned()}</p> }.into_any());
        if !history.passes.get(index)?.changed {
            return sentence("It changed nothing.");
        }
        let difference = change.get().and_then(Result::ok).and_then(|change| change.difference.clone());
        let finding =
            history.finding_at(index).map(|finding| format!("It {}: {}.", finding.effect, finding.detail));
        Some(view! { <p><strong>{finding}</strong></p> {difference.map(inferred)} }.into_any())
    };
    view! {
        <div class="bar">
            <Steps />
            <h2 class="code clipped passes-name" data-testid="chosen-pass">{move || pass.get().map_or("No pass is chosen".into(), |pass| pass.label)}</h2>
            {[(View::Explore, "Open in Explore"), (View::Compare, "Compare with the pass before")].map(open)}
        </div>
        <div class="scrolls passes-detail" tabindex="0" role="region" aria-label="What the pass did">
            <p class="muted">{origin}</p>
            {effects}
        </div>
    }
    .into_any()
}
