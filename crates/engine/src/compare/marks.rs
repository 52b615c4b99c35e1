//! Which operands differ between two paired instructions.

use cranelift_entity::SecondaryMap;
use lanescope_analysis::matching::Matching;
use lanescope_ir::{Arrange, Block, Function, Inst, Operand, OperandKind, Span, VReg};
use lanescope_protocol::compare::Mark;

use super::Alignment;

pub(super) struct Marker<'a> {
    functions: [&'a Function; 2],
    matching: Option<&'a Matching>,
    registers: SecondaryMap<VReg, Option<VReg>>,
    blocks: SecondaryMap<Block, Option<Block>>,
}

impl<'a> Marker<'a> {
    pub fn new(functions: [&'a Function; 2], alignment: &Alignment<'a>) -> Self {
        let (mut registers, mut blocks) = (SecondaryMap::new(), SecondaryMap::new());
        alignment.registers.iter().for_each(|&(was, now)| registers[was] = Some(now));
        alignment.blocks.iter().for_each(|&(was, now)| blocks[was] = Some(now));
        Self { functions, matching: alignment.matching, registers, blocks }
    }

    /// `None` where the two are alike. Marks count from the start of each instruction's text.
    pub fn differences(&self, was: Inst, now: Inst) -> Option<[Vec<Mark>; 2]> {
        let ([before, after], insts) = (self.functions, [was, now]);
        let (old, new) = (before.operands(was), after.operands(now));
        let is_same = |indexes: &(usize, usize)| match self.matching {
            Some(matching) => matching.is_same_operand(self.functions, insts, (*indexes).into()),
            None => self.is_same(&old[indexes.0], &new[indexes.1]),
        };
        let mut spans: [Vec<Span>; 2] = Default::default();
        let in_step = (0..old.len()).zip(0..new.len());
        if old.len() == new.len() {
            spans = in_step
                .filter(|pair| !is_same(pair))
                .map(|(index, _)| (old[index].text, new[index].text))
                .unzip()
                .into();
        } else {
            let start = in_step.take_while(is_same).count();
            let end = (start..old.len()).rev().zip((start..new.len()).rev()).take_while(is_same).count();
            for (spans, operands) in spans.iter_mut().zip([old, new]) {
                spans.extend(operands[start..operands.len() - end].iter().map(|operand| operand.text));
            }
        }
        let modifiers = [before.insts[was].modifiers, after.insts[now].modifiers];
        if before.text(modifiers[0]) != after.text(modifiers[1]) {
            spans.iter_mut().zip(modifiers).for_each(|(spans, span)| spans.push(span));
        }
        let opcode_differs = before.opcode(was).name != after.opcode(now).name;
        if spans.iter().all(Vec::is_empty) && !opcode_differs {
            return None;
        }
        Some([0, 1].map(|side| {
            let (function, inst) = (self.functions[side], insts[side]);
            let (text, name) = (function.insts[inst].text, &*function.opcode(inst).name);
            let opcode = function.text(text).find(name).filter(|_| opcode_differs);
            let opcode = opcode.map(|at| Mark { start: at as u32, end: (at + name.len()) as u32 });
            marks_within(text, &spans[side], opcode)
        }))
    }

    fn is_same(&self, old: &Operand, new: &Operand) -> bool {
        let [before, after] = self.functions;
        let same_text = || before.text(old.text) == after.text(new.text);
        old.flags == new.flags
            && match (old.kind, new.kind) {
                (
                    OperandKind::Virtual { reg: was, sub: old_sub },
                    OperandKind::Virtual { reg: now, sub: new_sub },
                ) => {
                    // A class shows at the definition, and wherever else it is written.
                    let same_class = || before.vregs[was].class == after.vregs[now].class;
                    self.registers[was] == Some(now)
                        && old_sub == new_sub
                        && (!old.is_def() || same_class())
                        && same_text()
                }
                (OperandKind::Block(was), OperandKind::Block(now)) => self.blocks[was] == Some(now),
                (OperandKind::Physical(was), OperandKind::Physical(now)) => was == now,
                _ => same_text(),
            }
    }
}

/// In order and without overlap. An operand that the text only implies has no mark.
fn marks_within(text: Span, operands: &[Span], opcode: Option<Mark>) -> Vec<Mark> {
    let written =
        operands.iter().filter(|span| !span.is_empty() && text.start <= span.start && span.end <= text.end);
    let mut marks: Vec<Mark> = written
        .map(|span| Mark { start: span.start - text.start, end: span.end - text.start })
        .chain(opcode)
        .collect();
    marks.arrange_by_key(|mark| mark.start);
    marks.dedup_by(|later, earlier| later.start < earlier.end);
    marks
}
