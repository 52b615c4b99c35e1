//! The one way that anything comes to be shown: a file, a paste, a link, another build, a step back.
//!
//! Each takes a ticket, gathers what it needs for as long as that takes, and then arrives whole: the
//! workspace, the text and the view's state change together, or not at all. Only the latest ticket
//! can arrive, so a workspace that was copied under it cannot have gone stale. Edits do not wait for
//! tickets, and so are kept apart from workspaces, where no arrival overwrites them.

use std::collections::BTreeMap;
use std::sync::Arc;

use lanescope_protocol::link::ViewState;
use lanescope_protocol::workspace::BuildId;

use crate::trail::{Standing, Trail};
use crate::{Edits, Entry, EntryWrite, Version, Workspace, WorkspaceId};

/// Who wants something shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    User,
    /// Back, forward, a reload or an address: the history has its entry already.
    Browser,
    /// In place of an entry that cannot be read just now, and is left for a reload to try again.
    StandIn,
    /// A choice made for the user, such as a folder's worst kernel. It gives way to any other.
    Page,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket {
    number: u32,
    cause: Cause,
}

#[derive(Clone, Debug)]
pub struct Arrival {
    pub id: WorkspaceId,
    pub workspace: Arc<Workspace>,
    /// Those that were stored. A workspace that has been open here keeps its own.
    pub edits: Edits,
    pub state: ViewState,
    /// The fragment that it came from, which stays in the address bar until something changes.
    pub link: Option<String>,
}

/// Whose code is in the editor. A log that is still being read has no such build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shown {
    pub workspace: WorkspaceId,
    pub build: BuildId,
}

#[derive(Default)]
pub struct Intake {
    /// Every workspace that has been open here, so that going back needs no store.
    known: BTreeMap<WorkspaceId, (Arc<Workspace>, Edits)>,
    shown: Option<Shown>,
    awaited: Option<Ticket>,
    tickets: u32,
    trail: Trail,
}

impl Arrival {
    pub fn new(id: WorkspaceId, workspace: impl Into<Arc<Workspace>>, state: ViewState) -> Self {
        Self { id, workspace: workspace.into(), edits: Edits::default(), state, link: None }
    }

    fn shown(&self) -> Shown {
        Shown { workspace: self.id.clone(), build: self.state.build }
    }
}

/// What is open.
impl Intake {
    pub fn shown(&self) -> Option<&Shown> {
        self.shown.as_ref()
    }

    pub fn known(&self, id: &WorkspaceId) -> Option<&Arc<Workspace>> {
        self.known.get(id).map(|(workspace, _)| workspace)
    }

    pub fn open(&self) -> Option<(&Arc<Workspace>, &Edits)> {
        self.known.get(&self.shown.as_ref()?.workspace).map(|(workspace, edits)| (workspace, edits))
    }

    /// The present text of a build of the open workspace.
    pub fn version_of(&self, build: BuildId) -> Option<Version> {
        let (workspace, edits) = self.open()?;
        version_of(workspace, edits, build)
    }

    pub fn is_edited(&self, build: BuildId) -> bool {
        self.open().is_some_and(|(workspace, edits)| {
            edits.of(build).is_some() || workspace.document_of(build).is_some_and(|found| found.came_edited)
        })
    }

    /// The example that is open, if it is alone and untouched, so that there is nothing to store.
    pub fn bare_example(&self) -> Option<&str> {
        let (workspace, edits) = self.open()?;
        let [build] = &workspace.builds[..] else { return None };
        let is_bare =
            edits.is_empty() && workspace.documents.values().all(|document| document.example.is_some());
        workspace.document_of(build.id)?.example.as_deref().filter(|_| is_bare)
    }

    pub fn awaited(&self) -> Option<Ticket> {
        self.awaited
    }
}

/// What changes it.
impl Intake {
    /// Calls off whatever is on its way. `None` for a choice of the page's that would do so.
    pub fn begin(&mut self, cause: Cause) -> Option<Ticket> {
        if cause == Cause::Page && self.awaited.is_some_and(|other| other.cause != Cause::Page) {
            return None;
        }
        if cause == Cause::Browser {
            self.trail.standing = Standing::Arriving;
        }
        self.tickets += 1;
        self.awaited = Some(Ticket { number: self.tickets, cause });
        self.awaited
    }

    /// The text that must be at hand before the arrival. `None` if the editor has it, or there is none.
    pub fn version_needed(&self, arrival: &Arrival) -> Option<Version> {
        if self.shown == Some(arrival.shown()) && self.version_of(arrival.state.build).is_some() {
            return None;
        }
        let edits = self.known.get(&arrival.id).map_or(&arrival.edits, |(_, edits)| edits);
        version_of(&arrival.workspace, edits, arrival.state.build)
    }

    /// False, and nothing changes, if something else has been asked for since.
    pub fn arrive(&mut self, ticket: Ticket, arrival: &Arrival) -> bool {
        if self.awaited.take_if(|awaited| *awaited == ticket).is_none() {
            return false;
        }
        let edits = self.known.remove(&arrival.id).map_or_else(|| arrival.edits.clone(), |(_, edits)| edits);
        self.known.insert(arrival.id.clone(), (arrival.workspace.clone(), edits));
        self.shown = Some(arrival.shown());
        if let Some(link) = self.entry(arrival.state.clone()).zip(arrival.link.clone()) {
            self.trail.link = Some(link);
        }
        self.trail.standing = match (ticket.cause, self.trail.standing) {
            (Cause::StandIn, _) => Standing::Substituting,
            (Cause::Browser | Cause::Page, _) => Standing::Amending,
            (Cause::User, Standing::Arriving) => Standing::Leaving,
            (Cause::User, standing) => standing,
        };
        true
    }

    /// What is shown stays. False if something else has been asked for since, so that nobody need be told.
    pub fn fail(&mut self, ticket: Ticket) -> bool {
        let was_awaited = self.awaited.take_if(|awaited| *awaited == ticket).is_some();
        if was_awaited && self.trail.standing == Standing::Arriving {
            // An entry that cannot be shown is overwritten, or Back would meet it again and again.
            self.trail.standing =
                if ticket.cause == Cause::Browser { Standing::Amending } else { Standing::Leaving };
        }
        was_awaited
    }

    /// The user has changed the text in the editor.
    pub fn edit(&mut self, version: Version) {
        let Some(shown) = &self.shown else { return };
        let Some((workspace, edits)) = self.known.get_mut(&shown.workspace) else { return };
        let Some(document) = workspace.document_of(shown.build) else { return };
        let is_as_it_came = version == Version::unchanged(&document.content);
        edits.set(shown.build, (!is_as_it_came).then_some(version));
    }
}

/// The browser's history and address bar.
impl Intake {
    /// What an entry would hold of the screen.
    pub fn entry(&self, state: ViewState) -> Option<Entry> {
        Some(Entry {
            workspace: self.shown.as_ref()?.workspace.clone(),
            example: self.bare_example().map(Into::into),
            edits: self.open()?.1.fingerprint(),
            state,
        })
    }

    /// What to write, after any change to what is open or to the view's state.
    pub fn record(&mut self, state: ViewState) -> Option<EntryWrite> {
        self.trail.record(self.entry(state)?)
    }

    /// Has the next change rewrite the present entry, even if it is a move.
    pub fn amend(&mut self) {
        if self.trail.standing == Standing::Following {
            self.trail.standing = Standing::Amending;
        }
    }

    /// Keeps a link in the address bar for as long as the screen is as `entry` has it.
    pub fn keep_link(&mut self, entry: Entry, fragment: String) {
        self.trail.link = Some((entry, fragment));
    }
}

fn version_of(workspace: &Workspace, edits: &Edits, build: BuildId) -> Option<Version> {
    let document = workspace.document_of(build)?;
    Some(edits.of(build).cloned().unwrap_or_else(|| Version::unchanged(&document.content)))
}
