//! What of the view's state goes along to another input or another build.

use lanescope_protocol::explore::{FunctionId, RowOrder, Stacking};
use lanescope_protocol::link::{View, ViewState};
use lanescope_protocol::workspace::{Build, BuildId, DumpId};
use lanescope_protocol::{compare, explore, passes, resources};

use crate::Workspace;

/// A new input keeps the view and how it is drawn, but nothing that was about the old input. The
/// processor goes too: it would silently override the new input's own.
pub fn for_new_input(old: &ViewState, workspace: &Workspace) -> ViewState {
    let explore::State { stacking, order, llvm, .. } = old.explore;
    // The new input may have no source lines.
    let stacking = if stacking == Stacking::Source { Stacking::default() } else { stacking };
    let order = if order == RowOrder::Source { RowOrder::default() } else { order };
    let view = match (workspace.builds.len(), old.view) {
        (0, _) => View::Passes,
        (1, View::Passes | View::Learn | View::Kernels) => View::Explore,
        (2.., _) => View::Kernels,
        (_, view) => view,
    };
    ViewState {
        view,
        explore: explore::State { stacking, order, llvm, ..Default::default() },
        passes: passes::State::of_log(workspace.builds.is_empty().then_some(0)),
        ..ViewState::default()
    }
}

/// Another build of the same workspace keeps what the user has made and chosen, but no place in the
/// old code, and no what-if that was about it. A log is read with one set of settings, so its dumps share them.
pub fn for_build(old: ViewState, workspace: &Workspace, build: BuildId) -> ViewState {
    if build == old.build {
        return old;
    }
    let is_dump = |id| workspace.build(id).is_some_and(|build: &Build| build.dump.is_some());
    let other = old.compare.other.filter(|other| other.build != build && !is_dump(other.build));
    ViewState {
        build,
        settings: if is_dump(build) { old.settings } else { old.settings.shared() },
        function: None,
        cursor: None,
        selection: None,
        range: None,
        zoom: None,
        source: old.source.without_places(),
        explore: explore::State { opened: Vec::new(), timeline_scroll: None, ..old.explore },
        compare: compare::State {
            other: other.map(|other| compare::Other { pairing: None, ..other }),
            panes: old.compare.panes.without_places(),
            ..old.compare
        },
        passes: passes::State { pass: None, ..old.passes },
        resources: resources::State { registers: None, ..old.resources },
        ..old
    }
}

/// Another function of the same build keeps the selection, which may be of a value that both have.
pub fn for_function(old: ViewState, function: FunctionId) -> ViewState {
    if old.function.as_ref() == Some(&function) {
        return old;
    }
    let resources = resources::State { registers: None, ..old.resources };
    let explore = explore::State { timeline_scroll: None, ..old.explore };
    let compare = compare::State { panes: old.compare.panes.without_places(), ..old.compare };
    ViewState {
        function: Some(function),
        cursor: None,
        range: None,
        zoom: None,
        source: old.source.without_places(),
        explore,
        compare,
        resources,
        ..old
    }
}

/// A stored state without the builds that its workspace lacks: one may have been added just before a reload.
pub fn fitted(mut state: ViewState, workspace: &Workspace) -> ViewState {
    state.compare.other.take_if(|other| workspace.build(other.build).is_none());
    match (workspace.build(state.build), workspace.builds.first()) {
        (None, Some(first)) => for_build(state, workspace, first.id),
        _ => state,
    }
}

/// The dump before the one that is shown, if it has been fetched.
pub fn previous_dump<'a>(state: &ViewState, workspace: &'a Workspace) -> Option<&'a Build> {
    let shown = workspace.build(state.build)?;
    let dump = shown.dump?;
    let pass = state.passes.history.as_ref()?.previous(dump.pass as usize)? as u32;
    workspace.dump(&shown.folder, DumpId { pass, ..dump })
}
