//! Liveness as one work-item sees it. The wave's own branches govern SGPRs; VGPRs and AGPRs follow
//! each lane, which sits out the code that the exec mask switches it off for.

use std::ops::Range;

use cranelift_entity::EntityRef;
use lanescope_ir::{Function, Inst};
use lanescope_target::{OpcodeFlags, PhysReg, Special};

use super::register_set::RegisterSet;

/// A straight run of instructions, or one instruction that changes the exec mask.
pub(super) struct Node {
    insts: Range<usize>,
    /// Where the wave goes next.
    pub successors: Vec<usize>,
    /// Where a lane that is active here is next active.
    pub lane_successors: Vec<usize>,
}

impl Node {
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = Inst> + use<> {
        self.insts.clone().map(Inst::new)
    }

    pub fn last(&self) -> Inst {
        Inst::new(self.insts.end - 1)
    }
}

/// The registers that an instruction writes, or else reads.
#[inline]
pub(super) fn registers(function: &Function, inst: Inst, written: bool) -> impl Iterator<Item = PhysReg> {
    function
        .operands(inst)
        .iter()
        .filter(move |operand| operand.is_def() == written)
        .filter_map(|operand| operand.physical())
}

pub(super) fn writes_exec(function: &Function, inst: Inst) -> bool {
    registers(function, inst, true).any(|reg| reg.overlaps(Special::EXEC))
}

/// Cuts the blocks round each change of the exec mask. The first node is the entry.
pub(super) fn nodes(function: &Function) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut firsts = Vec::with_capacity(function.blocks.len() + 1);
    for block in function.blocks.values() {
        firsts.push(nodes.len());
        let mut open = false;
        for &inst in &block.insts {
            let stands_alone = writes_exec(function, inst);
            match nodes.last_mut().filter(|_| open && !stands_alone) {
                Some(node) => node.insts.end += 1,
                None => nodes.push(Node {
                    insts: inst.index()..inst.index() + 1,
                    successors: vec![nodes.len() + 1],
                    lane_successors: Vec::new(),
                }),
            }
            open = !stands_alone;
        }
    }
    firsts.push(nodes.len());
    for (block, data) in function.blocks.iter() {
        nodes[firsts[block.index() + 1] - 1].successors =
            data.successors.iter().map(|next| firsts[next.index()]).collect();
    }
    nodes.iter_mut().for_each(|node| node.lane_successors = node.successors.clone());
    nodes
}

/// Visits every node, and again whenever `visit` says that a node it depends on has changed.
pub(super) fn until_settled(
    dependants: &[Vec<usize>],
    mut work: Vec<usize>,
    mut visit: impl FnMut(usize) -> bool,
) {
    let mut queued = vec![true; dependants.len()];
    while let Some(node) = work.pop() {
        queued[node] = false;
        if visit(node) {
            work.extend(dependants[node].iter().filter(|next| !std::mem::replace(&mut queued[**next], true)));
        }
    }
}

pub(super) struct LaneLiveness<'a> {
    nodes: &'a [Node],
    pub live_in: Vec<RegisterSet>,
}

impl<'a> LaneLiveness<'a> {
    /// `clobbers` gives the registers that a call overwrites.
    pub fn new(function: &Function, nodes: &'a [Node], clobbers: impl Fn(Inst) -> RegisterSet) -> Self {
        let mut predecessors = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            node.successors
                .iter()
                .chain(&node.lane_successors)
                .for_each(|next| predecessors[*next].push(index));
        }
        let mut liveness = Self { nodes, live_in: vec![RegisterSet::default(); nodes.len()] };
        until_settled(&predecessors, (0..nodes.len()).collect(), |node| {
            let live = liveness.walk_up(function, node, &clobbers, |_, _| {});
            std::mem::replace(&mut liveness.live_in[node], live) != live
        });
        liveness
    }

    pub fn at_any(&self, nodes: &[usize]) -> RegisterSet {
        nodes.iter().fold(RegisterSet::default(), |set, node| set | self.live_in[*node])
    }

    pub fn live_out(&self, node: usize) -> RegisterSet {
        let Node { successors, lane_successors, .. } = &self.nodes[node];
        self.at_any(successors).scalars() | self.at_any(lane_successors).vectors()
    }

    /// Shows `visit` what is live after each instruction, last first. Returns what is live at the top.
    pub fn walk_up(
        &self,
        function: &Function,
        node: usize,
        clobbers: impl Fn(Inst) -> RegisterSet,
        mut visit: impl FnMut(Inst, &RegisterSet),
    ) -> RegisterSet {
        let mut live = self.live_out(node);
        for inst in self.nodes[node].insts().rev() {
            visit(inst, &live);
            if function.is(inst, OpcodeFlags::CALL) {
                live = live - clobbers(inst);
            }
            registers(function, inst, true).for_each(|reg| live.remove(reg));
            registers(function, inst, false).for_each(|reg| live.insert(reg));
        }
        live
    }
}
