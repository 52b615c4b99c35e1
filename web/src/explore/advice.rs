//! What would lower the pressure, and how far it has to fall.

use lanescope_protocol::explore::{Advice, Explanation, LoopCopies, Stretch};
use lanescope_protocol::wording::{ESTIMATES, lines};
use leptos::prelude::*;

use crate::app::{App, Shared};
use crate::widgets::{LineLink, RegisterLink};

const MOST_COPY_GROUPS: usize = 12;
const MOST_COPY_LINES: usize = 40;

#[component]
pub(super) fn BudgetAndAdvice(explanation: Memo<Option<Shared<Explanation>>>) -> impl IntoView {
    let app = App::get();
    let advice = move || {
        let explanation = explanation.get()?;
        let nothing = explanation.advice.is_empty().then(
            || view! { <p class="muted">"Nothing here is idle, cheap to recompute or loaded early."</p> },
        );
        Some(view! { {explanation.advice.iter().map(item).collect_view()} {nothing} })
    };
    let copies = move || {
        let explanation = explanation.get().filter(|explanation| !explanation.loop_copies.is_empty())?;
        let listed = explanation.loop_copies.iter().take(MOST_COPY_GROUPS).map(copy_group);
        Some(
            view! { <h2>"Copies " <small>"on each trip of a loop"</small></h2> <div data-testid="loop-copies">{listed.collect_view()}</div> },
        )
    };
    let budget = move || {
        let (analysed, explanation) = (app.analysed.get()?, explanation.get()?);
        let summary = analysed.summary()?;
        let Some(budget) = &summary.budget else {
            return Some(view! { <p class="muted">"Choose a processor to see the budget."</p> }.into_any());
        };
        let over = summary.goal(explanation.resource).filter(|_| !explanation.stretches.is_empty()).map(|goal| {
            view! {
                <p class="stretches" data-testid="stretches">
                    "Over " {goal.ceiling} " at " {explanation.stretches.iter().map(|over| stretch(app, *over)).collect_view()}
                </p>
            }
        });
        let notes =
            budget.notes.iter().map(|note| view! { <p class="muted">{note.clone()}</p> }).collect_view();
        Some(view! { <p>{budget.sentences().join(" ")}</p> {over} {notes} }.into_any())
    };
    view! {
        <div class="scrolls advice" tabindex="0" role="group" aria-label="Advice and budget" data-testid="advice">
            <h2>"Advice " <small>{ESTIMATES}</small></h2>
            {advice}
            {copies}
            <h2>"Budget"</h2>
            {budget}
        </div>
    }
}

fn item(advice: &Advice) -> impl IntoView + use<> {
    let (open, values) = (RwSignal::new(false), advice.values.clone());
    let list = move || {
        let entry = |value: &lanescope_protocol::explore::ValueAdvice| view! { <li><RegisterLink name=value.register.clone() id=value.id.clone() /> " at " <LineLink line=value.line /></li> };
        open.get().then(|| values.iter().map(entry).collect_view())
    };
    view! {
        <details on:toggle=move |_| open.set(true)>
            <summary><strong class="saving">"−" {advice.frees}</strong> {advice.title()}</summary>
            <p>{advice.reason()} " " {advice.estimate()}</p>
            <ul>{list}</ul>
        </details>
    }
}

fn copy_group(copies: &LoopCopies) -> impl IntoView + use<> {
    let lines =
        copies.lines.iter().take(MOST_COPY_LINES).map(|line| view! { <li><LineLink line=*line /></li> });
    view! {
        <details>
            <summary><strong class="saving cost">{copies.registers}</strong> {format!("{}: {}", copies.noun(), copies.cause)}</summary>
            <p>
                "In the loop at line " <LineLink line=copies.loop_line /> "."
                {copies.cause_line.map(|line| view! { " The cause is at line " <LineLink line=line /> "." })}
            </p>
            <ul>{lines.collect_view()} {(copies.lines.len() > MOST_COPY_LINES).then(|| view! { <li>"…"</li> })}</ul>
        </details>
    }
}

fn stretch(app: App, stretch: Stretch) -> impl IntoView {
    let show = move |_| {
        let points = stretch.first.point..stretch.last.point + 1;
        app.range.set(Some((points.start, points.end)));
        app.show(untrack(|| app.viewport()).framing(points));
        app.go_to_point(stretch.highest.point);
    };
    view! {
        <button class="chip" title=stretch.describe() on:click=show>
            {lines(stretch.first.line, stretch.last.line)} <span class="danger">" +" {stretch.over_by}</span>
        </button>
    }
}
