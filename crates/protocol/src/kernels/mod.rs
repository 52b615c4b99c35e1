//! Messages of the Kernels view. The worker keeps the table, and the page asks for the rows in view.

mod plot;
mod state;
mod table;

use serde::{Deserialize, Serialize};

pub use plot::{Arrow, Place, Plot, Spot};
pub use state::{Arrangement, Comparing, Filter, Role, Sort, State};
pub use table::{Cell, Column, Heading, Outline, Row, Spilling, Tally, Trend, Unread};

use crate::Settings;
use crate::explore::FunctionId;
use crate::workspace::{Build, BuildId};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KernelId {
    pub build: BuildId,
    pub function: FunctionId,
}

/// Reads each attached file as the code of the build at its position, and replaces that build's rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct Measure {
    pub builds: Vec<Build>,
    pub settings: Settings,
}

/// Forgets every build but these.
#[derive(Debug, Serialize, Deserialize)]
pub struct Retain(pub Vec<BuildId>);

/// Asks for all that does not change with scrolling.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetOutline(pub Arrangement);

/// Asks for the rows at some positions, as far as there are any.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListRows {
    pub arrangement: Arrangement,
    pub first: u32,
    pub count: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// The position of the first.
    pub first: u32,
    pub rows: Vec<Row>,
}

/// Asks where a kernel is listed. There is no answer if it is filtered out.
#[derive(Debug, Serialize, Deserialize)]
pub struct Locate(pub Arrangement, pub KernelId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub position: u32,
    pub in_plot: Option<Place>,
}
