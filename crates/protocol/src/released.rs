//! What release 0.1 saved: one input, with the other build's text inside the view's state. Links of
//! format 1, history entries and lesson files all hold such a state.

use serde::{Deserialize, Serialize};

use crate::link::{Contents, Document, Input, ViewState};
use crate::workspace::{Build, BuildId, DumpId};

/// The part of such a state that [`ViewState`] passes over.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct State {
    pub compare: Compare,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Compare {
    pub other: Option<OtherBuild>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OtherBuild {
    pub name: String,
    pub text: String,
}

pub const INPUT_NAME: &str = "the input";

/// The input is build 0 and the other build is build 1.
pub fn contents(input: Input, mut state: ViewState, other: Option<OtherBuild>) -> Contents {
    state.build = BuildId(0);
    state.compare.other.take_if(|_| other.is_none());
    // Its number was that of a log that is long closed.
    state.passes.log = 0;
    let mut contents = Contents::of_one(INPUT_NAME, input, state);
    let passes = contents.state.passes.clone();
    let dump = |pass: usize| {
        let label = format!("after {}", passes.history.as_ref()?.passes.get(pass)?.label);
        Some((label, Some(DumpId { function: passes.function, pass: pass as u32 })))
    };
    let shown = passes.pass.map(|pass| pass as usize);
    if let Some(found) = shown.and_then(dump) {
        (contents.builds[0].label, contents.builds[0].dump) = found;
    }
    if let (Some(OtherBuild { name, text }), Some(side)) = (other, &mut contents.state.compare.other) {
        side.build = BuildId(1);
        let path = if name == INPUT_NAME { "the other input".into() } else { name };
        let mut build = Build { id: side.build, ..Build::alone(&path) };
        let previous = shown.and_then(|pass| dump(passes.history.as_ref()?.previous(pass)?));
        if let Some((label, dump)) = previous.filter(|(label, _)| *label == path) {
            build = Build { folder: INPUT_NAME.into(), label, dump, ..build };
        }
        contents.builds.push(build);
        contents.documents.push(Document { path, input: Input::Text(text), edited: false });
    }
    contents
}
