//! The places that LLVM prints in comments: `tile.h:8:50 @[ tile.h:13:38 @[ gemm.hip:9:14 ] ]`.

use super::table::DEEPEST_CHAIN;

pub(super) const INLINED_AT: &str = " @[ ";

#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

/// The innermost first. Empty unless every part is a place.
pub(super) fn chain(comment: &str) -> Vec<Written<'_>> {
    let places = comment.split(" line no:").next().unwrap_or(comment).trim_end_matches([' ', ']', '\r']);
    places.split(INLINED_AT).take(DEEPEST_CHAIN).map(place).collect::<Option<_>>().unwrap_or_default()
}

/// `a.c:2:3` or `a.c:2`.
pub(super) fn place(text: &str) -> Option<Written<'_>> {
    let (rest, last) = text.rsplit_once(':')?;
    let last = last.parse().ok()?;
    let with_column = rest
        .rsplit_once(':')
        .and_then(|(file, line)| Some(Written { file, line: line.parse().ok()?, column: last }));
    with_column.or(Some(Written { file: rest, line: last, column: 0 }))
}
