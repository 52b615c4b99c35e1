//! The savings that would change something.

use serde::{Deserialize, Serialize};

use crate::Resource;
use crate::wording::count;

/// A saving that changes something. Goals with the same outcome must all be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub resource: Resource,
    pub fewer: u32,
    /// The peak pressure that is left after the saving.
    pub ceiling: u32,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    EndsSpilling,
    Waves(u32),
}

impl Goal {
    /// An allocator leaves gaps, and makes copies that it would not need with more room.
    pub fn ends_spilling(&self) -> String {
        format!("freeing about {} ends spilling", count(self.fewer, self.resource.noun()))
    }
}

/// The least that must go, all of it, for more waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NextStep {
    pub vector: u32,
    pub sgprs: u32,
    pub lds_bytes: u32,
    pub waves: u32,
    /// Set where something unknown may keep the waves lower.
    pub is_at_most: bool,
}

impl NextStep {
    /// "46 fewer vector registers gives 3 waves".
    pub fn sentence(&self) -> String {
        let savings = [
            (self.vector, "fewer vector register"),
            (self.sgprs, "fewer SGPR"),
            (self.lds_bytes, "fewer LDS byte"),
        ];
        let savings: Vec<String> = savings
            .into_iter()
            .filter(|(fewer, _)| *fewer > 0)
            .map(|(fewer, noun)| count(fewer, noun))
            .collect();
        let bound = if self.is_at_most { "at most " } else { "" };
        format!("{} gives {bound}{}", savings.join(" and "), count(self.waves, "wave"))
    }
}
