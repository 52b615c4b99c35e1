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
    let mut open: Vec<(bool, Vec<Property>)> = Vec::new();
    for event in Parser::new_from_str(&yaml) {
        let value = match event {
            Err(error) => {
                let line = lines[error.marker().line().clamp(1, lines.len()) - 1];
                diagnostics.about_line(
                    Severity::Warning,
                    line,
                    format!("{}; this key is ignored", error.info()),
                );
                return None;
            }
            Ok((Event::Scalar { value, .. }, _)) => Property::Text(value.into_owned()),
            Ok((start @ (Event::MappingStart { .. } | Event::SequenceStart { .. }), _))
                if open.len() < DEEPEST =>
            {
                open.push((matches!(start, Event::MappingStart { .. }), Vec::new()));
                continue;
            }
            Ok((Event::MappingEnd { .. } | Event::SequenceEnd { .. }, _)) => match open.pop()? {
                (true, mut items) if open.is_empty() => return items.pop(),
                (true, items) => into_map(items),
                (false, items) => Property::List(items),
            },
            Ok(_) => continue,
        };
        open.last_mut()?.1.push(value);
    }
    None
}

fn into_map(keys_and_values: Vec<Property>) -> Property {
    let mut items = keys_and_values.into_iter();
    let mut entries = Vec::new();
    while let (Some(Property::Text(key)), Some(value)) = (items.next(), items.next()) {
        entries.push((key, value));
    }
    Property::Map(entries)
}
