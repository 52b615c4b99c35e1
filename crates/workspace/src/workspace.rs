use std::collections::{BTreeMap, BTreeSet};

use lanescope_protocol::link::{Contents, Input, ViewState};
use lanescope_protocol::released::{self, OtherBuild};
use lanescope_protocol::source::file_name;
use lanescope_protocol::workspace::{Build, BuildId, Catalogue, DumpId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WorkspaceId(pub String);

/// Names bytes that the browser holds. They never change, so any number of tabs may share them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ContentKey(pub String);

/// A file as it came. What the user has done to it since is in [`crate::Edits`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub content: ContentKey,
    /// The id of the example that it is.
    pub example: Option<String>,
    /// Set where the sender of a link had edited it.
    pub came_edited: bool,
}

/// All that was opened together, and what was added to it. It only grows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub title: String,
    /// By path.
    pub documents: BTreeMap<String, Document>,
    /// By rising id.
    pub builds: Vec<Build>,
    /// The paths of the documents that are pass logs.
    pub logs: Vec<String>,
    /// The paths of the documents that are source files, the latest last.
    pub sources: Vec<String>,
    /// The note on files that were of no use.
    pub passed_over: Option<String>,
}

impl Document {
    pub fn new(content: ContentKey) -> Self {
        Self { content, ..Self::default() }
    }
}

impl Workspace {
    /// One text, which is its one build.
    pub fn of_one(name: &str, document: Document) -> Self {
        Self {
            title: name.into(),
            documents: BTreeMap::from([(name.into(), document)]),
            builds: vec![Build::alone(name)],
            ..Self::default()
        }
    }

    /// A log has no build until one of its dumps is fetched.
    pub fn of_log(name: &str, document: Document) -> Self {
        Self { builds: Vec::new(), logs: vec![name.into()], ..Self::of_one(name, document) }
    }

    /// `document` gives the file at a path.
    pub fn of_catalogue(catalogue: Catalogue, document: impl Fn(&str) -> Option<Document>) -> Self {
        let Catalogue { builds, logs, sources, passed_over } = catalogue;
        let paths = builds.iter().map(|build| &build.path).chain(&logs);
        let title = title_of(paths.clone());
        let documents =
            paths.chain(&sources).filter_map(|path| Some((path.clone(), document(path)?))).collect();
        Self { title, documents, builds, logs, sources, passed_over }
    }

    /// A file of a path that is here already, such as an edited one, goes into a new folder.
    pub fn add_source(&mut self, path: &str, document: Document) {
        let mut paths = added_folders().map(|folder| folder + path);
        let path = paths.find(|path| !self.documents.contains_key(path)).unwrap_or_default();
        self.documents.insert(path.clone(), document);
        self.sources.push(path);
    }

    /// The source files that have the name of the file at `path`.
    pub fn namesakes_of(&self, path: &str) -> impl Iterator<Item = (&String, &Document)> {
        let namesakes = self.sources.iter().filter(move |own| file_name(own) == file_name(path));
        namesakes.filter_map(|own| self.documents.get_key_value(own))
    }

    pub fn build(&self, id: BuildId) -> Option<&Build> {
        let position = self.builds.binary_search_by_key(&id, |build| build.id).ok()?;
        Some(&self.builds[position])
    }

    pub fn document_of(&self, id: BuildId) -> Option<&Document> {
        self.documents.get(&self.build(id)?.path)
    }

    /// A dump that has been fetched from the log at this path.
    pub fn dump(&self, log: &str, dump: DumpId) -> Option<&Build> {
        self.builds.iter().find(|build| build.dump == Some(dump) && build.folder == log)
    }

    pub fn add_dump(&mut self, log: &str, dump: DumpId, label: String, content: ContentKey) -> BuildId {
        let (id, path) = (self.next_build(), format!("{log}/{}/{}", dump.function, dump.pass));
        self.documents.insert(path.clone(), Document::new(content));
        self.builds.push(Build { id, path, folder: log.into(), label, dump: Some(dump), ..Build::default() });
        id
    }

    /// Takes in another workspace's builds, and returns the id of the first. Where a path or a folder
    /// is here already, as with two builds of one project, all that is added goes into a new folder.
    pub fn add(&mut self, mut added: Self) -> BuildId {
        let folders: BTreeSet<&str> = self.builds.iter().map(|build| build.folder.as_str()).collect();
        let clashes = |prefix: &String| {
            added.builds.iter().any(|build| {
                folders.contains(format!("{prefix}{}", build.folder).as_str())
                    || self.documents.contains_key(&format!("{prefix}{}", build.path))
            })
        };
        let prefix = added_folders().find(|prefix| !clashes(prefix)).unwrap_or_default();
        let first = self.next_build();
        for build in added.builds {
            let (path, folder) = (format!("{prefix}{}", build.path), format!("{prefix}{}", build.folder));
            self.documents.extend(added.documents.remove(&build.path).map(|found| (path.clone(), found)));
            self.builds.push(Build { id: self.next_build(), path, folder, ..build });
        }
        for path in added.sources {
            if let Some(document) = added.documents.remove(&path) {
                self.add_source(&format!("{prefix}{path}"), document);
            }
        }
        self.passed_over = added.passed_over.or(self.passed_over.take());
        first
    }

    /// Lists all builds under the one folder that was opened, if there was one, and returns its name.
    pub fn join_folders(&mut self) -> Option<String> {
        let top = |build: &Build| Some(build.path.split_once('/')?.0.to_owned());
        let folder = top(self.builds.first()?)?;
        if self.builds.iter().any(|build| top(build).as_ref() != Some(&folder) || build.dump.is_some()) {
            return None;
        }
        self.builds.iter_mut().for_each(|build| build.folder.clone_from(&folder));
        Some(folder)
    }

    /// Takes in what a history entry of release 0.1 says of this workspace's first text, and returns its state.
    pub fn adopt_released(&mut self, state: ViewState, other: Option<(String, Document)>) -> ViewState {
        let named = other.as_ref().map(|(name, _)| OtherBuild { name: name.clone(), text: String::new() });
        let Contents { builds, mut state, .. } = released::contents(Input::default(), state, named);
        if let Some(first) = self.builds.first_mut().filter(|_| builds[0].dump.is_some()) {
            (first.label, first.dump) = (builds[0].label.clone(), builds[0].dump);
        }
        if let (Some((_, document)), Some(side)) = (other, &mut state.compare.other) {
            let known = self.builds.iter().find(|build| self.documents.get(&build.path) == Some(&document));
            side.build = match (known, &builds[1]) {
                (Some(known), _) => known.id,
                (None, Build { dump: Some(dump), folder, label, .. }) => {
                    self.add_dump(folder, *dump, label.clone(), document.content)
                }
                (None, build) => self.add(Self::of_one(&build.path, document)),
            };
        }
        state
    }

    fn next_build(&self) -> BuildId {
        BuildId(self.builds.last().map_or(0, |last| last.id.0.saturating_add(1)))
    }
}

/// Where what is added may go, in order of preference.
fn added_folders() -> impl Iterator<Item = String> {
    ["".into(), "added/".into()].into_iter().chain((2..).map(|number| format!("added {number}/")))
}

/// The first few of the files and folders that were opened.
pub(crate) fn title_of<'a>(paths: impl Iterator<Item = &'a String>) -> String {
    const MOST_NAMED: usize = 2;
    /// Triton's hashes are longer, and say less than the name of the file.
    const LONGEST_NAME: usize = 31;
    let name = |path: &'a String| {
        path.split('/').next().filter(|top| top.len() <= LONGEST_NAME).unwrap_or(file_name(path))
    };
    let tops: BTreeSet<&str> = paths.map(name).collect();
    let named = tops.iter().copied().take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    match tops.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
