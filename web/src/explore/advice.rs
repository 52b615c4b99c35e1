//! What would lower the pressure, and how far it has to fall.

use lanescope_protocol::explore::{Advice, Explanation, LoopCopies, Stretch, ValueAdvice};
use lanescope_protocol::wording::{ESTIMATES, lines};
use leptos::prelude::*;

use crate::app::{App, Field, Shared, field};
use crate::widgets::{LineLink, RegisterLink};

const MOST_COPY_GROUPS: usize = 12;
const MOST_COPY_LINES: usize = 40;

#[component]
pub(super) fn BudgetAndAdvice(explanation: Memo<Option<Shared<Explanation>>>) -> impl IntoView {
    let app = App::get();
    let unfolded = field!(app.explore, unfolded);
    let advice = move || {
        let explanation = explanation.get()?;
        let nothing = explanation.advice.is_empty().then(
            || view! { <p class="muted">"Nothing here is idle, cheap to recompute or loaded early."</p> },
        );
        Some(
            view! { {explanation.advice.iter().map(|advice| item(advice, unfolded)).collect_view()} {nothing} },
        )
    };
    let copies = move || {
        let explanation = explanation.get().filter(|explanation| !explanation.loop_copies.is_empty())?;
        let listed =
            explanation.loop_copies.iter().take(MOST_COPY_GROUPS).map(|copies| copy_group(copies, unfolded));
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

/// `body` is made only once it is unfolded. `heading` is also what a link knows it by.
fn foldable(
    figure: AnyView,
    heading: String,
    unfolded: Field<Vec<String>>,
    body: Box<dyn Fn() -> AnyView + Send + Sync>,
) -> AnyView {
    let own = StoredValue::new(heading.clone());
    let is_open = Memo::new(move |_| unfolded.read().contains(&own.read_value()));
    let toggle = move |event: web_sys::MouseEvent| {
        event.prevent_default();
        unfolded.update(|headings| match headings.iter().position(|other| *other == *own.read_value()) {
            Some(index) => drop(headings.remove(index)),
            None => headings.push(own.get_value()),
        });
    };
    view! {
        <details open=is_open>
            <summary on:click=toggle>{figure} {heading}</summary>
            {move || is_open.get().then(&body)}
        </details>
    }
    .into_any()
}

fn item(advice: &Advice, unfolded: Field<Vec<String>>) -> AnyView {
    let (figure, title) = (view! { <strong class="saving">"−" {advice.frees}</strong> }, advice.title());
    let advice = advice.clone();
    let body = move || {
        let entry = |value: &ValueAdvice| view! { <li><RegisterLink name=value.register.clone() id=value.id.clone() /> " at " <LineLink line=value.line /></li> };
        view! {
            <p>{advice.reason()} " " {advice.estimate()}</p>
            <ul>{advice.values.iter().map(entry).collect_view()}</ul>
        }
        .into_any()
    };
    foldable(figure.into_any(), title, unfolded, Box::new(body))
}

fn copy_group(copies: &LoopCopies, unfolded: Field<Vec<String>>) -> AnyView {
    let figure = view! { <strong class="saving cost">{copies.registers}</strong> };
    let heading = format!("{}: {}", copies.noun(), copies.cause);
    let copies = copies.clone();
    let body = move || {
        let lines =
            copies.lines.iter().take(MOST_COPY_LINES).map(|line| view! { <li><LineLink line=*line /></li> });
        view! {
            <p>
                "In the loop at line " <LineLink line=copies.loop_line /> "."
                {copies.cause_line.map(|line| view! { " The cause is at line " <LineLink line=line /> "." })}
            </p>
            <ul>{lines.collect_view()} {(copies.lines.len() > MOST_COPY_LINES).then(|| view! { <li>"…"</li> })}</ul>
        }
        .into_any()
    };
    foldable(figure.into_any(), heading, unfolded, Box::new(body))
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
