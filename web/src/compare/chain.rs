//! The chain of transforms, and what can be done with its result.

use std::sync::Arc;

use lanescope_protocol::compare::{Rewrite, Step};
use lanescope_protocol::link::{View, ViewState};
use lanescope_workspace::{Arrival, Cause, Document, Workspace};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::another_build::AnotherBuild;
use super::options;
use super::past::{can_undo, change_chain, undo};
use crate::app::workspace::hold;
use crate::app::{App, Failure, Fleeting, effect};
use crate::glue;
use crate::widgets::Menu;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Copy,
    Save,
    Adopt,
}

#[component]
pub(super) fn ChainBar(steps: Memo<Vec<Step>>) -> impl IntoView {
    let app = App::get();
    let labels = Memo::new(move |_| steps.with(|steps| steps.iter().map(Step::label).collect::<Vec<_>>()));
    let chip = move |(index, label): (usize, &'static str)| {
        let remove = move |_| {
            change_chain(app, &|steps| {
                if index < steps.len() {
                    steps.remove(index);
                }
            });
        };
        view! {
            <li>
                <strong>{label}</strong>
                {options::controls(app, index)}
                <button class="icon" aria-label=format!("Remove {label}") on:click=remove>"✕"</button>
            </li>
        }
    };
    let is_empty = move || labels.with(Vec::is_empty);
    let done = Fleeting::new("");
    effect(move || steps.with(|_| done.set("")));
    let action = move |(label, action): (&'static str, Action)| {
        view! { <button disabled=move || is_empty() || app.busy.get() on:click=move |_| if action == Action::Adopt { app.start(Cause::User, adopt(app)) } else { spawn_local(take_result(app, action, done)) }>{label}</button> }
    };
    view! {
        <div class="bar compare-chain">
            <ol aria-label="Transforms">{move || labels.get().into_iter().enumerate().map(chip).collect_view()}</ol>
            <Menu label="Add a transform">{offers(app)}</Menu>
            <button disabled=move || !can_undo(app) title="Take back the last change to the chain" on:click=move |_| undo(app)>"Undo"</button>
            <AnotherBuild />
            <div class="compare-actions">
                <span class="good" role="status">{done}</span>
                {[("Copy result", Action::Copy), ("Save result", Action::Save), ("Use as input", Action::Adopt)].map(action)}
            </div>
        </div>
    }
}

/// What an empty chain shows.
#[component]
pub(super) fn Offers() -> impl IntoView {
    view! { <div class="compare-offers" role="group" aria-label="Choose a transform">{offers(App::get())}</div> }
}

fn offers(app: App) -> AnyView {
    let is_allocated = Memo::new(move |_| {
        app.analysed
            .get()
            .is_some_and(|analysed| analysed.summary().is_some_and(|own| own.allocation.is_some()))
    });
    let offer = move |step: Step| {
        let (label, description) = (step.label(), step.describe());
        view! {
            <button on:click=move |_| change_chain(app, &|steps| steps.push(step.clone()))>
                <strong>{label}</strong>
                <small>{description}</small>
            </button>
        }
    };
    // Its registers force the order of allocated code.
    let suits = move |step: &Step| *step != Step::MinPressure || !is_allocated.get();
    (move || Step::offered().into_iter().filter(suits).map(offer).collect_view()).into_any()
}

async fn take_result(app: App, action: Action, done: Fleeting<&'static str>) {
    let delivering = async {
        let text =
            app.client().ask(Rewrite(app.build.get_untracked(), app.compare.get_untracked().steps)).await?;
        match action {
            Action::Copy => {
                glue::copy_text(&text).await.map_err(|error| Failure::NotCopied(glue::describe(&error)))
            }
            _ => glue::download("result.mir", text.into())
                .await
                .map_err(|error| Failure::NotSaved(glue::describe(&error))),
        }
    };
    app.report(
        delivering.await.map(|()| done.try_set(if action == Action::Copy { "Copied" } else { "Saved" })),
    );
}

/// Adds the result to the workspace, as a build with the launch of the one that it came from.
async fn adopt(app: App) -> Result<Arrival, Failure> {
    let mut arrival = app.staying()?;
    let ViewState { settings, build, function, selection, explore, compare, .. } = arrival.state;
    let text = app.client().ask(Rewrite(build, compare.steps.clone())).await?;
    let mut result = Workspace::of_one("the result", Document::new(hold(&glue::blob_of(&text.into()))));
    result.builds[0].launch = arrival.workspace.build(build).map(|build| build.launch).unwrap_or_default();
    let build = Arc::make_mut(&mut arrival.workspace).add(result);
    arrival.state = ViewState {
        settings,
        build,
        function,
        selection,
        explore,
        view: View::Compare,
        ..ViewState::default()
    };
    Ok(arrival)
}
