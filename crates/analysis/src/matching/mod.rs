//! Infers which blocks, instructions and values of two functions are the same, from structure
//! alone: register numbers, block numbers and order play no part until all else ties.
//!
//! Each instruction is keyed by what computes its operands and by what uses its results. A key
//! that occurs once on each side gives a pair, and each pair vouches for its neighbours. Every
//! step is a sort or a walk of the edges, so the whole is O(n log n).

mod blocks;
mod families;
mod follow;
mod graph;
mod growth;
mod keys;
mod layout;
mod operands;
mod order;
mod pairing;
mod pairs;
mod values;

use cranelift_entity::SecondaryMap;
use lanescope_ir::{Block, Function, Inst, VReg};

pub use follow::{Followed, Follower};
pub use growth::{Growth, ValueChange, ValueFacts};
pub use layout::in_partners_order;
pub use order::longest_rising;
pub use pairs::Pairs;

use graph::{Graph, Words};

pub struct Matching {
    pub insts: Pairs<Inst>,
    pub blocks: Pairs<Block>,
    pub vregs: Pairs<VReg>,
    stationary: SecondaryMap<Inst, bool>,
    graphs: [Graph; 2],
}

/// How many instructions met each fate. One that both moved and changed counts as each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub added: u32,
    pub removed: u32,
    pub changed: u32,
    pub moved: u32,
}

impl Matching {
    pub fn new(old: &Function, new: &Function) -> Self {
        let mut words = Words::default();
        let graphs = [Graph::new(old, &mut words), Graph::new(new, &mut words)];
        let (insts, blocks) = pairing::pair([old, new], &graphs);
        let stationary = order::stationary(new, &graphs[0], &insts, &blocks);
        let vregs = operands::pair_registers([old, new], &insts);
        Self { insts, blocks, vregs, stationary, graphs }
    }

    /// Whether an instruction of the new function has a partner, in its block's partner, and keeps
    /// its place among the others that do.
    pub fn is_stationary(&self, new: Inst) -> bool {
        self.stationary[new]
    }

    /// Debug instructions are left out.
    pub fn tally(&self, old: &Function, new: &Function) -> Tally {
        let mut tally = Tally::default();
        for inst in graph::code(new) {
            match self.insts.to_old(inst) {
                None => tally.added += 1,
                Some(_) => {
                    tally.changed += u32::from(self.is_changed([old, new], inst));
                    tally.moved += u32::from(!self.stationary[inst]);
                }
            }
        }
        tally.removed = graph::code(old).filter(|inst| self.insts.to_new(*inst).is_none()).count() as u32;
        tally
    }
}
