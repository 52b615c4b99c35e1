//! Picks function signatures, attributes, alias scopes and the target out of LLVM IR, and skips the rest.

use std::sync::Arc;

use lanescope_ir::{AliasScope, AliasScopes, Attributes, Span};
use lanescope_target::CallingConvention;
use rustc_hash::FxHashMap;

use crate::attributes::{self, Attribute, AttributeList};
use crate::debug::escapes;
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
    code_object_version: Option<u32>,
    /// What each `!N = !{…}` holds between its braces.
    tuples: FxHashMap<u32, &'a str>,
    /// Worked out from `tuples` when a function first needs them.
    alias_scopes: Option<Arc<AliasScopes>>,
    defined: FxHashMap<String, Signature<'a>>,
    declared: Vec<(String, Signature<'a>)>,
    groups: FxHashMap<u32, Vec<Attribute<'a>>>,
}

impl<'a> EmbeddedIr<'a> {
    #[inline]
    pub fn line(&mut self, source: &'a str, line: Line<'a>) {
        let text = line.text;
        if let Some(node) = text.strip_prefix('!') {
            return self.metadata(node);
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
            let list = if list.contains('}') { list } else { onwards.split('}').next().unwrap_or(list) };
            self.groups.insert(number, attributes::parse(list));
        } else if let Some(rest) = text.strip_prefix("target triple") {
            self.triple = rest.split('"').nth(1).map(|triple| (line, triple));
        }
    }

    fn metadata(&mut self, node: &'a str) {
        let Some((number, rest)) = leading_number(node) else { return };
        let items = rest.strip_prefix(" = !{").or_else(|| rest.strip_prefix(" = distinct !{"));
        let Some(items) = items.and_then(|items| items.strip_suffix('}')) else { return };
        // A log gives no sign of a new module but that numbers start again.
        if self.tuples.contains_key(&number) {
            self.tuples.clear();
        }
        self.tuples.insert(number, items);
        self.alias_scopes = None;
        // The flag's name begins with `amdhsa` or, in older modules, with `amdgpu`.
        if let Some((_, hundreds)) = items.split_once("_code_object_version\", i32 ") {
            self.code_object_version = leading_number(hundreds).map(|(hundreds, _)| hundreds / 100);
        }
    }

    /// The next module of a concatenation has its own metadata.
    pub fn forget_metadata(&mut self) {
        self.tuples.clear();
        (self.alias_scopes, self.code_object_version) = (None, None);
    }

    /// PAL has no HSA code objects, whatever the module's flags say.
    pub fn code_object_version(&self) -> Option<u32> {
        self.code_object_version.filter(|_| self.triple.is_none_or(|(_, triple)| !triple.contains("-amdpal")))
    }

    pub fn alias_scopes(&mut self) -> Arc<AliasScopes> {
        self.alias_scopes.get_or_insert_with(|| Arc::new(scope_lists(&self.tuples))).clone()
    }

    pub fn attributes_of(&self, name: &str) -> Option<AttributeList<'a>> {
        self.defined.get(name).map(|signature| self.attributes(signature))
    }

    pub fn declarations(&self) -> FxHashMap<String, Attributes> {
        self.declared
            .iter()
            .map(|(name, signature)| (name.clone(), self.attributes(signature).facts()))
            .collect()
    }

    fn attributes(&self, signature: &Signature<'a>) -> AttributeList<'a> {
        let mut entries = attributes::parse(signature.attributes);
        for (number, _) in signature.attributes.split('#').skip(1).filter_map(leading_number) {
            entries.extend_from_slice(self.groups.get(&number).map_or(&[], Vec::as_slice));
        }
        AttributeList { convention: signature.convention, entries }
    }
}

/// The tuples whose items are all scopes. A scope is a tuple whose second item is its domain.
fn scope_lists(tuples: &FxHashMap<u32, &str>) -> AliasScopes {
    let node = |item: &str| item.trim_ascii().strip_prefix('!')?.parse::<u32>().ok();
    let scope = |item: &str| {
        let id = node(item)?;
        let items = tuples.get(&id)?;
        Some(AliasScope { id, domain: node(items.split(',').nth(1)?)? })
    };
    let list = |items: &str| items.split(',').map(scope).collect::<Option<Vec<_>>>();
    tuples.iter().filter_map(|(number, items)| Some((*number, list(items)?))).collect()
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
    Some((escapes::of_ir(name.trim_ascii()), Signature { convention, attributes }))
}
