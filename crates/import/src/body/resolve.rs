//! What only the whole body can tell: the blocks that operands name, the edges between them, and
//! the registers that cannot be counted.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::{Block, Form, Function, Inst, OperandFlags, OperandKind, Span, VReg};
use lanescope_target::OpcodeFlags;

use super::{BodyReader, before_comment};
use crate::diagnostic::{Diagnostics, Severity};
use crate::lines::Line;
use crate::registers::Uncounted;
use crate::shape;

impl<'a> BodyReader<'a> {
    /// Resolves block operands, and checks what only the whole body can tell about registers.
    pub(super) fn check_operands(
        &mut self,
        mut uncounted: SecondaryMap<VReg, Option<Uncounted>>,
        diagnostics: &mut Diagnostics,
    ) {
        let mut bankless_reported = false;
        for inst in self.function.insts.keys() {
            for index in self.function.insts[inst].operands.clone() {
                let operand = self.function.operand_pool[index as usize];
                match operand.kind {
                    OperandKind::Block(number) => {
                        let (line, at) = self.locate(inst, operand.text);
                        let block = self.block_numbered(number.as_u32(), line, at, diagnostics);
                        self.function.operand_pool[index as usize].kind =
                            block.map_or(OperandKind::Other, OperandKind::Block);
                    }
                    OperandKind::Virtual { reg, sub } if self.function.vregs[reg].bank.is_some() => {
                        let data = &self.function.vregs[reg];
                        if let Some(sub) = sub.filter(|sub| !data.lanes.contains(sub.lanes())) {
                            let cause = format!(
                                "{} is too small to have a {}; the operand is left out",
                                data.name,
                                sub.name()
                            );
                            let (line, at) = self.locate(inst, operand.text);
                            self.reject(line, at, cause, diagnostics);
                            self.function.operand_pool[index as usize].kind = OperandKind::Other;
                        }
                    }
                    OperandKind::Virtual { reg, sub } => {
                        let lanes = self.function.lanes(reg, sub);
                        self.function.vregs[reg].lanes |= lanes;
                        let costs = operand.is_def() || operand.reads_value();
                        let debug = operand.flags.contains(OperandFlags::DEBUG)
                            || self.function.is(inst, OpcodeFlags::DEBUG);
                        let why = uncounted[reg].take_if(|_| costs && !debug);
                        if let Some(why) = why.filter(|&why| why != Uncounted::Bankless || !bankless_reported)
                        {
                            bankless_reported |= why == Uncounted::Bankless;
                            self.report_uncounted(inst, operand.text, reg, why, diagnostics);
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    fn report_uncounted(
        &mut self,
        inst: Inst,
        operand: Span,
        reg: VReg,
        why: Uncounted,
        diagnostics: &mut Diagnostics,
    ) {
        let name = &self.function.vregs[reg].name;
        let message = match why {
            Uncounted::Classless => {
                format!("{name} has no class anywhere, so it is not counted; write it as {name}:vgpr_32")
            }
            Uncounted::Unsized => {
                format!("{name} has no type that fits a register tuple, so it is not counted")
            }
            Uncounted::Bankless => {
                "registers without a bank are not counted; take the MIR after regbankselect".into()
            }
        };
        let (line, at) = self.locate(inst, operand);
        self.function.approximate = true;
        diagnostics.at(Severity::Warning, line, at, message);
    }

    fn locate(&self, inst: Inst, part: Span) -> (Line<'a>, &'a str) {
        (Line::around(self.source, part.start, self.function.insts[inst].line), &self.source[part.range()])
    }

    fn block_numbered(
        &mut self,
        number: u32,
        line: Line<'a>,
        at: &'a str,
        diagnostics: &mut Diagnostics,
    ) -> Option<Block> {
        let block = self.by_number.get(&number).copied();
        let unlabelled_entry =
            self.function.blocks.values().next().is_some_and(|entry| entry.label.is_empty());
        match block {
            Some(_) => {}
            None if number == 0 && unlabelled_entry => return Some(Block::new(0)),
            None if self.function.form == Form::Fragment => {
                self.function.approximate = true;
                let message =
                    format!("bb.{number} is outside this fragment, so what it reads is not counted");
                diagnostics.at(Severity::Warning, line, at, message);
            }
            None => self.reject(line, at, format!("there is no block bb.{number}"), diagnostics),
        }
        block
    }

    pub(super) fn link_blocks(&mut self, diagnostics: &mut Diagnostics) {
        // A dump lists every edge, so a block without the line has none.
        let mut listed = SecondaryMap::with_default(matches!(self.function.form, Form::Dump { .. }));
        for (block, line, list) in std::mem::take(&mut self.successor_lines) {
            listed[block] = true;
            for entry in
                before_comment(list).split(',').map(str::trim_ascii).filter(|entry| !entry.is_empty())
            {
                match entry.strip_prefix('%').and_then(shape::block_label) {
                    Some((number, _)) => {
                        let successor = self.block_numbered(number, line, entry, diagnostics);
                        self.function.blocks[block].successors.extend(successor);
                    }
                    None => {
                        let number = shape::block_label(entry).map_or(1, |(number, _)| number);
                        self.reject(
                            line,
                            entry,
                            format!("expected a block such as `%bb.{number}`"),
                            diagnostics,
                        );
                    }
                }
            }
        }
        for block in self.function.blocks.keys().filter(|block| !listed[*block]) {
            self.function.blocks[block].successors = implied_successors(&self.function, block);
        }
    }
}

/// The blocks that its instructions name, then the next block unless control cannot reach it.
fn implied_successors(function: &Function, block: Block) -> Vec<Block> {
    let insts = &function.blocks[block].insts;
    let operands = insts
        .iter()
        .filter(|inst| !function.is(**inst, OpcodeFlags::PHI))
        .flat_map(|inst| function.operands(*inst));
    let named = operands.filter_map(|operand| match operand.kind {
        OperandKind::Block(target) => Some(target),
        _ => None,
    });
    let last = function.bundles(block).rfind(|bundle| !function.is(bundle[0], OpcodeFlags::DEBUG));
    let falls_through = !last.unwrap_or_default().iter().any(|inst| function.is(*inst, OpcodeFlags::BARRIER));
    let next =
        Some(Block::new(block.index() + 1)).filter(|next| falls_through && function.blocks.is_valid(*next));
    let mut seen = rustc_hash::FxHashSet::default();
    named.chain(next).filter(|successor| seen.insert(*successor)).collect()
}
