//! MIR's `debug-location` and `DBG_VALUE`, which name the embedded IR's metadata. A dump has no IR, and
//! spells the same in comments.

use std::sync::Arc;

use lanescope_ir::locations::{File, FileData, Frame, FrameData, Locations, Variable};
use lanescope_ir::{Function, Inst, OperandFlags, OperandKind, Span};
use rustc_hash::FxHashMap;

use super::table::{DEEPEST_CHAIN, Table};
use super::{comments, escapes, paths};
use crate::shape::leading_number;

pub(super) struct Metadata {
    source: Arc<String>,
    /// What follows each `!N`.
    nodes: FxHashMap<u32, Span>,
}

struct Reader<'a> {
    metadata: &'a Metadata,
    table: Table,
    /// By the number of a location, and of a scope.
    frames: FxHashMap<u32, Option<Frame>>,
    files: FxHashMap<u32, File>,
    /// By the text of a comment.
    commented: FxHashMap<&'a str, Option<Frame>>,
}

impl Metadata {
    pub fn new(source: Arc<String>, embedded_ir: Span) -> Self {
        let ir = &source[embedded_ir.range()];
        let nodes = ir.lines().filter_map(|line| leading_number(line.trim_ascii_start().strip_prefix('!')?));
        Self { nodes: nodes.map(|(number, node)| (number, Span::locate(&source, node))).collect(), source }
    }

    pub fn locations(&self, function: &Function) -> Locations {
        let mut reader = Reader {
            metadata: self,
            table: Table::default(),
            frames: FxHashMap::default(),
            files: FxHashMap::default(),
            commented: FxHashMap::default(),
        };
        for inst in function.layout() {
            let Some(written) = written_location(function, inst) else { continue };
            let frame = reader.location(written, 0).or_else(|| reader.comment(comment_of(function, inst)?));
            reader.table.locate(inst, frame);
        }
        reader.table.finish()
    }

    pub fn variables(&self, function: &Function) -> Vec<Variable> {
        let is_note = |inst: &Inst| &*function.opcode(*inst).name == "DBG_VALUE";
        function.layout().filter(is_note).filter_map(|inst| self.variable(function, inst)).collect()
    }

    fn variable(&self, function: &Function, inst: Inst) -> Option<Variable> {
        let [register, _, variable, expression, ..] = function.operands(inst) else { return None };
        let is_register = matches!(register.kind, OperandKind::Virtual { .. } | OperandKind::Physical(_));
        if !is_register
            || register.flags.contains(OperandFlags::UNDEF)
            || is_computed(function.text(expression.text))
        {
            return None;
        }
        let written = function.text(variable.text);
        let (name, helper) = match written.strip_prefix("!\"") {
            Some(quoted) => {
                let chain = comments::chain(comment_of(function, inst).unwrap_or_default());
                let helper =
                    chain.first().filter(|_| chain.len() > 1).and_then(|inner| inner.file.rsplit('/').next());
                (quoted.trim_end_matches('"'), helper)
            }
            None => {
                let (node, location) = (self.node(written)?, self.node(written_location(function, inst)?)?);
                let helper = self.scopes(location).find_map(|scope| string(scope, "name"));
                (string(node, "name")?, helper.filter(|_| location.contains("inlinedAt: ")))
            }
        };
        Some(Variable {
            name: qualified(helper, &escapes::of_ir(name)),
            is_inlined: helper.is_some(),
            register: register.kind,
            before: inst,
        })
    }

    /// What a reference names, or a node that is written in its place.
    fn node<'a>(&'a self, written: &'a str) -> Option<&'a str> {
        if written.starts_with("!DI") {
            return Some(written);
        }
        Some(&self.source[self.nodes.get(&number(written)?)?.range()])
    }

    /// The scopes round a node, the innermost first.
    fn scopes<'a>(&'a self, node: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(node), |inner| self.node(field(inner, "scope: ")?))
            .skip(1)
            .take(DEEPEST_CHAIN)
    }
}

impl<'a> Reader<'a> {
    fn location(&mut self, written: &'a str, depth: usize) -> Option<Frame> {
        let id = number(written);
        if let Some(known) = id.and_then(|id| self.frames.get(&id)) {
            return *known;
        }
        let frame = self.read_location(written, depth);
        self.frames.extend(id.map(|id| (id, frame)));
        frame
    }

    fn read_location(&mut self, written: &'a str, depth: usize) -> Option<Frame> {
        let node = self.metadata.node(written).filter(|_| depth < DEEPEST_CHAIN)?;
        let (own, caller) =
            node.split_once("inlinedAt: ").map_or((node, None), |(own, rest)| (own, Some(rest)));
        let figure = |key| field(own, key).and_then(leading_number).map_or(0, |(figure, _)| figure);
        let file = self.file_of_scope(own)?;
        let caller = caller.and_then(|caller| self.location(caller, depth + 1));
        Some(self.table.frame(FrameData { file, line: figure("line: "), column: figure("column: "), caller }))
    }

    fn file_of_scope(&mut self, location: &'a str) -> Option<File> {
        let scope = number(field(location, "scope: ")?)?;
        if let Some(known) = self.files.get(&scope) {
            return Some(*known);
        }
        let metadata = self.metadata;
        let node = metadata.scopes(location).find_map(|scope| metadata.node(field(scope, " file: ")?))?;
        let found = self.table.file(file(&metadata.source, node)?);
        self.files.insert(scope, found);
        Some(found)
    }

    fn comment(&mut self, comment: &'a str) -> Option<Frame> {
        *self.commented.entry(comment).or_insert_with(|| {
            comments::chain(comment).into_iter().rev().fold(None, |caller, written| {
                let file = self
                    .table
                    .file(FileData { path: paths::joined("", written.file), ..FileData::default() });
                Some(self.table.frame(FrameData { file, line: written.line, column: written.column, caller }))
            })
        })
    }
}

/// Reads the fields of a `!DIFile`, which lie in `source`.
pub(super) fn file(source: &str, node: &str) -> Option<FileData> {
    let (fields, embedded) = node
        .split_once(", source: \"")
        .map_or((node, None), |(fields, rest)| (fields, rest.split('"').next()));
    let [name, folder] =
        [string(fields, "filename")?, string(fields, "directory").unwrap_or("")].map(escapes::of_ir);
    let md5 = string(fields, "checksum").filter(|_| fields.contains("CSK_MD5"));
    Some(FileData {
        path: paths::joined(&folder, &name),
        md5: md5.and_then(|digits| u128::from_str_radix(digits, 16).ok()),
        embedded: embedded.filter(|text| !text.is_empty()).map(|text| Span::locate(source, text)),
    })
}

/// `mad<float>` and `b` give `mad:b`.
pub(super) fn qualified(helper: Option<&str>, name: &str) -> String {
    match helper.and_then(|helper| helper.split('<').next()) {
        Some(helper) => format!("{helper}:{name}"),
        None => name.into(),
    }
}

/// Whether the variable is worked out from the register, and is not what that holds.
pub(super) fn is_computed(expression: &str) -> bool {
    ["DW_OP_plus", "DW_OP_minus", "DW_OP_mul", "DW_OP_LLVM_arg"].iter().any(|step| expression.contains(step))
}

fn written_location(function: &Function, inst: Inst) -> Option<&str> {
    field(function.text(function.insts[inst].trailer), "debug-location ")
}

fn comment_of(function: &Function, inst: Inst) -> Option<&str> {
    field(function.source[function.insts[inst].text.end as usize..].lines().next()?, "; ")
}

fn number(reference: &str) -> Option<u32> {
    Some(leading_number(reference.strip_prefix('!')?)?.0)
}

/// All that follows a key.
fn field<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    node.split_once(key).map(|(_, value)| value)
}

fn string<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    let mut values = node.match_indices(key).filter(|(at, _)| *at == 0 || node[..*at].ends_with([' ', '(']));
    values.find_map(|(at, _)| node[at + key.len()..].strip_prefix(": \""))?.split('"').next()
}
