//! Decides which function of one set of builds goes with which of another: for `diff`, for baselines
//! and for the page. Every step groups by a hash, so the cost is linear.

mod configuration;

use std::hash::Hash;

use lanescope_protocol::workspace::Trait;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::folder::traits::{constants, operations, telling};
use configuration::{Configurations, Leniency, conflict};

/// What a function is known by.
#[derive(Clone, Copy, Debug, Default)]
pub struct Identity<'a> {
    pub name: &'a str,
    pub processor: Option<&'a str>,
    /// It matters only where one side has the same path below several folders.
    pub folder: &'a str,
    /// Of its file, below `folder`.
    pub path: &'a str,
    /// Those of its build.
    pub traits: &'a [Trait],
}

/// Positions in the old and the new list.
pub type Pair = [Option<usize>; 2];

/// Every function once: the new ones in their order, then those that only the old side has.
///
/// Namesakes are paired by their paths, and then by processor and configuration where that leaves
/// no doubt. Two configurations that are known to differ are never paired.
pub fn pair(old: &[Identity<'_>], new: &[Identity<'_>]) -> Vec<Pair> {
    let mut pairing = Pairing { old, new, partners: vec![None; new.len()], is_taken: vec![false; old.len()] };
    for namesakes in Group::of_all(old, new).split(old, new, |function| function.name) {
        pairing.by_path(&namesakes);
        for group in namesakes.split(old, new, |function| function.processor) {
            pairing.by_configuration(&group);
        }
    }
    let gone = (0..old.len()).filter(|index| !pairing.is_taken[*index]).map(|index| [Some(index), None]);
    let kept = pairing.partners.iter().enumerate().map(|(index, partner)| [*partner, Some(index)]);
    kept.chain(gone).collect()
}

/// The sets of namesakes that were compiled with the same settings, as far as both sides show any.
/// Unlike in [`pair`], a side may have several, as a cache does that was kept through edits.
pub(crate) fn same_configurations(old: &[Identity<'_>], new: &[Identity<'_>]) -> Vec<Group> {
    let with_traits =
        |list: &[Identity<'_>]| (0..list.len()).filter(|index| !list[*index].traits.is_empty()).collect();
    let all = Group { old: with_traits(old), new: with_traits(new) };
    let mut sets = Vec::new();
    for group in all.split(old, new, |function| (function.name, function.processor)) {
        let configurations = Configurations::new(group.traits(old, new), Leniency::WhatOneSideLacks);
        for set in group.split(old, new, |function| configurations.key(function.traits)) {
            let by_code = set.split_by_code(old, new);
            sets.extend(set.unless_lossy(by_code));
        }
    }
    sets
}

/// Positions in each list.
#[derive(Default)]
pub(crate) struct Group {
    pub old: Vec<usize>,
    pub new: Vec<usize>,
}

impl Group {
    fn of_all(old: &[Identity<'_>], new: &[Identity<'_>]) -> Self {
        Self { old: (0..old.len()).collect(), new: (0..new.len()).collect() }
    }

    /// The parts that have members on both sides.
    fn split<'a, K: Hash + Eq>(
        &self,
        old: &[Identity<'a>],
        new: &[Identity<'a>],
        key: impl Fn(&Identity<'a>) -> K,
    ) -> Vec<Self> {
        let mut parts: FxHashMap<K, Self> = FxHashMap::default();
        for &index in &self.old {
            parts.entry(key(&old[index])).or_default().old.push(index);
        }
        for &index in &self.new {
            if let Some(part) = parts.get_mut(&key(&new[index])) {
                part.new.push(index);
            }
        }
        parts.into_values().filter(|part| !part.new.is_empty()).collect()
    }

    /// A `constexpr` that sets no shape shows only as a constant that varies within a side.
    fn split_by_constants(&self, old: &[Identity<'_>], new: &[Identity<'_>]) -> Vec<Self> {
        let varying = self.traits(old, new).map(|side| telling(&side, constants).concat());
        let varying: FxHashSet<&str> = varying.into_iter().flatten().collect();
        self.split(old, new, |function| {
            constants(function.traits).filter(|own| varying.contains(own)).collect::<Vec<_>>()
        })
    }

    /// A flag shows only in the operations that it switches on. One that an edit has given to all says nothing.
    fn split_by_operations(self, old: &[Identity<'_>], new: &[Identity<'_>]) -> Vec<Self> {
        let [before, after] =
            self.traits(old, new).map(|side| FxHashSet::from_iter(telling(&side, operations).concat()));
        let is_telling = |own: &&str| before.contains(own) && after.contains(own);
        let parts = self
            .split(old, new, |function| operations(function.traits).filter(is_telling).collect::<Vec<_>>());
        self.unless_lossy(parts)
    }

    /// Its parts or, where they leave out a new function, the whole.
    fn unless_lossy(self, parts: Vec<Self>) -> Vec<Self> {
        let kept: usize = parts.iter().map(|part| part.new.len()).sum();
        if kept == self.new.len() { parts } else { vec![self] }
    }

    fn split_by_code(&self, old: &[Identity<'_>], new: &[Identity<'_>]) -> Vec<Self> {
        self.split_by_constants(old, new)
            .into_iter()
            .flat_map(|part| part.split_by_operations(old, new))
            .collect()
    }

    fn traits<'a>(&self, old: &[Identity<'a>], new: &[Identity<'a>]) -> [Vec<&'a [Trait]>; 2] {
        [(&self.old, old), (&self.new, new)]
            .map(|(members, list)| members.iter().map(|index| list[*index].traits).collect())
    }
}

struct Pairing<'a> {
    old: &'a [Identity<'a>],
    new: &'a [Identity<'a>],
    /// For each new function.
    partners: Vec<Option<usize>>,
    /// For each old one.
    is_taken: Vec<bool>,
}

impl Pairing<'_> {
    fn unpaired(&self, group: &Group) -> Group {
        Group {
            old: group.old.iter().copied().filter(|index| !self.is_taken[*index]).collect(),
            new: group.new.iter().copied().filter(|index| self.partners[*index].is_none()).collect(),
        }
    }

    fn join(&mut self, old: usize, new: usize) {
        self.partners[new] = Some(old);
        self.is_taken[old] = true;
    }

    /// Namesakes within one file are paired in their order. A file may have changed its processor.
    fn by_path(&mut self, namesakes: &Group) {
        let (old, new) = (self.old, self.new);
        let is_one_file = |members: &[usize], list: &[Identity<'_>]| {
            members.iter().all(|index| list[*index].folder == list[members[0]].folder)
        };
        for (by_folder, by_processor) in [(true, true), (true, false), (false, true), (false, false)] {
            let parts = self.unpaired(namesakes).split(old, new, |own| {
                let folder = if by_folder { own.folder } else { "" };
                let parts = folder.split('/').chain(own.path.split('/')).filter(|part| !part.is_empty());
                (parts.collect::<Vec<_>>(), by_processor.then_some(own.processor))
            });
            for part in parts.iter().filter(|part| is_one_file(&part.old, old) && is_one_file(&part.new, new))
            {
                for (&before, &after) in part.old.iter().zip(&part.new) {
                    if !conflict(old[before].traits, new[after].traits) {
                        self.join(before, after);
                    }
                }
            }
        }
    }

    fn by_configuration(&mut self, group: &Group) {
        let (old, new) = (self.old, self.new);
        let left = self.unpaired(group);
        if left.old.is_empty() || left.new.is_empty() {
            return;
        }
        let configurations = Configurations::new(group.traits(old, new), Leniency::WhatAnEditChanged);
        for set in group.split(old, new, |function| configurations.key(function.traits)) {
            for part in set.split_by_code(old, new) {
                let left = self.unpaired(&part);
                if let ([before], [after]) = (&left.old[..], &left.new[..]) {
                    self.join(*before, *after);
                }
            }
        }
    }
}
