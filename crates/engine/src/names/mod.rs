//! Function names as people read and type them.

mod demangle;
mod pattern;
mod shorten;

use std::borrow::Cow;

pub use demangle::demangle;
pub use pattern::{Fit, Pattern};
pub use shorten::short_titles;

/// The demangled name, or the name itself where it is not mangled.
pub fn readable(name: &str) -> Cow<'_, str> {
    demangle(name).map_or(Cow::Borrowed(name), Cow::Owned)
}
