//! `lanescope source` as text, Markdown, JSON and CSV.

use std::io::{self, Write};

use lanescope_protocol::Summary;
use lanescope_protocol::source::{Doubt, HOW_TO_GET_LINES, SourceLine, SourceReport, SourceText};
use serde::Serialize;

use crate::render::{Origin, Style, Table, csv, headline, inert_cell, markdown_text};

/// So many lines without figures are shown between two that have some.
const LONGEST_GAP: u32 = 6;
const HEADINGS: [&str; 8] = ["Line", "Demand", "Holds", "Spills", "Reloads", "In loops", "Until", "Source"];

pub const SOURCE_CSV_HEADING: &str = "function,file,line,variables,instructions,loop_depth,demand,held,held_spilled,\
    vgpr_spills,vgpr_reloads,vgpr_spills_in_loops,vgpr_reloads_in_loops,sgpr_demand,sgprs_held,sgpr_spills,\
    sgpr_reloads,inferred,path,label\n";

/// With `helpers`, every line of the file, and what each has inlined. They are the texts of the report's files.
pub fn source_text(
    out: &mut impl Write,
    (summary, report): (&Summary, &SourceReport),
    text: Option<&SourceText>,
    style: Style,
    helpers: Option<&[Option<SourceText>]>,
) -> io::Result<()> {
    let in_full = helpers.is_some();
    let code_at = |line: &SourceLine| {
        let text = helpers?.get(report.files.iter().position(|file| *file == line.file)?)?.as_ref()?;
        text.text.lines().nth((line.line as usize).checked_sub(1)?).filter(|_| text.doubt.is_none())
    };
    match style {
        Style::Plain => headline(out, summary).and_then(|()| writeln!(out))?,
        Style::Markdown => {
            writeln!(out, "### Source of {}\n", markdown_text(&summary.title()))?;
            style.paragraph(out, &format!("{}.", summary.verdict.line()))?;
        }
    }
    let Some(file) = report.file() else {
        let is_said =
            style == Style::Plain && summary.verdict.notes.iter().any(|note| note == HOW_TO_GET_LINES);
        return if is_said { Ok(()) } else { style.paragraph(out, HOW_TO_GET_LINES) };
    };
    style.paragraph(
        out,
        &match text.map(|text| &text.from) {
            Some(Some(from)) if from != file => format!("{file}, read from {from}"),
            Some(_) => file.into(),
            None => {
                format!("{file} was not found. Name it beside the input, or its folder with --source-root.")
            }
        },
    )?;
    text.and_then(SourceText::warning).map_or(Ok(()), |warning| style.paragraph(out, &warning))?;

    let mut table = Table::new(&HEADINGS, 0..HEADINGS.len() - 1).ending_in_code();
    let written: Vec<&str> = text.map(|text| text.text.lines().collect()).unwrap_or_default();
    let (own, others) = report.lines[1..].split_at(report.own_count() - 1);
    let mut next = if in_full { 1 } else { own.first().map_or(1, |first| first.line) };
    let add_bare = |table: &mut Table, numbers: std::ops::Range<u32>| {
        if !in_full && numbers.len() as u32 > LONGEST_GAP {
            return table.row(bare("⋮".into(), ""));
        }
        let lines = written.iter().zip(1..).skip(numbers.start as usize - 1).take(numbers.len());
        lines.for_each(|(code, number)| table.row(bare(u32::to_string(&number), code)));
    };
    for line in own {
        add_bare(&mut table, next..line.line);
        let code = written
            .get(line.line as usize - 1)
            .map_or_else(|| line.variables.join(", "), |code| (*code).into());
        add_line(&mut table, line, line.line.to_string(), code, in_full.then_some(1), &code_at);
        next = line.line.saturating_add(1);
    }
    if in_full {
        add_bare(&mut table, next..written.len() as u32 + 1);
    }
    let none = report.lines.first().filter(|none| none.instructions + none.held + none.vgpr_spills > 0);
    for line in others.iter().chain(none) {
        add_line(
            &mut table,
            line,
            String::new(),
            format!("({})", line.place()),
            in_full.then_some(1),
            &code_at,
        );
    }
    style.table(out, &table.without_empty_columns())?;
    let inferred = if report.lines.iter().any(|line| line.inferred && is_costly(line)) {
        " ~ marks a line that is the first to use values which were made with no line."
    } else {
        ""
    };
    style.paragraph(
        out,
        &format!(
            "Vector registers: the demand while a line runs, and what its values hold at the peak.{inferred}"
        ),
    )
}

fn is_costly(line: &SourceLine) -> bool {
    line.held + line.vgpr_spills > 0
}

fn bare(number: String, code: &str) -> impl Iterator<Item = String> {
    [number].into_iter().chain(std::iter::repeat_n(String::new(), HEADINGS.len() - 2)).chain([code.into()])
}

/// `depth` is that of the lines that it inlined, if those are to be shown.
fn add_line<'a>(
    table: &mut Table,
    line: &SourceLine,
    number: String,
    code: String,
    depth: Option<usize>,
    code_at: &dyn Fn(&SourceLine) -> Option<&'a str>,
) {
    let mark = if line.inferred && is_costly(line) { "~" } else { "" };
    let in_loops = line.in_loops();
    let until = line.lifetimes.first().filter(|_| is_costly(line)).map_or(0, |lifetime| lifetime.until);
    let figures = [
        line.demand,
        line.held,
        line.vgpr_spills,
        line.vgpr_reloads,
        in_loops.vgpr_spills + in_loops.vgpr_reloads,
        until,
    ];
    let figures = figures.map(|figure| if figure == 0 { String::new() } else { figure.to_string() });
    table.row([format!("{mark}{number}")].into_iter().chain(figures).chain([code]));
    let Some(depth) = depth else { return };
    for inner in &line.inlined {
        let code = code_at(inner).map(|code| format!("  {}", code.trim())).unwrap_or_default();
        let title = format!("{}↳ {}{code}", "  ".repeat(depth + 2), inner.place());
        add_line(table, inner, String::new(), title, Some(depth + 1), code_at);
    }
}

/// A function's entry.
pub fn source_json<'a>(
    summary: &'a Summary,
    report: &'a SourceReport,
    lines: Vec<SourceLine>,
    text: Option<&'a SourceText>,
) -> impl Serialize + use<'a> {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        figures: SourceLine,
        text: Option<&'a str>,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        #[serde(flatten)]
        summary: &'a Summary,
        source_file: Option<&'a str>,
        source_files: &'a [String],
        source_doubt: Option<Doubt>,
        source: Vec<Line<'a>>,
    }
    let written: Vec<&str> = text.map(|text| text.text.lines().collect()).unwrap_or_default();
    let line = |figures: SourceLine| {
        let position =
            (figures.line as usize).checked_sub(1).filter(|_| Some(figures.file.as_str()) == report.file());
        Line { text: position.and_then(|position| written.get(position).copied()), figures }
    };
    Entry {
        summary,
        source_file: report.file(),
        source_files: &report.files,
        source_doubt: text.and_then(|text| text.doubt),
        source: lines.into_iter().map(line).collect(),
    }
}

pub fn source_csv(
    out: &mut impl Write,
    summary: &Summary,
    lines: &[SourceLine],
    origin: Origin<'_>,
) -> io::Result<()> {
    csv(out, |table| {
        lines.iter().try_for_each(|line| {
            let (variables, in_loops) = (line.variables.join(" "), line.in_loops());
            let place =
                (inert_cell(&summary.name), inert_cell(&line.file), line.line, inert_cell(&variables));
            let running = [line.instructions, line.loop_depth, line.demand, line.held, line.held_spilled];
            let spills = [line.vgpr_spills, line.vgpr_reloads, in_loops.vgpr_spills, in_loops.vgpr_reloads];
            let scalar = [line.sgpr_demand, line.sgprs_held, line.sgpr_spills, line.sgpr_reloads];
            table.serialize((place, running, spills, scalar, line.inferred, origin.cells()))
        })
    })
}
