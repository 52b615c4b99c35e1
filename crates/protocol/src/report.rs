use serde::Serialize;

use crate::Summary;
use crate::explore::Explanation;

/// One function of `lanescope explain`.
#[derive(Clone, Debug, Serialize)]
pub struct ExplainReport {
    #[serde(flatten)]
    pub summary: Summary,
    pub explanation: Explanation,
}
