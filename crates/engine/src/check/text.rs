use std::io::{self, Write};

use lanescope_ir::Arrange;
use lanescope_protocol::check::{CheckReport, CheckedFunction};
use lanescope_protocol::figures::{Figures, Metric};
use lanescope_protocol::resources::Basis;
use lanescope_protocol::wording::count;

use crate::render::{BEFORE_ALLOCATION, Style, Table};

fn verdict(report: &CheckReport) -> String {
    let total = count(report.functions.len() as u32, "function");
    let failed = report.functions.iter().filter(|function| !function.failures.is_empty()).count();
    match report.unreadable.len() as u32 {
        _ if report.passed => format!("Passed: {total}."),
        0 => format!("Failed: {failed} of {total}."),
        files => format!("Failed: {failed} of {total}, and {} could not be read.", count(files, "file")),
    }
}

/// A Triton entry's path does not say which configuration it is.
fn title(function: &CheckedFunction) -> String {
    if function.traits.is_empty() || function.label.is_empty() {
        return function.title().into();
    }
    format!("{} · {}", function.title(), function.label)
}

/// A line for each cause, in the form that editors and CI systems link to the source.
pub fn check_text(out: &mut impl Write, report: &CheckReport) -> io::Result<()> {
    for function @ CheckedFunction { file, line, failures, .. } in &report.functions {
        let name = title(function);
        failures.iter().try_for_each(|failure| writeln!(out, "{file}:{line}: error: {name}: {failure}"))?;
    }
    report
        .unreadable
        .iter()
        .try_for_each(|found| writeln!(out, "{}: error: {}", found.file, found.reason))?;
    report.gone.iter().try_for_each(|function| writeln!(out, "note: only the baseline has {function}"))?;
    report.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
    writeln!(out, "{}", verdict(report))
}

/// Failures come first. Functions that pass and equal their baseline are only counted.
pub fn check_markdown(out: &mut impl Write, report: &CheckReport) -> io::Result<()> {
    writeln!(out, "**{}**\n", verdict(report))?;
    let headings = Metric::CHECKED.map(Metric::heading);
    let mut table =
        Table::new(&[&["Function", "File"][..], &headings, &["Result"]].concat(), 2..2 + headings.len());
    for found in &report.unreadable {
        let blanks = headings.map(|_| String::new());
        table.row(
            [String::new(), found.file.clone()]
                .into_iter()
                .chain(blanks)
                .chain([format!("❌ {}", found.reason)]),
        );
    }
    let is_steady = |function: &CheckedFunction| {
        let same = |saved: &Figures| {
            Metric::CHECKED
                .iter()
                .all(|metric| metric.of(&saved.uncapped()) == metric.of(&function.figures.uncapped()))
        };
        function.failures.is_empty() && function.baseline.as_ref().is_some_and(same)
    };
    let (steady, mut listed): (Vec<_>, Vec<_>) =
        report.functions.iter().partition(|function| is_steady(function));
    listed.arrange_by_key(|function| function.failures.is_empty());
    for function in &listed {
        let cells = Metric::CHECKED.map(|metric| function.show(metric));
        let result = if function.failures.is_empty() {
            "✅".into()
        } else {
            format!("❌ {}", function.failures.join("; "))
        };
        table.row([title(function), function.file.clone()].into_iter().chain(cells).chain([result]));
    }
    let style = Style::Markdown;
    if !listed.is_empty() || !report.unreadable.is_empty() {
        style.table(out, &table)?;
    }
    if listed.iter().any(|function| function.figures.basis == Basis::Pressure) {
        style.paragraph(out, BEFORE_ALLOCATION)?;
    }
    if !steady.is_empty() {
        style.paragraph(out, &format!("As in the baseline: {}.", count(steady.len() as u32, "function")))?;
    }
    if !report.gone.is_empty() {
        style.paragraph(out, &format!("Only in the baseline: {}.", report.gone.join(", ")))?;
    }
    report.notes.iter().try_for_each(|note| style.paragraph(out, note))
}
