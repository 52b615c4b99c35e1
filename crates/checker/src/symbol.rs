use std::hash::{DefaultHasher, Hash, Hasher};

/// A value or an event, known by a 64-bit hash of how it came about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbol(u64);

impl Symbol {
    pub const UNDEFINED: Self = Self(0);

    pub fn of(origin: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        origin.hash(&mut hasher);
        Self(hasher.finish())
    }
}
