//! What is open in the page, and what opening, editing and going back do to it. It holds no text,
//! only the keys of texts, and knows nothing of the browser or of analysis.

mod edits;
mod intake;
pub mod sharing;
pub mod states;
mod trail;
mod workspace;

pub use edits::{Edits, Version};
pub use intake::{Arrival, Cause, Intake, Shown, Ticket};
pub use trail::{Entry, EntryWrite, Timing};
pub use workspace::{ContentKey, Document, Workspace, WorkspaceId};
