//! Which changes make a history entry, and what the address bar shows.

use lanescope_protocol::link::{View, ViewState};
use serde::{Deserialize, Serialize};

use crate::WorkspaceId;

/// One step of the browser's history. It holds no text, so every entry of a workspace shows its latest edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub workspace: WorkspaceId,
    /// Set for a workspace that is only an example, and so is not stored.
    pub example: Option<String>,
    /// A fingerprint, which tells whether the entry's link is still true.
    pub edits: u32,
    pub state: ViewState,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EntryWrite {
    pub entry: Entry,
    /// With its `#`, or empty.
    pub fragment: String,
    pub timing: Timing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// As a new entry.
    Push,
    Replace,
    /// It may wait, and give way to the next: browsers refuse to rewrite an entry as often as a drag would.
    ReplaceSoon,
}

/// How the browser's present entry stands to the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Standing {
    /// It is not shown yet, and must not be written to.
    #[default]
    Arriving,
    /// It is to hold the screen, whatever it held.
    Amending,
    /// It will not be shown, and stays as it is behind a new one.
    Leaving,
    /// Something is about to be shown in its place.
    Substituting,
    /// It stays as it is until the user does something worth an entry.
    Unread,
    Following,
}

#[derive(Default)]
pub(crate) struct Trail {
    pub standing: Standing,
    /// A link's fragment, and the screen that it shows.
    pub link: Option<(Entry, String)>,
    latest: Option<(Entry, String)>,
}

impl Trail {
    pub fn record(&mut self, entry: Entry) -> Option<EntryWrite> {
        if self.standing == Standing::Arriving {
            return None;
        }
        self.link.take_if(|(shared, _)| *shared != entry);
        let fragment =
            self.link.as_ref().map(|(_, link)| link.clone()).or_else(|| lesson_address(&entry.state));
        let fragment = fragment.unwrap_or_default();
        let earlier = self.latest.replace((entry.clone(), fragment.clone()));
        let timing = match (self.standing, earlier) {
            (Standing::Substituting, _) => {
                self.standing = Standing::Unread;
                return None;
            }
            (Standing::Amending, _) | (_, None) => Timing::Replace,
            (Standing::Leaving, _) => Timing::Push,
            (_, Some((old, _))) if is_move(&old, &entry) => Timing::Push,
            (Standing::Unread, Some((old, _))) if old.edits == entry.edits && fragment.is_empty() => {
                return None;
            }
            (Standing::Unread, _) => Timing::Push,
            (_, Some((_, address))) if address != fragment => Timing::Replace,
            // An example's first edit must be on record before a reload, which would fetch the example again.
            (_, Some((old, _))) if old.example != entry.example => Timing::Replace,
            (_, Some((old, _))) if old == entry => return None,
            _ => Timing::ReplaceSoon,
        };
        self.standing = Standing::Following;
        Some(EntryWrite { entry, fragment, timing })
    }
}

/// Every step of a lesson has an address of its own, edited or not.
fn lesson_address(state: &ViewState) -> Option<String> {
    state.learn.address().filter(|_| state.view == View::Learn)
}

/// Another input, build, function, view or lesson is a new entry; any other change rewrites the present one.
fn is_move(old: &Entry, new: &Entry) -> bool {
    let (before, after) = (&old.state, &new.state);
    old.workspace != new.workspace
        || before.build != after.build
        || before.function != after.function
        || before.view != after.view
        || before.learn.lesson != after.learn.lesson
}
