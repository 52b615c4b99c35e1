//! Puts one function's blocks in the order of another's, so that a new layout does not show as moved code.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::{Arrange, Block, Function, OperandKind};

/// A copy of `function` with its blocks in the order of their partners. `None` if they are so already.
pub fn in_partners_order(function: &Function, partner: impl Fn(Block) -> Option<Block>) -> Option<Function> {
    let order = partners_order(function, partner);
    (!order.is_sorted()).then(|| laid_out(function.clone(), &order))
}

/// The entry stays first, and a block without a partner stays after the block before it.
fn partners_order(function: &Function, partner: impl Fn(Block) -> Option<Block>) -> Vec<Block> {
    let places = function.blocks.keys().scan(None, |place, block| {
        *place = partner(block).filter(|_| block.index() > 0).or(*place);
        Some((*place, block))
    });
    let mut places: Vec<_> = places.collect();
    places.arrange();
    places.into_iter().map(|(_, block)| block).collect()
}

fn laid_out(mut function: Function, order: &[Block]) -> Function {
    let mut renamed = SecondaryMap::with_default(Block::new(0));
    order.iter().zip(function.blocks.keys()).for_each(|(old, new)| renamed[*old] = new);
    function.blocks = order.iter().map(|block| std::mem::take(&mut function.blocks[*block])).collect();
    let named = function.operand_pool.iter_mut().filter_map(|operand| match &mut operand.kind {
        OperandKind::Block(block) => Some(block),
        _ => None,
    });
    let successors = function.blocks.values_mut().flat_map(|data| &mut data.successors);
    named.chain(successors).for_each(|block| *block = renamed[*block]);
    function
}
