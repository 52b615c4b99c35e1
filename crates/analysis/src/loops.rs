//! Loop nesting for any graph, irreducible ones included (Havlak's method).
//!
//! Headers are visited innermost first. Each gathers the blocks that reach its back edges, and
//! those then stand as one block, so the work is near-linear in the edges.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use lanescope_ir::{Block, Function};

use crate::Predecessors;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

struct LoopData {
    header: Block,
    parent: Option<Loop>,
    depth: u32,
}

pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, Option<Loop>>,
}

impl Loops {
    pub fn new(function: &Function) -> Self {
        let tree = DepthFirstTree::new(function);
        let predecessors = Predecessors::new(function);
        let mut loops = Self { loops: PrimaryMap::new(), innermost: SecondaryMap::new() };
        // The header that each block has been merged into, and entries into it that bypass that header.
        let mut merged: Vec<Block> = function.blocks.keys().collect();
        let mut side_entries: Vec<Vec<Block>> = vec![Vec::new(); merged.len()];
        for &header in tree.preorder.iter().rev() {
            let mut work: Vec<Block> =
                predecessors.of(header).iter().copied().filter(|from| tree.is_under(*from, header)).collect();
            if work.is_empty() {
                continue;
            }
            let this = loops.loops.push(LoopData { header, parent: None, depth: 1 });
            loops.innermost[header] = Some(this);
            while let Some(block) = work.pop() {
                let block = representative(&mut merged, block);
                if block == header {
                    continue;
                }
                if !tree.is_under(block, header) {
                    side_entries[header.index()].push(block);
                    continue;
                }
                merged[block.index()] = header;
                match loops.innermost[block] {
                    Some(inner) => loops.loops[inner].parent = Some(this),
                    None => loops.innermost[block] = Some(this),
                }
                work.extend(predecessors.of(block));
                work.append(&mut side_entries[block.index()]);
            }
        }
        for this in loops.loops.keys().rev() {
            loops.loops[this].depth += loops.loops[this].parent.map_or(0, |parent| loops.loops[parent].depth);
        }
        loops
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    pub fn outermost(&self, block: Block) -> Option<Loop> {
        self.around(block).last()
    }

    pub fn header(&self, this: Loop) -> Block {
        self.loops[this].header
    }

    /// Zero outside every loop.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |this| self.loops[this].depth)
    }

    /// The loops that hold `block`, innermost first.
    fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost[block], |inner| self.loops[*inner].parent)
    }

    pub fn contains(&self, this: Loop, block: Block) -> bool {
        self.around(block).any(|outer| outer == this)
    }
}

fn representative(merged: &mut [Block], mut block: Block) -> Block {
    while merged[block.index()] != block {
        merged[block.index()] = merged[merged[block.index()].index()];
        block = merged[block.index()];
    }
    block
}

struct DepthFirstTree {
    preorder: Vec<Block>,
    /// Each block's preorder number, and the number after its last descendant.
    spans: Vec<Option<(usize, usize)>>,
}

impl DepthFirstTree {
    /// Starts from the entry, then from each block that is still unreached.
    fn new(function: &Function) -> Self {
        let mut tree = Self { preorder: Vec::new(), spans: vec![None; function.blocks.len()] };
        let mut stack = Vec::new();
        for root in function.blocks.keys() {
            let mut entering = Some(root);
            loop {
                if let Some(block) = entering.filter(|block| tree.spans[block.index()].is_none()) {
                    tree.spans[block.index()] = Some((tree.preorder.len(), 0));
                    tree.preorder.push(block);
                    stack.push((block, function.blocks[block].successors.iter()));
                }
                let Some((block, successors)) = stack.last_mut() else { break };
                entering = successors.next().copied();
                if entering.is_none() {
                    tree.spans[block.index()] =
                        tree.spans[block.index()].map(|(start, _)| (start, tree.preorder.len()));
                    stack.pop();
                }
            }
        }
        tree
    }

    fn is_under(&self, block: Block, ancestor: Block) -> bool {
        let spans = self.spans[block.index()].zip(self.spans[ancestor.index()]);
        spans.is_some_and(|((number, _), (start, end))| (start..end).contains(&number))
    }
}
