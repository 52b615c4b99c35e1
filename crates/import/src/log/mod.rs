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

pub const MAX_LOG_BYTES: u64 = 2 << 30;

/// Why a log of this many bytes is refused, if it is.
pub fn log_size_refusal(bytes: u64) -> Option<String> {
    (bytes > MAX_LOG_BYTES).then(|| {
        let limit = MAX_LOG_BYTES >> 30;
        format!("the log is larger than the limit of {limit} GB; narrow it with -filter-print-funcs=NAME")
    })
}
