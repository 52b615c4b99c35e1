//! Finds the machine-code dumps in a compiler log that arrives in chunks of any size.
//!
//! Only the dump being read is held. Each is handed over once, with its place in the log, so that
//! it can be fetched again later.

mod banner;
mod dump;
mod indexer;
mod margin;
mod signatures;

pub use banner::{Banner, Moment};
pub use dump::Dump;
pub use indexer::{Found, Indexer};
pub use signatures::Signatures;

use memchr::memmem;
use rustc_hash::FxHashSet;

pub const MAX_LOG_BYTES: u64 = 2 << 30;

/// Whether a file of `size` bytes that starts with `head` follows functions through several
/// passes. One dump of each function is an ordinary input.
pub(crate) fn follows_passes(head: &[u8], size: u64) -> bool {
    let has = |mark: &str| memmem::find(head, mark.as_bytes()).is_some();
    let is_marked = has(Banner::START) || has("\n**********");
    // Every file that the page opens comes this way, and most are plainly no log.
    if !is_marked && !has(crate::shape::DUMP_START) && memchr::memchr(0x1b, head).is_none() {
        return false;
    }
    let (mut functions, mut repeats) = (FxHashSet::default(), false);
    let mut note = |found: Found<'_>| match found {
        Found::Dump(dump, _) => repeats |= !functions.insert(dump.function.clone()),
        Found::Unchanged { function, .. } => repeats |= functions.contains(function),
        Found::Crash { .. } | Found::Oversized { .. } => {}
    };
    let mut indexer = Indexer::default();
    indexer.feed(head, &mut note);
    indexer.finish(&mut note);
    // The IR dumps, or the first machine dump, may well be longer than the head.
    let is_undecided = functions.len() < 2 || crate::size_refusal(size).is_some();
    repeats || (is_marked && is_undecided && size > head.len() as u64)
}
