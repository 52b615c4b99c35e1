use std::io::{self, Write};

use lanescope_protocol::TargetReport;
use lanescope_protocol::figures::Figures;
use lanescope_protocol::passes::{FindingKind, History, Moment, Pass, Phase, Printed};
use serde::{Serialize, Serializer};

use super::Log;
use crate::render::Table;
use crate::render::{self, inert_cell};

pub fn history_text(out: &mut impl Write, history: &History, changed_only: bool) -> io::Result<()> {
    write!(out, "{}: {}", history.title(), history.tally())?;
    match &history.target {
        Some(target) => writeln!(out, ", {} (from {})", target.processor, target.source.describe())?,
        None => writeln!(out, "\n  The log names no processor. Give --cpu for the occupancy.")?,
    }
    history.findings.iter().try_for_each(|finding| writeln!(out, "  {}", history.sentence(finding)))?;
    let mut table = Table::new(&[&["Pass", "#"][..], &Pass::COLUMNS, &[""]].concat(), 1..10);
    for (index, pass) in history.passes.iter().enumerate().filter(|(_, pass)| pass.changed || !changed_only) {
        let name = [pass.label.clone(), (index + 1).to_string()];
        table.row(name.into_iter().chain(pass.cells()).chain([history.remark(index).into()]));
    }
    writeln!(out)?;
    table.text(out)
}

pub fn history_csv(
    out: &mut impl Write,
    histories: impl Iterator<Item = History>,
    changed_only: bool,
) -> io::Result<()> {
    let heading =
        ["function", "number", "pass", "line", "changed"].into_iter().chain(Pass::COLUMNS).chain(["exact"]);
    render::csv(out, |table| {
        table.write_record(heading.map(str::to_ascii_lowercase))?;
        for history in histories {
            let name = history.spelt_title();
            for (pass, number) in
                history.passes.iter().zip(1..).filter(|(pass, _)| pass.changed || !changed_only)
            {
                let place = (inert_cell(&name), number, inert_cell(&pass.label), pass.line, pass.changed);
                table.serialize((place, pass.columns(), pass.figures.exact))?;
            }
        }
        Ok(())
    })
}

pub fn history_json(out: &mut impl Write, log: &Log, changed_only: bool) -> io::Result<()> {
    let functions = log.functions().map(|function| Deferred { log, id: function.id, changed_only });
    render::json(out, functions, log.diagnostics())
}

/// Builds one function's history only while it is written, so that memory does not grow with the log.
struct Deferred<'a> {
    log: &'a Log,
    id: u32,
    changed_only: bool,
}

impl Serialize for Deferred<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let history = self.log.history(self.id).map_err(serde::ser::Error::custom)?;
        let listed = |pass: &Pass| pass.printed != Printed::Omitted && (pass.changed || !self.changed_only);
        let passes = history.passes.iter().zip(0..).filter(|(pass, _)| listed(pass)).map(|(pass, index)| {
            let finding = history.finding_at(index as usize);
            PassReport {
                pass: &pass.pass,
                title: &pass.title,
                when: pass.when,
                label: &pass.label,
                number: index + 1,
                phase: pass.phase,
                line: pass.line,
                cut: pass.printed == Printed::Cut,
                changed: pass.changed,
                figures: pass.figures,
                finding: finding.map(|finding| finding.kind),
            }
        });
        let History { name, demangled, compilation, target, .. } = &history;
        FunctionReport { name, demangled, compilation: *compilation, target, passes: passes.collect() }
            .serialize(serializer)
    }
}

#[derive(Serialize)]
struct FunctionReport<'a> {
    name: &'a str,
    demangled: &'a Option<String>,
    compilation: u32,
    target: &'a Option<TargetReport>,
    passes: Vec<PassReport<'a>>,
}

#[derive(Serialize)]
struct PassReport<'a> {
    pass: &'a str,
    title: &'a str,
    when: Moment,
    label: &'a str,
    number: u32,
    phase: Phase,
    line: u32,
    cut: bool,
    changed: bool,
    #[serde(flatten)]
    figures: Figures,
    finding: Option<FindingKind>,
}
