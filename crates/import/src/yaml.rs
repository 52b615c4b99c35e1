//! One function in `.mir` form. The bulky `registers:` and `body:` are read directly, for speed.

use crate::body::BodyReader;
use crate::diagnostic::{Diagnostics, Severity};
use crate::header::{self, LaunchKeys};
use crate::lines::{Line, Lines};
use crate::property::Property;
use crate::{paste, property, shape};

/// Keys that a hand-cut function may begin with.
const OPENING_KEYS: [&str; 10] = [
    "name",
    "body",
    "alignment",
    "tracksRegLiveness",
    "registers",
    "legalized",
    "regBankSelected",
    "selected",
    "frameInfo",
    "machineFunctionInfo",
];

/// Splits `key: value`.
fn key_of(text: &str) -> Option<(&str, &str)> {
    let length =
        text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')).count();
    let value = text[length..].trim_ascii_start().strip_prefix(':')?;
    (length > 0 && (value.is_empty() || value.starts_with([' ', '\t', '|'])))
        .then(|| (&text[..length], value.trim_ascii()))
}

pub(crate) fn opens_function(text: &str) -> bool {
    key_of(text).is_some_and(|(key, _)| OPENING_KEYS.contains(&key))
}

/// Reads keys up to the end of the document. `None` if `body:` is not among them.
pub(crate) fn read<'a>(
    lines: &mut Lines<'a>,
    reader: &mut BodyReader<'a>,
    diagnostics: &mut Diagnostics,
) -> Option<LaunchKeys> {
    let mut properties: Vec<(String, Property)> = Vec::new();
    let mut has_body = false;
    let mut has_name = false;
    while let Some(line) =
        lines.peek().filter(|line| !line.is_marker() && !line.text.starts_with(shape::DUMP_START))
    {
        let Some((key, _)) = key_of(line.text) else {
            if line.text.starts_with('#') {
                lines.advance();
                continue;
            }
            // Prose after a function; or an indented key's lines, flush left after a careless paste.
            if has_body || shape::is_code(line.text) {
                break;
            }
            lines.advance();
            continue;
        };
        if (key == "name" && has_name) || (key == "body" && has_body) {
            break;
        }
        lines.advance();
        has_name |= key == "name";
        match key {
            "body" => {
                has_body = true;
                let last = read_body(line, lines, reader, diagnostics);
                // People leave out both the marker and the terminator, but llc never does.
                let from_llc =
                    properties.iter().any(|(_, value)| value.get("isFrameAddressTaken").text().is_some());
                if from_llc
                    && lines.peek().is_none_or(|next| next.text != "...")
                    && !reader.ends_in_terminator()
                {
                    reader.doubt(
                        last,
                        "the function stops here without its `...`, so it may be cut short",
                        diagnostics,
                    );
                }
            }
            "registers" => read_registers(line, lines, reader, diagnostics),
            _ => {
                let nested = std::iter::from_fn(|| lines.next_if(|next| is_nested(next, line)));
                if key == "name" || header::KEYS.contains(&key) {
                    let entry: Vec<Line> = std::iter::once(line).chain(nested).collect();
                    let value = property::read(&entry, diagnostics);
                    if let Some(name) = value.as_ref().and_then(Property::text).filter(|_| key == "name") {
                        reader.function.name = name.to_owned();
                    }
                    properties.extend(value.map(|value| (key.to_owned(), value)));
                } else {
                    nested.for_each(drop);
                }
            }
        }
    }
    has_body.then(|| header::fill(&mut reader.function.header, &Property::Map(properties)))
}

fn is_nested(line: &Line<'_>, key: Line<'_>) -> bool {
    if line.indent > key.indent {
        return !line.text.starts_with("body:");
    }
    line.text.starts_with("- ") || line.text.starts_with('#')
}

/// Returns the body's last line.
fn read_body<'a>(
    key: Line<'a>,
    lines: &mut Lines<'a>,
    reader: &mut BodyReader<'a>,
    diagnostics: &mut Diagnostics,
) -> Line<'a> {
    let mut previous = key;
    while let Some(line) = lines.peek() {
        if line.indent <= key.indent {
            let comment = line.text.starts_with([';', '#']) && !line.text.starts_with(shape::DUMP_START);
            let block_header = line.text == "}" || line.text == "successors:" || line.text == "liveins:";
            let code = comment
                || shape::is_code(line.text)
                || line.text.starts_with(paste::HUNK)
                || (block_header && previous.indent <= key.indent);
            // Prose is set off by a blank line; without one, this is a wrapped or damaged line.
            let damaged =
                line.number == previous.number + 1 && !line.is_marker() && key_of(line.text).is_none();
            if !code && !damaged || line.text.starts_with(shape::DUMP_START) {
                break;
            }
        } else if line.text.starts_with("```") {
            break;
        }
        lines.advance();
        reader.line(line, diagnostics);
        previous = line;
    }
    previous
}

/// Reads `- { id: 0, class: vgpr_32, … }` entries, in flow or block style.
fn read_registers<'a>(
    key: Line<'a>,
    lines: &mut Lines<'a>,
    reader: &mut BodyReader<'a>,
    diagnostics: &mut Diagnostics,
) {
    let mut id = None;
    let mut class = None;
    let mut next = Some(key);
    while let Some(line) = next {
        let as_llc_writes = line.text.strip_prefix("- { id: ").and_then(shape::leading_number);
        let mut rest = if line.text.starts_with('#') { "" } else { line.text };
        if let Some((number, after)) = as_llc_writes {
            (id, rest) = (Some(number), after);
        }
        while let Some(colon) = rest.bytes().position(|byte| byte == b':') {
            let (before, after) =
                (&rest[..colon], rest[colon + 1..].trim_start_matches([' ', '\t', '\'', '"']));
            let length =
                after.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
            if before.ends_with("id") {
                id = shape::leading_number(after).map(|(number, _)| number);
                if id.is_none() {
                    diagnostics.about_line(Severity::Warning, line, "expected a register number after `id:`");
                }
            } else if before.ends_with("class") {
                class = Some((line, &after[..length]));
            }
            rest = &after[length..];
            if let (Some(number), Some((line, name))) = (id, class) {
                if let Err(error) = reader.parser.registers.declare(number, name) {
                    reader.reject(line, name, error.to_string(), diagnostics);
                }
                (id, class) = (None, None);
                // llc writes one entry to a line, and what follows the class is of no interest.
                if line.text.starts_with('-') {
                    break;
                }
            }
        }
        next = lines.next_if(|line| is_nested(line, key));
    }
}
