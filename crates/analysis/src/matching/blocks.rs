use cranelift_entity::EntityRef;
use lanescope_ir::{Block, Function, Inst};

use super::Pairs;
use super::graph::Graph;

/// Pairs blocks by the instructions that they share, then by their edges, then by their order.
pub(super) fn pair(functions: [&Function; 2], graphs: &[Graph; 2], insts: &Pairs<Inst>) -> Pairs<Block> {
    let mut blocks = Pairs::default();
    let exist = |pair: &[Block; 2]| (0..2).all(|side| functions[side].blocks.is_valid(pair[side]));

    blocks.elect(insts.iter().map(|pair| [0, 1].map(|side| graphs[side].block(pair[side]))));

    blocks.elect([[Block::new(0); 2]].into_iter().filter(exist));

    let mut known: Vec<[Block; 2]> = blocks.iter().collect();
    let (mut by_edges, mut by_order) = (0, 0);
    while by_order < known.len() {
        if let Some(&pair) = known.get(by_edges) {
            by_edges += 1;
            let [old, new] = [0, 1].map(|side| &functions[side].blocks[pair[side]].successors);
            let successors =
                old.iter().zip(new).filter(|_| old.len() == new.len()).map(|(old, new)| [*old, *new]);
            known.extend(successors.filter(|pair| blocks.join(*pair)));
        } else {
            let next = known[by_order].map(|block| Block::new(block.index() + 1));
            by_order += 1;
            known.extend(Some(next).filter(|next| exist(next) && blocks.join(*next)));
        }
    }
    blocks
}
