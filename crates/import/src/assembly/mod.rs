//! Assembly, disassembly, and the figures that compilers report beside them or alone.
//! `docs/assembly.md` states what is assumed.

mod addresses;
mod assumptions;
mod builder;
mod columns;
mod constants;
mod decode;
mod descriptor;
mod expansions;
mod flow;
mod launch;
mod listing;
mod marks;
mod masks;
mod mesa;
mod operands;
mod register_set;
mod remarks;
mod reports;
mod sections;
mod split;

use std::sync::Arc;

use lanescope_ir::{Arrange, Form, Function, Module};
use lanescope_target::{Mnemonic, Processor};
use rustc_hash::FxHashMap;

use crate::availability;
use crate::diagnostic::{Diagnostics, Severity};
use crate::document::unnamed;
use crate::target::TargetChoice;
use listing::Listing;

/// Whether a line is an AMDGPU instruction, or names an AMDGPU target.
pub(crate) fn is_code(line: &str) -> bool {
    line.starts_with(".amdgcn_target")
        || is_instruction(listing::split_comment(columns::without_columns(line)).0)
}

pub(crate) fn is_from_mesa(line: &str) -> bool {
    mesa::is_telling(line)
}

/// Whether a line is enough to take the input for a report.
pub(crate) fn gives_counts(line: &str) -> bool {
    reports::is_telling(line) || descriptor::is_telling(line) || remarks::is_telling(line)
}

fn is_instruction(code: &str) -> bool {
    let is_listed =
        || Mnemonic::named(listing::split_word(code).0).is_some_and(|mnemonic| mnemonic.facts.listed);
    listing::starts_instruction(code) && is_listed()
}

pub(crate) fn read(source: &Arc<String>, choice: TargetChoice, diagnostics: &mut Diagnostics) -> Module {
    let mut listing = Listing::read(source, diagnostics);
    let reports = std::mem::take(&mut listing.reports);
    let shaders = std::mem::take(&mut listing.mesa).finish(choice, diagnostics);
    let pieces = split::functions(&listing);
    let symbols = split::Symbols::new(&pieces, &listing);
    let processor = listing.targets.first().map(|(_, target)| target.processor).or(choice.processor);
    let mut records = reports.finish(shaders, &pieces, processor, diagnostics);
    let mut conventions = FxHashMap::default();
    let mut functions = Vec::new();
    for (position, piece) in pieces.iter().enumerate() {
        let name = piece.name.map_or_else(|| unnamed(functions.len()), str::to_owned);
        let blank = Function { name, form: Form::Assembly, source: source.clone(), ..Function::default() };
        let Some(mut built) = builder::build(blank, source, piece, &symbols, diagnostics) else { continue };
        let record = records.of_pieces[position].take().unwrap_or_default();
        built.function.approximate |= record.is_doubtful;
        let convention = assumptions::complete(&mut built, record.is_kernel, &conventions);
        conventions.extend(piece.name.map(|name| (name, convention)));
        launch::resolve(&mut built.function, record, &listing, choice);
        functions.push(built.function);
    }
    for record in records.alone {
        let name = record.name.map_or_else(|| unnamed(functions.len()), str::to_owned);
        let lines = record.lines.clone();
        let mut function =
            Function { name, form: Form::Report, source: source.clone(), lines, ..Function::default() };
        function.approximate = record.is_doubtful;
        launch::resolve(&mut function, record, &listing, choice);
        functions.push(function);
    }
    functions.arrange_by_key(|function| function.lines.start);
    availability::warn_of_lacked(&functions, Processor::lacks_mnemonic, diagnostics);
    if functions.is_empty() && !diagnostics.has_errors() {
        diagnostics
            .about_input(Severity::Error, "this assembly has no instructions and no register counts".into());
    }
    Module { source: source.clone(), functions, ..Module::default() }
}

/// A decimal or hexadecimal literal, which may be negative.
fn integer(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(u64::cast_signed),
        None => word.parse().ok(),
    }
}
