use lanescope_protocol::link::View;
use lanescope_protocol::{Clause, Severity, Summary, Topic};
use leptos::prelude::*;

use crate::app::{Analysed, App, Shared};
use crate::source::with_links;

/// The analysis that the Explore view's charts last drew.
#[derive(Clone, Copy, Default)]
pub struct Drawn(pub RwSignal<Option<Shared<Analysed>>>);

/// The one line that answers "how bad is it?". Its data attributes appear once the charts are drawn.
#[component]
pub fn Verdict(#[prop(optional)] children: Option<Children>) -> impl IntoView {
    let (app, drawn) = (App::get(), expect_context::<Drawn>().0);
    let settled = Memo::new(move |_| {
        let analysed = app.analysed.get()?;
        let waits_for_charts = app.view.get() == View::Explore && !analysed.profile.points.is_empty();
        analysed.summary().filter(|_| !waits_for_charts || drawn.get().as_ref() == Some(&analysed)).cloned()
    });
    let attribute =
        move |of: fn(&Summary) -> String| move || settled.with(|summary| summary.as_ref().map(of));
    let peak = move |of: fn(&Summary) -> u32| {
        move || {
            settled.with(|summary| summary.as_ref().filter(|summary| summary.reported().is_none()).map(of))
        }
    };
    let content = move || match app.analysed.get() {
        None if app.shown.read().is_some() && app.code.read().is_none() => {
            view! { <span class="muted">"No dump of the log is shown yet."</span> }.into_any()
        }
        None => view! { <span class="muted">"Analysing…"</span> }.into_any(),
        Some(analysed) => {
            analysed.summary().map_or_else(|| failure(&analysed), |summary| sentences(app, summary))
        }
    };
    view! {
        <div class="verdict-bar" class:busy=app.busy>
            {children.map(|children| children())}
            <p
                class="verdict"
                role="status"
                data-testid="verdict"
                data-function=attribute(|summary| summary.name.clone())
                data-sgpr=peak(|summary| summary.peak.sgpr)
                data-vgpr=peak(|summary| summary.peak.vgpr)
                data-agpr=peak(|summary| summary.peak.agpr)
            >
                {content}
            </p>
        </div>
    }
}

fn sentences(app: App, summary: &Summary) -> AnyView {
    let peak = summary.peak_of(summary.focus()).1.point;
    let is_unsure = !summary.unknown.is_empty();
    let withheld = if summary.occupancy.is_some() { "what bounds it" } else { "the occupancy" };
    let clause = |(position, clause): (usize, &Clause)| {
        let text = clause.text.clone();
        let shown = match clause.topic {
            Topic::Peak => view! { <button class="link peak" title="Go to the peak" on:click=move |_| app.go_to_point(peak)>{text}</button> }.into_any(),
            Topic::Overrun => view! { <strong class="danger">{text}</strong> }.into_any(),
            // What is only saved for a caller, or goes to lanes, is no alarm.
            Topic::Spills => view! { <strong class:danger=summary.verdict.remedy.is_some()>{with_links(&text, &clause.citations)}</strong> }.into_any(),
            Topic::Occupancy if is_unsure || summary.occupancy != summary.llvm_occupancy => view! {
                <button class="link explained" title=summary.verdict.notes.join("\n") on:click=move |_| app.view.set(View::Resources)>{text}</button>
            }.into_any(),
            Topic::Occupancy => view! { <span class:danger=summary.occupancy == Some(0)>{text}</span> }.into_any(),
            Topic::Counts | Topic::Limit | Topic::Saving => view! { <span>{text}</span> }.into_any(),
        };
        view! { {(position > 0).then_some(" · ")} {shown} }
    };
    view! {
        {summary.verdict.clauses.iter().enumerate().map(clause).collect_view()}
        {summary.target.is_none().then(|| view! { " · " <span class="ask">"choose a processor to see " {withheld}</span> })}
        {(!summary.exact).then(|| view! { " · " <span class="danger">"approximate: some text was not understood"</span> })}
        {summary.verdict.remedy.clone().map(|remedy| view! { " " <span class="remedy">{remedy}</span> })}
    }
    .into_any()
}

fn failure(analysed: &Analysed) -> AnyView {
    let cause = analysed.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    view! { <span class="danger">"Nothing to analyse: " {cause.map(|cause| cause.message.clone())}</span> }
        .into_any()
}
