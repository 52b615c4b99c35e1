//! Removes what email, patches, terminals and web pages add to code. It keeps every line.

use memchr::{memchr, memchr_iter, memmem};

pub(crate) const HUNK: &str = "@@ -";

/// How many characters were removed from the start of each line.
#[derive(Default)]
pub(crate) struct Margins(Vec<u16>);

impl Margins {
    pub fn removed_from(&self, line: u32) -> u32 {
        line.checked_sub(1).and_then(|index| self.0.get(index as usize)).map_or(0, |&width| width.into())
    }
}

/// One quick pass that finds nothing in what a compiler writes. If it does, [`undecorate`] looks closer.
pub(crate) fn is_plain(text: &str) -> bool {
    // Without a branch for each byte, this compiles to vector code.
    let telling = |before: u8, byte: u8| {
        let is = |one: u8, other: u8| u8::from(one == other).wrapping_neg();
        let opens_line = is(before, b'\n');
        (byte | is(byte, 0x1b) | is(byte, b'\r'))
            | (opens_line & is(byte, b'+'))
            | ((opens_line | is(before, b' ')) & is(byte, b'>'))
            | (is(before, b'@') & is(byte, b'@'))
    };
    let bytes = text.as_bytes();
    let Some((first, rest)) = bytes.split_first() else { return true };
    bytes.iter().zip(rest).fold(telling(b'\n', *first), |any, (before, byte)| any | telling(*before, *byte))
        < 0x80
}

/// A clean input is returned as it is, without a copy.
pub(crate) fn undecorate(mut text: String) -> (String, Margins) {
    if has_stray_characters(&text) {
        text = without_stray_characters(&text);
    }
    if !has_margins(&text) {
        return (text, Margins::default());
    }
    let lines: Vec<&str> = text.split('\n').collect();
    let mut kept: Vec<&str> = lines.iter().map(|line| unquoted(line)).collect();
    for run in kept.chunk_by_mut(|a, b| could_be_in_hunk(a) && could_be_in_hunk(b)) {
        if run.iter().any(|line| line.starts_with('+') || line.starts_with(HUNK)) {
            let mut hunks = 0;
            for line in run {
                // A later hunk keeps its header, which tells the reader that lines are missing.
                hunks += usize::from(line.starts_with(HUNK));
                if hunks < 2 || !line.starts_with(HUNK) {
                    *line = after_patch(line);
                }
            }
        }
    }
    let removed =
        lines.iter().zip(&kept).map(|(line, kept)| (line.len() - kept.len()).min(u16::MAX.into()) as u16);
    (kept.join("\n"), Margins(removed.collect()))
}

fn has_stray_characters(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr(0x1b, bytes).is_some()
        || memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n'))
        || (!text.is_ascii()
            && text.chars().any(|character| is_invisible(character) || is_odd_space(character)))
}

fn is_invisible(character: char) -> bool {
    matches!(character, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}')
}

fn is_odd_space(character: char) -> bool {
    !character.is_ascii() && character.is_whitespace()
}

pub(crate) fn without_stray_characters(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            // A colour escape is `ESC [`, numbers, and one final letter.
            '\x1b' if characters.next_if_eq(&'[').is_some() => {
                while characters.next_if(|next| next.is_ascii_digit() || *next == ';').is_some() {}
                characters.next_if(char::is_ascii_alphabetic);
            }
            // `tput sgr0` also chooses the character set.
            '\x1b' if characters.next_if_eq(&'(').is_some() => drop(characters.next()),
            '\r' if characters.peek() != Some(&'\n') => clean.push('\n'),
            _ if is_invisible(character) => {}
            _ if is_odd_space(character) => clean.push(' '),
            _ => clean.push(character),
        }
    }
    clean
}

fn has_margins(text: &str) -> bool {
    let bytes = text.as_bytes();
    let opens_line =
        |at: usize| bytes[..at].iter().rfind(|&&byte| byte != b' ').is_none_or(|&byte| byte == b'\n');
    text.starts_with(['+', '>'])
        || [&b"\n+"[..], b"\n>", b"@@ -"].iter().any(|start| memmem::find(bytes, start).is_some())
        || memmem::find_iter(bytes, b" >").any(opens_line)
}

fn unquoted(mut line: &str) -> &str {
    while let Some(rest) = line.trim_start_matches(' ').strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}

fn could_be_in_hunk(line: &str) -> bool {
    line.starts_with([' ', '+', '-', '@', '\\']) || line.trim_ascii().is_empty()
}

/// A line of a hunk as it reads once the patch is applied.
fn after_patch(line: &str) -> &str {
    match line.strip_prefix(['+', ' ']) {
        Some(kept) if !line.starts_with("+++ ") => kept,
        _ => "",
    }
}
