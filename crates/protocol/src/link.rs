//! What a link carries. `docs/links.md` describes its encoding.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::explore::FunctionId;
use crate::workspace::{Build, BuildId};
use crate::{Settings, compare, explore, kernels, learn, passes, resources, schedule, source};

/// What every link's fragment, and every saved link file, begins with. The version follows.
pub const PREFIX: &str = "lanescope/";
/// Chromium silently drops the fragment of a longer URL.
pub const LONGEST_URL: usize = 2_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contents {
    /// A lesson's link has none.
    pub documents: Vec<Document>,
    /// By rising id. Each has the path of one of the documents.
    pub builds: Vec<Build>,
    /// Source files.
    pub sources: Vec<Document>,
    /// The note on a folder's other files.
    pub passed_over: Option<String>,
    pub state: ViewState,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub path: String,
    pub input: Input,
    /// Whether the sender had edited it.
    #[serde(default)]
    pub edited: bool,
}

impl Contents {
    /// One document, which is the build that is shown.
    pub fn of_one(name: &str, input: Input, state: ViewState) -> Self {
        let build = Build { id: state.build, ..Build::alone(name) };
        let document = Document { path: name.into(), input, edited: false };
        Self { documents: vec![document], builds: vec![build], state, ..Self::default() }
    }

    pub fn of_lesson(learn: learn::State) -> Self {
        Self { state: ViewState { view: View::Learn, learn, ..ViewState::default() }, ..Self::default() }
    }

    /// The document of the build that is shown.
    pub fn shown(&self) -> Option<&Document> {
        let build = self.builds.iter().find(|build| build.id == self.state.build)?;
        self.documents.iter().find(|document| document.path == build.path)
    }
}

/// Asks for a link. The request has a file for each document, and then for each source.
#[derive(Debug, Serialize, Deserialize)]
pub struct MakeLink {
    pub contents: Box<Contents>,
    /// Keep even the text that no analysis reads.
    pub whole: bool,
    /// The paths of the source files that are to be taken out of the code that embeds them.
    pub left_out: Vec<String>,
}

/// Reads the request's file: a link, its fragment alone, or a lesson's address.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadLink;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    Text(String),
    /// The id of one of the site's examples.
    Example(String),
}

impl Default for Input {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

/// Everything about the page that is worth restoring, but for the input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    pub settings: Settings,
    pub build: BuildId,
    pub function: Option<FunctionId>,
    pub view: View,
    /// A line of the input. `None` follows the peak.
    pub cursor: Option<u32>,
    /// A value, as a [`explore::Selection`].
    pub selection: Option<String>,
    /// The first selected point, and the one after the last.
    pub range: Option<(u32, u32)>,
    /// The points at the charts' left and right edges. `None` shows the whole function.
    pub zoom: Option<(f64, f64)>,
    pub source: source::State,
    pub explore: explore::State,
    pub compare: compare::State,
    pub passes: passes::State,
    pub resources: resources::State,
    pub schedule: schedule::State,
    pub learn: learn::State,
    pub kernels: kernels::State,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
pub enum View {
    Kernels,
    #[default]
    Explore,
    Compare,
    Passes,
    Resources,
    Schedule,
    Learn,
}

impl View {
    /// In the toolbar's order.
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn label(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// What follows the `#`.
    pub fragment: String,
    /// Whether text that no analysis reads was left out.
    pub trimmed: bool,
    /// The paths of the source files that the code embeds, those that were left out included.
    pub embedded: Vec<String>,
}

/// Where the user left a list that follows the cursor or the selection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scroll {
    /// In CSS pixels.
    pub top: u32,
    /// What the list was following. Once that is another, the list goes to it.
    pub anchor: Option<u32>,
}

/// Where a link of this many characters would not survive.
pub fn length_warning(characters: usize) -> Option<&'static str> {
    Some(match characters {
        0..=2_000 => return None,
        2_001..=4_000 => "Too long for Discord (2,000 characters). It fits Slack, email and issue trackers.",
        4_001..=32_000 => {
            "Too long for most chat tools, which cut at 2,000 to 4,000 characters. It fits GitHub, GitLab and Jira."
        }
        32_001..=65_000 => {
            "Too long for chat tools, and leaves no room in a Jira comment. It fits a GitHub comment."
        }
        65_001..=LONGEST_URL => {
            "Too long for chat tools and for a GitHub comment (65,536 characters). Attach the file instead."
        }
        _ => "Too long for a browser's address bar. Share the file instead.",
    })
}

/// Whether a text is a link, a fragment, a lesson's address or a saved link file, whole or not.
pub fn is_link(text: &str) -> bool {
    let first_word = text.trim_start_matches('\u{feff}').split_whitespace().next().unwrap_or_default();
    // A bare fragment must have its version, or a path such as `lanescope/k.mir` would be one.
    let is_bare =
        |rest: &str| rest.split_once('/').is_some_and(|(version, _)| version.parse::<u32>().is_ok());
    first_word.contains(&format!("#{PREFIX}"))
        || first_word.contains("#lesson/")
        || first_word.strip_prefix(PREFIX).is_some_and(is_bare)
}
