//! Picks function signatures, attributes and the triple out of LLVM IR, and skips the rest.

use std::sync::Arc;

use lanescope_ir::{Attributes, Span};
use lanescope_target::CallingConvention;
use rustc_hash::FxHashMap;

use crate::lines::Line;
use crate::shape::leading_number;

/// Bounds the search for a closing bracket that a damaged line lacks.
const LONGEST_CONTINUATION: usize = 1 << 14;

struct Signature<'a> {
    convention: CallingConvention,
    /// From the end of the parameters to the body.
    attributes: &'a str,
}

#[derive(Default)]
pub(crate) struct EmbeddedIr<'a> {
    pub triple: Option<(Line<'a>, &'a str)>,
    pub tuples: Arc<Vec<(u32, Span)>>,
    defined: FxHashMap<String, Signature<'a>>,
    declared: Vec<(String, Signature<'a>)>,
    groups: FxHashMap<u32, &'a str>,
}

impl<'a> EmbeddedIr<'a> {
    #[inline]
    pub fn line(&mut self, source: &'a str, line: Line<'a>) {
        let text = line.text;
        if let Some(node) = text.strip_prefix('!') {
            return self.metadata(source, node);
        }
        if !text.starts_with(['d', 'a', 't']) {
            return;
        }
        // A hand-written signature may run over several lines.
        let onwards = &source[Span::locate(source, text).start as usize..];
        let onwards = &onwards[..onwards.floor_char_boundary(text.len() + LONGEST_CONTINUATION)];
        if text.starts_with("define ") {
            self.defined.extend(signature(onwards, text));
        } else if text.starts_with("declare ") && !text.contains("@llvm.") {
            self.declared.extend(signature(onwards, text));
        } else if let Some((number, list)) = text.strip_prefix("attributes #").and_then(leading_number) {
            let onwards = &onwards[text.len() - list.len()..];
            self.groups.insert(
                number,
                if list.contains('}') { list } else { onwards.split('}').next().unwrap_or(list) },
            );
        } else if let Some(rest) = text.strip_prefix("target triple") {
            self.triple = rest.split('"').nth(1).map(|triple| (line, triple));
        }
    }

    fn metadata(&mut self, source: &str, node: &str) {
        let Some((number, rest)) = leading_number(node) else { return };
        let items = rest.strip_prefix(" = !{").or_else(|| rest.strip_prefix(" = distinct !{"));
        let Some(items) = items.and_then(|items| items.strip_suffix('}')) else { return };
        // Numbers start again in the next module of a concatenation.
        if self.tuples.last().is_some_and(|(last, _)| *last >= number) {
            self.tuples = Arc::default();
        }
        Arc::make_mut(&mut self.tuples).push((number, Span::locate(source, items)));
    }

    pub fn attributes_of(&self, source: &str, name: &str) -> Option<Attributes> {
        self.defined.get(name).map(|signature| self.attributes(source, signature))
    }

    pub fn declarations(&self, source: &str) -> FxHashMap<String, Attributes> {
        self.declared
            .iter()
            .map(|(name, signature)| (name.clone(), self.attributes(source, signature)))
            .collect()
    }

    fn attributes(&self, source: &str, signature: &Signature<'a>) -> Attributes {
        let numbers = signature.attributes.split('#').skip(1).filter_map(leading_number);
        let groups = numbers.filter_map(|(number, _)| self.groups.get(&number).copied());
        let lists =
            std::iter::once(signature.attributes).chain(groups).map(|list| Span::locate(source, list));
        Attributes { convention: signature.convention, lists: lists.collect() }
    }
}

/// The function that a one-line `define` names.
pub(crate) fn defined_name(line: &str) -> Option<String> {
    signature(line, line).map(|(name, _)| name)
}

fn signature<'a>(onwards: &'a str, first_line: &str) -> Option<(String, Signature<'a>)> {
    let sigil = first_line.find('@')?;
    let convention = first_line[..sigil].split(' ').find_map(CallingConvention::named).unwrap_or_default();
    let rest = &onwards[sigil + 1..];
    let (name, parameters) = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => rest.split_at(rest.find('(')?),
    };
    let mut depth = 0;
    let close = parameters.find(|bracket| {
        depth += i32::from(bracket == '(') - i32::from(bracket == ')');
        bracket == ')' && depth == 0
    })?;
    let end = if first_line.starts_with("define") { '{' } else { '\n' };
    let attributes = parameters[close + 1..].split(end).next()?;
    Some((unescaped(name.trim_ascii()), Signature { convention, attributes }))
}

/// IR spells other bytes of a quoted name as `\C3\A9`.
fn unescaped(name: &str) -> String {
    let mut pieces = name.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .split_at_checked(2)
            .and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend([byte].iter().chain(rest.as_bytes())),
            None => bytes.extend(b"\\".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
