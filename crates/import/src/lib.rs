//! Turns text into functions and diagnostics. It goes by content, never by file name, and a bad
//! line costs one diagnostic, never the file.

mod assembly;
mod body;
mod diagnostic;
mod document;
mod embedded_ir;
mod foreign;
mod instruction;
mod lines;
mod locations;
pub mod log;
mod paste;
mod property;
mod registers;
mod shape;
mod target;
mod yaml;

use std::sync::Arc;

use lanescope_ir::Module;

pub use diagnostic::{Diagnostic, Severity};
pub use locations::{SourceLocation, SourceLocations};
pub use property::yaml_value;
pub use target::TargetChoice;

use diagnostic::Diagnostics;

pub const MAX_INPUT_BYTES: usize = 256 << 20;
pub const MAX_INSTRUCTIONS: usize = 2_000_000;

#[derive(Debug)]
pub struct Import {
    pub module: Module,
    /// In line order. An input with no functions has at least one error that says why.
    pub diagnostics: Vec<Diagnostic>,
}

pub fn import(text: String, choice: TargetChoice) -> Import {
    let mut diagnostics = Diagnostics::default();
    if let Some(reason) = foreign::refusal(&text) {
        diagnostics.about_input(Severity::Error, reason);
        return Import {
            module: Module::default(),
            diagnostics: diagnostics.finish(&paste::Margins::default()),
        };
    }
    let (source, margins) = paste::undecorate(text);
    let read = if assembly::is_assembly(&source) { assembly::read } else { document::read };
    let module = read(&Arc::new(source), choice, &mut diagnostics);
    Import { module, diagnostics: diagnostics.finish(&margins) }
}

/// Why an input of this many bytes is refused unread, if it is.
pub fn size_refusal(bytes: u64) -> Option<String> {
    (bytes > MAX_INPUT_BYTES as u64).then(|| {
        format!("the input is larger than the limit of {} MB for MIR or assembly", MAX_INPUT_BYTES >> 20)
    })
}
