//! The page's side of `lanescope_workspace::Intake`: what is open, and the one way to change that.

use std::pin::Pin;
use std::sync::Arc;

use js_sys::JsString;
use lanescope_protocol::compare::Other;
use lanescope_protocol::explore::FunctionId;
use lanescope_protocol::link::{Contents, Input, View, ViewState};
use lanescope_protocol::workspace::{Build, BuildId};
use lanescope_workspace::{
    Arrival, Cause, ContentKey, Document, Intake, Version, Workspace, WorkspaceId, sharing, states,
};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::Blob;

use super::{App, Failure, Shared};
use crate::glue;

/// Gathers what is to be shown. It runs only once it has its ticket, so what it reads of the app stays true.
type Plan = Pin<Box<dyn Future<Output = Result<Arrival, Failure>>>>;

/// What is open.
impl App {
    pub fn workspace_id(self) -> Option<WorkspaceId> {
        self.shown.get().map(|shown| shown.workspace)
    }

    /// All but the dumps of a log that are not shown.
    pub fn builds(self) -> Shared<Vec<Build>> {
        self.listed.get()
    }

    pub fn find_build(self, id: BuildId) -> Option<Build> {
        self.workspace.get().build(id).cloned()
    }

    pub fn passed_over(self) -> Option<String> {
        self.workspace.get().passed_over.clone()
    }

    pub fn version_of(self, build: BuildId) -> Option<Version> {
        self.intake.with(|intake| intake.version_of(build))
    }

    pub fn is_edited(self, build: BuildId) -> bool {
        self.intake.with(|intake| intake.is_edited(build))
    }

    pub fn shows_example(self) -> bool {
        self.intake.with(|intake| intake.bare_example().is_some())
    }

    /// A build's text, with its edits.
    pub async fn file_of(self, build: BuildId) -> Result<Blob, Failure> {
        file_of(&untrack(|| self.version_of(build)).ok_or(Failure::FileNotStored)?).await
    }
}

/// Changing it.
impl App {
    /// Shows what `plan` gives, and returns whether it did. A failure leaves the page as it was.
    pub async fn take_in(
        self,
        cause: Cause,
        plan: impl Future<Output = Result<Arrival, Failure>> + 'static,
    ) -> Result<bool, Failure> {
        self.follow_plan(cause, Box::pin(plan)).await
    }

    /// As [`Self::take_in`], with any failure put to the user.
    pub fn start(self, cause: Cause, plan: impl Future<Output = Result<Arrival, Failure>> + 'static) {
        if cause == Cause::User {
            super::change(self.notice, None);
        }
        let plan: Plan = Box::pin(plan);
        spawn_local(async move { self.report(self.follow_plan(cause, plan).await) });
    }

    async fn follow_plan(self, cause: Cause, plan: Plan) -> Result<bool, Failure> {
        let Some(ticket) = self.intake.try_update(|intake| intake.begin(cause)).flatten() else {
            return Ok(false);
        };
        let gathering = async {
            let arrival = plan.await?;
            let needed = self.intake.try_with_untracked(|intake| intake.version_needed(&arrival)).flatten();
            let text = match needed {
                Some(version) => Some((text_of(&version).await?, version)),
                None => None,
            };
            Ok((arrival, text))
        };
        let (arrival, text) = match gathering.await {
            Ok(gathered) => gathered,
            Err(failure) if self.intake.try_update(|intake| intake.fail(ticket)) == Some(true) => {
                return Err(failure);
            }
            Err(_) => return Ok(false),
        };
        if self.intake.try_update(|intake| intake.arrive(ticket, &arrival)) != Some(true) {
            return Ok(false);
        }
        if text.is_some() || arrival.workspace.build(arrival.state.build).is_none() {
            match text {
                Some((text, version)) => {
                    self.editor().set_text(&text, Some(&version.content.0), &version.changes)
                }
                None => self.editor().set_text(&"".into(), None, ""),
            }
            self.analysed.set(None);
            self.hover.set(None);
        }
        self.restore(arrival.state);
        Ok(true)
    }

    /// Takes the shown build back to the text that was opened, as an edit that can be undone.
    pub fn revert(self) {
        let shown = self.shown.get_untracked();
        let Some(document) = untrack(|| self.workspace.get().document_of(self.build.get()).cloned()) else {
            return;
        };
        spawn_local(async move {
            let original = Version::unchanged(&document.content);
            self.report(text_of(&original).await.map(|text| {
                if self.shown.try_get_untracked() == Some(shown) {
                    self.editor().revert(&text, &original.content.0);
                    self.intake.update(|intake| intake.edit(original));
                }
            }));
        });
    }

    /// The open workspace and the view's state, for a plan to change.
    pub fn staying(self) -> Result<Arrival, Failure> {
        let open = self.intake.try_with_untracked(|intake: &Intake| {
            let id = intake.shown()?.workspace.clone();
            Some((intake.known(&id)?.clone(), id))
        });
        let (workspace, id) = open.flatten().ok_or(Failure::Superseded)?;
        Ok(Arrival::new(id, workspace, untrack(|| self.state())))
    }

    /// A workspace that has not been open before, in the state that a new input gets.
    pub fn entering(self, workspace: Workspace) -> Arrival {
        let state = states::for_new_input(&untrack(|| self.state()), &workspace);
        Arrival::new(WorkspaceId(glue::new_key()), workspace, state)
    }

    /// Shows a build. Without a function it takes the one most worth looking at.
    pub fn show_kernel(self, cause: Cause, build: BuildId, function: Option<FunctionId>, view: Option<View>) {
        self.start(cause, async move {
            let mut arrival = self.staying()?;
            arrival.state = at_function(arrival.state, &arrival.workspace, build, function);
            arrival.state.view = view.unwrap_or(arrival.state.view);
            Ok(arrival)
        });
    }

    /// Opens a function in Compare, against its partner in an older build.
    pub fn compare_kernels(self, old: BuildId, (new, function): (BuildId, FunctionId)) {
        self.start(Cause::User, async move {
            let mut arrival = self.staying()?;
            arrival.state = at_function(arrival.state, &arrival.workspace, new, Some(function));
            arrival.state.compare.other = Some(Other { build: old, is_before: true, pairing: None });
            arrival.state.view = View::Compare;
            Ok(arrival)
        });
    }
}

fn at_function(
    old: ViewState,
    workspace: &Workspace,
    build: BuildId,
    function: Option<FunctionId>,
) -> ViewState {
    let state = states::for_build(old, workspace, build);
    match function {
        Some(function) => states::for_function(state, function),
        None => state,
    }
}

/// A link's workspace, or a lesson step's.
pub async fn arrival_of(contents: Contents) -> Result<Arrival, Failure> {
    let mut documents = Vec::new();
    for shared in contents.documents.iter().chain(&contents.sources) {
        documents.push(Document { came_edited: shared.edited, ..document_of(&shared.input).await? });
    }
    let workspace = Arc::new(sharing::workspace(&contents, documents));
    Ok(Arrival::new(WorkspaceId(glue::new_key()), workspace, contents.state))
}

pub async fn document_of(input: &Input) -> Result<Document, Failure> {
    let (content, example) = match input {
        Input::Text(text) => (glue::blob_of(&text.as_str().into()), None),
        Input::Example(id) if !is_plain_id(id) => return Err(Failure::NoSuch("example")),
        Input::Example(id) => {
            let fetched = glue::fetch_blob(&format!("examples/{id}.txt")).await;
            (fetched.map_err(Failure::not_fetched("example"))?, Some(id.clone()))
        }
    };
    Ok(Document { example, ..Document::new(hold(&content)) })
}

/// Whether an id from a link can name only a file in its own folder.
pub fn is_plain_id(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

pub fn hold(content: &Blob) -> ContentKey {
    ContentKey(glue::hold_content(content))
}

pub async fn content(key: &ContentKey) -> Result<Blob, Failure> {
    glue::content_of(&key.0)
        .await
        .map_err(Failure::unreadable)?
        .dyn_into()
        .map_err(|_| Failure::FileNotStored)
}

pub async fn file_of(version: &Version) -> Result<Blob, Failure> {
    if version.changes.is_empty() {
        content(&version.content).await
    } else {
        Ok(glue::blob_of(&text_of(version).await?))
    }
}

pub async fn text_of(version: &Version) -> Result<JsString, Failure> {
    let text = glue::read_text(&content(&version.content).await?).await.map_err(Failure::unreadable)?;
    glue::apply_changes(&text, &version.changes).map_err(Failure::unreadable)
}
