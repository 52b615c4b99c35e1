//! The live sets at block edges. Neighbouring blocks hold much the same values, so sixteen of them
//! share one list, in which each entry says at which of their edges it is live.

use cranelift_entity::EntityRef;
use lanescope_ir::Block;
use lanescope_target::LaneMask;

use crate::Reg;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LiveLanes {
    pub reg: Reg,
    pub lanes: LaneMask,
}

#[derive(Clone, Copy)]
pub(crate) enum Side {
    In,
    Out,
}

const BLOCKS_PER_LIST: usize = u32::BITS as usize / 2;

#[derive(Clone, Copy)]
struct Entry {
    reg: Reg,
    /// Two bits for each block, one for each [`Side`].
    edges: u32,
    lanes: LaneMask,
}

pub(crate) struct LiveSets(Vec<Vec<Entry>>);

impl LiveSets {
    pub fn new(blocks: usize) -> Self {
        Self(vec![Vec::new(); blocks.div_ceil(BLOCKS_PER_LIST)])
    }

    /// Registers must come in rising order.
    #[inline]
    pub fn add(&mut self, block: Block, side: Side, LiveLanes { reg, lanes }: LiveLanes) {
        let (list, edge) = (&mut self.0[block.index() / BLOCKS_PER_LIST], edge(block, side));
        match list.iter_mut().rev().take_while(|entry| entry.reg == reg).find(|entry| entry.lanes == lanes) {
            Some(entry) => entry.edges |= edge,
            None => list.push(Entry { reg, edges: edge, lanes }),
        }
    }

    pub fn get(&self, block: Block, side: Side) -> LiveSet<'_> {
        LiveSet { entries: &self.0[block.index() / BLOCKS_PER_LIST], edge: edge(block, side) }
    }
}

#[inline]
fn edge(block: Block, side: Side) -> u32 {
    1 << (2 * (block.index() % BLOCKS_PER_LIST) + side as usize)
}

/// What is live at one edge of one block. It iterates in register order.
#[derive(Clone, Default)]
pub struct LiveSet<'a> {
    entries: &'a [Entry],
    edge: u32,
}

impl LiveSet<'_> {
    pub fn lanes_of(&self, reg: Reg) -> LaneMask {
        let from = &self.entries[self.entries.partition_point(|entry| entry.reg < reg)..];
        let mut own = from.iter().take_while(|entry| entry.reg == reg);
        own.find(|entry| entry.edges & self.edge != 0).map_or(LaneMask::NONE, |entry| entry.lanes)
    }
}

impl Iterator for LiveSet<'_> {
    type Item = LiveLanes;

    #[inline]
    fn next(&mut self) -> Option<LiveLanes> {
        loop {
            let entry = self.entries.split_off_first()?;
            if entry.edges & self.edge != 0 {
                return Some(LiveLanes { reg: entry.reg, lanes: entry.lanes });
            }
        }
    }
}
