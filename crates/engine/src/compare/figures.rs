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
        for (crossing, depth) in self.all_crossings() {
            figures.copies.resize(figures.copies.len().max(depth as usize + 1), Copies::default());
            let copies = &mut figures.copies[depth as usize];
            *copies = Copies {
                instructions: copies.instructions + 1,
                registers: copies.registers + crossing.registers,
            };
        }
        figures
    }

    /// Each with its loop depth.
    fn all_crossings(&self) -> impl Iterator<Item = (crossings::Crossing, u32)> {
        self.function.blocks.iter().flat_map(move |(block, data)| {
            let depth = self.loops.depth(block);
            data.insts
                .iter()
                .filter_map(move |inst| Some((crossings::Crossing::of(self.function, *inst)?, depth)))
        })
    }

    /// The copies between AGPRs and VGPRs inside loops, each traced to its cause.
    pub fn crossings(&self) -> Vec<Crossing> {
        let function = self.function;
        let mut tracer = None;
        let in_loops = self.all_crossings().filter(|(_, depth)| *depth > 0).map(|(crossing, loop_depth)| {
            let tracer =
                tracer.get_or_insert_with(|| Tracer::new(function, self.liveness, &self.ranges().touches));
            let (cause, culprit) = self.explain_cause(tracer.cause(&crossing), crossing.into);
            Crossing {
                line: function.insts[crossing.inst].line,
                loop_depth,
                register: self.result_name(crossing.inst),
                into: bank(crossing.into),
                registers: crossing.registers,
                cause,
                cause_line: culprit.map(|inst| function.insts[inst].line),
            }
        });
        in_loops.collect()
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
