use memchr::{memchr, memchr_iter, memchr2, memmem};

use super::banner::Announcement;
use super::margin::{Margin, cleaned};
use super::{Banner, Dump, Signatures};
use crate::MAX_INPUT_BYTES;
use crate::shape::{DUMP_END, DUMP_START};

/// The rest of a longer line is dropped, so that a file without line breaks costs no memory.
const LONGEST_LINE: usize = 4 << 20;
/// How many lines may part a banner from its dump. Past that, it was the banner of an IR dump.
const BANNER_REACH: u32 = 4;
/// Lines that cannot be part of a dump, and so show that it broke off.
const INTERRUPTIONS: [&str; 7] =
    [DUMP_START, "*** ", "# *** ", "; *** ", "PLEASE submit", "Stack dump:", "LLVM ERROR"];

pub enum Found<'a> {
    Dump(&'a Dump, &'a Signatures),
    /// `-print-changed` left this dump out.
    Unchanged {
        function: &'a str,
        banner: Banner,
        line: u32,
    },
    /// A dump past the limit for one input. The rest of it is passed over.
    Oversized {
        line: u32,
    },
    /// A stack trace's `Running pass '…' on function '…'`.
    Crash {
        pass: &'a str,
        function: &'a str,
        line: u32,
    },
}

/// Works on whole lines, so what it finds does not depend on where the chunks end.
#[derive(Default)]
pub struct Indexer {
    /// The start of a line whose end is in a later chunk.
    unfinished: Vec<u8>,
    bytes_read: u64,
    reader: LineReader,
}

impl Indexer {
    pub fn feed(&mut self, chunk: &[u8], report: &mut dyn FnMut(Found<'_>)) {
        let mut start = 0;
        for newline in memchr_iter(b'\n', chunk) {
            let end = self.bytes_read + newline as u64 + 1;
            if self.unfinished.is_empty() {
                self.line(&chunk[start..newline.min(start + LONGEST_LINE)], end, report);
            } else {
                self.hold(&chunk[start..newline]);
                self.held_line(end, report);
            }
            start = newline + 1;
        }
        self.hold(&chunk[start..]);
        self.bytes_read += chunk.len() as u64;
    }

    /// Reports the dump that the log ends in, if any, up to its last whole line.
    pub fn finish(&mut self, report: &mut dyn FnMut(Found<'_>)) {
        if self.reader.margin.is_none() || memmem::find(&self.unfinished, DUMP_END.as_bytes()).is_some() {
            self.held_line(self.bytes_read, report);
        }
        self.reader.close_dump(report);
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    fn hold(&mut self, part: &[u8]) {
        self.unfinished.extend_from_slice(&part[..part.len().min(LONGEST_LINE - self.unfinished.len())]);
    }

    fn held_line(&mut self, end: u64, report: &mut dyn FnMut(Found<'_>)) {
        let line = std::mem::take(&mut self.unfinished);
        self.line(&line, end, report);
    }

    #[inline]
    fn line(&mut self, line: &[u8], end: u64, report: &mut dyn FnMut(Found<'_>)) {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
        let cleaned = cleaned(line);
        let line = cleaned.as_ref().map_or(line, String::as_bytes);
        self.reader.line(line.trim_ascii_end(), end, report);
    }
}

/// A banner whose dump may follow.
struct Pending {
    banner: Banner,
    function: String,
    offset: u64,
    line: u32,
}

#[derive(Default)]
struct LineReader {
    number: u32,
    /// Where the current line starts in the log.
    offset: u64,
    pending: Option<Pending>,
    /// The pass whose debug output is being read.
    landmark: Banner,
    signatures: Signatures,
    dump: Dump,
    /// Set while a dump is being read.
    margin: Option<Margin>,
}

impl LineReader {
    #[inline]
    fn line(&mut self, line: &[u8], end: u64, report: &mut dyn FnMut(Found<'_>)) {
        self.number = self.number.saturating_add(1);
        match self.margin.as_ref().map(|margin| margin.strip(line)) {
            None => self.between_dumps(line, report),
            Some(None) => self.dump.skip_line(),
            Some(Some(code)) if code.starts_with(DUMP_END.as_bytes()) => {
                (self.dump.bytes.end, self.dump.complete) = (end, true);
                self.close_dump(report);
            }
            Some(Some(_)) if self.dump.size() > MAX_INPUT_BYTES => {
                self.margin = None;
                report(Found::Oversized { line: self.dump.line });
            }
            Some(Some(code)) if interrupts(code) => {
                self.close_dump(report);
                self.between_dumps(line, report);
            }
            Some(Some(code)) => self.dump.push(code),
        }
        if self.margin.is_some() {
            self.dump.bytes.end = end;
        }
        self.offset = end;
    }

    fn close_dump(&mut self, report: &mut dyn FnMut(Found<'_>)) {
        if self.margin.take().is_some() {
            report(Found::Dump(&self.dump, &self.signatures));
        }
    }

    fn between_dumps(&mut self, line: &[u8], report: &mut dyn FnMut(Found<'_>)) {
        // Nearly all of these lines are IR instructions, which this passes over undecoded.
        let may_matter = memchr2(b'#', b'*', line).is_some()
            || !(line.is_empty() || line.starts_with(b"  ") && memchr(b'=', line).is_some())
            || line.trim_ascii_start().starts_with(b"target ");
        if !may_matter {
            return;
        }
        let line = String::from_utf8_lossy(line);
        if let Some((prefix, title)) = line.split_once(DUMP_START) {
            self.open_dump(prefix, title);
        } else if let Some((_, text)) = line.split_once(Banner::START) {
            self.read_banner(text, report);
        } else if let Some(banner) = Banner::of_landmark(&line) {
            (self.landmark, self.pending) = (banner, None);
        } else if let Some(banner) = Banner::of_remark(&line) {
            self.expect(banner, "");
        } else if let Some(label) = line.strip_prefix([' ', '+']).filter(|rest| rest.starts_with("bb.0")) {
            self.open_bare_diff(label);
        } else if let Some((pass, function)) = crashed_pass(&line) {
            report(Found::Crash { pass, function, line: self.number });
        } else if let Some(start) = Signatures::STARTS.iter().find_map(|start| line.find(start))
            && Margin::before_header(line[..start].as_bytes()).is_some()
        {
            self.signatures.line(&line[start..]);
        }
    }

    fn read_banner(&mut self, text: &str, report: &mut dyn FnMut(Found<'_>)) {
        self.signatures.end_of_dump();
        (self.landmark, self.pending) = (Banner::default(), None);
        match Banner::parse(text) {
            Some(Announcement { banner, function, is_omitted: true }) => {
                report(Found::Unchanged { function, banner, line: self.number })
            }
            Some(Announcement { banner, function, .. }) => self.expect(banner, function),
            None => {}
        }
    }

    fn expect(&mut self, banner: Banner, function: &str) {
        self.pending =
            Some(Pending { banner, function: function.into(), offset: self.offset, line: self.number });
    }

    fn take_banner(&mut self) -> Option<Pending> {
        self.signatures.end_of_dump();
        self.pending.take().filter(|pending| self.number - pending.line <= BANNER_REACH)
    }

    fn open_dump(&mut self, prefix: &str, title: &str) {
        self.margin = Margin::before_header(prefix.as_bytes());
        if self.margin.is_some() {
            let banner = self.take_banner().map_or_else(|| self.landmark.clone(), |pending| pending.banner);
            self.dump.restart(title, banner, self.offset, self.number);
        }
    }

    /// The new pass manager's `-print-changed=diff` prints only the blocks.
    fn open_bare_diff(&mut self, label: &str) {
        if let Some(Pending { banner, function, offset, .. }) =
            self.take_banner().filter(|pending| !pending.function.is_empty())
        {
            self.margin = Some(Margin::Diff);
            self.dump.restart(&format!("{function}: TracksLiveness"), banner, offset, self.number - 1);
            self.dump.is_bare = true;
            self.dump.push(label.as_bytes());
        }
    }
}

#[inline]
fn interrupts(line: &[u8]) -> bool {
    matches!(line.first(), Some(b'#' | b'*' | b';' | b'P' | b'S' | b'L'))
        && INTERRUPTIONS.iter().any(|start| line.starts_with(start.as_bytes()))
}

fn crashed_pass(line: &str) -> Option<(&str, &str)> {
    let (pass, function) = line.split_once("\tRunning pass ")?.1.split_once(" on function ")?;
    Some((pass.trim_matches(['\'', '"']), function.trim_matches(['\'', '"', '@'])))
}
