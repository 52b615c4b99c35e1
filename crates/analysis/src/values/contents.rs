//! Whether two sets of segments, tied by a copy, hold the same bits for as long as both are live.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Instant;

#[derive(Default)]
struct Set {
    ranges: Vec<Range<Instant>>,
    /// Those that are no spill or reload.
    writes: Vec<Instant>,
}

impl Set {
    fn is_written_within(&self, other: &Self) -> bool {
        self.writes.iter().any(|write| other.ranges.iter().any(|range| range.contains(write)))
    }
}

/// By the root of each set that is tracked.
#[derive(Default)]
pub(super) struct Contents(FxHashMap<usize, Set>);

impl Contents {
    pub fn track(&mut self, root: usize) {
        self.0.entry(root).or_default();
    }

    pub fn add_range(&mut self, root: usize, range: Range<Instant>) {
        self.0.entry(root).and_modify(|set| set.ranges.push(range));
    }

    pub fn add_write(&mut self, root: usize, at: Instant) {
        self.0.entry(root).and_modify(|set| set.writes.push(at));
    }

    /// Returns whether they are the same, in which case `kept` stands for both from now on.
    pub fn merge_if_same(&mut self, kept: usize, merged: usize) -> bool {
        let [Some(one), Some(other)] = self.0.get_disjoint_mut([&kept, &merged]) else { return false };
        if one.is_written_within(other) || other.is_written_within(one) {
            return false;
        }
        if one.ranges.len() < other.ranges.len() {
            std::mem::swap(one, other);
        }
        one.ranges.append(&mut other.ranges);
        one.writes.append(&mut other.writes);
        true
    }
}
