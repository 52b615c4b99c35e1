//! Copies inside loops, and why each is there.

use std::cmp::Reverse;

use lanescope_analysis::copies::{self, Cause, LoopCopy, Tracer};
use lanescope_analysis::{Reg, Register};
use lanescope_ir::{Arrange, Inst, OperandKind};
use lanescope_protocol::explore::LoopCopies;
use lanescope_target::{Bank, OpcodeFlags};
use rustc_hash::FxHashMap;

use crate::Analysis;

/// Whether a cause names the register that it is about. One for many copies cannot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    Register,
    Anonymous,
}

impl<'a> Analysis<'a> {
    pub(crate) fn tracer(&self) -> Tracer<'a> {
        let (liveness, touches) = self.touches();
        Tracer::new(self.function, liveness, touches, &self.demand().spills)
    }

    pub(crate) fn loop_copies(&self) -> &'a [LoopCopies] {
        self.later.loop_copies.get_or_init(|| self.find_loop_copies())
    }

    fn find_loop_copies(&self) -> Vec<LoopCopies> {
        let Self { function, loops, .. } = *self;
        let mut groups: Vec<LoopCopies> = Vec::new();
        let mut positions = FxHashMap::default();
        for LoopCopy { inst, header, registers, cause, into } in
            copies::in_loops(function, loops, || self.tracer())
        {
            let words = self.describe_cause(cause, into, Naming::Anonymous);
            let position = *positions.entry((header, into.is_some(), words.clone())).or_insert(groups.len());
            if position == groups.len() {
                groups.push(LoopCopies {
                    cross_banks: into.is_some(),
                    registers: 0,
                    loop_line: function.blocks[header].line,
                    loop_depth: loops.depth(header),
                    cause: words,
                    cause_line: cause.and_then(Cause::culprit).map(|culprit| function.insts[culprit].line),
                    lines: Vec::new(),
                });
            }
            groups[position].registers += registers;
            groups[position].lines.push(function.insts[inst].line);
        }
        groups.arrange_by_key(|group| Reverse((group.loop_depth, group.registers)));
        groups
    }

    pub(crate) fn result_name(&self, inst: Inst) -> String {
        match self.function.operands(inst)[0].kind {
            OperandKind::Virtual { reg, .. } => self.function.vregs[reg].name.to_string(),
            OperandKind::Physical(reg) => self.function.spell(reg),
            _ => String::new(),
        }
    }

    /// `into` is the bank that a crossing writes; a plain copy has none.
    pub(crate) fn describe_cause(&self, cause: Option<Cause>, into: Option<Bank>, naming: Naming) -> String {
        let (function, registers) = (self.function, &self.liveness.registers);
        let name = |reg: Reg| match registers.get(reg) {
            _ if naming == Naming::Anonymous => "the value".into(),
            Register::Virtual(_) => registers.name(function, reg),
            Register::Physical(reg) => function.spell(reg),
        };
        let class = |reg| function.vregs[reg].class.map_or("generic", |class| class.name());
        let held = |reg: Reg| match registers.get(reg) {
            Register::Virtual(own) => format!("{} has the class {}", name(reg), class(own)),
            Register::Physical(_) if naming == Naming::Anonymous => "the allocator chose VGPRs".into(),
            Register::Physical(_) => format!("the allocator chose {}", name(reg)),
        };
        let (verb, verbs) = if into == Some(Bank::Agpr) { ("write", "writes") } else { ("read", "reads") };
        let opcode = |inst: Inst| &function.opcode(inst).name;
        let Some(cause) = cause else { return "its cause was not found".into() };
        match cause {
            Cause::Phi(phi) => {
                let subject = if naming == Naming::Anonymous {
                    "a PHI".into()
                } else {
                    format!("the PHI of {}", self.result_name(phi))
                };
                format!(
                    "{subject} has the class {}",
                    function.operands(phi)[0].vreg().map_or("physical", class)
                )
            }
            Cause::Demanded(inst, reg) => {
                format!("{} {verbs} {}, and cannot {verb} an AGPR there", opcode(inst), name(reg))
            }
            Cause::Class(inst, reg) => format!("{}, though {} could {verb} an AGPR", held(reg), opcode(inst)),
            Cause::Carried(..) if into.is_none() => {
                "the next trip wants the new value where the old one was still in use".into()
            }
            Cause::Carried(_, reg) => format!("{}, and it carries the value round the loop", held(reg)),
            Cause::Loose(_) if into.is_none() => "nothing here reads the result".into(),
            Cause::Loose(reg) => format!("{}, and nothing here {verbs} it", held(reg)),
            Cause::Parked if function.has_any(OpcodeFlags::CALL) => {
                "values wait in AGPRs, where the VGPRs are full or a call would overwrite them".into()
            }
            Cause::Parked => "the VGPRs are full, so values wait in AGPRs".into(),
            Cause::RoundTrip(Some(matrix)) => {
                format!(
                    "{} writes its result elsewhere than over its addend, so that goes out to VGPRs and back",
                    opcode(matrix)
                )
            }
            Cause::RoundTrip(None) => {
                "values pass through VGPRs on their way from one AGPR to another".into()
            }
            Cause::Tuple(inst) => format!("{} wants its operand in consecutive registers", opcode(inst)),
            Cause::Overwritten(inst) => {
                format!("{} overwrites its operand, so it is given a copy", opcode(inst))
            }
            Cause::Passed(_) => "a call or return takes the value in a fixed register".into(),
            Cause::Scalar(inst) => {
                format!("the value is in an SGPR, and {} takes it in a vector register", opcode(inst))
            }
            Cause::Merged(_) => "paths meet further on, and must have the value in the same register".into(),
            Cause::Split(_) => "the source and the result were given different registers".into(),
        }
    }
}
