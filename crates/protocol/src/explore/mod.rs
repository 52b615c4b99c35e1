//! Messages and reports of the Explore view, and those that open an input for every view.

mod explanation;
mod profile;
mod selection;
mod state;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use explanation::{
    Advice, Explanation, Group, LiveValue, LoopCopies, Origin, Remedy, Role, Stretch, ValueAdvice,
};
pub use profile::{
    Bank, BlockSpan, Figure, LlvmPoint, PointPressure, Profile, Quirk, Seat, Segment, Share, Touch, Value,
};
pub use selection::Selection;
pub use state::{Grouping, RowOrder, Stacking, State, Tab, ValueFilter};

use crate::source::LineVariable;
use crate::workspace::StatedLaunch;
use crate::{Column, Diagnostic, Resource, Settings, Summary, Tracker};

/// Which function of an input. Names repeat where an input has several dumps of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FunctionId {
    pub name: String,
    #[serde(default)]
    pub occurrence: u32,
}

impl FunctionId {
    pub fn of(functions: &[FunctionEntry], index: usize) -> Self {
        let name = functions[index].name.clone();
        Self {
            occurrence: functions[..index].iter().filter(|earlier| earlier.name == name).count() as u32,
            name,
        }
    }
}

/// A function of the input, in brief: there may be a hundred thousand.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionEntry {
    pub name: String,
    pub lines: Range<u32>,
}

/// Makes an input, and one of its functions, the subject of later queries.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Open {
    /// In UTF-8. `None` keeps the text that is open.
    pub text: Option<Column<u8>>,
    pub launch: StatedLaunch,
    pub variables: Vec<LineVariable>,
    pub settings: Settings,
    /// Without a match, the function with the highest peak is chosen.
    pub function: Option<FunctionId>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Opened {
    pub diagnostics: Vec<Diagnostic>,
    pub functions: Vec<FunctionEntry>,
    /// The titles of the functions round the chosen one, each with its position.
    pub titles: Vec<(usize, String)>,
    /// An index into `functions`, unless that is empty.
    pub chosen: usize,
    pub summary: Option<Summary>,
    pub profile: Profile,
    /// The first and last lines of bulky headers.
    pub folds: Vec<(u32, u32)>,
    /// The same of each run of lines that only carry debug information.
    pub quiet_lines: Column<[u32; 2]>,
}

impl Opened {
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }

    /// Of the chosen function, in short.
    pub fn title(&self) -> Option<&str> {
        self.titles.iter().find(|(index, _)| *index == self.chosen).map(|(_, title)| title.as_str())
    }

    pub fn function(&self) -> Option<FunctionId> {
        self.summary().map(|_| FunctionId::of(&self.functions, self.chosen))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Explain {
    pub point: u32,
    pub resource: Resource,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LlvmOverlay(pub Tracker);

#[derive(Debug, Serialize, Deserialize)]
pub struct ListProcessors;
