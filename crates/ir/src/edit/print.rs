//! Prints a module by patching its source, so that what no edit touched stays as it came.

use std::ops::Range;
use std::sync::Arc;

use super::{Edit, body, header};
use crate::{Arrange, Form, Module, Span};

/// Text that takes the place of a range of the source.
pub(super) struct Patch {
    pub range: Range<usize>,
    pub text: String,
}

/// A module's text with edits made. It keeps only what they change.
pub struct Printer {
    source: Arc<String>,
    patches: Vec<Patch>,
    /// The latest line that was looked for, and where it starts.
    cursor: (u32, usize),
}

impl Printer {
    pub fn new(module: &Module) -> Self {
        Self { source: module.source.clone(), patches: Vec::new(), cursor: (1, 0) }
    }

    /// Each edit must be of a later function than the one before.
    pub fn add(&mut self, edit: &Edit<'_>) {
        let earlier = self.patches.len();
        if edit.form == Form::Yaml && edit.touches_header() {
            let text = &edit.source[self.start_of(edit.lines.start)..self.start_of(edit.lines.end)];
            header::patches(edit, text, &mut self.patches);
        }
        body::patches(edit, &mut self.patches);
        self.patches[earlier..].arrange_by_key(|patch| patch.range.start);
    }

    /// The text, a piece at a time.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        let ends = std::iter::once(0).chain(self.patches.iter().map(|patch| patch.range.end));
        ends.enumerate().flat_map(|(index, done)| match self.patches.get(index) {
            Some(patch) => [&self.source[done..patch.range.start], &patch.text],
            None => [&self.source[done..], ""],
        })
    }

    pub fn text(&self) -> String {
        self.pieces().collect::<Vec<_>>().concat()
    }

    fn start_of(&mut self, line: u32) -> usize {
        let (known, offset) = self.cursor;
        let between = self.source[offset..].split_inclusive('\n').take(line.saturating_sub(known) as usize);
        self.cursor = (known.max(line), offset + between.map(str::len).sum::<usize>());
        self.cursor.1
    }
}

impl Edit<'_> {
    fn touches_header(&self) -> bool {
        !self.settings.is_empty()
            || self.vregs.len() > self.original.vregs.len()
            || self.vregs.keys().any(|reg| self.class_changed(reg))
    }
}

/// The line that holds a span, with its line ending.
pub(super) fn line_around(source: &str, span: Span) -> Range<usize> {
    let start = source[..span.start as usize].rfind('\n').map_or(0, |at| at + 1);
    let end = span.end as usize;
    start..source[end..].find('\n').map_or(source.len(), |at| end + at + 1)
}

/// The ending of the last line that ends by `offset`.
pub(super) fn newline_at(source: &str, offset: usize) -> &'static str {
    let ended = source[..offset].rfind('\n').map_or("", |at| &source[..at]);
    if ended.ends_with('\r') { "\r\n" } else { "\n" }
}
