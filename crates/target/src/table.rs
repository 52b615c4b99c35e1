use std::cmp::Ordering;

/// Finds the row called `name` among sorted lines by bisecting them in place, so that start-up
/// parses nothing. Returns the row's name and the fields after it.
pub(crate) fn find_row(mut rows: &'static str, name: &str) -> Option<(&'static str, &'static str)> {
    while !rows.is_empty() {
        let start =
            memchr::memrchr(b'\n', &rows.as_bytes()[..rows.len() / 2]).map_or(0, |newline| newline + 1);
        let end = start + memchr::memchr(b'\n', &rows.as_bytes()[start..])?;
        let tab = start + memchr::memchr(b'\t', &rows.as_bytes()[start..])?;
        match name.cmp(&rows[start..tab]) {
            Ordering::Equal => return Some((&rows[start..tab], &rows[tab + 1..end])),
            Ordering::Less => rows = &rows[..start],
            Ordering::Greater => rows = &rows[end + 1..],
        }
    }
    None
}
