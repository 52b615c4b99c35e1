//! The cells of a row of source.

use lanescope_protocol::source::SourceLine;
use leptos::prelude::*;

use super::text::Tokens;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    Demand,
    Held,
    Spills,
    Reloads,
}

impl Column {
    pub fn of(self, line: &SourceLine) -> u32 {
        match self {
            Self::Demand => line.demand,
            Self::Held => line.held,
            Self::Spills => line.vgpr_spills,
            Self::Reloads => line.vgpr_reloads,
        }
    }

    pub fn heading(self) -> AnyView {
        let (label, meaning) = match self {
            Self::Demand => ("Demand", "The most vector registers that are needed while the line runs"),
            Self::Held => {
                ("Holds", "The vector registers that the line's values hold at the function's peak")
            }
            Self::Spills => ("Spills", "The registers of the line's values that are stored to scratch"),
            Self::Reloads => ("Reloads", "The registers of the line's values that are loaded again"),
        };
        view! { <span class=format!("source-figure {}", self.class()) title=meaning>{label}</span> }
            .into_any()
    }

    fn class(self) -> &'static str {
        match self {
            Self::Demand => "demand",
            Self::Held => "held",
            Self::Spills => "spills",
            Self::Reloads => "reloads",
        }
    }

    /// A figure over its bar. A demand above `ceiling` is marked.
    pub fn cell(self, line: Option<&SourceLine>, most: u32, ceiling: u32) -> AnyView {
        let figure = line.map_or(0, |line| self.of(line));
        let over = if self == Self::Demand && figure > ceiling { " over" } else { "" };
        let is_inferred = self == Self::Held && line.is_some_and(|line| line.inferred);
        let text = (figure > 0).then(|| format!("{}{figure}", if is_inferred { "~" } else { "" }));
        let style = format!("--share:{}%", (100 * u64::from(figure)).div_ceil(most.max(1).into()));
        view! { <span class=format!("source-figure {}{over}", self.class()) style=style>{text}</span> }
            .into_any()
    }
}

pub(super) fn number(number: Option<u32>) -> AnyView {
    view! { <span class="source-number">{number.filter(|number| *number > 0)}</span> }.into_any()
}

/// A line's text or, for want of that, its variables.
pub(super) fn code(tokens: Option<&Tokens>, line: Option<&SourceLine>) -> AnyView {
    let token =
        |(kind, text): &(String, String)| view! { <span class=format!("src-{kind}")>{text.clone()}</span> };
    match tokens {
        Some(tokens) => view! { <code>{tokens.iter().map(token).collect_view()}</code> }.into_any(),
        None => aside(line.map(|line| line.variables.join(", ")).unwrap_or_default()),
    }
}

pub(super) fn aside(text: String) -> AnyView {
    view! { <code class="muted">{text}</code> }.into_any()
}
