use cranelift_entity::EntityRef;
use lanescope_ir::{Block, Function};
use rustc_hash::FxHashSet;

use crate::{Grouped, Points};

/// The reverse edges of the control-flow graph.
pub struct Predecessors(Grouped<Block>);

impl Predecessors {
    pub fn new(function: &Function) -> Self {
        let successors =
            |block: Block| function.blocks[block].successors.iter().map(move |to| (to.index(), block));
        let edges = (0..function.blocks.len()).map(Block::new).flat_map(successors);
        Self(Grouped::new(function.blocks.len(), edges))
    }

    pub fn of(&self, block: Block) -> &[Block] {
        self.0.get(block.index())
    }

    /// `blocks`, with each empty one replaced by the blocks that lead to it.
    pub(crate) fn nearest_with_code(&self, points: &Points, blocks: &[Block]) -> Vec<Block> {
        let (mut work, mut found, mut passed) = (blocks.to_vec(), Vec::new(), FxHashSet::default());
        while let Some(block) = work.pop() {
            if !points.range(block).is_empty() {
                found.push(block);
            } else if passed.insert(block) {
                work.extend(self.of(block));
            }
        }
        found
    }
}
