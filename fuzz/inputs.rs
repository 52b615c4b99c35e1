#![no_main]

#[path = "../crates/engine/tests/exercise/mod.rs"]
mod exercise;

use std::sync::LazyLock;

static EXERCISE: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("FUZZ_KIND").as_deref() {
    Ok("log") => exercise::pass_log,
    Ok("link") => exercise::link,
    _ => exercise::text,
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| EXERCISE(bytes));
