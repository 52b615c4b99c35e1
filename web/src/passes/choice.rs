//! Choosing a pass makes its dump the input, so every view, link and history entry works on it.

use lanescope_protocol::compare::{self, Build};
use lanescope_protocol::link::{View, ViewState};
use lanescope_protocol::passes::{FindPlace, History, Pass, Place, State};
use lanescope_protocol::resources;
use leptos::prelude::*;

use super::log;
use crate::app::{App, change, effect, run_latest};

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
    if state.pass == pass {
        change(app.log.wanted, None);
        view.into_iter().for_each(|view| change(app.view, view));
    } else if untrack(|| log::is_live(app)) {
        app.log.wanted.set(Some(Choice { function: state.function, pass, view }));
    }
}

/// The next or previous pass that changed something.
pub(super) fn neighbour(app: App, forwards: bool) -> Option<usize> {
    let pass = chosen(app).filter(|_| log::is_live(app))?;
    app.passes.with(|state| state.history.as_ref()?.next_change(pass, forwards))
}

pub(super) fn step(app: App, forwards: bool) {
    untrack(|| neighbour(app, forwards)).into_iter().for_each(|pass| choose(app, pass, None));
}

pub(super) fn follow(app: App) {
    let is_live = Memo::new(move |_| log::is_live(app));
    run_latest(
        move || app.log.wanted.get().filter(|_| is_live.get()),
        async move |choice| fetch(app, choice).await,
        move |fetched| {
            app.log.wanted.set(None);
            match fetched {
                Ok((text, state)) => app.load(&text.into(), None, state),
                Err(message) => app.notice.set(Some(format!("The dump could not be opened: {message}"))),
            }
        },
    );
    keep_previous(app);
}

fn worth_seeing(history: &History) -> u32 {
    let last = history.passes.iter().rposition(|pass| pass.changed && Pass::is_measured(pass));
    history.main_finding().map_or(last.unwrap_or(0) as u32, |finding| finding.index)
}

async fn fetch(app: App, choice: Choice) -> Result<(String, ViewState), String> {
    let history = log::history(app, choice.function).await?;
    let pass = choice.pass.unwrap_or_else(|| worth_seeing(&history));
    let text = log::dump(app, choice.function, pass).await?;
    let old = untrack(|| app.state());
    let mut place = Place::default();
    let left = Place { cursor: old.cursor, selection: old.selection.clone(), zoom: old.zoom };
    if left != place && old.passes.pass.is_some() && old.passes.function == choice.function {
        place = app.client().ask(FindPlace { text: text.clone(), place: left }).await.unwrap_or_default();
    }
    let (Place { cursor, selection, zoom }, view) = (place, choice.view.unwrap_or(app.view.get_untracked()));
    let other =
        if view == View::Compare { previous(app, choice.function, &history, pass).await } else { None };
    let state = ViewState {
        view,
        passes: State { history: Some(history), pass: Some(pass), function: choice.function, ..old.passes },
        compare: compare::State { layout: old.compare.layout, other, steps: Vec::new() },
        resources: resources::State { registers: None, ..old.resources },
        function: None,
        range: None,
        cursor,
        selection,
        zoom,
        ..old
    };
    Ok((text, state))
}

/// The dump before a pass, as the old side of a comparison.
async fn previous(app: App, function: u32, history: &History, pass: u32) -> Option<Build> {
    let previous = history.previous(pass as usize)?;
    let text = log::dump(app, function, previous as u32).await.ok()?.into();
    Some(Build { name: format!("after {}", history.label(previous)), text, is_before: true, pairing: None })
}

/// Fetches the dump before the chosen one, and lends it to the Compare view while that is shown:
/// a link from any other view then carries one dump, not two.
fn keep_previous(app: App) {
    let wanted = Memo::new(move |_| {
        let is_reading = matches!(app.log.progress.get(), log::Progress::Reading(_));
        Some(app.passes.get()).filter(|_| log::is_live(app) && !is_reading)
    });
    let request = move || {
        app.log.previous.set(None);
        wanted.get()
    };
    run_latest(
        request,
        async move |state: State| previous(app, state.function, &*state.history?, state.pass?).await,
        move |build| app.log.previous.set(build),
    );
    effect(move || {
        let (Some(lent), mut state) = (app.log.previous.get(), app.compare.get_untracked()) else { return };
        if app.view.get() != View::Compare {
            state.other.take_if(|other| other.text == lent.text);
        } else if state.steps.is_empty() {
            state.other.get_or_insert(lent);
        }
        change(app.compare, state);
    });
}
