//! Turns text into functions and diagnostics. It goes by content, and a bad line
//! costs one diagnostic, never the file.

mod assembly;
mod attributes;
mod availability;
mod body;
mod debug;
mod diagnostic;
mod document;
mod embedded_ir;
mod foreign;
mod header;
mod instruction;
mod lines;
pub mod log;
mod operand_text;
mod paste;
mod peak_listing;
mod property;
mod recognise;
mod registers;
mod shape;
mod target;
mod trim;
mod yaml;

use std::sync::Arc;

use lanescope_ir::{Function, Module};
use lanescope_protocol::workspace::Kind;

pub use debug::{DebugInfo, embedded_files, quiet_lines, without_embedded};
pub use diagnostic::{Diagnostic, Severity};
pub use foreign::refusal;
pub use property::{Property, YamlError, YamlErrorKind, yaml_value};
pub use recognise::{
    HEAD_BYTES, glimpse_functions, is_compiled, is_named_as_code, is_named_as_source, recognise,
};
pub use target::TargetChoice;
pub use trim::trim;

use diagnostic::Diagnostics;
use lines::Line;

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
    if let Some(reason) = foreign::refusal_of_text(&text).or_else(|| size_refusal(text.len() as u64)) {
        diagnostics.about_input(Severity::Error, reason);
        return Import {
            module: Module::default(),
            diagnostics: diagnostics.finish(&paste::Margins::default()),
        };
    }
    let is_plain = paste::is_plain(&text);
    let (source, margins) =
        if is_plain { (text, paste::Margins::default()) } else { paste::undecorate(text) };
    if !is_plain && let Some(at) = source.find('\u{fffd}') {
        let number = memchr::memchr_iter(b'\n', &source.as_bytes()[..at]).count() as u32 + 1;
        let message =
            "the file has bytes that are not UTF-8, first here; a rewrite keeps `\u{fffd}` in their place";
        diagnostics.at(
            Severity::Note,
            Line::around(&source, at as u32, number),
            &source[at..at + 3],
            message,
        );
    }
    let read = match recognise::first_code(&source) {
        Some(Kind::Assembly | Kind::Report) => assembly::read,
        _ => document::read,
    };
    let module = read(&Arc::new(source), choice, &mut diagnostics);
    let mut targets = module.functions.iter().filter_map(Function::target);
    if let Some(size) = choice.wave_size
        && let Some(target) = targets.find(|target| target.wave_size != size)
    {
        let (name, own) = (target.processor.name(), target.wave_size);
        diagnostics.about_input(
            Severity::Error,
            format!("{name} has no wave size {size}; its figures are for wave{own}"),
        );
    }
    Import { module, diagnostics: diagnostics.finish(&margins) }
}

fn too_many_instructions() -> String {
    format!("this function is past the limit of {} million instructions", MAX_INSTRUCTIONS / 1_000_000)
}

/// Why an input of this many bytes is refused unread, if it is.
pub fn size_refusal(bytes: u64) -> Option<String> {
    (bytes > MAX_INPUT_BYTES as u64).then(|| {
        format!("the input is larger than the limit of {} MB for MIR or assembly", MAX_INPUT_BYTES >> 20)
    })
}
