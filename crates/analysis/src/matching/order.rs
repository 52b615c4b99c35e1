use cranelift_entity::SecondaryMap;
use lanescope_ir::{Block, Function, Inst};

use super::Pairs;
use super::graph::Graph;

/// Marks, in each block of the new function, the most instructions that have kept their order.
pub(super) fn stationary(
    new: &Function,
    old: &Graph,
    insts: &Pairs<Inst>,
    blocks: &Pairs<Block>,
) -> SecondaryMap<Inst, bool> {
    let mut stationary = SecondaryMap::new();
    for [old_block, new_block] in blocks.iter() {
        let place = |inst: &Inst| {
            let partner = insts.to_old(*inst).filter(|partner| old.block(*partner) == old_block)?;
            Some((*inst, old.nodes[partner].position))
        };
        let (kept, positions): (Vec<Inst>, Vec<u32>) =
            new.blocks[new_block].insts.iter().filter_map(place).unzip();
        longest_rising(&positions).into_iter().for_each(|index| stationary[kept[index]] = true);
    }
    stationary
}

/// The indexes of a longest increasing subsequence, last first.
pub fn longest_rising(values: &[u32]) -> Vec<usize> {
    // `ends[n]` is where the run of n + 1 values with the lowest last value ends.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(values.len());
    for (index, value) in values.iter().enumerate() {
        let length = ends.partition_point(|end| values[*end] < *value);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        if length == ends.len() { ends.push(index) } else { ends[length] = index }
    }
    std::iter::successors(ends.last().copied(), |index| previous[*index]).collect()
}
