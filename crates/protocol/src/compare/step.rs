use lanescope_terms::options::{ClauseOptions, Field, FoldOptions};
use serde::{Deserialize, Serialize};

use crate::schedule::Reordering;

/// One transform of a chain, with its options.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    FoldAgpr(FoldOptions),
    FormClauses(ClauseOptions),
    BundleClauses,
    MinPressure,
    Reorder(Vec<Reordering>),
}

impl Step {
    /// Those that a user can add, with their default options.
    pub fn offered() -> Vec<Self> {
        vec![
            Self::FoldAgpr(FoldOptions::default()),
            Self::FormClauses(ClauseOptions::default()),
            Self::BundleClauses,
            Self::MinPressure,
        ]
    }

    pub fn options(&mut self) -> Vec<Field<'_>> {
        match self {
            Self::FoldAgpr(options) => options.fields(),
            Self::FormClauses(options) => options.fields(),
            _ => Vec::new(),
        }
    }

    /// None, unless it is [`Self::Reorder`].
    pub fn orders(&self) -> &[Reordering] {
        if let Self::Reorder(orders) = self { orders } else { &[] }
    }

    /// As the command line spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::FoldAgpr(_) => "fold-agpr",
            Self::FormClauses(_) => "form-clauses",
            Self::BundleClauses => "bundle-clauses",
            Self::MinPressure => "min-pressure",
            Self::Reorder(_) => "reorder",
        }
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::FoldAgpr(_) => "Fold AGPRs",
            Self::FormClauses(_) => "Form clauses",
            Self::BundleClauses => "Bundle clauses",
            Self::MinPressure => "Minimise pressure",
            Self::Reorder(_) => "Your order",
        }
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::FoldAgpr(_) => {
                "Keeps PHIs, tuples and loads in AGPRs, as si-fold-operands does. For MIR in SSA form."
            }
            Self::FormClauses(_) => {
                "Keeps the addresses of adjacent loads live to the last of them, as si-form-memory-clauses does. \
                 For MIR before register allocation."
            }
            Self::BundleClauses => {
                "Bundles like memory instructions and drops their KILLs, as si-post-ra-bundler does. For MIR after \
                 register allocation."
            }
            Self::MinPressure => {
                "Reorders instructions to lower the peak. It ignores latency, and does not predict llc's order."
            }
            Self::Reorder(_) => "The order that you made in the Schedule view.",
        }
    }
}
