use std::sync::Arc;

use lanescope_target::{CallingConvention, Launch, Target};

use crate::{Span, Stated};

/// What the input says about a function beside its code.
#[derive(Clone, Debug, Default)]
pub struct Header {
    /// `None` where neither the input nor the user names a processor.
    pub target: Option<(Target, TargetSource)>,
    /// `None` where the input has no embedded IR for the function.
    pub attributes: Option<Attributes>,
    /// With the user's settings over the input's.
    pub launch: Launch,
    /// With the input's over the user's: what allocated code was compiled for.
    pub compiled_launch: Launch,
    /// Whether `liveins:` lists are complete.
    pub tracks_liveness: bool,
    /// The YAML keys that analyses read, such as `frameInfo` and `machineFunctionInfo`.
    pub properties: Property,
    pub stated: Stated,
    /// What the embedded IR's `!N = !{…}` nodes hold between their braces, by rising number.
    pub metadata_tuples: Arc<Vec<(u32, Span)>>,
}

/// Where the processor came from, most trusted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetSource {
    User,
    TargetCpu,
    Triple,
    Directive,
    RunLine,
}

/// The attributes of an IR function, left in the source until asked for.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub convention: CallingConvention,
    /// Those written on the function itself, then those of its `#N` groups.
    pub lists: Vec<Span>,
}

impl Attributes {
    /// The value of `"key"="value"`.
    pub fn value<'a>(&self, source: &'a str, key: &str) -> Option<&'a str> {
        let pattern = format!("\"{key}\"=\"");
        self.lists.iter().find_map(|list| source[list.range()].split_once(&pattern)?.1.split('"').next())
    }

    /// Whether a keyword such as `norecurse`, or a quoted key, is present.
    pub fn has(&self, source: &str, key: &str) -> bool {
        let mut words = self.lists.iter().flat_map(|list| source[list.range()].split([' ', '=', '\t']));
        words.any(|word| word.trim_matches('"') == key)
    }
}

/// A YAML value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Property {
    #[default]
    Absent,
    Text(String),
    List(Vec<Property>),
    Map(Vec<(String, Property)>),
}

impl Property {
    /// The value under `key`, or [`Property::Absent`], so that look-ups chain.
    pub fn get(&self, key: &str) -> &Self {
        match self {
            Self::Map(entries) => {
                entries.iter().find(|entry| entry.0 == key).map_or(&Self::Absent, |entry| &entry.1)
            }
            _ => &Self::Absent,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<u32> {
        self.text()?.parse().ok()
    }

    pub fn is_true(&self) -> bool {
        self.text() == Some("true")
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }
}
