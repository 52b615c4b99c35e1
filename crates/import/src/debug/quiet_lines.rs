//! The lines among a function's instructions that only carry debug information.

use lanescope_ir::{Form, Function};
use lanescope_target::OpcodeFlags;

const IN_ASSEMBLY: [&str; 7] = [".loc\t", ".loc ", ".Ltmp", ";DEBUG_", ".file", ".cfi_", ".Lfunc_begin"];

/// The first and last line of each run, in order.
pub fn quiet_lines(function: &Function) -> Vec<[u32; 2]> {
    let mut runs: Vec<[u32; 2]> = Vec::new();
    let mut add = |line: u32| match runs.last_mut() {
        Some([_, last]) if *last + 1 == line => *last = line,
        _ => runs.push([line; 2]),
    };
    if function.form != Form::Assembly {
        let notes = function.layout().filter(|inst| function.is(*inst, OpcodeFlags::DEBUG));
        notes.for_each(|inst| add(function.insts[inst].line));
        return runs;
    }
    let Some(first) = function.insts.values().next() else { return runs };
    let before_first = &function.source[function.body.start as usize..first.text.start as usize];
    let first_line = first.line - memchr::memchr_iter(b'\n', before_first.as_bytes()).count() as u32;
    for (text, line) in function.text(function.body).lines().map(str::trim_ascii).zip(first_line..) {
        let has_code = text.starts_with(".L") && !text.ends_with(':');
        if text.starts_with(['.', ';'])
            && !has_code
            && IN_ASSEMBLY.iter().any(|start| text.starts_with(start))
        {
            add(line);
        }
    }
    runs
}
