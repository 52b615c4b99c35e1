//! A function as instructions and the values that flow between them, with no names left.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use lanescope_ir::{Block, Function, Inst, Operand, OperandFlags, OperandKind, VReg};
use lanescope_target::{LaneMask, OpcodeFlags, PhysReg, Special};
use rustc_hash::FxHashMap;

use super::keys::mix;
use crate::Grouped;

/// Numbers the opcodes and literal operands of both functions alike.
#[derive(Default)]
pub(super) struct Words<'a>(FxHashMap<&'a str, u64>);

impl<'a> Words<'a> {
    fn id(&mut self, word: &'a str) -> u64 {
        let next = self.0.len() as u64 + 1;
        *self.0.entry(word).or_insert(next)
    }
}

/// One instruction's use of another's result.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub user: Inst,
    pub operand: u32,
    pub writer: Inst,
    /// The writer, or what it copies: builds differ most in their copies.
    pub origin: Inst,
}

#[derive(Clone, Default)]
pub(super) struct Node {
    /// The opcode without its encoding.
    pub family: u64,
    /// The opcode and the operands that are not registers.
    pub shape: u64,
    /// The physical registers that it reads and nothing writes: the arguments.
    pub inputs: u64,
    pub block: PackedOption<Block>,
    /// Its block's place in the order, and its own.
    pub block_rank: u32,
    pub position: u32,
    edges: Range<u32>,
}

pub(super) struct Graph {
    /// Blocks are in reverse postorder, which their layout does not affect.
    pub order: Vec<Inst>,
    pub nodes: SecondaryMap<Inst, Node>,
    edges: Vec<Edge>,
    users: Grouped<Inst>,
}

impl Graph {
    pub fn new<'a>(function: &'a Function, words: &mut Words<'a>) -> Self {
        let opcodes: Vec<[u64; 2]> = function
            .opcodes
            .values()
            .map(|opcode| [words.id(family(&opcode.name)), words.id(&opcode.name)])
            .collect();
        let (mut order, mut nodes, mut edges) = (Vec::new(), SecondaryMap::<Inst, Node>::new(), Vec::new());
        let blocks = reverse_postorder(function).into_iter().zip(0..);
        let placed = blocks.flat_map(|(block, rank)| {
            function.blocks[block].insts.iter().map(move |inst| (block, rank, *inst))
        });
        let mut writers = Writers::new(function, placed.clone().map(|(.., inst)| inst));
        let mut copied: SecondaryMap<Inst, PackedOption<Inst>> = SecondaryMap::new();
        for (block, block_rank, inst) in placed {
            let [family, opcode] = opcodes[function.insts[inst].opcode.index()];
            let literals =
                function.operands(inst).iter().filter(|operand| operand.kind == OperandKind::Other);
            let shape = literals
                .fold(mix(0, opcode), |shape, operand| mix(shape, words.id(literal(function, operand))));
            let first = edges.len();
            let inputs = writers.read(inst, |operand, writer| {
                edges.push(Edge {
                    user: inst,
                    operand,
                    writer,
                    origin: copied[writer].expand().unwrap_or(writer),
                });
            });
            writers.write(inst);
            if let (true, [only]) = (function.is(inst, OpcodeFlags::COPY), &edges[first..]) {
                copied[inst] = only.origin.into();
            }
            let (position, edges) = (order.len() as u32, first as u32..edges.len() as u32);
            nodes[inst] = Node { family, shape, inputs, block: block.into(), block_rank, position, edges };
            order.push(inst);
        }
        let through_copies = edges
            .iter()
            .filter(|edge| edge.origin != edge.writer)
            .map(|edge| (edge.origin.index(), edge.user));
        let mut uses: Vec<(usize, Inst)> =
            edges.iter().map(|edge| (edge.writer.index(), edge.user)).chain(through_copies).collect();
        uses.dedup();
        Self { order, nodes, users: Grouped::new(function.insts.len(), uses.iter().copied()), edges }
    }

    /// In operand order.
    pub fn reads(&self, inst: Inst) -> &[Edge] {
        let range = &self.nodes[inst].edges;
        &self.edges[range.start as usize..range.end as usize]
    }

    pub fn users(&self, inst: Inst) -> &[Inst] {
        self.users.get(inst.index())
    }

    pub fn block(&self, inst: Inst) -> Block {
        self.nodes[inst].block.unwrap()
    }
}

/// From the entry, then from each block that is still unreached.
fn reverse_postorder(function: &Function) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), EntitySet::new());
    let visit = |block: Block| (block, function.blocks[block].successors.iter().rev());
    for root in function.blocks.keys() {
        let start = order.len();
        let mut stack = Vec::from_iter(seen.insert(root).then(|| visit(root)));
        while let Some((block, successors)) = stack.last_mut() {
            match successors.find(|next| seen.insert(**next)) {
                Some(next) => stack.push(visit(*next)),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order[start..].reverse();
    }
    order
}

/// The instructions in layout order, without the debug ones.
pub(super) fn code(function: &Function) -> impl Iterator<Item = Inst> {
    function.layout().filter(|inst| !function.is(*inst, OpcodeFlags::DEBUG))
}

/// The operands through which values flow. A bundle's header only repeats those of its members.
pub(super) fn flowing(function: &Function, inst: Inst) -> &[Operand] {
    let is_inert = function.is(inst, OpcodeFlags::DEBUG) || &*function.opcode(inst).name == "BUNDLE";
    if is_inert { &[] } else { function.operands(inst) }
}

/// An operand's text, less the number of a stack slot or of metadata.
pub(super) fn literal<'a>(function: &'a Function, operand: &Operand) -> &'a str {
    let text = function.text(operand.text);
    let is_numbered = ["%stack.", "%const.", "%jump-table.", "!"].iter().any(|start| text.starts_with(start));
    if is_numbered { text.trim_end_matches(|digit: char| digit.is_ascii_digit()) } else { text }
}

fn family(opcode: &str) -> &str {
    ["_e32", "_e64", "_sdwa", "_dpp", "_term", "_ec"]
        .iter()
        .find_map(|end| opcode.strip_suffix(end))
        .unwrap_or(opcode)
}

/// The last writer so far of each 32-bit register. That is exact within a block and for
/// SSA values, and elsewhere a guess that two similar functions make alike.
struct Writers<'a> {
    function: &'a Function,
    /// The physical registers come first.
    last: Vec<PackedOption<Inst>>,
    first_slot: SecondaryMap<VReg, u32>,
}

impl<'a> Writers<'a> {
    fn new(function: &'a Function, order: impl Iterator<Item = Inst>) -> Self {
        let (mut first_slot, mut slots) = (SecondaryMap::new(), u32::from(PhysReg::UNITS));
        for (reg, data) in function.vregs.iter() {
            first_slot[reg] = slots;
            slots += dwords(data.lanes).end;
        }
        let mut writers = Self { function, last: vec![None.into(); slots as usize], first_slot };
        // A virtual register that is read before it is written comes round a loop.
        order.for_each(|inst| writers.write(inst));
        writers.last[..PhysReg::UNITS.into()].fill(None.into());
        writers
    }

    fn slots(&self, operand: &Operand) -> Range<usize> {
        match operand.kind {
            OperandKind::Virtual { reg, sub } => {
                let used = dwords(self.function.lanes(reg, sub) & self.function.vregs[reg].lanes);
                (self.first_slot[reg] + used.start) as usize..(self.first_slot[reg] + used.end) as usize
            }
            // Nearly everything reads these two, so they tell nothing apart.
            OperandKind::Physical(reg) if !reg.overlaps(Special::EXEC) && reg != Special::MODE => {
                reg.units().start.into()..reg.units().end.into()
            }
            _ => 0..0,
        }
    }

    fn write(&mut self, inst: Inst) {
        for operand in flowing(self.function, inst).iter().filter(|operand| operand.is_def()) {
            let slots = self.slots(operand);
            self.last[slots].fill(inst.into());
        }
    }

    /// Reports each operand's writers, and returns a key of the physical registers that have none.
    fn read(&self, inst: Inst, mut report: impl FnMut(u32, Inst)) -> u64 {
        let mut inputs = 0;
        for (operand, index) in flowing(self.function, inst).iter().zip(0..) {
            if operand.flags.intersects(OperandFlags::DEF | OperandFlags::UNDEF) {
                continue;
            }
            let slots = self.slots(operand);
            for run in self.last[slots.clone()].chunk_by(|a, b| a == b) {
                match run[0].expand() {
                    Some(writer) => report(index, writer),
                    None if operand.vreg().is_none() => inputs = mix(inputs, slots.start as u64),
                    None => {}
                }
            }
        }
        inputs
    }
}

fn dwords(lanes: LaneMask) -> Range<u32> {
    if lanes.is_empty() {
        0..0
    } else {
        lanes.0.trailing_zeros() / 2..(64 - lanes.0.leading_zeros()).div_ceil(2)
    }
}
