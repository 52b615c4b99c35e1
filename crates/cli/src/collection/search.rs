//! Finds and inspects the files that one argument names: a file, a pipe, a folder or an archive.

use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use encoding_rs_io::DecodeReaderBytes;
use lanescope_engine::files::{Attachments, FileReader, Files};
use lanescope_engine::folder::{self, is_named_as_code};
use lanescope_protocol::Error;
use lanescope_protocol::workspace::{Inspected, Kind, MOST_FILES, MOST_WRAPPINGS};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::storage::{Spool, Stored};
use crate::arguments::{display_name, read_bytes};

/// What Triton writes beside a kernel's assembly, and says how it was compiled.
const BESIDE_ASSEMBLY: [&str; 2] = ["json", "ttir"];

pub struct Found {
    pub file: Inspected,
    pub stored: Stored,
    /// Its path below the folder or archive that was named, or its name if it was named itself.
    pub relative: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Named,
    Inside,
    /// No argument names it, but it lies beside a file that one does.
    Beside,
}

/// What an argument names. A pipe is read at once, since it can be read only once.
pub enum Root<'a> {
    Folder(&'a Path),
    File(&'a Path, io::Result<Stored>),
}

impl<'a> Root<'a> {
    pub fn new(path: &'a Path) -> Self {
        if path != "-" && path.is_dir() {
            return Self::Folder(path);
        }
        let in_memory = || Ok(Stored::InMemory(Arc::new(read_bytes(path)?)));
        Self::File(path, if path != "-" && path.is_file() { on_disk(path) } else { in_memory() })
    }

    pub fn search(self) -> Result<Vec<Found>> {
        match self {
            Self::Folder(path) => in_folder(path),
            Self::File(path, stored) => {
                let mut found = unwrapped(inspected(portable(path), stored, name_of(path), Role::Named), 0);
                let beside = BESIDE_ASSEMBLY.map(|ending| path.with_extension(ending));
                for path in beside.iter().filter(|beside| has_files_beside(path) && beside.is_file()) {
                    found.push(inspected(portable(path), on_disk(path), name_of(path), Role::Beside));
                }
                Ok(found)
            }
        }
    }
}

pub fn has_files_beside(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "amdgcn")
}

fn on_disk(path: &Path) -> io::Result<Stored> {
    Ok(Stored::OnDisk { path: path.into(), size: path.metadata()?.len() })
}

fn inspected(path: String, stored: io::Result<Stored>, relative: String, role: Role) -> Found {
    match stored {
        Ok(stored) => Found { file: folder::inspect(&stored, 0, path), stored, relative, role },
        Err(error) => {
            let stored = Stored::InMemory(Arc::default());
            Found { file: folder::unreadable(path, &error), stored, relative, role }
        }
    }
}

fn in_folder(root: &Path) -> Result<Vec<Found>> {
    let relative = |path: &Path| portable(path.strip_prefix(root).unwrap_or(path));
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let (mut paths, mut closed_folders) = (Vec::new(), Vec::new());
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
        match entry {
            // Reading a pipe or a device could wait for ever.
            Ok(entry) if !entry.file_type().is_file() => {}
            Ok(entry) => paths.push(entry.into_path()),
            // What a link back up leads to is found anyway.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                let error = error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into());
                closed_folders.push(inspected(portable(&path), Err(error), relative(&path), Role::Inside));
            }
        }
        if paths.len() > MOST_FILES {
            return Err(anyhow::Error::new(Error::TooManyFiles).context(display_name(root)));
        }
    }
    let found = paths.par_iter().flat_map_iter(|path| {
        let mut found = inspected(portable(path), on_disk(path), relative(path), Role::Inside);
        if !is_named_as_code(&found.file.path) {
            found.file.refusal.take_if(|refusal| matches!(refusal, Error::Unreadable { .. }));
        }
        unwrapped(found, 0)
    });
    Ok(found.chain(closed_folders).collect())
}

/// What a file holds once its wrappings are off.
fn unwrapped(mut found: Found, depth: u32) -> Vec<Found> {
    if !found.file.is_wrapped(found.role == Role::Named) || depth == MOST_WRAPPINGS {
        return vec![found];
    }
    match members(&found) {
        Ok(members) => members.into_par_iter().flat_map_iter(|member| unwrapped(member, depth + 1)).collect(),
        Err(error) => {
            found.file.refusal = Some(error);
            vec![found]
        }
    }
}

fn members(wrapped: &Found) -> Result<Vec<Found>, Error> {
    let Inspected { path, kind, .. } = &wrapped.file;
    let unreadable = |error: io::Error| Error::Unreadable { path: path.clone(), cause: error.to_string() };
    let spool = Spool::new(wrapped.stored.clone()).map_err(unreadable)?;
    let paths = if *kind == Kind::Utf16 {
        spool.attach(&mut DecodeReaderBytes::new(FileReader::new(&wrapped.stored, 0))).map_err(unreadable)?;
        vec![path.clone()]
    } else {
        folder::unpack(&spool, path, *kind)?
    };
    let shared = shared_folder(&paths).len();
    let member = |(member, stored): (&String, Stored)| match kind {
        Kind::Tar | Kind::Zip => inspected(member.clone(), Ok(stored), member[shared..].into(), Role::Inside),
        _ => {
            let ending = &path[member.len()..];
            let relative = wrapped.relative.strip_suffix(ending).unwrap_or(&wrapped.relative);
            inspected(member.clone(), Ok(stored), relative.into(), wrapped.role)
        }
    };
    Ok(paths.par_iter().zip(spool.into_members()).map(member).collect())
}

/// With its last `/`. An archive of a folder stands for that folder.
fn shared_folder(paths: &[String]) -> &str {
    let Some(first) = paths.first() else { return "" };
    let folders = first.rmatch_indices('/').map(|(slash, _)| &first[..=slash]);
    folders.into_iter().find(|folder| paths.iter().all(|path| path.starts_with(folder))).unwrap_or("")
}

/// Whether the start of a file shows that it is compressed or an archive.
pub fn is_packed(stored: &Stored) -> bool {
    let mut head = [0; 512];
    let length = stored.read_at(0, 0, &mut head).unwrap_or(0);
    folder::recognise("", &head[..length], stored.size(0)).is_packed()
}

pub fn name_of(path: &Path) -> String {
    portable(path.file_name().map_or(path, Path::new))
}

/// The same on every system, since baselines travel.
pub fn portable(path: &Path) -> String {
    display_name(path.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(path))
        .replace(std::path::MAIN_SEPARATOR, "/")
}
