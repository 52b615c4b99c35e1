//! What makes two builds of a kernel the same configuration, though the source was edited between them.

use lanescope_ir::Arrange;
use lanescope_protocol::workspace::Trait;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::folder::traits::{Sort, value_of};

/// Which of the traits that only one side has are left out of the comparison.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leniency {
    /// Those that every build of that side has. One that only some have comes from a setting.
    WhatAnEditChanged,
    WhatOneSideLacks,
}

/// The others change with the source or the compiler, and so do not define a configuration.
fn settings(traits: &[Trait]) -> impl Iterator<Item = &Trait> {
    traits.iter().filter(|own| matches!(Sort::of(&own.name), Sort::Option | Sort::Tile | Sort::Argument))
}

/// Whether both have a setting, with different values.
pub(super) fn conflict(old: &[Trait], new: &[Trait]) -> bool {
    settings(old).any(|own| value_of(new, &own.name).is_some_and(|other| other != own.value))
}

/// Compares the configurations among some namesakes.
pub(super) struct Configurations<'a> {
    ignored: FxHashSet<&'a str>,
    /// Set where the sides have no tile's name in common, so that only the shapes can be compared.
    tiles_were_renamed: bool,
}

impl<'a> Configurations<'a> {
    pub fn new(sides: [Vec<&'a [Trait]>; 2], leniency: Leniency) -> Self {
        let [old, new] = sides.map(|builds| Census::new(&builds));
        let mut ignored = FxHashSet::default();
        for (own, other) in [(&old, &new), (&new, &old)] {
            let only_here = own.by_name.keys().filter(|name| !other.by_name.contains_key(*name));
            ignored.extend(
                only_here.filter(|name| leniency == Leniency::WhatOneSideLacks || own.all_have(name)),
            );
        }
        let shares_a_tile =
            old.by_name.keys().any(|name| Sort::of(name) == Sort::Tile && new.by_name.contains_key(name));
        let have_tiles = [&old, &new].iter().all(|side| side.by_sort.contains_key(&Sort::Tile));
        Self { ignored, tiles_were_renamed: have_tiles && !shares_a_tile }
    }

    /// Equal for the builds of one configuration.
    pub fn key<'t>(&self, traits: &'t [Trait]) -> Vec<(&'t str, &'t str)> {
        let part = |own: &'t Trait| {
            if self.tiles_were_renamed && Sort::of(&own.name) == Sort::Tile {
                return Some(("", own.value.as_str()));
            }
            (!self.ignored.contains(own.name.as_str())).then_some((own.name.as_str(), own.value.as_str()))
        };
        let mut key: Vec<_> = settings(traits).filter_map(part).collect();
        key.arrange();
        key
    }
}

/// How many builds of a side have each setting, and how many have any of each sort.
#[derive(Default)]
struct Census<'a> {
    by_name: FxHashMap<&'a str, usize>,
    by_sort: FxHashMap<Sort, usize>,
}

impl<'a> Census<'a> {
    fn new(builds: &[&'a [Trait]]) -> Self {
        let mut census = Self::default();
        for traits in builds {
            let mut sorts = FxHashSet::default();
            for own in settings(traits) {
                *census.by_name.entry(&own.name).or_default() += 1;
                sorts.insert(Sort::of(&own.name));
            }
            sorts.into_iter().for_each(|sort| *census.by_sort.entry(sort).or_default() += 1);
        }
        census
    }

    /// An entry that has lost its JSON or its IR does not count against it.
    fn all_have(&self, name: &str) -> bool {
        self.by_name.get(name) == self.by_sort.get(&Sort::of(name))
    }
}
