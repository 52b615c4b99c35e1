//! What is counted on each side of a comparison.

use lanescope_analysis::crossings::{self, Cause, Tracer};
use lanescope_analysis::{Reg, Register};
use lanescope_ir::{Inst, OperandKind};
use lanescope_protocol::Tracker;
use lanescope_protocol::compare::{Copies, Crossing, Figures};
use lanescope_target::{Bank, OpcodeFlags};

use crate::Analysis;
use crate::explore::bank;

impl Analysis<'_> {
    pub fn figures(&self) -> Figures {
        let function = self.function;
        let mut figures = Figures { summary: self.summary(Tracker::Upward), ..Figures::default() };
        for inst in function.insts.keys() {
            match &*function.opcode(inst).name {
                "KILL" => figures.kills += 1,
                "BUNDLE" => figures.bundles += 1,
                _ => {
                    figures.instructions +=
                        u32::from(!function.is(inst, OpcodeFlags::META | OpcodeFlags::PHI))
                }
            }
        }
        self.each_crossing(|tracer, crossing, depth| {
            figures.copies.resize(figures.copies.len().max(depth as usize + 1), Copies::default());
            let copies = match tracer.is_transient(&crossing) {
                true => &mut figures.transient_copies,
                false => &mut figures.copies[depth as usize],
            };
            copies.instructions += 1;
            copies.registers += crossing.registers;
        });
        figures
    }

    /// Visits each with its loop depth. A function without any pays for no tracer.
    fn each_crossing(&self, mut visit: impl FnMut(&Tracer<'_>, crossings::Crossing, u32)) {
        let (function, mut tracer) = (self.function, None);
        for (block, data) in function.blocks.iter() {
            for crossing in data.insts.iter().filter_map(|inst| crossings::Crossing::of(function, *inst)) {
                let tracer = tracer
                    .get_or_insert_with(|| Tracer::new(function, self.liveness, &self.ranges().touches));
                visit(tracer, crossing, self.loops.depth(block));
            }
        }
    }

    /// The copies between AGPRs and VGPRs inside loops, each traced to its cause.
    pub fn crossings(&self) -> Vec<Crossing> {
        let mut found = Vec::new();
        let line = |inst: Inst| self.function.insts[inst].line;
        self.each_crossing(|tracer, crossing, loop_depth| {
            if loop_depth == 0 {
                return;
            }
            let transient = tracer.is_transient(&crossing);
            let (cause, culprit) = match transient {
                true => ("no instruction needs it in VGPRs, so later passes can remove it".into(), None),
                false => self.explain_cause(tracer.cause(&crossing), crossing.into),
            };
            found.push(Crossing {
                line: line(crossing.inst),
                loop_depth,
                register: self.result_name(crossing.inst),
                into: bank(crossing.into),
                registers: crossing.registers,
                cause,
                cause_line: culprit.map(line),
                transient,
            });
        });
        found
    }

    fn result_name(&self, inst: Inst) -> String {
        match self.function.operands(inst)[0].kind {
            OperandKind::Virtual { reg, .. } => self.function.vregs[reg].name.to_string(),
            OperandKind::Physical(reg) => reg.to_string(),
            _ => String::new(),
        }
    }

    fn explain_cause(&self, cause: Option<Cause>, into: Bank) -> (String, Option<Inst>) {
        let function = self.function;
        let name = |reg: Reg| self.liveness.registers.name(function, reg);
        let held = |reg: Reg| match self.liveness.registers.get(reg) {
            Register::Virtual(_) => format!("{} has the class {}", name(reg), self.class_name(reg)),
            Register::Physical(_) => format!("the allocator chose {}", name(reg)),
        };
        let (verb, verbs) = if into == Bank::Vgpr { ("read", "reads") } else { ("write", "writes") };
        let opcode = |inst: Inst| &function.opcode(inst).name;
        match cause {
            Some(Cause::Phi(phi)) => {
                let class =
                    function.operands(phi)[0].vreg().map_or("physical", |reg| self.class_name(reg.into()));
                (format!("the PHI of {} has the class {class}", self.result_name(phi)), Some(phi))
            }
            Some(Cause::Demanded(inst, reg)) => (
                format!("{} {verbs} {}, and cannot {verb} an AGPR there", opcode(inst), name(reg)),
                Some(inst),
            ),
            Some(Cause::Class(inst, reg)) => {
                (format!("{}, though {} could {verb} an AGPR", held(reg), opcode(inst)), Some(inst))
            }
            Some(Cause::Carried(inst, reg)) => {
                (format!("{}, and it carries the value round the loop", held(reg)), Some(inst))
            }
            Some(Cause::Loose(reg)) => (format!("{}, and nothing here {verbs} it", held(reg)), None),
            None => ("its cause was not found".into(), None),
        }
    }
}
