//! Pairs instructions, on the strongest evidence first.

use cranelift_entity::SecondaryMap;
use lanescope_ir::{Arrange, Block, Function, Inst, Operand};

use super::graph::{Graph, flowing};
use super::keys::{Keys, Reach, mix};
use super::{Pairs, blocks, order};

pub(super) fn pair(functions: [&Function; 2], graphs: &[Graph; 2]) -> (Pairs<Inst>, Pairs<Block>) {
    let mut pairing = Pairing {
        graphs,
        keys: graphs.each_ref().map(Keys::new),
        pairs: Pairs::default(),
        unvisited: Vec::new(),
    };
    let surroundings =
        [Reach::Everything, Reach::Whole, Reach::Ancestors, Reach::Descendants, Reach::Wide, Reach::Near];
    for reach in surroundings {
        pairing.by_key(Ties::Refused, reach, |_, _| Some(0));
    }

    let blocks = blocks::pair(functions, graphs, &pairing.pairs);
    let block = |side: usize, inst| blocks.shared_id(side, graphs[side].block(inst));
    // A wait or a branch has no neighbours to show that its twins are in step.
    let is_connected = |side: usize, inst| {
        !graphs[side].reads(inst).is_empty() || flowing(functions[side], inst).iter().any(Operand::is_def)
    };
    for reach in surroundings {
        pairing.by_key(Ties::IfAsMany, reach, |side, inst| {
            block(side, inst).filter(|_| is_connected(side, inst))
        });
    }

    let blocks = blocks::pair(functions, graphs, &pairing.pairs);
    for (reach, backwards) in
        [(Reach::Shape, false), (Reach::Shape, true), (Reach::Family, false), (Reach::Family, true)]
    {
        let gaps = gaps(functions[1], graphs, &pairing.pairs, &blocks, backwards);
        pairing.by_key(Ties::InOrder, reach, |side, inst| gaps[side][inst]);
    }
    pairing
        .by_key(Ties::IfAsMany, Reach::Shape, |side, inst| blocks.shared_id(side, graphs[side].block(inst)));
    pairing.replaced_writers(&blocks);

    // A lowered store has a new opcode and no user, but reads the same value in the same place.
    let (pairs, gaps) = (pairing.pairs.clone(), gaps(functions[1], graphs, &pairing.pairs, &blocks, false));
    pairing.by_key(Ties::IfAsMany, Reach::Nothing, |side, inst| {
        let first = graphs[side].reads(inst).first().filter(|_| graphs[side].users(inst).is_empty())?;
        Some(mix(gaps[side][inst]?, pairs.shared_id(side, first.writer)?))
    });
    let blocks = blocks::pair(functions, graphs, &pairing.pairs);
    (pairing.pairs, blocks)
}

/// What to do where several instructions have one key.
#[derive(Clone, Copy)]
enum Ties {
    Refused,
    /// Pair them in order, if each side has as many.
    IfAsMany,
    InOrder,
}

/// A key, a side, a position, and the instruction there: in the order to sort by.
type Candidate = (u64, u8, u32, Inst);

struct Pairing<'a> {
    graphs: &'a [Graph; 2],
    keys: [Keys; 2],
    pairs: Pairs<Inst>,
    /// Pairs whose neighbours have not been looked at.
    unvisited: Vec<[Inst; 2]>,
}

impl Pairing<'_> {
    /// Pairs free instructions that have one key and one scope. No scope leaves an instruction out.
    fn by_key(&mut self, ties: Ties, reach: Reach, scope: impl Fn(usize, Inst) -> Option<u64>) {
        let mut candidates = Vec::new();
        for (side, graph) in self.graphs.iter().enumerate() {
            let free = graph.order.iter().filter(|inst| !self.pairs.has(side, **inst));
            candidates.extend(
                free.filter_map(|inst| Some(self.candidate(side, *inst, reach, scope(side, *inst)?))),
            );
        }
        candidates.arrange();
        // Every sure pair is made before any of them vouches for a neighbour.
        for group in groups(&candidates) {
            if let [[old], [new]] = group {
                self.join([old.3, new.3]);
            }
        }
        self.spread();
        let mut tied: Vec<_> = groups(&candidates)
            .filter(|[old, new]| match ties {
                Ties::Refused => false,
                Ties::IfAsMany => old.len() == new.len(),
                Ties::InOrder => true,
            })
            .collect();
        tied.arrange_by_key(|[old, _]| old[0].2);
        for group in tied {
            let mut sides = group.map(|side| side.iter().map(|candidate| candidate.3));
            // Twins are paired one at a time, so that the neighbours of each follow it.
            while let [Some(old), Some(new)] =
                [0, 1].map(|side| sides[side].find(|inst| !self.pairs.has(side, *inst)))
            {
                self.join([old, new]);
                self.spread();
            }
        }
    }

    fn candidate(&self, side: usize, inst: Inst, reach: Reach, scope: u64) -> Candidate {
        (
            mix(self.keys[side].get(reach, inst), scope),
            side as u8,
            self.graphs[side].nodes[inst].position,
            inst,
        )
    }

    fn join(&mut self, pair: [Inst; 2]) {
        if self.pairs.join(pair) {
            self.unvisited.push(pair);
        }
    }

    /// Each pair is visited once, at the cost of sorting its neighbours.
    fn spread(&mut self) {
        let graphs = self.graphs;
        let mut scratch = Vec::new();
        while !self.unvisited.is_empty() {
            for pair in std::mem::take(&mut self.unvisited) {
                let reads = [0, 1].map(|side| graphs[side].reads(pair[side]));
                self.among(&mut scratch, |side| reads[side].iter().map(|edge| edge.origin));
                if reads[0].len() == reads[1].len() {
                    for (old, new) in reads[0].iter().zip(reads[1]) {
                        self.join_if_akin([old.origin, new.origin]);
                        self.join_if_akin([old.writer, new.writer]);
                    }
                }
                self.among(&mut scratch, |side| graphs[side].users(pair[side]).iter().copied());
            }
        }
    }

    fn join_if_akin(&mut self, pair: [Inst; 2]) {
        if self.graphs[0].nodes[pair[0]].family == self.graphs[1].nodes[pair[1]].family {
            self.join(pair);
        }
    }

    /// Pairs those neighbours of a pair that are one of a kind among them, or that nothing tells apart.
    fn among<I: Iterator<Item = Inst>>(
        &mut self,
        candidates: &mut Vec<Candidate>,
        neighbours: impl Fn(usize) -> I,
    ) {
        for reach in [Reach::Everything, Reach::Ancestors, Reach::Near, Reach::Shape, Reach::Family] {
            let is_exact = reach == Reach::Everything;
            candidates.clear();
            for side in 0..2 {
                let before = candidates.len();
                let free = neighbours(side).filter(|inst| !self.pairs.has(side, *inst));
                let scope = |inst| if is_exact { self.paired_operands(side, inst) } else { 0 };
                candidates.extend(free.map(|inst| self.candidate(side, inst, reach, scope(inst))));
                if candidates.len() == before {
                    return;
                }
            }
            candidates.arrange();
            candidates.dedup();
            for [old, new] in
                groups(candidates).filter(|[old, new]| old.len() == new.len() && (is_exact || old.len() == 1))
            {
                old.iter().zip(new).for_each(|(old, new)| self.join([old.3, new.3]));
            }
        }
    }

    /// A key of the first few operands' pairs. More would make a wide instruction cost its width squared.
    fn paired_operands(&self, side: usize, inst: Inst) -> u64 {
        let reads = self.graphs[side].reads(inst).iter().take(8);
        reads.fold(0, |key, edge| mix(key, self.pairs.shared_id(side, edge.origin).unwrap_or(u64::MAX)))
    }

    /// What is left and makes the same operand of a pair is one instruction, whatever its opcode.
    fn replaced_writers(&mut self, blocks: &Pairs<Block>) {
        let [old_graph, new_graph] = self.graphs;
        let mut work: Vec<[Inst; 2]> = self.pairs.iter().collect();
        while let Some([old, new]) = work.pop() {
            let (old, new) = (old_graph.reads(old), new_graph.reads(new));
            for (old, new) in old.iter().zip(new).filter(|_| old.len() == new.len()) {
                let pair = [old.writer, new.writer];
                let in_one_block = blocks.to_new(old_graph.block(pair[0])) == Some(new_graph.block(pair[1]));
                if in_one_block && self.pairs.join(pair) {
                    work.push(pair);
                }
            }
        }
    }
}

/// The old and the new candidates of each key that both sides have.
fn groups(sorted: &[Candidate]) -> impl Iterator<Item = [&[Candidate]; 2]> {
    let split = sorted
        .chunk_by(|a, b| a.0 == b.0)
        .map(|group| group.split_at(group.partition_point(|candidate| candidate.1 == 0)));
    split.filter(|(old, new)| !old.is_empty() && !new.is_empty()).map(<[_; 2]>::from)
}

/// Names the stretch that each instruction is in by the stationary pair, or the edge of the block,
/// that comes before it.
fn gaps(
    new: &Function,
    graphs: &[Graph; 2],
    pairs: &Pairs<Inst>,
    blocks: &Pairs<Block>,
    backwards: bool,
) -> [SecondaryMap<Inst, Option<u64>>; 2] {
    let stationary = order::stationary(new, &graphs[0], pairs, blocks);
    [0, 1].map(|side| {
        let graph = &graphs[side];
        let mut gaps = SecondaryMap::new();
        let (mut block, mut gap) = (None, None);
        for step in 0..graph.order.len() {
            let inst = graph.order[if backwards { graph.order.len() - 1 - step } else { step }];
            if block.replace(graph.block(inst)) != Some(graph.block(inst)) {
                gap = blocks.shared_id(side, graph.block(inst)).map(|id| !id);
            }
            if [pairs.to_new(inst), Some(inst)][side].is_some_and(|new| stationary[new]) {
                gap = pairs.shared_id(side, inst);
            }
            gaps[inst] = gap;
        }
        gaps
    })
}
