//! Compares paired instructions, with the names of their registers set aside.

use lanescope_ir::{Function, Inst, Operand, OperandFlags, OperandKind, VReg};

use super::graph::literal;
use super::{Matching, Pairs};

/// Registers are paired by the instructions that write them, and failing that by those that read them.
pub(super) fn pair_registers(functions: [&Function; 2], insts: &Pairs<Inst>) -> Pairs<VReg> {
    let mut registers = Pairs::default();
    for defs in [true, false] {
        registers.elect(insts.iter().flat_map(|pair| {
            let [old, new] = [0, 1].map(|side| {
                let operands = functions[side].operands(pair[side]).iter();
                operands.filter(move |operand| operand.is_def() == defs).filter_map(Operand::vreg)
            });
            old.zip(new).map(<[VReg; 2]>::from)
        }));
    }
    registers
}

impl Matching {
    /// Whether a paired instruction of the new function differs in more than names and liveness flags.
    pub fn is_changed(&self, functions: [&Function; 2], new: Inst) -> bool {
        let Some(old) = self.insts.to_old(new) else { return true };
        let pair = [old, new];
        let [before, after] = [0, 1].map(|side| {
            let (function, inst) = (functions[side], pair[side]);
            (
                &function.opcode(inst).name,
                function.text(function.insts[inst].modifiers),
                function.operands(inst).len(),
            )
        });
        before != after || !(0..after.2).all(|index| self.is_same_operand(functions, pair, [index; 2]))
    }

    /// Whether an operand of an old instruction means what one of a new instruction does.
    pub fn is_same_operand(&self, functions: [&Function; 2], pair: [Inst; 2], indexes: [usize; 2]) -> bool {
        let meaning = OperandFlags::DEF | OperandFlags::IMPLICIT | OperandFlags::EARLY_CLOBBER;
        let [old, new] = [0, 1].map(|side| &functions[side].operands(pair[side])[indexes[side]]);
        let same_writers = || {
            let [old, new] = [0, 1].map(|side| {
                let reads = self.graphs[side].reads(pair[side]);
                let first = reads.partition_point(|edge| (edge.operand as usize) < indexes[side]);
                reads[first..]
                    .iter()
                    .take_while(move |edge| edge.operand as usize == indexes[side])
                    .map(|edge| edge.writer)
            });
            old.map(|writer| self.insts.to_new(writer)).eq(new.map(Some))
        };
        old.flags & meaning == new.flags & meaning
            && match (old.kind, new.kind) {
                (
                    OperandKind::Virtual { reg: a, sub: a_sub },
                    OperandKind::Virtual { reg: b, sub: b_sub },
                ) => {
                    // A class shows on every mention in a dump, but its change is the definition's.
                    let same = if new.is_def() {
                        functions[0].vregs[a].class == functions[1].vregs[b].class
                    } else {
                        self.vregs.to_new(a) == Some(b) || same_writers()
                    };
                    a_sub == b_sub && same
                }
                (OperandKind::Physical(a), OperandKind::Physical(b)) => {
                    let alike = a.file().bank().is_some() && (a.file(), a.count()) == (b.file(), b.count());
                    a == b || (alike && same_writers())
                }
                (OperandKind::Block(a), OperandKind::Block(b)) => self.blocks.to_new(a) == Some(b),
                (OperandKind::Other, OperandKind::Other) => {
                    literal(functions[0], old) == literal(functions[1], new)
                }
                _ => false,
            }
    }
}
