/// Many short lists in one allocation, made by a stable counting sort.
#[derive(Clone)]
pub struct Grouped<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Grouped<T> {
    pub fn new(groups: usize, keyed: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0u32; groups + 2];
        keyed.clone().for_each(|(group, _)| starts[group + 2] += 1);
        for group in 2..starts.len() {
            starts[group] += starts[group - 1];
        }
        let count = starts[groups + 1] as usize;
        let mut items = keyed.clone().next().map_or_else(Vec::new, |(_, first)| vec![first; count]);
        keyed.for_each(|(group, item)| {
            items[starts[group + 1] as usize] = item;
            starts[group + 1] += 1;
        });
        Self { starts, items }
    }

    pub fn by<S>(groups: usize, source: &[S], split: impl Fn(&S) -> (usize, T)) -> Self {
        Self::new(groups, source.iter().map(&split))
    }

    #[inline]
    pub fn get(&self, group: usize) -> &[T] {
        &self.items[self.indexes(group)]
    }

    /// Where a group lies in [`Self::all`].
    #[inline]
    pub fn indexes(&self, group: usize) -> std::ops::Range<usize> {
        self.starts[group] as usize..self.starts[group + 1] as usize
    }

    pub fn all(&self) -> &[T] {
        &self.items
    }
}
