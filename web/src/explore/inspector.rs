//! The pane under the charts.

use lanescope_protocol::explore::{Explain, Explanation, Tab};
use lanescope_protocol::{Diagnostic, Resource, Severity};
use leptos::prelude::*;

use super::Explore;
use super::advice::BudgetAndAdvice;
use super::values::LiveValues;
use crate::app::{App, Shared, field};
use crate::widgets::{LineLink, Segmented};

#[component]
pub(super) fn Inspector() -> impl IntoView {
    let explore = Explore::get();
    let (app, chosen) = (explore.app, field!(explore.app.explore, tab));
    let asked_for = explore.option(|state| state.resource);
    let resource =
        Memo::new(move |_| asked_for.get().or_else(|| Some(app.analysed.get()?.focus())).unwrap_or_default());
    let answer = app.query(move || Some(Explain { point: explore.point.get()?, resource: resource.get() }));
    // Many edits leave it as it was.
    let explanation = Memo::new_with_compare(
        move |_| answer.get()?.ok(),
        |old: Option<&Option<Shared<Explanation>>>, new| {
            old.map(Option::as_deref) != new.map(Option::as_deref)
        },
    );

    let tabs = Memo::new(move |_| {
        let problems = app.analysed.get().map_or(0, |analysed| analysed.diagnostics.len());
        let all = [
            (
                app.analysed.with(Option::is_none) || app.charted().is_some(),
                Tab::Live,
                "At the cursor".to_owned(),
            ),
            (problems > 0, Tab::Problems, format!("Problems ({problems})")),
            (app.explore.with(|state| state.llvm.is_some()), Tab::Llvm, "LLVM differences".to_owned()),
        ];
        all.into_iter().filter(|(shown, ..)| *shown).map(|(_, tab, label)| (tab, label)).collect::<Vec<_>>()
    });
    let tab = Memo::new(move |_| {
        tabs.with(|tabs| {
            tabs.iter()
                .find(|(tab, _)| *tab == chosen.get())
                .or(tabs.first())
                .map_or(Tab::Live, |(tab, _)| *tab)
        })
    });
    let content = move || {
        match tab.get() {
        Tab::Live => view! { <div class="live"><LiveValues explanation=explanation /><BudgetAndAdvice explanation=explanation /></div> }.into_any(),
        Tab::Problems => view! { <Problems /> }.into_any(),
        Tab::Llvm => app.deferred.show(|part| (part.llvm_differences)()),
    }
    };
    let resources = vec![(Resource::Vector, "Vector".to_owned()), (Resource::Scalar, "Scalar".to_owned())];
    view! {
        <section class="column inspector" aria-label="Inspector">
            <div class="bar">
                <Segmented label="Inspector" options=tabs value=tab on_change=move |tab| chosen.set(tab) />
                <Show when=move || tab.get() == Tab::Live>
                    <Segmented
                        label="Registers"
                        options=resources.clone()
                        value=resource
                        on_change=move |resource| app.explore.update(|state| state.resource = Some(resource))
                    />
                    <strong data-testid="live-heading">{move || explanation.get().map(|explanation| explanation.heading())}</strong>
                    <span class="muted code clipped">{move || explanation.get().map(|explanation| explanation.instruction.clone())}</span>
                </Show>
            </div>
            {content}
        </section>
    }
}

#[component]
fn Problems() -> impl IntoView {
    let app = App::get();
    let row = |problem: &Diagnostic| {
        view! {
            <tr>
                <td class:danger=problem.severity == Severity::Error>{problem.severity.to_string()}</td>
                <td class="number">{(problem.line > 0).then(|| view! { <LineLink line=problem.line /> ":" {problem.column} })}</td>
                <td class="wide">{problem.message.clone()}</td>
            </tr>
        }
    };
    view! {
        <div class="scrolls" tabindex="0" role="group" aria-label="Problems">
            <table data-testid="problems">
                <thead><tr><th>"Kind"</th><th class="number">"Line"</th><th>"Cause"</th></tr></thead>
                <tbody>{move || app.analysed.get().map(|analysed| analysed.diagnostics.iter().map(row).collect_view())}</tbody>
            </table>
        </div>
    }
}
