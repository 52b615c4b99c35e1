use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Banner;
use crate::shape::{DUMP_END, DUMP_START};

/// One `# Machine code for function …`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dump {
    pub function: String,
    /// `NoPHIs, TracksLiveness`.
    pub properties: String,
    pub banner: Banner,
    /// Its place in the log, from the header to the end line. An indexer fed just these bytes
    /// finds it again.
    pub bytes: Range<u64>,
    /// The header's line in the log, from 1.
    pub line: u32,
    /// False where the log breaks off inside it.
    pub complete: bool,
    /// Whether it has no header and no end line, so that its properties are assumed.
    pub is_bare: bool,
    /// Equal for dumps that differ only in slot indexes, indentation and blank lines.
    pub fingerprint: u64,
    body: Vec<u8>,
    /// For each line that a diff removed, how many lines of the body come before it.
    removed: Vec<u32>,
    body_lines: u32,
}

impl Dump {
    /// Starts another dump in the same buffers. `title` is what follows [`DUMP_START`].
    pub(super) fn restart(&mut self, title: &str, banner: Banner, offset: u64, line: u32) {
        let (function, properties) = title.rsplit_once(':').unwrap_or((title, ""));
        self.body.clear();
        *self = Self {
            function: function.into(),
            properties: properties.trim().into(),
            banner,
            bytes: offset..offset,
            line,
            body: std::mem::take(&mut self.body),
            ..Self::default()
        };
        // The one property that bears on the figures.
        self.fingerprint = self.has_property("TracksLiveness").into();
    }

    #[inline]
    pub(super) fn push(&mut self, line: &[u8]) {
        let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let code =
            line[digits..].strip_prefix(b"B").filter(|_| digits > 0).unwrap_or(line).trim_ascii_start();
        if !code.is_empty() {
            self.fingerprint = xxh3_64_with_seed(code, self.fingerprint);
        }
        // Without an end line, the blank line after a block is the only sign of an end.
        self.complete = self.is_bare && code.is_empty();
        self.body.extend_from_slice(line);
        self.body.push(b'\n');
        self.body_lines += 1;
    }

    pub(super) fn skip_line(&mut self) {
        self.removed.push(self.body_lines);
    }

    pub(super) fn size(&self) -> usize {
        self.body.len()
    }

    pub fn has_property(&self, name: &str) -> bool {
        self.properties.split(", ").any(|property| property == name)
    }

    /// The dump as an input of its own, after the lines of `context` and a banner.
    pub fn text(&self, context: &str, banner: &Banner) -> String {
        let Self { function, properties, .. } = self;
        let mut text = format!("{context}{}{DUMP_START}{function}: {properties}\n", banner.line());
        text.reserve(self.body.len() + function.len() + 64);
        match str::from_utf8(&self.body) {
            Ok(body) => text += body,
            Err(_) => text += &String::from_utf8_lossy(&self.body),
        }
        if self.complete {
            text.extend([DUMP_END, " for function ", function, ".\n"]);
        }
        text
    }

    /// The line of the log that a line of [`Self::text`], under its own banner, came from.
    pub fn line_in_log(&self, context: &str, line: u32) -> u32 {
        let header = (context.lines().count() + self.banner.line().lines().count()) as u32 + 1;
        let into_body = line.saturating_sub(header);
        self.line + into_body + self.removed.partition_point(|kept| *kept < into_body) as u32
    }
}
