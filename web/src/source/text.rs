//! Gets the text of a source file, and its colours.

use lanescope_protocol::compare::Other;
use lanescope_protocol::source::{ReadSource, SourceText};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::workspace::content;
use crate::app::{App, Failure, Fleeting, Shared, effect, run_latest};
use crate::glue;

/// Pieces of a line, each with its kind of token.
pub type Tokens = Vec<(String, String)>;

/// Of a file that the shown function names or, given `other`, its partner there.
pub async fn read_source(
    app: App,
    file: String,
    other: Option<Other>,
) -> Result<Option<SourceText>, Failure> {
    let workspace = app.workspace.try_get_untracked().ok_or(Failure::Superseded)?;
    let build = workspace.build(other.map_or(app.build.get_untracked(), |other| other.build));
    let (mut candidates, mut files) = (Vec::new(), Vec::new());
    let client = app.client();
    for (path, document) in workspace.namesakes_of(&file) {
        // One that is no longer stored is asked for again.
        if let Ok(blob) = content(&document.content).await {
            candidates.push(path.clone());
            files.push(blob);
        }
    }
    let query = ReadSource {
        file,
        candidates,
        build: build.map(|build| build.path.clone()).unwrap_or_default(),
        other,
    };
    Ok(client.ask_about(query, files).await?.0)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Text {
    /// `None` until the worker has looked, and `Some(None)` if there is no such text.
    pub found: Memo<Option<Option<Shared<SourceText>>>>,
    pub lines: Memo<Shared<Vec<Tokens>>>,
}

impl Text {
    /// Follows the file that `wanted` names, of the function that it names.
    pub fn new(app: App, wanted: Memo<Option<(String, Option<Other>)>>) -> Self {
        let subject = Memo::new(move |_| {
            let (file, other) = wanted.get()?;
            let candidates = app.workspace.get().namesakes_of(&file).count();
            Some((file, other, candidates, app.shown.get(), app.analysed.get()?.function()))
        });
        let answer = Fleeting::new(None);
        run_latest(
            move || {
                subject.get().filter(|own| {
                    answer.read_untracked().as_ref().is_none_or(|(known, _)| known != own) && !app.busy.get()
                })
            },
            async move |subject| (read_source(app, subject.0.clone(), subject.1).await, subject),
            move |(found, subject)| answer.set(Some((subject, found.ok().flatten().map(Shared::new)))),
        );
        let found = Memo::new(move |_| {
            let (known, found) = answer.get()?;
            (subject.read().as_ref() == Some(&known)).then_some(found)
        });

        let coloured = Fleeting::new(None::<(Shared<SourceText>, Shared<Vec<Tokens>>)>);
        effect(move || {
            let (text, (file, _)) = (found.get()??, wanted.get_untracked()?);
            spawn_local(async move {
                let tokens = glue::colour_source(&text.text, &file).await.ok();
                if let Some(tokens) = tokens.and_then(|tokens| serde_wasm_bindgen::from_value(tokens).ok()) {
                    coloured.try_set(Some((text, Shared::new(tokens))));
                }
            });
            Some(())
        });
        let lines = Memo::new(move |_| match (found.get().flatten(), coloured.get()) {
            (Some(text), Some((own, lines))) if own == text => lines,
            (text, _) => {
                let lines = text.iter().flat_map(|text| text.text.lines());
                Shared::new(lines.map(|line| vec![(String::new(), line.into())]).collect())
            }
        });
        Self { found, lines }
    }

    /// `None` without a text, and for one that cannot be what was compiled.
    pub fn sound_lines(self) -> Option<Shared<Vec<Tokens>>> {
        self.found.get()??.doubt.is_none().then(|| self.lines.get())
    }

    /// Says what is wrong with the text, or that there is none, and takes a file for `path`.
    pub fn notice(self, path: String, warning: fn(&SourceText) -> Option<String>) -> Option<AnyView> {
        let name = lanescope_protocol::source::file_name(&path).to_owned();
        let (class, message) = match self.found.get()? {
            None => ("source-notice", format!("Drop {name} here to see its text.")),
            Some(text) => ("source-notice grave", warning(&text)?),
        };
        Some(
            view! { <p class=class role="status">{message} " " <crate::shell::ChooseSource path=path /></p> }
                .into_any(),
        )
    }
}
