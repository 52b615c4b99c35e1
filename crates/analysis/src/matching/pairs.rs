use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::Arrange;

/// A partial one-to-one map between the entities of an old function and a new one.
#[derive(Clone)]
pub struct Pairs<E: EntityRef>([SecondaryMap<E, Option<E>>; 2]);

impl<E: EntityRef> Default for Pairs<E> {
    fn default() -> Self {
        Self([SecondaryMap::new(), SecondaryMap::new()])
    }
}

impl<E: EntityRef> Pairs<E> {
    /// The partner of an entity of the old function.
    pub fn to_new(&self, old: E) -> Option<E> {
        self.0[0][old]
    }

    /// The partner of an entity of the new function.
    pub fn to_old(&self, new: E) -> Option<E> {
        self.0[1][new]
    }

    /// In the order of the old ids.
    pub fn iter(&self) -> impl Iterator<Item = [E; 2]> {
        self.0[0].iter().filter_map(|(old, new)| Some([old, (*new)?]))
    }

    /// Side 0 is the old function, and side 1 the new.
    pub(super) fn has(&self, side: usize, entity: E) -> bool {
        self.0[side][entity].is_some()
    }

    /// A name that partners share: the old one's id.
    pub(super) fn shared_id(&self, side: usize, entity: E) -> Option<u64> {
        self.0[side][entity].map(|partner| [entity, partner][side].index() as u64)
    }

    /// Pairs the two if both are free, and says whether they were.
    pub(super) fn join(&mut self, [old, new]: [E; 2]) -> bool {
        let free = !self.has(0, old) && !self.has(1, new);
        if free {
            (self.0[0][old], self.0[1][new]) = (Some(new), Some(old));
        }
        free
    }

    /// Joins the pairs that are named most often first.
    pub(super) fn elect(&mut self, votes: impl Iterator<Item = [E; 2]>) {
        let mut votes: Vec<[u32; 2]> = votes.map(|pair| pair.map(|entity| entity.index() as u32)).collect();
        votes.arrange();
        let mut counted: Vec<&[[u32; 2]]> = votes.chunk_by(|a, b| a == b).collect();
        counted.arrange_by_key(|same| (usize::MAX - same.len(), same[0]));
        for same in counted {
            self.join(same[0].map(|index| E::new(index as usize)));
        }
    }
}
