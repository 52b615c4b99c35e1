//! The sorts of [`Trait`], which its name shows.

use lanescope_protocol::workspace::Trait;

/// Before the name of the argument through which the tile is loaded or stored.
pub(super) const TILE: &str = "tile ";
/// Before the argument's name.
pub(super) const ARGUMENT: &str = "argument ";
/// M×N×K of the first matrix product.
pub(super) const DOT: &str = "dot";
/// The integers in the code, with spaces between them. A `constexpr` that sets no shape shows only here.
pub(super) const CONSTANTS: &str = "constants";
/// The kinds of operation in the code, likewise. A `constexpr` flag shows only here.
pub(super) const OPERATIONS: &str = "operations";
pub(super) const PROCESSOR: &str = "arch";
pub(super) const VERSION: &str = "triton_version";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Option,
    Tile,
    Argument,
    Dot,
    /// What the code holds, which any edit may change.
    Code,
    /// The compiler's version and its environment variables.
    Compiler,
}

impl Sort {
    pub fn of(name: &str) -> Self {
        match name {
            DOT => Self::Dot,
            CONSTANTS | OPERATIONS => Self::Code,
            VERSION => Self::Compiler,
            _ if name.starts_with(TILE) => Self::Tile,
            _ if name.starts_with(ARGUMENT) => Self::Argument,
            _ if name.starts_with(char::is_uppercase) => Self::Compiler,
            _ => Self::Option,
        }
    }
}

pub(crate) fn value_of<'a>(traits: &'a [Trait], name: &str) -> Option<&'a str> {
    traits.iter().find(|own| own.name == name).map(|own| own.value.as_str())
}

pub(crate) fn constants(traits: &[Trait]) -> impl Iterator<Item = &str> {
    value_of(traits, CONSTANTS).unwrap_or("").split_whitespace()
}

pub(crate) fn operations(traits: &[Trait]) -> impl Iterator<Item = &str> {
    value_of(traits, OPERATIONS).unwrap_or("").split_whitespace()
}

/// For each list of traits, those of its `words` that not all of the lists have.
pub(crate) fn telling<'a, I: Iterator<Item = &'a str>>(
    lists: &[&'a [Trait]],
    words: fn(&'a [Trait]) -> I,
) -> Vec<Vec<&'a str>> {
    let mut counts = rustc_hash::FxHashMap::<&str, usize>::default();
    for word in lists.iter().flat_map(|traits| words(traits)) {
        *counts.entry(word).or_default() += 1;
    }
    lists.iter().map(|traits| words(traits).filter(|own| counts[own] < lists.len()).collect()).collect()
}
