use cranelift_entity::EntityRef;
use lanescope_ir::{Block, Function};

use crate::Grouped;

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
}
