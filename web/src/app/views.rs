//! What the views leave with the app, though no link keeps it.

use lanescope_protocol::compare::{Comparison, Step};
use lanescope_protocol::schedule::{Bind, Reordering, Subject};
use leptos::prelude::*;

use super::{App, Shared, change, effect};
use crate::{compare, kernels, learn, schedule};

#[derive(Clone, Copy, Default)]
pub struct Views {
    // Undo outlives its view.
    pub schedule_past: RwSignal<Vec<schedule::Past>>,
    pub chain_past: RwSignal<Vec<compare::ChainChange>>,

    // What is on screen, for Export. See [`lend`].
    /// The top and bottom of what the timeline has in view, in CSS pixels.
    pub timeline: RwSignal<Option<Signal<(f64, f64)>>>,
    pub comparison: RwSignal<Option<Memo<Option<Shared<Comparison>>>>>,
    pub kernels: RwSignal<Option<kernels::Table>>,
    pub lab: RwSignal<Option<schedule::Lab>>,
    pub class: RwSignal<Option<learn::Class>>,
}

/// Fills a place in [`Views`] for as long as the calling component lives.
pub fn lend<T: Send + Sync + 'static>(place: RwSignal<Option<T>>, value: T) {
    place.set(Some(value));
    on_cleanup(move || _ = place.try_set(None));
}

impl App {
    /// The function that is shown.
    pub fn subject(self) -> Option<Subject> {
        Some(Subject { build: self.build.get(), function: self.charted()?.function()? })
    }
}

pub(super) fn follow(app: App) {
    // Builds are numbered afresh in each workspace.
    let workspace = Memo::new(move |_| app.workspace_id());
    effect(move || {
        workspace.track();
        app.views.schedule_past.set(Vec::new());
        app.views.chain_past.set(Vec::new());
    });
    bind_orders(app);
}

/// Older links and lesson files do not say which function an order is for. It is for the one that they
/// open, and that is written down before another can be chosen.
fn bind_orders(app: App) {
    let unbound = Memo::new(move |_| {
        let (state, compare) = (app.schedule.read(), app.compare.read());
        let is_due = state.has_unbound_work()
            || compare.steps.iter().flat_map(Step::orders).any(Reordering::is_unbound);
        is_due.then(|| Bind { build: app.build.get(), state: state.clone(), steps: compare.steps.clone() })
    });
    let answer = app.query(move || unbound.get());
    effect(move || {
        let bound = answer.get()?.ok()?;
        change(app.schedule, bound.state.clone());
        app.compare.update(|compare| compare.steps.clone_from(&bound.steps));
        Some(())
    });
}
