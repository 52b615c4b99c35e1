//! Trims the embedded IR. Each function's code gives way to a stub. Then metadata, attribute groups
//! and intrinsics stay only if the text that is left leads to them.

use std::borrow::Cow;
use std::ops::Range;

use lanescope_ir::Module;
use rustc_hash::FxHashMap;

use super::{line_indexes, mir_functions, stub};
use crate::embedded_ir::defined_name;
use crate::shape::leading_number;

/// Optional fields of debug metadata that lead to most of the rest, and to no source line.
const DEBUG_LISTS: [&str; 6] =
    [", retainedNodes: !", ", retainedTypes: !", ", enums: !", ", globals: !", ", imports: !", ", macros: !"];

/// Something that one line defines, and that is needed only where another names it.
#[derive(PartialEq, Eq, Hash)]
enum Definition {
    Metadata(u32),
    AttributeGroup(u32),
    Intrinsic(String),
}

/// `ir` indexes both `original` and `lines`.
pub(super) fn trim<'a>(module: &Module, original: &[&'a str], ir: Range<usize>, lines: &mut [Cow<'a, str>]) {
    // A block's address may be taken anywhere in the module, by the name that it has in the code.
    if !module.source.contains("blockaddress(") {
        stub_functions(module, original, ir.clone(), lines);
    }
    let mut unreached = FxHashMap::default();
    for index in ir {
        let text = original[index].trim_ascii();
        if lines[index].trim_ascii().is_empty() || lines[index].trim_ascii_start().starts_with(';') {
            lines[index] = Cow::Borrowed("");
        } else if let Some(definition) = definition(text)
            && !unreached.contains_key(&definition)
        {
            unreached.insert(definition, index);
            lines[index] = Cow::Borrowed("");
        }
    }
    let mut reached = Vec::new();
    for line in lines.iter() {
        take_named(line, &mut unreached, &mut reached);
    }
    while let Some(index) = reached.pop() {
        lines[index] = without_debug_lists(original[index]);
        take_named(&lines[index], &mut unreached, &mut reached);
    }
}

fn stub_functions(module: &Module, original: &[&str], ir: Range<usize>, lines: &mut [Cow<'_, str>]) {
    // A module may have several versions of one function.
    let mut machine_code: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for function in mir_functions(module) {
        machine_code.entry(&function.name).or_default().extend(&original[line_indexes(&function.lines)]);
    }
    let mut open = None;
    for index in ir {
        let text = original[index].trim_ascii();
        if text.starts_with("define ") {
            open = text.ends_with('{').then_some(index);
        } else if text == "}"
            && let Some(define) = open.take()
            && let Some(code) =
                defined_name(original[define].trim_ascii()).and_then(|name| machine_code.get(&*name))
            && let Some(stub) = stub::lines(original[define], &original[define + 1..index], code)
        {
            for (line, replacement) in lines[define + 1..index].iter_mut().zip(stub) {
                *line = Cow::Owned(replacement);
            }
        }
    }
}

/// `None` also for a definition that goes on in the next line.
fn definition(text: &str) -> Option<Definition> {
    if text.starts_with("declare ") && text.contains(')') {
        return Some(Definition::Intrinsic(intrinsic_name(text.split_once("@llvm.")?.1)));
    }
    if !text.ends_with(['}', ')']) {
        return None;
    }
    match text.strip_prefix("attributes #") {
        Some(rest) => Some(Definition::AttributeGroup(leading_number(rest)?.0)),
        None => Some(Definition::Metadata(leading_number(text.strip_prefix('!')?)?.0)),
    }
}

fn intrinsic_name(text: &str) -> String {
    text.split(['(', ',', ')', ' ']).next().unwrap_or(text).into()
}

/// Moves the lines of whatever `text` names from `unreached` to `reached`.
fn take_named(text: &str, unreached: &mut FxHashMap<Definition, usize>, reached: &mut Vec<usize>) {
    for at in memchr::memchr3_iter(b'!', b'#', b'@', text.as_bytes()) {
        let (sigil, rest) = text[at..].split_at(1);
        let named = match sigil {
            "!" => leading_number(rest).map(|(number, _)| Definition::Metadata(number)),
            "#" => leading_number(rest).map(|(number, _)| Definition::AttributeGroup(number)),
            _ => rest.strip_prefix("llvm.").map(|name| Definition::Intrinsic(intrinsic_name(name))),
        };
        reached.extend(named.and_then(|named| unreached.remove(&named)));
    }
}

fn without_debug_lists(line: &str) -> Cow<'_, str> {
    let mut line = Cow::Borrowed(line);
    for field in DEBUG_LISTS {
        if let Some((before, value)) = line.split_once(field)
            && let Some((_, after)) = leading_number(value)
        {
            line = Cow::Owned(format!("{before}{after}"));
        }
    }
    line
}
