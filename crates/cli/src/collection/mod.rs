//! The builds in some files, folders and archives. Only the start of each file is read until its build is opened.

mod search;
mod source_document;
mod storage;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use lanescope_engine::files::Files;
use lanescope_engine::folder::{self, Fate};
use lanescope_engine::{Input, size_refusal};
use lanescope_protocol::check::Unreadable;
use lanescope_protocol::workspace::{Build, Inspected, Kind};
use lanescope_protocol::{Error, Settings};

use crate::arguments::{cannot_read, decode, note};
pub use search::portable;
use search::{Found, Role, Root, has_files_beside, is_packed, name_of};
pub use source_document::SourceDocument;
use storage::Stored;

pub struct Collection {
    /// In the order of the arguments.
    pub members: Vec<Member>,
    pub sources: Vec<SourceDocument>,
    /// Device code that cannot be read, and folders that have none.
    pub unreadable: Vec<Unreadable>,
    /// Whether the arguments name one file, and no folder or archive of several.
    pub is_one_file: bool,
}

#[derive(Clone)]
pub struct Member {
    pub build: Build,
    /// Its path below the folder or archive that was named, or its name if it was named itself.
    pub relative: String,
    stored: Stored,
}

/// What becomes of a file that is named among others, and is neither device code nor host code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strays {
    PassOver,
    /// The same, and a folder may hold nothing but source files.
    SeekSources,
    /// It may be what is left of some code, so a gate must fail on it.
    Read,
}

impl Collection {
    /// Says on standard error what was passed over.
    pub fn find(paths: &[impl AsRef<Path>], strays: Strays) -> Result<Self> {
        let mut roots: Vec<Root<'_>> = paths.iter().map(|path| Root::new(path.as_ref())).collect();
        let is_plain = |root: &mut Root<'_>| {
            paths.len() == 1
                && matches!(root, Root::File(path, Ok(stored)) if !has_files_beside(path) && !is_packed(stored))
        };
        if let Some(Root::File(path, Ok(stored))) = roots.pop_if(is_plain) {
            let build = Build { path: portable(path), ..Build::default() };
            let members = vec![Member { build, relative: name_of(path), stored }];
            return Ok(Self { members, sources: Vec::new(), unreadable: Vec::new(), is_one_file: true });
        }

        let mut gathered = Gathered::default();
        for (argument, root) in roots.into_iter().enumerate() {
            gathered.add(argument, root.search()?);
        }
        Ok(gathered.sorted_out(paths, strays))
    }

    /// The build of a collection that is one file.
    pub fn into_only(mut self) -> Result<Member> {
        match (self.unreadable.pop(), self.members.pop()) {
            (Some(unreadable), _) => Err(cannot_read(unreadable)),
            (None, Some(member)) if self.members.is_empty() => Ok(member),
            (None, _) => {
                Err(anyhow!("this command takes one build, and there are {}", self.members.len() + 1))
            }
        }
    }
}

/// The files of all arguments, each under a path of its own.
#[derive(Default)]
struct Gathered {
    found: Vec<Found>,
    /// For each file, the argument that led to it.
    arguments: Vec<usize>,
    positions: HashMap<String, usize>,
    /// The arguments that are folders or archives, and so must hold some code.
    containers: Vec<usize>,
}

impl Gathered {
    fn add(&mut self, argument: usize, files: Vec<Found>) {
        let mut needs_code = files.iter().all(|file| file.role == Role::Inside);
        for mut found in files {
            if let Some(&earlier) = self.positions.get(&found.file.path) {
                // Arguments may overlap, but `k.s.gz` need not hold what `k.s` does.
                if [&found, &self.found[earlier]]
                    .iter()
                    .all(|own| matches!(own.stored, Stored::OnDisk { .. }))
                {
                    needs_code &= !found.file.kind.is_code();
                    continue;
                }
                found.file.path += &format!(" ({})", self.found.len() + 1);
            }
            self.positions.insert(found.file.path.clone(), self.found.len());
            self.arguments.push(argument);
            self.found.push(found);
        }
        self.containers.extend(needs_code.then_some(argument));
    }

    fn sorted_out(self, paths: &[impl AsRef<Path>], strays: Strays) -> Collection {
        let Self { found, arguments, positions, containers } = self;
        let is_one_file = paths.len() == 1 && containers.is_empty();
        let files: Vec<Inspected> = found.iter().map(|found| found.file.clone()).collect();
        let mut fates = folder::fates(&files);
        for (found, fate) in found.iter().zip(&mut fates) {
            *fate = final_fate(found, *fate, is_one_file, strays);
        }

        let mut unreadable: Vec<Unreadable> = Vec::new();
        for (file, _) in files.iter().zip(&fates).filter(|(_, fate)| **fate == Fate::Unreadable) {
            let reason = file.refusal.as_ref().map(reason).unwrap_or_default();
            unreadable.push(Unreadable { file: file.path.clone(), reason });
        }
        let is_code = |fate: &Fate| matches!(fate, Fate::Build | Fate::Unreadable);
        let has_code = fates.iter().any(is_code);
        let is_of_use = |fate: &Fate| {
            is_code(fate) || (has_code && strays == Strays::SeekSources && *fate == Fate::Source)
        };
        let without_code = if has_code { containers } else { (0..paths.len()).collect() };
        for argument in without_code {
            let own = arguments.partition_point(|own| *own < argument)
                ..arguments.partition_point(|own| *own <= argument);
            if !fates[own.clone()].iter().any(is_of_use) {
                let reason = folder::no_build(fates[own.clone()].iter().copied()).to_string();
                unreadable.push(Unreadable { file: portable(paths[argument].as_ref()), reason });
                // The error has told of them.
                fates[own].fill(Fate::Companion);
            }
        }
        if let Some(unused) = folder::passed_over(fates.iter().copied().filter(|fate| !is_code(fate))) {
            note(&unused);
        }

        let mut builds = folder::builds(&files, &fates);
        builds.sort_by_cached_key(|build| (arguments[positions[build.path.as_str()]], reading_order(build)));
        let member = |build: Build| {
            let Found { relative, stored, .. } = &found[positions[build.path.as_str()]];
            Member { build, relative: relative.clone(), stored: stored.clone() }
        };
        let sources = found.iter().zip(&fates).filter(|(_, fate)| **fate == Fate::Source);
        let sources = sources.map(|(found, _)| SourceDocument::of(found)).collect();
        Collection { members: builds.into_iter().map(member).collect(), sources, unreadable, is_one_file }
    }
}

fn final_fate(found: &Found, fate: Fate, is_one_file: bool, strays: Strays) -> Fate {
    let is_stray = !matches!(fate, Fate::HostCode | Fate::Companion) && found.file.kind != Kind::Source;
    match found.role {
        Role::Beside => Fate::Companion,
        Role::Named if is_one_file || (strays == Strays::Read && is_stray) => {
            if found.file.refusal.is_some() { Fate::Unreadable } else { Fate::Build }
        }
        // A long dump of one pass starts as a log does.
        _ if fate == Fate::Log && folder::is_named_as_code(&found.file.path) => Fate::Build,
        Role::Named | Role::Inside => fate,
    }
}

/// Without the file's name, which stands before it.
fn reason(refusal: &Error) -> String {
    match refusal {
        Error::Refused { reason } | Error::Unreadable { cause: reason, .. } => reason.clone(),
        Error::Archive { cause, .. } => format!("the archive cannot be unpacked: {cause}"),
        other => other.to_string(),
    }
}

/// By path, but Triton's entries go by their kernel and the numbers in their label, and not by their hash.
fn reading_order(build: &Build) -> (Vec<String>, Vec<u64>) {
    let mut parts: Vec<String> = build.path.split('/').map(String::from).collect();
    if build.traits.is_empty() || parts.len() < 2 {
        return (parts, Vec::new());
    }
    parts.remove(parts.len() - 2);
    let numbers = build.label.split(|next: char| !next.is_ascii_digit());
    (parts, numbers.filter_map(|number| number.parse().ok()).collect())
}

impl Member {
    pub fn size(&self) -> u64 {
        self.stored.size(0)
    }

    pub fn text(self) -> Result<String, Unreadable> {
        let unreadable = |reason| Unreadable { file: self.build.path.clone(), reason };
        if let Some(reason) = size_refusal(self.stored.size(0)) {
            return Err(unreadable(reason));
        }
        self.stored.into_bytes().map(decode).map_err(|error| unreadable(error.to_string()))
    }

    pub fn import(self, settings: &Settings) -> Result<Input, Unreadable> {
        let (launch, variables) = (self.build.launch, self.build.variables.clone());
        Ok(Input::of_build(self.text()?, &launch, settings).with_variables(variables))
    }
}
