//! Source lines of instructions, from the embedded IR's debug metadata, a dump's comments, or
//! assembly's `.loc` directives.

use std::sync::Arc;

use lanescope_ir::{Form, Function, Inst, Module, Span};
use rustc_hash::FxHashMap;

use crate::shape::leading_number;

/// A scope chain longer than this is a cycle.
const DEEPEST_SCOPE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceLocation<'a> {
    pub file: &'a str,
    pub line: u32,
}

/// The numbered debug metadata of a module. Building it reads the embedded IR once.
pub struct SourceLocations {
    source: Arc<String>,
    nodes: FxHashMap<u32, Span>,
    /// In assembly: the file and line in force from each offset in the source onwards.
    directives: Vec<(u32, Span, u32)>,
}

impl SourceLocations {
    pub fn new(module: &Module) -> Self {
        let source = &module.source;
        let ir = &source[module.embedded_ir.unwrap_or_default().range()];
        let nodes = ir.lines().filter_map(|line| leading_number(line.trim_ascii_start().strip_prefix('!')?));
        let is_assembly = module.functions.iter().any(|function| function.form == Form::Assembly);
        Self {
            source: source.clone(),
            nodes: nodes.map(|(number, node)| (number, Span::locate(source, node))).collect(),
            directives: if is_assembly { directives(source) } else { Vec::new() },
        }
    }

    pub fn of<'a>(&'a self, function: &'a Function, inst: Inst) -> Option<SourceLocation<'a>> {
        let data = &function.insts[inst];
        if function.form == Form::Assembly {
            let before =
                &self.directives[..self.directives.partition_point(|(offset, ..)| *offset < data.text.start)];
            let &(_, file, line) = before.last().filter(|(offset, ..)| *offset >= function.body.start)?;
            return (line > 0).then(|| SourceLocation { file: function.text(file), line });
        }
        let (_, written) = function.text(data.trailer).split_once("debug-location ")?;
        let rest_of_line = function.source[data.text.end as usize..].lines().next().unwrap_or_default();
        from_comment(rest_of_line).or_else(|| self.in_metadata(written)).filter(|location| location.line > 0)
    }

    fn in_metadata<'a>(&'a self, written: &'a str) -> Option<SourceLocation<'a>> {
        let location = if written.starts_with("!DILocation") { written } else { self.node(written)? };
        let (line, _) = leading_number(field(location, "line: ")?)?;
        let scopes = std::iter::successors(Some(location), |node| self.node(field(node, "scope: ")?));
        let file = scopes.take(DEEPEST_SCOPE).find_map(|scope| self.node(field(scope, "file: ")?));
        let name = file.and_then(|file| field(file, "filename: \"")?.split('"').next());
        Some(SourceLocation { file: name.unwrap_or_default(), line })
    }

    fn node(&self, reference: &str) -> Option<&str> {
        self.nodes
            .get(&leading_number(reference.strip_prefix('!')?)?.0)
            .map(|node| &self.source[node.range()])
    }
}

/// Reads each `.loc FILE LINE`, and the `; path:line` comments of `llvm-objdump -l`.
fn directives(source: &str) -> Vec<(u32, Span, u32)> {
    let mut files: FxHashMap<u32, &str> = FxHashMap::default();
    let mut found = Vec::new();
    for text in source.lines().map(str::trim_ascii).filter(|text| text.starts_with(['.', ';'])) {
        let mut words = text.split_ascii_whitespace();
        let (directive, mut number) = (words.next(), || words.next()?.parse::<u32>().ok());
        let location = match directive {
            Some(".file") => {
                // The name follows its directory, if there is one.
                files.extend(number().zip(text.split('"').skip(1).step_by(2).take(2).last()));
                None
            }
            Some(".loc") => number().zip(number()).map(|(file, line)| SourceLocation {
                file: files.get(&file).copied().unwrap_or(&text[..0]),
                line,
            }),
            Some(";") => from_comment(text)
                .filter(|location| location.file.contains('.') && !location.file.contains(' ')),
            _ => None,
        };
        found.extend(location.map(|SourceLocation { file, line }| {
            (Span::locate(source, text).start, Span::locate(source, file), line)
        }));
    }
    found
}

fn field<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    node.split_once(key).map(|(_, value)| value)
}

/// `; a.c:2:3`, then perhaps ` @[ caller.c:9:1 ]` or ` line no:2`.
fn from_comment(rest_of_line: &str) -> Option<SourceLocation<'_>> {
    let comment = rest_of_line.split_once("; ")?.1;
    let place = comment.split(" @[").next()?.split(" line no:").next()?.trim_ascii_end();
    let (rest, last) = place.rsplit_once(':')?;
    let with_column = rest
        .rsplit_once(':')
        .and_then(|(file, line)| Some(SourceLocation { file, line: line.parse().ok()? }));
    with_column.or_else(|| Some(SourceLocation { file: rest, line: last.parse().ok()? }))
}
