//! Changes to the chain that Undo can take back.

use lanescope_protocol::compare::{State, Step};
use lanescope_protocol::link::View;
use leptos::prelude::*;

use crate::app::App;

pub struct ChainChange {
    before: State,
    /// The steps that it left. Their options may have been set since.
    after: Vec<&'static str>,
}

fn names(state: &State) -> Vec<&'static str> {
    state.steps.iter().map(Step::name).collect()
}

/// Changes the steps, and shows them in place of any other build.
pub(super) fn change_chain(app: App, edit: &dyn Fn(&mut Vec<Step>)) {
    let before = app.compare.get_untracked();
    let mut state = State { other: None, ..before.clone() };
    edit(&mut state.steps);
    if state != before {
        app.views.chain_past.write().push(ChainChange { before, after: names(&state) });
        app.compare.set(state);
    }
}

/// Shows Compare, with a change to its chain.
pub fn open_with(app: App, edit: &dyn Fn(&mut Vec<Step>)) {
    change_chain(app, edit);
    app.view.set(View::Compare);
}

/// A link or Back may have brought another chain since.
fn has_change(app: App) -> bool {
    app.views.chain_past.read().last().is_some_and(|change| change.after == names(&app.compare.read()))
}

pub(super) fn can_undo(app: App) -> bool {
    has_change(app) || !app.compare.read().steps.is_empty()
}

/// Takes back the latest change or, in a chain that came ready made, its last step.
pub(super) fn undo(app: App) {
    let change = untrack(|| has_change(app)).then(|| app.views.chain_past.write().pop()).flatten();
    let mut state = app.compare.write();
    match change {
        Some(ChainChange { before, .. }) => {
            state.steps = before.steps;
            state.other = before.other.filter(|other| other.build != app.build.get_untracked());
        }
        None => drop(state.steps.pop()),
    }
}
