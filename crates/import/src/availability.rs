//! Warns of instructions that a function's processor does not have, which suggest that it is the wrong one.

use lanescope_ir::Function;
use lanescope_target::Processor;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostics, Severity, quoted};
use crate::lines::Line;

/// Reports the first use of each opcode or mnemonic that `lacks` finds.
pub(crate) fn warn_of_lacked(
    functions: &[Function],
    lacks: fn(Processor, &str) -> bool,
    diagnostics: &mut Diagnostics,
) {
    let mut asked = FxHashSet::default();
    for function in functions {
        let Some(processor) = function.target().map(|target| target.processor) else { continue };
        for (opcode, data) in function.opcodes.iter().filter(|(_, data)| data.facts.listed) {
            if !asked.insert((processor.name(), &*data.name)) || !lacks(processor, &data.name) {
                continue;
            }
            let Some(inst) = function.insts.values().find(|inst| inst.opcode == opcode) else { continue };
            let line = Line::around(&function.source, inst.text.start, inst.line);
            let at = line.text.matches(&*data.name).next().unwrap_or(line.text);
            let message =
                format!("{} has no {}; is it the right processor?", processor.name(), quoted(&data.name));
            diagnostics.at(Severity::Warning, line, at, message);
        }
    }
}
