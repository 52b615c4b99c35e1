//! Removes from `.mir` text what neither an analysis nor llc needs: the code of IR functions, metadata
//! and attributes that nothing names, and `registers:` entries that the body repeats.
//!
//! Lines are emptied or replaced, never removed, so that a line number means the same before and after.

mod ir;
mod registers;
mod stub;

use std::borrow::Cow;

use lanescope_ir::{Form, Function, Module};

use crate::{Severity, TargetChoice};

/// `None` where there is nothing to remove.
pub fn trim(text: &str) -> Option<String> {
    let import = crate::import(text.to_owned(), TargetChoice::default());
    let module = &import.module;
    mir_functions(module).next()?;
    let original: Vec<&str> = module.source.split('\n').collect();
    let mut lines: Vec<Cow<'_, str>> = original.iter().copied().map(Cow::Borrowed).collect();
    // A line that was not understood may be the only other one that gives a register's class.
    if import.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
        for function in mir_functions(module).filter(|function| !function.approximate) {
            registers::trim(function, &mut lines[line_indexes(&function.lines)]);
        }
    }
    if let Some(ir_lines) = ir_line_indexes(module) {
        ir::trim(module, &original, ir_lines, &mut lines);
    }
    let trimmed = lines.join("\n");
    (trimmed.len() < module.source.len()).then_some(trimmed)
}

fn mir_functions(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().filter(|function| function.form == Form::Yaml)
}

fn line_indexes(numbers: &std::ops::Range<u32>) -> std::ops::Range<usize> {
    numbers.start as usize - 1..numbers.end as usize - 1
}

/// The lines after `--- |`.
fn ir_line_indexes(module: &Module) -> Option<std::ops::Range<usize>> {
    let index_at =
        |offset: u32| memchr::memchr_iter(b'\n', &module.source.as_bytes()[..offset as usize]).count();
    let span = module.embedded_ir?;
    Some(index_at(span.start) + 1..index_at(span.end) + 1)
}
