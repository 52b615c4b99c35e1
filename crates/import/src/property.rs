//! The small parts of a function's header, through a general YAML parser.

use granit_parser::{Event, Parser};
use lanescope_ir::Property;

use crate::diagnostic::{Diagnostics, Severity};
use crate::lines::Line;

/// MIR nests three deep; the bound keeps hostile nesting off the stack.
const DEEPEST: usize = 16;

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
        Err((number, cause)) => {
            let line = lines[number.clamp(1, lines.len()) - 1];
            diagnostics.about_line(Severity::Warning, line, format!("{cause}; this key is ignored"));
            None
        }
    }
}

/// A whole YAML document. An error comes with its line.
pub fn yaml_value(yaml: &str) -> Result<Property, (usize, String)> {
    let mut open: Vec<(bool, Vec<Property>)> = Vec::new();
    for event in Parser::new_from_str(yaml) {
        let (event, span) = event.map_err(|error| (error.marker().line(), error.info().to_string()))?;
        let value = match event {
            Event::Scalar { value, .. } => Property::Text(value.into_owned()),
            Event::MappingStart { .. } | Event::SequenceStart { .. } if open.len() == DEEPEST => {
                return Err((span.start.line(), "it is nested too deeply".into()));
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
