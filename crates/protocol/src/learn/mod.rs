//! Messages of the Learn view: lessons, their prose with live figures, and the stepper.

mod trace;

use serde::{Deserialize, Serialize};

pub use trace::{TraceStep, TracedValue};

use crate::Tracker;
use crate::link::{Input, ViewState};
use crate::released::OtherBuild;

/// The text of a lesson file. `docs/lessons.md` describes it.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadLesson(pub String);

/// Lays out some of a lesson's texts, with their figures measured on the open input.
#[derive(Debug, Serialize, Deserialize)]
pub struct Narrate {
    pub texts: Vec<String>,
    pub state: Box<ViewState>,
}

/// One move of a tracker, over the instruction at `point`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Trace {
    pub point: u32,
    pub direction: Tracker,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    /// The inputs that its steps show.
    pub codes: Vec<Input>,
    /// Never empty.
    pub steps: Vec<LessonStep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonStep {
    pub title: String,
    pub text: String,
    /// What "Reveal" shows. Until then the step shows the code alone.
    pub answer: Option<String>,
    /// An index into [`Lesson::codes`].
    pub code: u32,
    /// The marker on the line where the cursor starts.
    pub at: Option<String>,
    /// Panes of the view to leave out, separated by spaces.
    pub hide: String,
    pub state: ViewState,
    /// The code that Compare sets it against.
    pub other: Option<OtherBuild>,
}

/// Paragraphs of spans.
pub type Prose = Vec<Vec<Span>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Span {
    Plain(String),
    Strong(String),
    Code(String),
    /// `measured` is `None` where an edit has removed what the figure was about.
    Figure {
        measured: Option<String>,
        claimed: String,
    },
}

/// The line, from 1, whose comment is `; @marker`.
pub fn marked_line(code: &str, marker: &str) -> Option<u32> {
    let has_marker = |line: &str| line.rsplit_once("; @").is_some_and(|(_, own)| own.trim_end() == marker);
    code.lines().position(has_marker).map(|index| index as u32 + 1)
}

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// A lesson's id. `None` shows the list, beside the stepper on the user's own input.
    pub lesson: Option<String>,
    /// From 0.
    pub step: u32,
    /// The student's versions of the lesson's codes, by index.
    pub edits: Vec<(u32, String)>,
    /// Set by the list and by an address: `edits` are yet to be read from those that the browser keeps.
    pub resumes: bool,
    /// Whether the step's answer is shown.
    pub revealed: bool,
    /// Whether the editor is shown above a view that has none of its own.
    pub editing: bool,
    /// The state of the lesson's own views, once it is no longer the step's.
    pub shown: Option<Box<ViewState>>,
    pub mode: Mode,
    /// The way that the stepper walks.
    pub direction: Tracker,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Normal,
    /// Large type, no toolbar, and arrow keys between steps.
    Present,
    /// No toolbar, for an iframe.
    Embed,
}

impl State {
    /// The first step of a lesson, with the edits that the browser keeps.
    pub fn opening(lesson: &str) -> Self {
        Self { lesson: Some(lesson.into()), resumes: true, ..Self::default() }
    }

    /// Shows a step as its author wrote it.
    pub fn go_to(&mut self, step: u32) {
        (self.step, self.revealed, self.shown) = (step, false, None);
    }

    /// `#lesson/ID/STEP[/present|/embed]`, while a lesson is open.
    pub fn address(&self) -> Option<String> {
        let mode = ["", "/present", "/embed"][self.mode as usize];
        Some(format!("#lesson/{}/{}{mode}", self.lesson.as_ref()?, self.step.saturating_add(1)))
    }

    /// The address, if it says all of the state.
    pub fn fragment(&self) -> Option<String> {
        // The direction is that of the stepper beside the list.
        let own = Self { resumes: true, direction: Tracker::default(), ..self.clone() };
        self.address().filter(|address| Self::from_fragment(address) == Some(own))
    }

    pub fn from_fragment(fragment: &str) -> Option<Self> {
        let mut parts = fragment
            .strip_prefix("#lesson/")?
            .split_whitespace()
            .next()?
            .trim_end_matches(['.', ',', ')'])
            .split('/');
        let mut state = Self::opening(parts.next()?);
        for part in parts {
            match part {
                "present" => state.mode = Mode::Present,
                "embed" => state.mode = Mode::Embed,
                step => state.step = step.parse::<u32>().unwrap_or(1).saturating_sub(1),
            }
        }
        Some(state)
    }
}
