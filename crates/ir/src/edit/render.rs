//! The text of one instruction of an edit.

use std::fmt::Write;

use cranelift_entity::EntityRef;

use super::Edit;
use crate::{Inst, Operand, OperandFlags, OperandKind, VReg};

/// In the order that llc prints them, after `implicit` or `def`.
const FLAG_WORDS: [(OperandFlags, &str); 7] = [
    (OperandFlags::INTERNAL, "internal "),
    (OperandFlags::DEAD, "dead "),
    (OperandFlags::KILLED, "killed "),
    (OperandFlags::UNDEF, "undef "),
    (OperandFlags::EARLY_CLOBBER, "early-clobber "),
    (OperandFlags::RENAMABLE, "renamable "),
    (OperandFlags::DEBUG, "debug-use "),
];

impl Edit<'_> {
    /// Whether an original instruction's text differs now.
    pub(super) fn is_rewritten(&self, inst: Inst) -> bool {
        self.touched.as_ref().is_none_or(|touched| touched.contains(inst))
            && (0..self.operands(inst).len()).any(|index| self.differs(inst, index))
    }

    pub(super) fn class_changed(&self, reg: VReg) -> bool {
        self.original.vregs.get(reg).is_some_and(|was| was.class != self.vregs[reg].class)
    }

    fn differs(&self, inst: Inst, index: usize) -> bool {
        let (now, was) = (&self.operands(inst)[index], &self.original.operands(inst)[index]);
        now.kind != was.kind
            || now.flags != was.flags
            || self.spelled.contains(&(inst, index))
            || now.vreg().is_some_and(|reg| self.class_changed(reg) && self.text(was.text).contains(':'))
    }

    pub(super) fn write_inst(&self, out: &mut String, inst: Inst) {
        if self.is_new(inst) { self.write_new(out, inst) } else { self.write_original(out, inst) }
    }

    /// Keeps every byte outside the operands that changed.
    fn write_original(&self, out: &mut String, inst: Inst) {
        let data = &self.insts[inst];
        let mut done = data.text.start as usize;
        for (index, (now, was)) in self.operands(inst).iter().zip(self.original.operands(inst)).enumerate() {
            if !self.differs(inst, index) {
                continue;
            }
            let written = self.text(was.text);
            out.push_str(&self.source[done..was.text.start as usize]);
            let with_class = written.contains(':')
                || (now.is_def() && now.kind != was.kind)
                || self.spelled.contains(&(inst, index));
            self.write_register(out, now, index < data.results.into(), with_class);
            // A tie or a GlobalISel type.
            out.push_str(written.find('(').map_or("", |at| &written[at..]));
            done = was.text.end as usize;
        }
        out.push_str(&self.source[done..data.text.end as usize]);
    }

    fn write_new(&self, out: &mut String, inst: Inst) {
        let (results, arguments) = self.operands(inst).split_at(self.insts[inst].results.into());
        for (index, result) in results.iter().enumerate() {
            self.write_register(out, result, true, true);
            out.push_str(if index + 1 == results.len() { " = " } else { ", " });
        }
        let modifiers = &self.extras[inst.index() - self.original.insts.len()].modifiers;
        out.extend([
            modifiers.as_str(),
            if modifiers.is_empty() { "" } else { " " },
            &self.opcode(inst).name,
        ]);
        for (index, argument) in arguments.iter().enumerate() {
            out.push_str(if index == 0 { " " } else { ", " });
            match argument.kind {
                OperandKind::Block(_) | OperandKind::Other => out.push_str(self.text(argument.text)),
                _ => self.write_register(out, argument, false, argument.is_def()),
            }
        }
        let trailer = self.trailer(inst);
        if !trailer.is_empty() {
            out.push_str(if arguments.is_empty() || trailer.starts_with("::") { " " } else { ", " });
            out.push_str(trailer);
        }
    }

    fn write_register(&self, out: &mut String, operand: &Operand, is_result: bool, with_class: bool) {
        out.push_str(match (operand.flags.contains(OperandFlags::IMPLICIT), operand.is_def()) {
            (true, true) => "implicit-def ",
            (true, false) => "implicit ",
            (false, true) if !is_result => "def ",
            (false, _) => "",
        });
        out.extend(
            FLAG_WORDS.iter().filter(|(flag, _)| operand.flags.contains(*flag)).map(|(_, word)| *word),
        );
        // Writing to a string cannot fail.
        match operand.kind {
            OperandKind::Virtual { reg, sub } => {
                let data = &self.vregs[reg];
                let _ = write!(out, "{}", data.name);
                out.extend(sub.iter().flat_map(|sub| [".", sub.name()]));
                match data.class {
                    Some(class) if with_class => out.extend([":", class.name()]),
                    None if with_class => out.push_str(written_bank(self.text(operand.text))),
                    _ => {}
                }
            }
            OperandKind::Physical(reg) => match self.physical_name(operand) {
                Some(name) => out.push_str(name),
                None => _ = write!(out, "{reg}"),
            },
            OperandKind::Block(_) | OperandKind::Other => out.push_str("$noreg"),
        }
    }
}

/// The `:vgpr` of a GlobalISel operand such as `%0:vgpr(s32)`.
fn written_bank(operand: &str) -> &str {
    let name = operand.split('(').next().unwrap_or(operand);
    name.find(':').map_or("", |colon| &name[colon..])
}
