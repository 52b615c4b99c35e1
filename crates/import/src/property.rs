//! YAML values, through a general parser: the small parts of a function's header, and lessons.

use granit_parser::{Event, Parser};

use crate::diagnostic::{Diagnostics, Severity};
use crate::lines::Line;

/// MIR nests three deep; the bound keeps hostile nesting off the stack.
const DEEPEST: usize = 16;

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct YamlError {
    /// From 1.
    pub line: usize,
    pub kind: YamlErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum YamlErrorKind {
    /// With the parser's own words.
    Syntax(String),
    TooDeep,
}

impl std::fmt::Display for YamlErrorKind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Syntax(cause) => cause,
            Self::TooDeep => "it is nested too deeply",
        })
    }
}

/// Reads `key: …` and the lines under it. `None` after a diagnostic.
pub(crate) fn read(lines: &[Line<'_>], diagnostics: &mut Diagnostics) -> Option<Property> {
    let margin = lines.first()?.indent;
    let mut yaml = String::new();
    for line in lines {
        yaml.extend(std::iter::repeat_n(' ', line.indent.saturating_sub(margin) as usize));
        yaml.extend([line.text, "\n"]);
    }
    match yaml_value(&yaml) {
        Ok(Property::Map(mut entries)) => entries.pop().map(|(_, value)| value),
        Ok(_) => None,
        Err(YamlError { line: number, kind }) => {
            let line = lines[number.clamp(1, lines.len()) - 1];
            diagnostics.about_line(Severity::Warning, line, format!("{kind}; this key is ignored"));
            None
        }
    }
}

/// A whole YAML document.
pub fn yaml_value(yaml: &str) -> Result<Property, YamlError> {
    let mut open: Vec<(bool, Vec<Property>)> = Vec::new();
    for event in Parser::new_from_str(yaml) {
        let (event, span) = event.map_err(|error| YamlError {
            line: error.marker().line(),
            kind: YamlErrorKind::Syntax(error.info().to_string()),
        })?;
        let value = match event {
            Event::Scalar { value, .. } => Property::Text(value.into_owned()),
            Event::MappingStart { .. } | Event::SequenceStart { .. } if open.len() == DEEPEST => {
                return Err(YamlError { line: span.start.line(), kind: YamlErrorKind::TooDeep });
            }
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                open.push((matches!(event, Event::MappingStart { .. }), Vec::new()));
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => match open.pop().unwrap_or_default() {
                (true, items) => into_map(items),
                (false, items) => Property::List(items),
            },
            _ => continue,
        };
        match open.last_mut() {
            Some((_, items)) => items.push(value),
            None => return Ok(value),
        }
    }
    Ok(Property::Absent)
}

fn into_map(keys_and_values: Vec<Property>) -> Property {
    let mut items = keys_and_values.into_iter();
    let mut entries = Vec::new();
    while let (Some(Property::Text(key)), Some(value)) = (items.next(), items.next()) {
        entries.push((key, value));
    }
    Property::Map(entries)
}
