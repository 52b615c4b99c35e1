//! Which builds a link holds, and how builds are added.

use lanescope_protocol::compare::Other;
use lanescope_protocol::link::{Input, View, ViewState};
use lanescope_protocol::workspace::BuildId;
use lanescope_protocol::{Bounds, Settings};
use lanescope_workspace::{
    Arrival, Cause, Document, Intake, Version, Workspace, WorkspaceId, sharing, states,
};

fn of_files(names: &[&str]) -> Workspace {
    let mut workspace = Workspace::default();
    for name in names {
        workspace.add(Workspace::of_one(name, Document::default()));
    }
    workspace
}

fn opened(workspace: Workspace) -> Intake {
    let mut intake = Intake::default();
    let ticket = intake.begin(Cause::User).unwrap();
    intake.arrive(ticket, &Arrival::new(WorkspaceId::default(), workspace, ViewState::default()));
    intake
}

#[test]
fn a_link_holds_only_the_builds_on_screen() {
    let intake = opened(of_files(&["a.s", "b.s", "c.s"]));
    let paths = |state: &ViewState| -> Vec<String> {
        sharing::contents(&intake, state.clone())
            .documents
            .into_iter()
            .map(|document| document.path)
            .collect()
    };
    let mut state = ViewState::default();
    assert_eq!(paths(&state), ["a.s"]);
    state.compare.other = Some(Other { build: BuildId(2), is_before: true, pairing: None });
    assert_eq!(paths(&state), ["a.s", "c.s"]);
    state.view = View::Kernels;
    assert_eq!(paths(&state), ["a.s", "b.s", "c.s"]);
    (state.view, state.learn.lesson) = (View::Learn, Some("loops".into()));
    assert_eq!(paths(&state), [""; 0]);
}

#[test]
fn an_example_travels_by_name_until_it_is_edited() {
    let example = Document { example: Some("stencil".into()), ..Document::default() };
    let mut intake = opened(Workspace::of_one("example", example));
    let shared = |intake: &Intake| sharing::contents(intake, ViewState::default()).documents.remove(0);
    assert_eq!((shared(&intake).input, shared(&intake).edited), (Input::Example("stencil".into()), false));
    intake.edit(Version { changes: "typed".into(), ..Version::default() });
    assert!(matches!(shared(&intake).input, Input::Text(_)) && shared(&intake).edited);
}

#[test]
fn an_added_namesake_replaces_nothing() {
    let workspace = of_files(&["k.s", "k.s", "k.s"]);
    let places: Vec<(&str, &str)> =
        workspace.builds.iter().map(|build| (&*build.path, &*build.folder)).collect();
    assert_eq!(places, ["k.s", "added/k.s", "added 2/k.s"].map(|path| (path, path)));
    assert_eq!(workspace.documents.len(), 3);
}

#[test]
fn a_what_if_stays_with_its_build_but_the_processor_goes_along() {
    let processor = Settings { processor: Some("gfx942".into()), ..Settings::default() };
    let settings =
        Settings { lds_bytes: Some(4096), waves_per_eu: Some(Bounds(2, None)), ..processor.clone() };
    let state = ViewState { settings, cursor: Some(9), ..ViewState::default() };
    let next = states::for_build(state, &of_files(&["a.s", "b.s"]), BuildId(1));
    assert_eq!((next.settings, next.cursor), (processor, None));
}
