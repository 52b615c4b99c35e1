use std::io::{self, Write};

use lanescope_protocol::explore::{Advice, Explanation, Group, LiveValue};
use lanescope_protocol::wording::{self, count};
use lanescope_protocol::{Banks, ExplainReport, lanes};

use super::{headline, markdown_text};

/// Lists longer than this are cut, unless every value is asked for.
const MOST_LISTED: usize = 12;

fn groupings(explanation: &Explanation) -> impl Iterator<Item = (&'static str, &[Group])> {
    let roles = if explanation.at.loop_depth > 0 { &explanation.by_role[..] } else { &[] };
    let all = [
        ("Origin", &explanation.by_origin[..]),
        ("Role in the loop", roles),
        ("Source line", &explanation.by_source[..]),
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
        made_in_loop: None,
        values: rest.iter().flat_map(|group| group.values.iter().copied()).collect(),
    });
    shown.iter().cloned().chain(others).collect()
}

fn advice_lines(advice: &Advice, most: usize) -> String {
    let mut lines: Vec<String> =
        advice.values.iter().take(most).map(|value| value.line.to_string()).collect();
    lines.dedup();
    let more = advice.values.get(most..).and_then(<[_]>::last).map(|last| format!(" … {}", last.line));
    format!(
        "{} {}{}",
        if lines.len() == 1 { "Line" } else { "Lines" },
        lines.join(", "),
        more.unwrap_or_default()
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
        for group in abridged(groups, most) {
            let whence = group.whence().map(|whence| format!(", {whence}")).unwrap_or_default();
            writeln!(
                out,
                "{:>7}  {} ({}{whence})",
                group.registers,
                group.label,
                count(group.values.len() as u32, "value")
            )?;
        }
    }
    if let Some(budget) = &summary.budget {
        writeln!(out, "\nBudget")?;
        budget.sentences().iter().try_for_each(|sentence| writeln!(out, "  {sentence}"))?;
        if let Some(goal) = summary.goal(explanation.resource) {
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
    writeln!(
        out,
        "\n{:>7}  {:<10} {:<4} {:<18} {:>8} {:>6}  {:<21} {:<21} defs",
        "cost", "register", "bank", "lanes", "next use", "length", "origin", "role"
    )?;
    explanation.values.iter().take(most).try_for_each(|value| value_row(out, value))?;
    if let Some(rest) = explanation.values.len().checked_sub(most).filter(|rest| *rest > 0) {
        writeln!(out, "{:9}… and {rest} more; --all lists them.", "")?;
    }
    Ok(())
}

fn value_row(out: &mut impl Write, value: &LiveValue) -> io::Result<()> {
    let LiveValue { cost, register, length, .. } = value;
    let next_use = value.next_use.map_or("none".into(), |line| line.to_string());
    let defs: Vec<String> = value.defs.iter().map(u32::to_string).collect();
    let more = if value.def_count as usize > defs.len() {
        format!(" ({} in all)", value.def_count)
    } else {
        String::new()
    };
    let (bank, lanes, origin, role) =
        (value.bank.label(), lanes::hex(value.lanes), value.origin.label(), value.role.label());
    let defs = if defs.is_empty() { "input".into() } else { defs.join(", ") };
    writeln!(
        out,
        "{cost:>7}  {register:<10} {bank:<4} {lanes:<18} {next_use:>8} {length:>6}  {origin:<21} {role:<21} {defs}{more}"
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
    let Banks { sgpr, vgpr, agpr } = summary.peak;
    writeln!(out, "{}.\n", summary.verdict())?;
    writeln!(out, "| Instructions | Peak SGPRs | Peak VGPRs | Peak AGPRs |\n|--:|--:|--:|--:|")?;
    writeln!(out, "| {} | {sgpr} | {vgpr} | {agpr} |\n", summary.instruction_count)?;
    if summary.instruction_count == 0 {
        return Ok(());
    }
    writeln!(out, "{}: {}", explanation.heading(), markdown_text(&explanation.instruction))?;
    for (title, groups) in groupings(explanation) {
        writeln!(out, "\n| {title} | Registers | Values |\n|---|--:|--:|")?;
        for group in abridged(groups, MOST_LISTED) {
            let whence = group.whence().map(|whence| format!(" ({whence})")).unwrap_or_default();
            writeln!(
                out,
                "| {}{whence} | {} | {} |",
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
        writeln!(out, "1. {}. {} {}.", advice.title(), advice.estimate(), advice_lines(advice, MOST_LISTED))
    })
}
