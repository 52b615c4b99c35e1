use std::sync::Arc;

use lanescope_protocol::Settings;
use lanescope_protocol::difference::{Difference, FunctionChange, ValueShift};
use lanescope_protocol::link::View;
use lanescope_protocol::passes::{History, Moment, PassEffect};
use lanescope_workspace::ContentKey;
use leptos::prelude::*;

use super::bar::Steps;
use super::{blame_lists, choice};
use crate::app::workspace::content;
use crate::app::{App, Failure, Fleeting, run_latest};

/// The dump that is shown against the one before, both as the log has them, so that no edit is blamed on the pass.
fn effect_of_pass(app: App) -> Fleeting<Option<FunctionChange>> {
    let asked = Memo::new(move |_| {
        let workspace = app.workspace.get();
        let as_logged =
            |build| Some(workspace.document_of(build).filter(|found| !found.came_edited)?.content.clone());
        let dumps = [as_logged(choice::previous(app)?)?, as_logged(app.build.get())?];
        app.log.wanted.read().is_none().then(|| (dumps, app.settings.get(), app.worker_epoch.get()))
    });
    let found = Fleeting::new(None);
    let request = move || {
        found.set(None);
        asked.get()
    };
    let ask = async move |([before, after], settings, _): ([ContentKey; 2], Settings, u32)| {
        let files = vec![content(&before).await?, content(&after).await?];
        Ok::<_, Failure>(app.client().ask_about(PassEffect(settings), files).await?.0)
    };
    run_latest(request, ask, move |change| found.set(change.ok()));
    found
}

/// What the chosen pass did, and the ways to see more.
pub(super) fn chosen_pass(app: App, history: Memo<Arc<History>>) -> AnyView {
    let pass = Memo::new(move |_| history.get().passes.get(choice::chosen(app)?).cloned());
    let (previous, change) = (Memo::new(move |_| choice::previous(app)), effect_of_pass(app));
    let open = move |(view, label): (View, &'static str)| {
        let lacks_dump =
            move || pass.with(Option::is_none) || (view == View::Compare && previous.with(Option::is_none));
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
        let difference = change.get().and_then(|change| change.difference.clone());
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
            <Show when=move || app.is_edited(app.build.get())>
                <p data-testid="edited-dump"><span class="tag">"edited"</span>" Other views show this dump with its edits. They are left out of what the pass did."</p>
            </Show>
            {effects}
        </div>
    }
    .into_any()
}
