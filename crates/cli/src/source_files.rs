//! Finds the source files that an input names.
//!
//! The input may come from a stranger. So a file is read only if the user named it, or if it is called what
//! source files are and lies, links resolved, below a folder that the user pointed to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use lanescope_engine::Analysis;
use lanescope_engine::folder::is_named_as_source;
use lanescope_engine::source::Candidates;
use lanescope_protocol::source::{MOST_SOURCE_BYTES, SourceText, file_name};
use lanescope_protocol::workspace::MOST_FILES;
use walkdir::WalkDir;

use crate::collection::{SourceDocument, portable};

#[derive(Args)]
pub struct SourceRoots {
    /// Look for source files in this folder too. The input's folder and the working folder need no naming.
    #[arg(long, value_name = "FOLDER")]
    source_root: Vec<PathBuf>,
}

pub struct SourceFinder {
    roots: Vec<Root>,
    /// Those in the arguments, and below `--source-root`.
    documents: Vec<SourceDocument>,
}

struct Root {
    /// As the user would write it, and with links resolved.
    shown: PathBuf,
    real: PathBuf,
    /// Set for the home folder and the root, of which only the files directly inside count.
    is_shallow: bool,
}

impl SourceRoots {
    pub fn finder(
        &self,
        inputs: &[impl AsRef<Path>],
        mut documents: Vec<SourceDocument>,
    ) -> Result<SourceFinder> {
        let mut roots = Vec::new();
        for folder in &self.source_root {
            let root = Root::new(folder).with_context(|| format!("cannot read {}", folder.display()))?;
            roots.push(Root { is_shallow: false, ..root });
            let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git");
            let files = entries
                .flatten()
                .take(MOST_FILES)
                .filter(|entry| is_named_as_source(&portable(entry.path())));
            documents.extend(files.map(|entry| SourceDocument::on_disk(entry.path())));
        }
        roots.extend(Root::new(Path::new(".")).ok().filter(|root| !root.is_shallow));
        for input in inputs.iter().map(AsRef::as_ref).filter(|input| input.is_dir() || input.is_file()) {
            let folder = if input.is_dir() { Some(input) } else { input.parent() };
            roots.extend(Root::new(folder.filter(|folder| *folder != "").unwrap_or(Path::new("."))).ok());
        }
        Ok(SourceFinder { roots, documents })
    }
}

impl Root {
    fn new(shown: &Path) -> std::io::Result<Self> {
        let real = shown.canonicalize()?;
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let is_shallow = real.parent().is_none() || home.is_some_and(|home| home.starts_with(&real));
        Ok(Self { shown: shown.into(), real, is_shallow })
    }

    fn holds(&self, real: &Path) -> bool {
        if self.is_shallow { real.parent() == Some(&self.real) } else { real.starts_with(&self.real) }
    }
}

impl SourceFinder {
    /// `file` is a path that the function names, and `build` that of its code.
    pub fn text(&self, analysis: Analysis<'_>, file: &str, build: &str) -> Option<SourceText> {
        let starts = [0].into_iter().chain(file.match_indices('/').map(|(slash, _)| slash + 1));
        let suffixes = starts.map(|start| Path::new(&file[start..])).filter(|suffix| suffix.is_relative());
        let guessed = suffixes.flat_map(|suffix| self.roots.iter().map(move |root| root.shown.join(suffix)));
        let guessed = guessed.filter(|path| path.is_file()).map(|path| SourceDocument::on_disk(&path));
        let namesakes = self.documents.iter().filter(|document| file_name(&document.path) == file_name(file));
        let mut documents: Vec<SourceDocument> = guessed.chain(namesakes.cloned()).collect();
        // What the user named is what they meant, however another path ends.
        if documents.iter().any(|document| document.is_named) {
            documents.retain(|document| document.is_named);
        }
        documents.retain(|document| {
            document.is_named || document.path_on_disk().is_none_or(|path| self.may_read(path))
        });
        let paths: Vec<String> = documents.iter().map(|document| document.path.clone()).collect();
        let read = |position: usize| documents[position].text(MOST_SOURCE_BYTES);
        analysis.source_text(file, &Candidates { paths: &paths, build, read: &read })
    }

    fn may_read(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| {
            real.is_file()
                && is_named_as_source(&portable(&real))
                && self.roots.iter().any(|root| root.holds(&real))
        })
    }
}
