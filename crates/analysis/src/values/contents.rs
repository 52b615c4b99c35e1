//! Whether two sets of segments, tied by a copy, hold the same bits for as long as both are live.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Instant;

#[derive(Default)]
struct Set {
    /// In order, and apart.
    ranges: Vec<Range<Instant>>,
    /// In order: those that are no spill or reload.
    writes: Vec<Instant>,
}

impl Set {
    fn add_range(&mut self, range: Range<Instant>) {
        let first = self.ranges.partition_point(|own| own.end < range.start);
        let end = self.ranges.partition_point(|own| own.start <= range.end);
        let touched = self.ranges.drain(first..end);
        let whole = touched.fold(range, |whole, own| whole.start.min(own.start)..whole.end.max(own.end));
        self.ranges.insert(first, whole);
    }

    fn add_write(&mut self, at: Instant) {
        self.writes.insert(self.writes.partition_point(|own| *own < at), at);
    }

    /// Whether either is written while the other is live. The cost goes by the size of `other`.
    fn differs_from(&self, other: &Self) -> bool {
        let is_live = |at: &Instant| {
            let next = self.ranges.get(self.ranges.partition_point(|own| own.end <= *at));
            next.is_some_and(|own| own.contains(at))
        };
        let is_written = |range: &Range<Instant>| {
            let next = self.writes.get(self.writes.partition_point(|own| *own < range.start));
            next.is_some_and(|own| range.contains(own))
        };
        other.writes.iter().any(is_live) || other.ranges.iter().any(is_written)
    }

    fn size(&self) -> usize {
        self.ranges.len() + self.writes.len()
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
        self.0.entry(root).and_modify(|set| set.add_range(range));
    }

    pub fn add_write(&mut self, root: usize, at: Instant) {
        self.0.entry(root).and_modify(|set| set.add_write(at));
    }

    /// Returns whether they are the same, in which case `kept` stands for both from now on.
    pub fn merge_if_same(&mut self, kept: usize, merged: usize) -> bool {
        let [Some(one), Some(other)] = self.0.get_disjoint_mut([&kept, &merged]) else { return false };
        let is_larger = one.size() >= other.size();
        let differ = if is_larger { one.differs_from(other) } else { other.differs_from(one) };
        if differ {
            return false;
        }
        if !is_larger {
            std::mem::swap(one, other);
        }
        other.ranges.drain(..).for_each(|range| one.add_range(range));
        other.writes.drain(..).for_each(|at| one.add_write(at));
        true
    }
}
