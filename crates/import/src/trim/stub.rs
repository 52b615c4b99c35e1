//! The least IR body that defines every block and value which a function's machine code names.
//!
//! llc finds `%ir.7` by counting unnamed arguments, blocks and values, whatever numbers the IR gives
//! them, so the stub has one for each number up to the highest that is named. They are all alike, and
//! compress to almost nothing.

use std::collections::BTreeSet;

use crate::shape::leading_number;

/// Alias analysis cannot see through `freeze`, so llc takes such a pointer to reach any memory.
const OPAQUE_POINTER: &str = "freeze ptr poison";
const END_OF_BLOCK: &str = "unreachable";

#[derive(Default)]
struct Names<'a> {
    numbers: BTreeSet<u32>,
    /// As IR spells them, with any quotes.
    words: BTreeSet<&'a str>,
}

impl<'a> Names<'a> {
    fn add(&mut self, text: &'a str) {
        match leading_number(text) {
            Some((number, _)) => self.numbers.insert(number),
            None => !leading_name(text).is_empty() && self.words.insert(leading_name(text)),
        };
    }
}

/// As many lines as `body` has. `None` where the machine code names more than the body can have held.
pub(super) fn lines(define: &str, body: &[&str], machine_code: &[&str]) -> Option<Vec<String>> {
    let (mut values, mut blocks) = (Names::default(), Names::default());
    for line in machine_code {
        line.split("%ir.").skip(1).for_each(|name| values.add(name));
        line.split("%ir-block.").skip(1).for_each(|name| blocks.add(name));
        blocks.words.extend(name_in_label(line));
    }
    let highest = values.numbers.last().max(blocks.numbers.last()).copied();
    let parameters = parameter_names(define)?;
    let unnamed_parameters = parameters.iter().filter(|name| name.is_none()).count() as u32;
    if body.is_empty() || highest > Some(unnamed_parameters + body.len() as u32) {
        return None;
    }

    let mut statements = Vec::new();
    // An entry block without a label takes the first number after the parameters.
    let mut next_number = unnamed_parameters + 1;
    if values.numbers.contains(&unnamed_parameters) {
        statements.push("stub.entry:".to_owned());
        next_number = unnamed_parameters;
    }
    // Stack objects go by the names of these.
    for (name, statement) in body.iter().filter_map(|line| named_alloca(line)) {
        values.words.remove(name);
        statements.push(statement);
    }
    let undefined = values.words.iter().filter(|name| !parameters.contains(&Some(name)));
    statements.extend(undefined.map(|name| format!("%{name} = {OPAQUE_POINTER}")));
    for number in highest.map_or(0..0, |highest| next_number..highest + 1) {
        // What follows the end of a block starts another, which takes a number.
        let starts_block = blocks.numbers.contains(&number);
        statements.push(if starts_block { END_OF_BLOCK } else { OPAQUE_POINTER }.to_owned());
    }
    statements.extend(blocks.words.iter().map(|name| format!("{END_OF_BLOCK} {name}:")));
    statements.push(END_OF_BLOCK.to_owned());

    let indent = &define[..define.len() - define.trim_ascii_start().len()];
    let shares = statements.chunks(statements.len().div_ceil(body.len()));
    let mut lines: Vec<String> = shares.map(|share| format!("{indent}{}", share.join(" "))).collect();
    lines.resize(body.len(), String::new());
    Some(lines)
}

/// A bare name, or one in quotes with its quotes.
fn leading_name(text: &str) -> &str {
    let length = match text.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map_or(0, |end| end + 2),
        None => {
            text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.$".contains(byte)).count()
        }
    };
    &text[..length]
}

/// The `loop` of `bb.1.loop:`.
fn name_in_label(line: &str) -> Option<&str> {
    let (_, rest) = leading_number(line.trim_ascii_start().strip_prefix("bb.")?)?;
    Some(leading_name(rest.strip_prefix('.')?)).filter(|name| !name.is_empty())
}

/// For each parameter, its name unless it goes by number.
fn parameter_names(define: &str) -> Option<Vec<Option<&str>>> {
    let function = &define[define.find('@')? + 1..];
    let list = function[leading_name(function).len()..].trim_ascii_start().strip_prefix('(')?;
    let (mut names, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (at, byte) in list.bytes().enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b',' | b')' if depth == 0 => {
                let parameter = list[start..at].trim_ascii();
                if !matches!(parameter, "" | "...") {
                    names.push(parameter_name(parameter));
                }
                if byte == b')' {
                    return Some(names);
                }
                start = at + 1;
            }
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth -= 1,
            _ => {}
        }
    }
    None
}

fn parameter_name(parameter: &str) -> Option<&str> {
    let (_, name) = parameter.rsplit_once(" %")?;
    (leading_name(name) == name && leading_number(name).is_none()).then_some(name)
}

/// The name and the statement of `%buffer = alloca …`, without its metadata or a count that the code computes.
fn named_alloca(line: &str) -> Option<(&str, String)> {
    let (name, operands) = line.trim_ascii().strip_prefix('%')?.split_once(" = alloca ")?;
    if leading_number(name).is_some() {
        return None;
    }
    let operands = operands.split(", !").next()?.split(';').next()?;
    let is_computed = [", i32 %", ", i64 %"].iter().any(|count| operands.contains(count));
    let operands = if is_computed { "i8, i32 poison, addrspace(5)" } else { operands };
    Some((name, format!("%{name} = alloca {operands}")))
}
