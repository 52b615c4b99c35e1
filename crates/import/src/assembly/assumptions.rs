//! Adds the implicit operands that assembly leaves unsaid: what calls and returns pass, which
//! array an indexed move reads, and which old values outlive a write under a narrowed exec mask.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::{Function, Inst, Operand, OperandFlags, OperandKind, Span};
use lanescope_target::{OpcodeFlags, PhysReg, RegFile};
use rustc_hash::FxHashMap;

use super::builder::Built;
use super::flow::{self, LaneLiveness, Node, registers, until_settled};
use super::masks::Masks;
use super::register_set::RegisterSet;

/// Arguments and results travel in v0 to v31, and in s0 to s29.
const PASSED_VGPRS: u32 = 32;
const PASSED_SGPRS: u32 = 30;
/// It carries the work-item ids, however few arguments there are.
const WORK_ITEM_VGPR: u32 = 31;
const LONGEST_ARRAY: u32 = 32;
/// The hardware starts a kernel with at most these.
const KERNEL_VGPRS: u32 = 3;
const KERNEL_SGPRS: u32 = 37;

/// What a function does with the registers that carry arguments and results.
#[derive(Clone, Copy)]
pub(super) struct Convention {
    reads: RegisterSet,
    writes: RegisterSet,
}

/// `callees` holds the functions that came before this one.
pub(super) fn complete(
    built: &mut Built,
    is_kernel: bool,
    callees: &FxHashMap<&str, Convention>,
) -> Convention {
    let function = &mut built.function;
    let results = RegisterSet::range(RegFile::Vgpr, 0, PASSED_VGPRS);
    let arguments = results | RegisterSet::range(RegFile::Sgpr, 0, PASSED_SGPRS);
    for &inst in &built.indexed_writes {
        add(function, inst, registers(function, inst, true).take(1).collect(), false);
    }
    let mut nodes = flow::nodes(function);
    let masks = Masks::new(function, &mut nodes);

    let unknown = Convention { reads: RegisterSet::default(), writes: results };
    let calls = function.insts.keys().filter(|inst| function.is(*inst, OpcodeFlags::CALL));
    let convention =
        |inst| function.callee(inst).and_then(|name| callees.get(name)).copied().unwrap_or(unknown);
    let calls: FxHashMap<Inst, Convention> = calls.map(|inst| (inst, convention(inst))).collect();
    calls.iter().for_each(|(inst, callee)| add(function, *inst, callee.reads, false));
    let exits = exits(function, &nodes, built.is_whole, !calls.is_empty());
    if !calls.is_empty() || !built.indexed_reads.is_empty() || !exits.is_empty() {
        pass_unread_values(
            function,
            &nodes,
            &Takers { calls: &calls, exits, indexed_reads: &built.indexed_reads, arguments },
        );
    }

    let liveness = LaneLiveness::new(function, &nodes, |_| RegisterSet::default());
    keep_parked_values(function, &nodes, &masks, &liveness);
    let mut inputs = liveness.live_in[0];
    if is_kernel {
        let filled = RegisterSet::range(RegFile::Vgpr, 0, KERNEL_VGPRS)
            | RegisterSet::range(RegFile::Sgpr, 0, KERNEL_SGPRS);
        inputs = inputs & filled;
    }
    function.header.tracks_liveness = true;
    function.blocks[lanescope_ir::Block::new(0)].live_ins = inputs.iter().collect();

    let mut writes = calls.values().fold(RegisterSet::default(), |writes, callee| writes | callee.writes);
    if !is_kernel {
        writes |= function.insts.keys().flat_map(|inst| registers(function, inst, true)).collect();
    }
    Convention { reads: inputs & arguments, writes: writes & results }
}

/// Appends implicit operands. The instruction's old ones stay in the pool, unused.
fn add(function: &mut Function, inst: Inst, set: RegisterSet, written: bool) {
    if set.is_empty() {
        return;
    }
    let (data, pool) = (&mut function.insts[inst], &mut function.operand_pool);
    let start = pool.len() as u32;
    pool.extend_from_within(data.operands.start as usize..data.operands.end as usize);
    let flags = OperandFlags::IMPLICIT | if written { OperandFlags::DEF } else { OperandFlags::empty() };
    let text = Span { start: data.text.start, end: data.text.start };
    pool.extend(set.iter().map(|reg| Operand { kind: OperandKind::Physical(reg), flags, text }));
    data.operands = start..pool.len() as u32;
}

/// The instructions that may read more than they name.
struct Takers<'a> {
    calls: &'a FxHashMap<Inst, Convention>,
    /// Each instruction that hands results back, with the registers that could hold them.
    exits: FxHashMap<Inst, RegisterSet>,
    indexed_reads: &'a [Inst],
    arguments: RegisterSet,
}

fn exits(
    function: &Function,
    nodes: &[Node],
    is_whole: bool,
    has_calls: bool,
) -> FxHashMap<Inst, RegisterSet> {
    // Work-item ids kept ready for a call are not a result.
    let returned =
        RegisterSet::range(RegFile::Vgpr, 0, if has_calls { WORK_ITEM_VGPR } else { PASSED_VGPRS });
    let to_epilogue =
        RegisterSet::range(RegFile::Vgpr, 0, u32::MAX) | RegisterSet::range(RegFile::Sgpr, 0, u32::MAX);
    let lasts = nodes.iter().filter(|node| node.successors.is_empty()).map(Node::last);
    let ends_wave = |inst: &Inst| {
        ["s_endpgm", "s_trap", "s_sethalt"].iter().any(|end| function.opcode(*inst).name.starts_with(end))
    };
    let exit = |inst| match function.is(inst, OpcodeFlags::RETURN) {
        true => Some((inst, returned)),
        false => is_whole.then_some((inst, to_epilogue)),
    };
    lasts.filter(|inst| !ends_wave(inst)).filter_map(exit).collect()
}

/// A compiler writes nothing in vain. So a value that no instruction reads is meant for the call,
/// return or indexed move that it reaches; and a register that is read after a call came from it.
fn pass_unread_values(function: &mut Function, nodes: &[Node], takers: &Takers<'_>) {
    let Takers { calls, exits, indexed_reads, arguments } = takers;
    let clobbers = |inst| calls[&inst].writes;
    let liveness = LaneLiveness::new(function, nodes, clobbers);
    let mut unread: SecondaryMap<Inst, Option<PhysReg>> = SecondaryMap::new();
    let mut returned = Vec::new();
    for node in 0..nodes.len() {
        liveness.walk_up(function, node, clobbers, |inst, live| {
            // A carry-out that is not wanted has to go somewhere, so only the first result counts.
            let result =
                registers(function, inst, true).next().filter(|_| !function.is(inst, OpcodeFlags::META));
            let is_restored = |reg| liveness.live_in[0].overlaps(reg) && reloads(function, inst);
            unread[inst] = result.filter(|reg| !live.overlaps(*reg) && !is_restored(*reg));
            returned.extend(calls.get(&inst).map(|callee| (inst, *live & callee.writes)));
        });
    }

    let successors: Vec<Vec<usize>> = nodes.iter().map(|node| node.successors.clone()).collect();
    let mut arriving = vec![RegisterSet::default(); nodes.len()];
    let mut passed: FxHashMap<Inst, RegisterSet> = FxHashMap::default();
    until_settled(&successors, (0..nodes.len()).rev().collect(), |node| {
        let mut waiting = arriving[node];
        for inst in nodes[node].insts() {
            if indexed_reads.binary_search(&inst).is_ok() {
                passed.insert(inst, array_read_by(function, inst, waiting));
            } else if calls.contains_key(&inst) {
                passed.insert(inst, with_lower_vgprs(waiting & *arguments, WORK_ITEM_VGPR));
                waiting = waiting - *arguments;
            } else if let Some(results) = exits.get(&inst) {
                passed.insert(inst, with_lower_vgprs(waiting & *results, u32::MAX));
            }
            registers(function, inst, true).for_each(|reg| waiting.remove(reg));
            unread[inst].into_iter().for_each(|reg| waiting.insert(reg));
        }
        let grow = |changed, next: &usize| {
            let grown = arriving[*next] | waiting;
            (std::mem::replace(&mut arriving[*next], grown) != grown) | changed
        };
        successors[node].iter().fold(false, grow)
    });
    passed.into_iter().for_each(|(inst, set)| add(function, inst, set, false));
    returned.into_iter().for_each(|(inst, set)| add(function, inst, set, true));
}

/// Whether it loads from a fixed place on the stack, as the restoring of a saved register does.
fn reloads(function: &Function, inst: Inst) -> bool {
    function.is(inst, OpcodeFlags::SCRATCH | OpcodeFlags::BUFFER)
        && function.text(function.insts[inst].text).contains(" off,")
}

/// Values are passed from v0 up without gaps, so the highest below `end` brings in those under it.
fn with_lower_vgprs(set: RegisterSet, end: u32) -> RegisterSet {
    let highest = (set & RegisterSet::range(RegFile::Vgpr, 0, end)).iter().last();
    set | RegisterSet::range(RegFile::Vgpr, 0, highest.map_or(0, PhysReg::end))
}

/// From the register that an indexed move names to the last unread one that it could reach.
fn array_read_by(function: &Function, inst: Inst, waiting: RegisterSet) -> RegisterSet {
    let Some(base) = registers(function, inst, false).find(|reg| reg.file().bank().is_some()) else {
        return RegisterSet::default();
    };
    let up_to = |end| RegisterSet::range(base.file(), base.index(), end);
    up_to((waiting & up_to(base.index() + LONGEST_ARRAY)).iter().last().map_or(0, PhysReg::end))
}

/// A write leaves the lanes that are switched off as they were, so it reads a register that they
/// still need. Where no lane's value arrives along an edge, an implicit def starts the register's
/// life there, lest whatever it held before seem live.
fn keep_parked_values(function: &mut Function, nodes: &[Node], masks: &Masks, liveness: &LaneLiveness<'_>) {
    let parked = masks.parked(nodes, liveness);
    for (index, node) in nodes.iter().enumerate() {
        for inst in node.insts().filter(|_| !parked[index].is_empty()) {
            let written: RegisterSet = registers(function, inst, true).collect();
            add(function, inst, written & parked[index], false);
        }
        let held = liveness.live_out(index) | parked[index];
        let needed =
            node.successors.iter().fold(held, |set, next| set | liveness.live_in[*next] | parked[*next]);
        add(function, node.last(), (needed - held).vectors(), true);
    }
}
