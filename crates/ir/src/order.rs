//! Sorting for everything but the innermost loops. The standard sorts compile to some 5 KB for each
//! element type and key, which the page would have to download; these all share one.

use std::cmp::Ordering;

pub trait Arrange<T> {
    /// Sorts stably.
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_by(|one, other| key(one).cmp(&key(other)));
    }

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let mut sources = sorted_positions(self.len(), &|one, other| compare(&self[one], &self[other]));
        // Follows each cycle of the permutation; a position that is its own source is done.
        for start in 0..sources.len() {
            let mut position = start;
            loop {
                let source = std::mem::replace(&mut sources[position], position);
                if source == start || source == position {
                    break;
                }
                self.swap(position, source);
                position = source;
            }
        }
    }
}

#[inline(never)]
fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..count).collect();
    positions.sort_by(|one, other| compare(*one, *other));
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let mut ours: Vec<(u8, usize)> = (0..length).map(|position| (random.u8(..9), position)).collect();
            let mut standard = ours.clone();
            ours.arrange_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
