use lanescope_ir::Span;

/// A line without its indentation and trailing blanks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub number: u32,
    pub indent: u32,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    fn new(number: u32, raw: &'a str) -> Self {
        let text = raw.trim_ascii_start();
        Self { number, indent: (raw.len() - text.len()) as u32, text: text.trim_ascii_end() }
    }

    /// The line of `source` that holds the byte at `offset`.
    pub fn around(source: &'a str, offset: u32, number: u32) -> Self {
        let start = source[..offset as usize].rfind('\n').map_or(0, |newline| newline + 1);
        Self::new(number, source[start..].split('\n').next().unwrap_or_default())
    }

    /// `---`, `...` or a Markdown fence: nothing continues across one.
    pub fn is_marker(&self) -> bool {
        let text = self.text;
        matches!(text.as_bytes().first(), Some(b'-' | b'.' | b'`' | b'~'))
            && (text == "---"
                || text == "..."
                || ["--- ", "... #", "----", "```", "~~~"].iter().any(|marker| text.starts_with(marker)))
    }
}

/// The non-blank lines of a source, with one line of look-ahead.
pub(crate) struct Lines<'a> {
    rest: &'a str,
    lines_read: u32,
    ahead: Option<Line<'a>>,
    last_taken: u32,
}

impl<'a> Lines<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut lines = Self { rest: source, lines_read: 0, ahead: None, last_taken: 0 };
        lines.advance();
        lines
    }

    #[inline]
    pub fn peek(&self) -> Option<Line<'a>> {
        self.ahead
    }

    #[inline]
    pub fn advance(&mut self) {
        if let Some(taken) = self.ahead.take() {
            self.last_taken = taken.number;
        }
        while self.ahead.is_none() && !self.rest.is_empty() {
            let end =
                memchr::memchr(b'\n', self.rest.as_bytes()).map_or(self.rest.len(), |newline| newline + 1);
            let (raw, rest) = self.rest.split_at(end);
            self.rest = rest;
            self.lines_read += 1;
            self.ahead = Some(Line::new(self.lines_read, raw)).filter(|line| !line.text.is_empty());
        }
    }

    #[inline]
    pub fn next_if(&mut self, wanted: impl FnOnce(&Line<'a>) -> bool) -> Option<Line<'a>> {
        let line = self.ahead.filter(wanted)?;
        self.advance();
        Some(line)
    }

    /// Consumes the next line and all that follow it with the same indentation and first byte,
    /// several times as fast as one at a time.
    pub fn skip_alike(&mut self, source: &'a str) {
        let Some(line) = self.ahead else { return };
        let text = Span::locate(source, line.text).start as usize;
        let opening = &source.as_bytes()[text - line.indent as usize..=text];
        let (rest, mut skipped) = (self.rest.as_bytes(), 0);
        for newline in memchr::memchr_iter(b'\n', rest) {
            if !rest[skipped..].iter().take(opening.len()).eq(opening) {
                break;
            }
            (skipped, self.lines_read) = (newline + 1, self.lines_read + 1);
        }
        (self.rest, self.ahead, self.last_taken) = (&self.rest[skipped..], None, self.lines_read);
        self.advance();
    }

    /// The number of the last line that was consumed.
    pub fn last_taken(&self) -> u32 {
        self.last_taken
    }
}
