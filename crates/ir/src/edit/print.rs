//! Prints a module by patching its source, so that what no edit touched stays as it came.

use std::ops::Range;

use super::{Edit, body, header};
use crate::{Form, Module, Span};

/// Text that takes the place of a range of the source.
pub(super) struct Patch {
    pub range: Range<usize>,
    pub text: String,
}

/// The module's text with the edits made. Each is of a different function, in input order.
pub fn print<'a>(module: &Module, edits: impl IntoIterator<Item = &'a Edit<'a>>) -> String {
    let source = module.source.as_str();
    let mut patches = Vec::new();
    let mut cursor = LineCursor { source, line: 1, offset: 0 };
    for edit in edits {
        if edit.form == Form::Yaml && edit.touches_header() {
            let text = &source[cursor.advance_to(edit.lines.start)..cursor.advance_to(edit.lines.end)];
            header::patches(edit, text, &mut patches);
        }
        body::patches(edit, &mut patches);
    }
    patches.sort_by_key(|patch| patch.range.start);

    let mut out = String::with_capacity(source.len() + source.len() / 16);
    let mut done = 0;
    for patch in patches {
        out.extend([&source[done..patch.range.start], &patch.text]);
        done = patch.range.end;
    }
    out + &source[done..]
}

impl Edit<'_> {
    fn touches_header(&self) -> bool {
        !self.settings.is_empty()
            || self.vregs.len() > self.original.vregs.len()
            || self.vregs.keys().any(|reg| self.class_changed(reg))
    }
}

struct LineCursor<'a> {
    source: &'a str,
    line: u32,
    offset: usize,
}

impl LineCursor<'_> {
    fn advance_to(&mut self, line: u32) -> usize {
        let lines = self.source[self.offset..].split_inclusive('\n');
        self.offset += lines.take(line.saturating_sub(self.line) as usize).map(str::len).sum::<usize>();
        self.line = self.line.max(line);
        self.offset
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
