use std::hash::BuildHasher;

use lanescope_protocol::workspace::BuildId;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::ContentKey;

/// One state of a text. An edit of a large text is small, and so can be stored before a reload.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version {
    pub content: ContentKey,
    /// What the editor has done to the content, in its own notation. Empty for nothing.
    pub changes: String,
}

impl Version {
    pub fn unchanged(content: &ContentKey) -> Self {
        Self { content: content.clone(), changes: String::new() }
    }
}

/// The builds of one workspace whose code is not as it came.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Edits(Vec<(BuildId, Version)>);

impl Edits {
    pub fn of(&self, build: BuildId) -> Option<&Version> {
        self.0.iter().find(|(edited, _)| *edited == build).map(|(_, version)| version)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` says that the code is as it came.
    pub(crate) fn set(&mut self, build: BuildId, version: Option<Version>) {
        self.0.retain(|(edited, _)| *edited != build);
        self.0.extend(version.map(|version| (build, version)));
    }

    pub(crate) fn fingerprint(&self) -> u32 {
        FxBuildHasher.hash_one(&self.0) as u32
    }
}
