use serde::{Deserialize, Serialize};

use super::Column;
use crate::Limiter;
use crate::workspace::BuildId;

/// What a link keeps of this view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub arrangement: Arrangement,
    /// The position of the first row in view.
    pub first_row: u32,
    /// The same of the table in Compare, which has no filter.
    pub compare_sort: Option<Sort>,
    pub compare_first_row: u32,
}

/// Which rows are listed, and in what order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrangement {
    pub comparing: Comparing,
    /// `None` puts the worst first.
    pub sort: Option<Sort>,
    pub filter: Filter,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparing {
    /// Two folders are compared if there are no others, and they share a function.
    #[default]
    Automatic,
    Off,
    Folders {
        old: String,
        new: String,
    },
    Builds {
        old: BuildId,
        new: BuildId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub column: Column,
    pub descending: bool,
}

impl Sort {
    /// What a click on a heading gives: the order that puts the costliest first, its reverse, then none.
    pub fn after_click(present: Option<Self>, column: Column) -> Option<Self> {
        let first = Self { column, descending: column.is_figure() && column != Column::Waves };
        match present.filter(|present| present.column == column) {
            None => Some(first),
            Some(present) => (present == first).then_some(Self { descending: !first.descending, ..first }),
        }
    }
}

/// A pair is listed if either of its kernels passes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// Words, each of which is part of a name, label or path.
    pub search: String,
    pub spilling: bool,
    pub processor: Option<String>,
    pub limiter: Option<Limiter>,
    pub folder: Option<String>,
    pub role: Option<Role>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Hardware launches it.
    Kernel,
    Callable,
}
