//! Choosing a pass makes its dump a build, so every view, link and history entry works on it.

use std::sync::Arc;

use lanescope_protocol::compare::Other;
use lanescope_protocol::link::{View, ViewState};
use lanescope_protocol::passes::{FindPlace, History, Pass, Place, State};
use lanescope_protocol::workspace::{BuildId, DumpId};
use lanescope_workspace::{Arrival, Cause, Version, states};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::log;
use crate::app::workspace::{file_of, hold};
use crate::app::{App, Failure, change};
use crate::glue;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Choice {
    pub function: u32,
    /// `None` takes the one most worth looking at.
    pub pass: Option<u32>,
    /// `None` stays in the present view.
    pub view: Option<View>,
}

/// The pass that is chosen, even while its dump is still being fetched.
pub(super) fn chosen(app: App) -> Option<usize> {
    let wanted = app.log.wanted.get().filter(|_| log::is_live(app)).and_then(|choice| choice.pass);
    wanted.or(app.passes.with(|state| state.pass)).map(|pass| pass as usize)
}

pub(super) fn choose(app: App, pass: usize, view: Option<View>) {
    let (state, pass) = (app.passes.get_untracked(), Some(pass as u32));
    if state.pass == pass || untrack(|| log::is_live(app)) {
        show(app, Cause::User, Choice { function: state.function, pass, view });
    }
}

pub(super) fn show(app: App, cause: Cause, choice: Choice) {
    app.log.wanted.set(Some(choice));
    spawn_local(async move {
        app.report(app.take_in(cause, arrival(app, choice)).await);
        if app.log.wanted.try_get_untracked() == Some(Some(choice)) {
            change(app.log.wanted, None);
        }
    });
}

/// The next or previous pass that changed something.
pub(super) fn neighbour(app: App, forwards: bool) -> Option<usize> {
    let pass = chosen(app).filter(|_| log::is_live(app))?;
    app.passes.with(|state| state.history.as_ref()?.next_change(pass, forwards))
}

pub(super) fn step(app: App, forwards: bool) {
    untrack(|| neighbour(app, forwards)).into_iter().for_each(|pass| choose(app, pass, None));
}

/// The dump before the one that is shown.
pub(super) fn previous(app: App) -> Option<BuildId> {
    let state = ViewState { build: app.build.get(), passes: app.passes.get(), ..ViewState::default() };
    states::previous_dump(&state, &app.workspace.get()).map(|build| build.id)
}

fn worth_seeing(history: &History) -> u32 {
    let last = history.passes.iter().rposition(|pass| pass.changed && Pass::is_measured(pass));
    history.main_finding().map_or(last.unwrap_or(0) as u32, |finding| finding.index)
}

async fn arrival(app: App, choice: Choice) -> Result<Arrival, Failure> {
    let mut arrival = app.staying()?;
    let old = arrival.state.clone();
    let is_same_function = old.passes.pass.is_some() && old.passes.function == choice.function;
    if !is_same_function || old.passes.pass != choice.pass {
        let history = log::history(app, choice.function).await?;
        let pass = choice.pass.unwrap_or_else(|| worth_seeing(&history));
        if let Some(previous) = history.previous(pass as usize) {
            fetch(app, &mut arrival, &history, DumpId { function: choice.function, pass: previous as u32 })
                .await?;
        }
        let build = fetch(app, &mut arrival, &history, DumpId { function: choice.function, pass }).await?;
        let place = if is_same_function { place_in(app, &arrival, build).await } else { None };
        let Place { cursor, selection, zoom } = place.unwrap_or_default();
        let passes = State {
            history: Some(history),
            pass: Some(pass),
            function: choice.function,
            ..old.passes.clone()
        };
        // The user may have changed the view while the dumps were fetched.
        let state = states::for_build(untrack(|| app.state()), &arrival.workspace, build);
        arrival.state = ViewState { passes, cursor, selection, zoom, ..state };
    }
    let state = &mut arrival.state;
    state.view = choice.view.unwrap_or(state.view);
    let compares_nothing = state.compare.other.is_none() && state.compare.steps.is_empty();
    if let Some(previous) = states::previous_dump(state, &arrival.workspace)
        && (compares_nothing || choice.view == Some(View::Compare))
    {
        state.compare.other = Some(Other { build: previous.id, is_before: true, pairing: None });
    }
    Ok(arrival)
}

/// A dump that has been shown before keeps its build, and so its edits.
async fn fetch(app: App, arrival: &mut Arrival, history: &History, dump: DumpId) -> Result<BuildId, Failure> {
    let log = untrack(|| log::path(app)).ok_or(Failure::FileNotStored)?;
    if let Some(known) = arrival.workspace.dump(&log, dump) {
        return Ok(known.id);
    }
    let content = hold(&glue::blob_of(&log::dump(app, dump).await?.into()));
    let label = format!("after {}", history.label(dump.pass as usize));
    Ok(Arc::make_mut(&mut arrival.workspace).add_dump(&log, dump, label, content))
}

/// Where the reader's place is in another dump of the function.
async fn place_in(app: App, arrival: &Arrival, build: BuildId) -> Option<Place> {
    let ViewState { cursor, selection, zoom, .. } = arrival.state.clone();
    let left = Some(Place { cursor, selection, zoom }).filter(|left| *left != Place::default())?;
    let fetched = Version::unchanged(&arrival.workspace.document_of(build)?.content);
    let file = file_of(&untrack(|| app.version_of(build)).unwrap_or(fetched)).await.ok()?;
    Some(app.client().ask_about(FindPlace(left), vec![file]).await.ok()?.0)
}
