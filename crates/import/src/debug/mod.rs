//! Debug information: source lines with their inlining chains, variables' names and embedded source.

mod comments;
mod directives;
pub(crate) mod escapes;
mod inlined;
mod metadata;
mod paths;
mod quiet_lines;
mod table;

use std::sync::Arc;

use lanescope_ir::locations::{FileData, Locations, Variable};
use lanescope_ir::{Form, Function, Module, Span};

use directives::Directives;
use metadata::Metadata;
pub use quiet_lines::quiet_lines;

/// A module's tables of files and scopes. Building it reads the module once.
pub struct DebugInfo {
    source: Arc<String>,
    syntax: Syntax,
}

enum Syntax {
    Mir(Metadata),
    Assembly(Directives),
}

impl DebugInfo {
    pub fn new(module: &Module) -> Self {
        let source = module.source.clone();
        let syntax = match module.functions.iter().any(|function| function.form == Form::Assembly) {
            true => Syntax::Assembly(Directives::new(source.clone())),
            false => Syntax::Mir(Metadata::new(source.clone(), module.embedded_ir.unwrap_or_default())),
        };
        Self { source, syntax }
    }

    pub fn locations(&self, function: &Function) -> Locations {
        match &self.syntax {
            Syntax::Mir(metadata) => metadata.locations(function),
            Syntax::Assembly(directives) => directives.locations(function),
        }
    }

    pub fn variables(&self, function: &Function) -> Vec<Variable> {
        match &self.syntax {
            Syntax::Mir(metadata) => metadata.variables(function),
            Syntax::Assembly(_) => directives::variables(function),
        }
    }

    pub fn embedded_text(&self, file: &FileData) -> Option<String> {
        let escaped = &self.source[file.embedded?.range()];
        Some(match self.syntax {
            Syntax::Mir(_) => escapes::of_ir(escaped),
            Syntax::Assembly(_) => escapes::of_assembly(escaped),
        })
    }
}

/// The paths of the source files that a text holds.
pub fn embedded_files(text: &str) -> Vec<String> {
    embedded(text).into_iter().map(|(path, _)| path).collect()
}

/// The text without the source files at these paths. Its lines keep their numbers.
pub fn without_embedded(text: String, paths: &[String]) -> String {
    let mut dropped = embedded(&text);
    dropped.retain(|(path, _)| paths.contains(path));
    if dropped.is_empty() {
        return text;
    }
    let (mut shorter, mut copied) = (String::with_capacity(text.len()), 0);
    for (_, Span { start, end }) in dropped {
        shorter += &text[copied..start as usize];
        copied = end as usize;
    }
    shorter + &text[copied..]
}

/// Each embedded file, with all of the field that holds it, in the order of the text.
fn embedded(text: &str) -> Vec<(String, Span)> {
    const KEYS: [&str; 2] = [" source \"", ", source: \""];
    if KEYS.iter().all(|key| memchr::memmem::find(text.as_bytes(), key.as_bytes()).is_none()) {
        return Vec::new();
    }
    let in_ir = text.lines().filter_map(|line| metadata::file(text, line.split_once("!DIFile(")?.1));
    let in_assembly = directives::files(text).into_iter().map(|declared| declared.data);
    let mut found = Vec::new();
    for FileData { path, embedded, .. } in in_ir.chain(in_assembly) {
        let Some(inside) = embedded else { continue };
        let before = &text[..inside.start as usize];
        let key = KEYS.iter().find(|key| before.ends_with(**key)).map_or(1, |key| key.len());
        let quote = usize::from(text[inside.end as usize..].starts_with('"'));
        found.push((path, Span::new(before.len() - key, inside.end as usize + quote)));
    }
    found.sort_by_key(|(_, span)| span.start);
    found.dedup_by(|later, earlier| later.1.start < earlier.1.end);
    found
}
