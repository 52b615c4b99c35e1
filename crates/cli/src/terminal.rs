//! Keeps control characters that come from an input or a file's name away from the terminal.

use std::io::{self, BufWriter, Write};

/// Writes each control character as `\u001b`, which JSON reads back as that character. Tabs and line
/// ends pass. Each write must hold whole characters, as those of a `BufWriter` fed with strings do.
pub struct Escaping<W>(pub W);

/// Standard error, for everything that is written there.
pub fn errors() -> impl Write {
    BufWriter::new(Escaping(io::stderr().lock()))
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = 0;
        for (number, block) in bytes.chunks(BLOCK).enumerate().filter(|(_, block)| may_hold_control(block)) {
            for at in number * BLOCK..number * BLOCK + block.len() {
                if let Some(control) = control_at(&bytes[at..]) {
                    self.0.write_all(&bytes[written..at])?;
                    write!(self.0, "\\u{:04x}", u32::from(control))?;
                    written = at + control.len_utf8();
                }
            }
        }
        self.0.write_all(&bytes[written..])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// This many bytes are cleared at once.
const BLOCK: usize = 128;

/// Without a branch for each byte, this compiles to vector code.
fn may_hold_control(block: &[u8]) -> bool {
    block.iter().fold(false, |any, &byte| {
        any | ((byte < b' ') & (byte != b'\n') & (byte != b'\t'))
            | (byte == 0x7f)
            | (byte == 0xc2)
            | (byte == 0xe2)
    })
}

/// The character that `bytes` starts with, if it is a control or reverses the direction of text.
fn control_at(bytes: &[u8]) -> Option<char> {
    match *bytes {
        [b'\n' | b'\t', ..] | [b'\r', b'\n', ..] => None,
        [byte @ (..b' ' | 0x7f), ..] | [0xc2, byte @ 0x80..=0x9f, ..] => Some(byte.into()),
        [0xe2, 0x80, 0xaa..=0xae, ..] | [0xe2, 0x81, 0xa6..=0xa9, ..] => {
            str::from_utf8(&bytes[..3]).ok()?.chars().next()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_escaped_wherever_they_fall_in_a_block() {
        for margin in (0..=2 * BLOCK).map(|width| " ".repeat(width)) {
            let mut out = Escaping(Vec::new());
            out.write_all(format!("{margin}\u{202e}\u{9b}\x1b]0;\x07\r\x7f\t·…\r\n").as_bytes()).unwrap();
            let expected = format!("{margin}\\u202e\\u009b\\u001b]0;\\u0007\\u000d\\u007f\t·…\r\n");
            assert_eq!(String::from_utf8(out.0).unwrap(), expected);
        }
    }
}
