//! Assembly, disassembly, and the figures that compilers report beside them or alone.
//! `docs/assembly.md` states what is assumed.

mod addresses;
mod assumptions;
mod builder;
mod constants;
mod decode;
mod descriptor;
mod flow;
mod launch;
mod listing;
mod masks;
mod operands;
mod register_set;
mod reports;
mod split;

use std::sync::Arc;

use lanescope_ir::{Arrange, Form, Function, Module};
use lanescope_target::Mnemonic;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostics, Severity};
use crate::document::unnamed;
use crate::lines::Lines;
use crate::target::TargetChoice;
use crate::{shape, yaml};
use listing::Listing;

/// Whether the input is assembly or a report rather than MIR. Where it has both, the first code decides.
pub(crate) fn is_assembly(source: &str) -> bool {
    begins_as_assembly(source, is_instruction)
}

/// As [`is_assembly`], without the table of mnemonics, so it errs towards yes.
pub(crate) fn may_be_assembly(source: &str) -> bool {
    begins_as_assembly(source, listing::starts_instruction)
}

fn begins_as_assembly(source: &str, is_instruction: impl Fn(&str) -> bool) -> bool {
    let mut lines = Lines::new(source);
    let mut has_report = false;
    while let Some(line) = lines.next_if(|_| true) {
        let text = line.text;
        let opens_mir = (yaml::opens_function(text) && !text.ends_with(':'))
            || text.starts_with("--- |")
            || text.starts_with(shape::DUMP_START);
        if opens_mir || shape::is_code(text) {
            return false;
        }
        if text.starts_with(".amdgcn_target") || is_instruction(listing::split_comment(text).0) {
            return true;
        }
        has_report |= reports::is_telling(text) || descriptor::is_telling(text);
    }
    has_report
}

fn is_instruction(code: &str) -> bool {
    let is_listed =
        || Mnemonic::named(listing::split_word(code).0).is_some_and(|mnemonic| mnemonic.facts.listed);
    listing::starts_instruction(code) && is_listed()
}

pub(crate) fn read(source: &Arc<String>, choice: TargetChoice, diagnostics: &mut Diagnostics) -> Module {
    let mut listing = Listing::read(source, diagnostics);
    let reports = std::mem::take(&mut listing.reports);
    let pieces = split::functions(&listing);
    let symbols = split::Symbols::new(&pieces);
    let mut records = reports
        .finish(&pieces, listing.targets.first().map(|(_, target)| target.processor).or(choice.processor));
    let mut conventions = FxHashMap::default();
    let mut functions = Vec::new();
    for (position, piece) in pieces.iter().enumerate() {
        let name = piece.name.map_or_else(|| unnamed(functions.len()), str::to_owned);
        let blank = Function { name, form: Form::Assembly, source: source.clone(), ..Function::default() };
        let Some(mut built) = builder::build(blank, source, piece, &symbols, diagnostics) else { continue };
        let record = records.of_pieces[position].take().unwrap_or_default();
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
        launch::resolve(&mut function, record, &listing, choice);
        functions.push(function);
    }
    functions.arrange_by_key(|function| function.lines.start);
    if functions.is_empty() && !diagnostics.has_errors() {
        diagnostics
            .about_input(Severity::Error, "this assembly has no instructions and no register counts".into());
    }
    Module { source: source.clone(), functions, ..Module::default() }
}

/// A decimal or hexadecimal literal, which may be negative.
fn integer(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => word.parse().ok(),
    }
}
