//! Why the page could not do what was asked.

use lanescope_protocol::Error;
use thiserror::Error;
use wasm_bindgen::JsValue;

use crate::glue;

#[derive(Clone, Debug, Error, PartialEq)]
pub enum Failure {
    #[error(transparent)]
    Engine(#[from] Error),
    #[error(
        "Part of Lanescope could not be downloaded. Check the connection and try again; if the site has been updated, reload."
    )]
    PartNotLoaded,
    #[error("The editor's undo and search could not be downloaded. Reload to try again; your text is kept.")]
    EditorToolsNotLoaded,
    #[error("The file could not be read: {0}")]
    Unreadable(String),
    #[error("The {what} could not be loaded ({cause}).")]
    NotFetched { what: &'static str, cause: String },
    #[error("There is no such {0}.")]
    NoSuch(&'static str),
    #[error("What was open here is no longer stored in this browser.")]
    NoLongerStored,
    #[error("This file is not stored in this browser. Open it again.")]
    FileNotStored,
    #[error("This browser would not store your work, so a reload will lose it ({0}).")]
    NotStored(String),
    #[error(
        "This browser would not store your edit, so leaving the lesson will lose it ({0}). A link keeps it."
    )]
    EditNotStored(String),
    #[error("There is nothing on screen to save.")]
    NothingShown,
    #[error("Not opened: no machine code found in the paste. To edit, paste into the editor.")]
    PasteIsNoCode,
    #[error("Not added: it has no code to compare. Open a log or a link by itself.")]
    NothingToAdd,
    #[error("{}", source_not_named(.0))]
    SourceNotNamed(Vec<String>),
    #[error("The log could not be read: {0}")]
    Log(Box<Self>),
    #[error("Not saved: {0}.")]
    NotSaved(String),
    #[error("Not copied: {0}.")]
    NotCopied(String),
    /// Nobody is told.
    #[error("Something else was opened meanwhile.")]
    Superseded,
}

impl Failure {
    pub fn unreadable(error: JsValue) -> Self {
        Self::Unreadable(glue::describe(&error))
    }

    pub fn not_fetched(what: &'static str) -> impl Fn(JsValue) -> Self {
        move |error| Self::NotFetched { what, cause: glue::describe(&error) }
    }
}

fn source_not_named(named: &[String]) -> String {
    match named {
        [] => lanescope_protocol::source::HOW_TO_GET_LINES.into(),
        _ => format!(
            "This function has no code from that file, only from {}. If it is one of those under another name, choose it in the Source pane.",
            named.join(", ")
        ),
    }
}
