//! What a link holds of a workspace: the builds that are on screen, and nothing else.

use lanescope_protocol::link::{self, Contents, Input, View, ViewState};
use lanescope_protocol::workspace::Build;

use crate::states::previous_dump;
use crate::workspace::title_of;
use crate::{Document, Intake, Workspace};

/// A link's contents, each document in the place of its build, and no source file. Texts are left empty, for the worker to fill.
pub fn contents(intake: &Intake, mut state: ViewState) -> Contents {
    // A lesson's link must not carry whatever the user had open beside it.
    let in_lesson = state.view == View::Learn && state.learn.lesson.is_some();
    let Some((workspace, _)) = intake.open().filter(|_| !in_lesson) else {
        return Contents::of_lesson(state.learn);
    };
    let builds: Vec<Build> = on_screen(&state, workspace).cloned().collect();
    state.compare.other.take_if(|other| builds.iter().all(|build| build.id != other.build));
    // Of these, only the lesson that is shown travels.
    state.learn.lesson = None;
    state.learn.edits.clear();
    let document = |build: &Build| {
        let edited = intake.is_edited(build.id);
        let example = workspace.document_of(build.id).and_then(|document| document.example.clone());
        let input = example.filter(|_| !edited).map_or_else(Input::default, Input::Example);
        link::Document { path: build.path.clone(), input, edited }
    };
    let passed_over = workspace.passed_over.clone().filter(|_| state.view == View::Kernels);
    Contents {
        documents: builds.iter().map(document).collect(),
        builds,
        sources: Vec::new(),
        passed_over,
        state,
    }
}

/// A source file, as a link holds it. Its text is left empty.
pub fn source(path: &str, document: &Document) -> link::Document {
    let input = document.example.clone().map_or_else(Input::default, Input::Example);
    link::Document { path: path.into(), input, edited: false }
}

fn on_screen<'a>(state: &ViewState, workspace: &'a Workspace) -> impl Iterator<Item = &'a Build> + use<'a> {
    let (view, shown, other) = (state.view, state.build, state.compare.other.map(|other| other.build));
    let previous = previous_dump(state, workspace).map(|build| build.id);
    workspace.builds.iter().filter(move |build| match (view, build.dump) {
        _ if build.id == shown => true,
        (View::Kernels, None) => true,
        (View::Passes, Some(_)) => Some(build.id) == previous,
        (View::Compare, _) | (_, None) => Some(build.id) == other,
        (_, Some(_)) => false,
    })
}

/// The workspace of a link's builds, given its documents and then its sources, in their order.
pub fn workspace(contents: &Contents, documents: Vec<Document>) -> Workspace {
    let paths = contents.documents.iter().chain(&contents.sources).map(|document| document.path.clone());
    Workspace {
        title: title_of(contents.documents.iter().map(|document| &document.path)),
        documents: paths.zip(documents).collect(),
        builds: contents.builds.clone(),
        logs: Vec::new(),
        sources: contents.sources.iter().map(|source| source.path.clone()).collect(),
        passed_over: contents.passed_over.clone(),
    }
}
