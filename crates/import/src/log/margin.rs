//! What stands before each line of a dump: the marks of `-print-changed=diff`, or a build
//! system's prefix. Also what hides within a line.

use memchr::memchr3;

use crate::paste::without_stray_characters;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Margin {
    #[default]
    None,
    /// A space, `+` or `-`.
    Diff,
    /// Indentation, quoting or a time stamp: the same on every line, but for its digits.
    Prefix(Vec<u8>),
}

impl Margin {
    const LONGEST: usize = 64;

    /// From what precedes a dump's header. `None` where that shows the header to be quoted in a
    /// string, or to be the old side of a diff.
    pub fn before_header(prefix: &[u8]) -> Option<Self> {
        match prefix {
            b"" => Some(Self::None),
            b" " | b"+" => Some(Self::Diff),
            b"-" => None,
            _ if prefix.len() > Self::LONGEST || prefix.contains(&b'"') => None,
            _ => Some(Self::Prefix(prefix.to_vec())),
        }
    }

    /// `None` for a line that the diff removes.
    #[inline]
    pub fn strip<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        match (self, line) {
            (Self::Diff, [b'-', ..]) => None,
            (Self::Diff, [b' ' | b'+', rest @ ..]) => Some(rest),
            (Self::Prefix(prefix), _) => {
                let alike = |(a, b): (&u8, &u8)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
                let has_prefix = line.iter().zip(prefix).all(alike);
                Some(if has_prefix { line.get(prefix.len()..).unwrap_or_default() } else { line })
            }
            _ => Some(line),
        }
    }
}

/// `None` for a line without colour escapes, no-break spaces or NULs, as nearly all are. A NUL
/// would have the importer refuse its whole dump as binary.
#[inline]
pub(super) fn cleaned(line: &[u8]) -> Option<String> {
    memchr3(0x1b, 0xa0, 0, line)?;
    Some(without_stray_characters(&String::from_utf8_lossy(line)).replace('\0', "\u{fffd}"))
}
