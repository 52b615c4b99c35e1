//! Runs a transform on text, and checks that it kept the program's meaning.
#![allow(dead_code)]

use lanescope_analysis::Liveness;
use lanescope_checker::assert_equivalent;
use lanescope_import::{Severity, TargetChoice, import};
use lanescope_ir::Module;
use lanescope_ir::edit::{Edit, Printer};
use lanescope_target::Processor;
use lanescope_transform::{ClauseOptions, Clauses, Remark, form_clauses};

pub fn read(text: &str, cpu: &str) -> Module {
    let found =
        import(text.into(), TargetChoice { processor: Processor::named(cpu), ..TargetChoice::default() });
    assert!(
        found.diagnostics.iter().all(|found| found.severity == Severity::Note),
        "{:?}\n{text}",
        found.diagnostics
    );
    found.module
}

/// The printed result, and what the transform returned for each function.
pub fn rewrite<T>(text: &str, cpu: &str, transform: impl Fn(&mut Edit<'_>) -> T) -> (String, Vec<T>) {
    let module = read(text, cpu);
    let mut edits: Vec<Edit> = module.functions.iter().map(Edit::new).collect();
    let found = edits.iter_mut().map(transform).collect();
    let mut printer = Printer::new(&module);
    edits.iter().for_each(|edit| printer.add(edit));
    let output = printer.text();
    assert_equivalent(&module, &read(&output, cpu));
    (output, found)
}

pub fn clauses(edit: &mut Edit<'_>, options: ClauseOptions) -> Clauses {
    form_clauses(edit, &Liveness::new(edit.original()), options)
}

pub fn messages(remarks: &[Remark]) -> String {
    remarks.iter().map(|remark| format!("{:?}: {}\n", remark.outcome, remark.message)).collect()
}

/// `sub2_sub3`.
pub fn index(first: usize, count: usize) -> String {
    (first..first + count).map(|dword| format!("sub{dword}")).collect::<Vec<_>>().join("_")
}

/// The aligned class of a bank, `v` or `a`.
pub fn class(bank: char, dwords: usize) -> String {
    if dwords == 1 { format!("{bank}gpr_32") } else { format!("{bank}reg_{}_align2", 32 * dwords) }
}
