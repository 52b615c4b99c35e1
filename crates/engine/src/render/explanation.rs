use std::io::{self, Write};

use lanescope_protocol::explore::{Advice, Explanation, Group, LiveValue, LoopCopies};
use lanescope_protocol::wording::{self, count};
use lanescope_protocol::{Banks, ExplainReport, lanes};

use super::{headline, markdown_text};

/// Lists longer than this are cut, unless every value is asked for.
const MOST_LISTED: usize = 12;

fn groupings(explanation: &Explanation) -> impl Iterator<Item = (&'static str, &[Group])> {
    let roles = if explanation.at.loop_depth > 0 { &explanation.by_role[..] } else { &[] };
    let all = [
        ("Source line", &explanation.by_source[..]),
        ("Origin", &explanation.by_origin[..]),
        ("Role in the loop", roles),
    ];
    all.into_iter().filter(|(_, groups)| !groups.is_empty())
}

/// The largest groups, then one that stands for the rest, so that they still sum to the pressure.
fn abridged(groups: &[Group], most: usize) -> Vec<Group> {
    let (shown, rest) =
        groups.split_at(if groups.len() > most.saturating_add(1) { most } else { groups.len() });
    let others = (!rest.is_empty()).then(|| Group {
        label: format!("{} others", rest.len()),
        registers: rest.iter().map(|group| group.registers).sum(),
        spilled: rest.iter().map(|group| group.spilled).sum(),
        made_in_loop: None,
        values: rest.iter().flat_map(|group| group.values.iter().copied()).collect(),
    });
    shown.iter().cloned().chain(others).collect()
}

fn advice_lines(advice: &Advice, most: usize) -> String {
    listed_lines(advice.values.iter().map(|value| value.line).collect(), most)
}

fn listed_lines(mut lines: Vec<u32>, most: usize) -> String {
    lines.dedup();
    let shown: Vec<String> = lines.iter().take(most).map(u32::to_string).collect();
    let more = lines.get(most..).and_then(<[_]>::last).map(|last| format!(" … {last}"));
    format!(
        "{} {}{}",
        if lines.len() == 1 { "Line" } else { "Lines" },
        shown.join(", "),
        more.unwrap_or_default()
    )
}

/// "AGPR moves in the loop at line 15: … (line 18)."
fn copies_sentence(copies: &LoopCopies) -> String {
    let culprit = copies.cause_line.map(|line| format!(" (line {line})")).unwrap_or_default();
    format!("{} in the loop at line {}: {}{culprit}.", copies.noun(), copies.loop_line, copies.cause)
}

fn group_row(out: &mut impl Write, group: &Group) -> io::Result<()> {
    let remark = group.remark().map(|remark| format!(", {remark}")).unwrap_or_default();
    writeln!(
        out,
        "{:>7}  {} ({}{remark})",
        group.registers,
        group.label,
        count(group.values.len() as u32, "value")
    )
}

pub fn explanation_text(out: &mut impl Write, report: &ExplainReport, every_value: bool) -> io::Result<()> {
    let ExplainReport { summary, explanation } = report;
    let most = if every_value { usize::MAX } else { MOST_LISTED };
    headline(out, summary)?;
    if summary.instruction_count == 0 {
        return Ok(());
    }
    writeln!(out, "\n{}\n  {}", explanation.heading(), explanation.instruction)?;
    for (title, groups) in groupings(explanation) {
        writeln!(out, "\n{title}")?;
        abridged(groups, most).iter().try_for_each(|group| group_row(out, group))?;
    }
    if let Some(group) = explanation.other_file_group() {
        writeln!(out, "\nBesides")?;
        group_row(out, &group)?;
    }
    if let Some(budget) = &summary.budget {
        writeln!(out, "\nBudget")?;
        budget.sentences().iter().try_for_each(|sentence| writeln!(out, "  {sentence}"))?;
        if let Some(goal) = summary.goal(explanation.resource).filter(|_| !explanation.stretches.is_empty()) {
            writeln!(out, "  Over {}:", goal.ceiling)?;
        }
        for stretch in &explanation.stretches {
            writeln!(out, "    {}", stretch.describe())?;
        }
    }
    if !explanation.advice.is_empty() {
        writeln!(out, "\nAdvice ({})", wording::ESTIMATES)?;
    }
    for advice in &explanation.advice {
        writeln!(out, "{:>7}  {}. {}", advice.frees, advice.title(), advice.reason())?;
        writeln!(out, "{:9}{}\n{:9}{}", "", advice.estimate(), "", advice_lines(advice, most))?;
    }
    if !explanation.loop_copies.is_empty() {
        writeln!(out, "\nCopies on each trip of a loop")?;
    }
    for copies in explanation.loop_copies.iter().take(most) {
        writeln!(
            out,
            "{:>7}  {}\n{:9}{}",
            copies.registers,
            copies_sentence(copies),
            "",
            listed_lines(copies.lines.clone(), most)
        )?;
    }
    let values = || explanation.values.iter().chain(&explanation.other_file);
    let width = values()
        .take(most)
        .map(|value| wording::register(&value.register).chars().count())
        .fold(10, usize::max);
    writeln!(
        out,
        "\n{:>7}  {:<width$} {:<10} {:<21} {:<21} {:<18} {:>8} {:>6}  defs",
        "cost", "value", "place", "origin", "role", "lanes", "next use", "length"
    )?;
    values().take(most).try_for_each(|value| value_row(out, value, width))?;
    if let Some(rest) = values().count().checked_sub(most).filter(|rest| *rest > 0) {
        writeln!(out, "{:9}… and {rest} more; --all lists them.", "")?;
    }
    Ok(())
}

fn value_row(out: &mut impl Write, value: &LiveValue, width: usize) -> io::Result<()> {
    let (LiveValue { cost, length, .. }, register) = (value, wording::register(&value.register));
    let next_use = value.next_use.map_or("none".into(), |line| line.to_string());
    let defs: Vec<String> = value.defs.iter().map(u32::to_string).collect();
    let more = if value.def_count as usize > defs.len() {
        format!(" ({} in all)", value.def_count)
    } else {
        String::new()
    };
    let (place, lanes, origin, role) =
        (value.place(), lanes::hex(value.lanes), value.origin.label(), value.role.label());
    let defs = if defs.is_empty() { "input".into() } else { defs.join(", ") };
    let source: String =
        value.source.iter().chain(&value.variable).map(|part| format!(" · {part}")).collect();
    writeln!(
        out,
        "{cost:>7}  {register:<width$} {place:<10} {origin:<21} {role:<21} {lanes:<18} {next_use:>8} {length:>6}  {defs}{more}{source}"
    )
}

/// A summary to paste into a bug report.
pub fn explanation_markdown(out: &mut impl Write, report: &ExplainReport) -> io::Result<()> {
    let ExplainReport { summary, explanation } = report;
    let target =
        summary.target.as_ref().map(|target| format!(" on {}, wave{}", target.processor, target.wave_size));
    writeln!(
        out,
        "### Register pressure of {}{}\n",
        markdown_text(&summary.title()),
        target.unwrap_or_default()
    )?;
    writeln!(out, "{}.\n", markdown_text(&summary.verdict.line()))?;
    summary.verdict.remedy.iter().try_for_each(|remedy| writeln!(out, "{}\n", markdown_text(remedy)))?;
    if summary.instruction_count == 0 {
        return summary.verdict.notes.iter().try_for_each(|note| writeln!(out, "- {note}"));
    }
    let Banks { sgpr, vgpr, agpr } = summary.peak;
    writeln!(out, "| Instructions | Peak SGPRs | Peak VGPRs | Peak AGPRs |\n|--:|--:|--:|--:|")?;
    writeln!(out, "| {} | {sgpr} | {vgpr} | {agpr} |\n", summary.instruction_count)?;
    writeln!(out, "{}: {}", explanation.heading(), markdown_text(&explanation.instruction))?;
    for (title, groups) in groupings(explanation) {
        writeln!(out, "\n| {title} | Registers | Values |\n|---|--:|--:|")?;
        for group in abridged(groups, MOST_LISTED) {
            let remark = group.remark().map(|remark| format!(" ({remark})")).unwrap_or_default();
            writeln!(
                out,
                "| {}{remark} | {} | {} |",
                markdown_text(&group.label),
                group.registers,
                group.values.len()
            )?;
        }
    }
    if let Some(budget) = &summary.budget {
        writeln!(out, "\n**Budget**\n")?;
        let stretches = explanation.stretches.iter().take(MOST_LISTED).map(|stretch| stretch.describe());
        let facts = budget.sentences().into_iter().chain(budget.notes.iter().cloned()).chain(stretches);
        facts.into_iter().try_for_each(|fact| writeln!(out, "- {fact}"))?;
    }
    if !explanation.advice.is_empty() {
        writeln!(out, "\n**Advice** ({})\n", wording::ESTIMATES)?;
    }
    explanation.advice.iter().try_for_each(|advice| {
        writeln!(
            out,
            "1. {}. {} {}.",
            markdown_text(&advice.title()),
            advice.estimate(),
            advice_lines(advice, MOST_LISTED)
        )
    })?;
    if !explanation.loop_copies.is_empty() {
        writeln!(out, "\n**Copies on each trip of a loop**\n")?;
    }
    let mut listed = explanation.loop_copies.iter().take(MOST_LISTED);
    listed.try_for_each(|copies| {
        writeln!(out, "- {} {}", copies.registers, markdown_text(&copies_sentence(copies)))
    })
}
