//! Makes a workspace of the files that the user chose, dropped or pasted. The worker reads them in place.

use std::collections::BTreeMap;

use js_sys::Array;
use lanescope_protocol::Error;
use lanescope_protocol::workspace::{Assemble, Inspect, Inspected, Kind, MOST_FILES, MOST_WRAPPINGS, Unpack};
use lanescope_workspace::{Document, Workspace};
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use crate::app::workspace::hold;
use crate::app::{App, Failure};
use crate::glue;

/// How many files the worker looks at between other requests.
const BATCH: usize = 100;

pub struct File {
    pub path: String,
    pub content: Blob,
}

/// Files that have been recognised, and taken out of any wrapping.
pub struct Sorted(Vec<(Inspected, Blob)>);

impl File {
    /// From an array of [`glue::NamedFile`].
    pub fn list(files: JsValue) -> Vec<Self> {
        let named =
            files.unchecked_into::<Array>().into_iter().map(JsCast::unchecked_into::<glue::NamedFile>);
        named.map(|file| Self { path: file.path(), content: file.content() }).collect()
    }
}

pub async fn sort(app: App, files: Vec<File>) -> Result<Sorted, Failure> {
    let sorted = unwrap_all(app, files).await;
    app.progress.try_set(None);
    sorted
}

async fn unwrap_all(app: App, mut files: Vec<File>) -> Result<Sorted, Failure> {
    let mut sorted = Vec::new();
    for layer in 0..=MOST_WRAPPINGS {
        for (mut found, content) in inspect(app, std::mem::take(&mut files)).await? {
            let is_named = !found.path.contains('/');
            if layer < MOST_WRAPPINGS && found.is_wrapped(is_named) {
                match unwrap(app, &found, &content).await {
                    Ok(members) => {
                        files.extend(members);
                        continue;
                    }
                    // One bad file does not cost its folder.
                    Err(Failure::Engine(error @ Error::Archive { .. })) if !is_named => {
                        found.refusal = Some(error)
                    }
                    Err(failure) => return Err(failure),
                }
            }
            sorted.push((found, content));
        }
    }
    Ok(Sorted(sorted))
}

async fn unwrap(app: App, file: &Inspected, content: &Blob) -> Result<Vec<File>, Failure> {
    let (path, kind) = (file.path.clone(), file.kind);
    if kind == Kind::Utf16 {
        return Ok(vec![File {
            path,
            content: glue::from_utf16(content).await.map_err(Failure::unreadable)?,
        }]);
    }
    app.progress.set(Some(format!("Unpacking {path}…")));
    let (paths, members) = app.client().ask_urgently(Unpack { path, kind }, vec![content.clone()]).await?;
    Ok(paths.into_iter().zip(members).map(|(path, content)| File { path, content }).collect())
}

async fn inspect(app: App, files: Vec<File>) -> Result<Vec<(Inspected, Blob)>, Failure> {
    if files.len() > MOST_FILES {
        return Err(Error::TooManyFiles.into());
    }
    let awaited = || app.intake.try_with_untracked(|intake| intake.awaited());
    let (ticket, mut found) = (awaited(), Vec::new());
    for batch in files.chunks(BATCH) {
        if awaited() != ticket {
            return Err(Failure::Superseded);
        }
        if !found.is_empty() {
            app.progress.set(Some(format!("Looking at file {} of {}…", found.len(), files.len())));
        }
        let (paths, contents): (_, Vec<Blob>) =
            batch.iter().map(|file| (file.path.clone(), file.content.clone())).unzip();
        let (inspected, _) = app.client().ask_urgently(Inspect { paths }, contents.clone()).await?;
        found.extend(inspected.into_iter().zip(contents));
    }
    Ok(found)
}

impl Sorted {
    /// The kind and the content, where there is one file.
    pub fn lone(&self) -> Option<(Kind, &Blob)> {
        match &self.0[..] {
            [(found, content)] => Some((found.kind, content)),
            _ => None,
        }
    }

    /// Whether these are source files, or a folder with no other file of use. A paste is neither.
    pub fn is_only_source(&self) -> bool {
        let is_source = |found: &Inspected| found.kind == Kind::Source && found.path.contains('.');
        let is_beside = |found: &Inspected| {
            found.path.contains('/') && matches!(found.kind, Kind::Other | Kind::Empty | Kind::Binary)
        };
        self.0.iter().any(|(found, _)| is_source(found))
            && self.0.iter().all(|(found, _)| is_source(found) || is_beside(found))
    }

    /// Those that may be source text.
    pub fn into_files(self) -> Vec<File> {
        let is_alone = self.0.len() == 1;
        let texts = self
            .0
            .into_iter()
            .filter(|(found, _)| found.kind == Kind::Source || is_alone && found.refusal.is_none());
        texts.map(|(found, content)| File { path: found.path, content }).collect()
    }

    pub async fn into_workspace(self, app: App) -> Result<Workspace, Failure> {
        let (mut contents, mut files) = (BTreeMap::new(), Vec::new());
        for (mut found, content) in self.0 {
            // Files of one name can be chosen from several folders.
            let (name, mut copy) = (found.path.clone(), 1);
            while contents.contains_key(&found.path) {
                copy += 1;
                found.path = format!("copy {copy}/{name}");
            }
            contents.insert(found.path.clone(), content);
            files.push(found);
        }
        let (catalogue, _) = app.client().ask_urgently(Assemble { files }, Vec::new()).await?;
        Ok(Workspace::of_catalogue(catalogue, |path| Some(Document::new(hold(contents.get(path)?)))))
    }
}
