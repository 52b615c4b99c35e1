use cranelift_entity::EntityRef;
use lanescope_ir::{Block, Function};

/// The reverse edges of the control-flow graph.
pub struct Predecessors(Grouped<Block>);

impl Predecessors {
    pub fn new(function: &Function) -> Self {
        let edges = function
            .blocks
            .iter()
            .flat_map(|(block, data)| data.successors.iter().map(move |to| (to.index(), block)));
        Self(Grouped::new(function.blocks.len(), &edges.collect::<Vec<_>>()))
    }

    pub fn of(&self, block: Block) -> &[Block] {
        self.0.get(block.index())
    }
}

/// Many short lists in one allocation, made by a stable counting sort.
#[derive(Clone)]
pub struct Grouped<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Grouped<T> {
    pub fn new(groups: usize, keyed: &[(usize, T)]) -> Self {
        Self::by(groups, keyed, |entry| *entry)
    }

    pub fn by<S>(groups: usize, source: &[S], split: impl Fn(&S) -> (usize, T)) -> Self {
        let mut starts = vec![0u32; groups + 2];
        source.iter().for_each(|entry| starts[split(entry).0 + 2] += 1);
        for group in 2..starts.len() {
            starts[group] += starts[group - 1];
        }
        let mut items = source.first().map_or_else(Vec::new, |first| vec![split(first).1; source.len()]);
        for (group, item) in source.iter().map(split) {
            items[starts[group + 1] as usize] = item;
            starts[group + 1] += 1;
        }
        Self { starts, items }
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
