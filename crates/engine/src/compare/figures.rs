//! What is counted on each side of a comparison.

use lanescope_analysis::copies::{self, Cause, Tracer};
use lanescope_protocol::Tracker;
use lanescope_protocol::compare::{Copies, Crossing, Figures};

use crate::Analysis;
use crate::copies::Naming;
use crate::explore::bank;

impl Analysis<'_> {
    pub fn figures(&self) -> Figures {
        let function = self.function;
        let named = |name: &str| {
            function.layout().filter(|inst| &*function.opcode(*inst).name == name).count() as u32
        };
        let summary = self.summary(Tracker::Upward);
        let instructions = summary.instruction_count;
        let mut figures = Figures {
            summary,
            instructions,
            kills: named("KILL"),
            bundles: named("BUNDLE"),
            ..Figures::default()
        };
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
    fn each_crossing(&self, mut visit: impl FnMut(&Tracer<'_>, copies::Crossing, u32)) {
        let (function, mut tracer) = (self.function, None);
        for (block, data) in function.blocks.iter() {
            for crossing in data.insts.iter().filter_map(|inst| copies::Crossing::of(function, *inst)) {
                let tracer = tracer.get_or_insert_with(|| self.tracer());
                visit(tracer, crossing, self.loops.depth(block));
            }
        }
    }

    /// The copies between AGPRs and VGPRs inside loops, each traced to its cause.
    pub fn crossings(&self) -> Vec<Crossing> {
        let mut found = Vec::new();
        let line = |inst| self.function.insts[inst].line;
        self.each_crossing(|tracer, crossing, loop_depth| {
            if loop_depth == 0 {
                return;
            }
            let transient = tracer.is_transient(&crossing);
            let cause = tracer.cause(&crossing).filter(|_| !transient);
            let words = match transient {
                true => "no instruction needs it in VGPRs, so later passes can remove it".into(),
                false => self.describe_cause(cause, Some(crossing.into), Naming::Register),
            };
            found.push(Crossing {
                line: line(crossing.inst),
                loop_depth,
                register: self.result_name(crossing.inst),
                into: bank(crossing.into),
                registers: crossing.registers,
                cause: words,
                cause_line: cause.and_then(Cause::culprit).map(line),
                transient,
            });
        });
        found
    }
}
