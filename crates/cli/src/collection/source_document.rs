use std::path::Path;

use lanescope_engine::files::Files;

use super::search::{Found, Role, portable};
use super::storage::Stored;
use crate::arguments::decode;

/// A file that may be the source of some code.
#[derive(Clone)]
pub struct SourceDocument {
    pub path: String,
    /// Whether an argument names this very file.
    pub is_named: bool,
    stored: Stored,
}

impl SourceDocument {
    pub(super) fn of(found: &Found) -> Self {
        Self {
            path: found.file.path.clone(),
            is_named: found.role == Role::Named,
            stored: found.stored.clone(),
        }
    }

    pub fn on_disk(path: &Path) -> Self {
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        Self { path: portable(path), is_named: false, stored: Stored::OnDisk { path: path.into(), size } }
    }

    /// `None` for a member of an archive.
    pub fn path_on_disk(&self) -> Option<&Path> {
        if let Stored::OnDisk { path, .. } = &self.stored { Some(path) } else { None }
    }

    pub fn text(&self, most_bytes: u64) -> Option<String> {
        (self.stored.size(0) <= most_bytes).then(|| self.stored.clone().into_bytes().ok().map(decode))?
    }
}
