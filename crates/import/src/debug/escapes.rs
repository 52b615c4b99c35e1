//! Quoted strings, as IR and assembly spell them.

/// IR spells other bytes as `\C3\A9`.
pub(crate) fn of_ir(escaped: &str) -> String {
    unescape(escaped, |rest| match rest {
        [b'\\', ..] => Some((b'\\', 1)),
        _ => Some((number(rest.get(..2)?, 16)?, 2)),
    })
}

/// Assembly has C's escapes, and three octal digits for other bytes.
pub(super) fn of_assembly(escaped: &str) -> String {
    unescape(escaped, |rest| {
        let byte = match *rest.first()? {
            b'0'..=b'7' => return Some((number(rest.get(..3)?, 8)?, 3)),
            b'n' => b'\n',
            b't' => b'\t',
            b'r' => b'\r',
            b'f' => 0x0c,
            b'b' => 0x08,
            other => other,
        };
        Some((byte, 1))
    })
}

/// The first string of a line of assembly, still escaped, and what follows it.
pub(super) fn next_quoted(text: &str) -> Option<(&str, &str)> {
    let (_, inside) = text.split_once('"')?;
    let mut is_escaped = false;
    let end = inside.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    Some(end.map_or((inside, ""), |end| (&inside[..end], &inside[end + 1..])))
}

fn number(digits: &[u8], radix: u32) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

/// `escape` is given what follows a backslash, and returns the byte that is meant and how many spell it.
fn unescape(escaped: &str, escape: fn(&[u8]) -> Option<(u8, usize)>) -> String {
    let (mut bytes, mut rest) = (Vec::with_capacity(escaped.len()), escaped.as_bytes());
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        bytes.extend(&rest[..backslash]);
        let (byte, length) = escape(&rest[backslash + 1..]).unwrap_or((b'\\', 0));
        bytes.push(byte);
        rest = &rest[backslash + 1 + length..];
    }
    bytes.extend(rest);
    String::from_utf8_lossy(&bytes).into_owned()
}
