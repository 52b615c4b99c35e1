use std::io::{self, Write};

use lanescope_protocol::difference::{FunctionChange, ValueShift};
use lanescope_protocol::figures::Metric;
use lanescope_protocol::resources::Basis;
use lanescope_protocol::wording::count;

use rustc_hash::FxHashMap;

use crate::names::short_titles;
use crate::render::{BEFORE_ALLOCATION, Style, Table};

/// The table of the functions that changed, then the `most` values to blame in each.
pub fn changes_text(
    out: &mut impl Write,
    changes: &[FunctionChange],
    style: Style,
    most: usize,
    names_builds: bool,
) -> io::Result<()> {
    let names: Vec<&str> = changes.iter().map(|change| change.name.as_str()).collect();
    let short: FxHashMap<&str, String> = names.iter().copied().zip(short_titles(&names)).collect();
    let title =
        |change: &FunctionChange| match (&short[change.name.as_str()], names_builds, change.label.as_str()) {
            (name, false, _) => name.clone(),
            (name, true, "") => format!("{name} · {}", change.path),
            (name, true, label) => format!("{name} · {label}"),
        };
    let changed: Vec<&FunctionChange> = changes.iter().filter(|change| !change.is_unchanged()).collect();
    let total = count(changes.len() as u32, "function");
    let is_approximate =
        |change: &&FunctionChange| change.old.iter().chain(&change.new).any(|side| !side.exact);
    if let doubtful @ 1.. = changes.iter().filter(is_approximate).count() as u32 {
        let doubtful = count(doubtful, "function");
        style.paragraph(
            out,
            &format!("Some text of {doubtful} was not understood, so a change may be missed."),
        )?;
    }
    if changed.is_empty() {
        return style.paragraph(out, &format!("No change in {total}, but for names and liveness flags."));
    }
    style.paragraph(out, &format!("{} of {total} changed.", changed.len()))?;
    let mut table = Table::new(
        &[&["Function"][..], &Metric::ALL.map(Metric::heading), &[""]].concat(),
        1..1 + Metric::ALL.len(),
    );
    for change in &changed {
        let cells = Metric::ALL.map(|metric| metric.show(change.old.as_ref(), change.new.as_ref()));
        table.row([title(change)].into_iter().chain(cells).chain([change.status().word().into()]));
    }
    style.table(out, &table)?;
    if changed
        .iter()
        .flat_map(|change| change.old.iter().chain(&change.new))
        .any(|figures| figures.basis == Basis::Pressure)
    {
        style.paragraph(out, BEFORE_ALLOCATION)?;
    }
    if changed
        .iter()
        .flat_map(|change| change.old.iter().chain(&change.new))
        .any(|side| side.sgpr_spills > Some(0))
    {
        style.paragraph(out, "Spills are those of vector registers and of SGPRs together.")?;
    }
    for (change, difference) in
        changed.iter().filter_map(|change| Some((change, change.difference.as_ref()?)))
    {
        style.paragraph(
            out,
            &format!("{}: {} (matches are inferred)", title(change), difference.sentence()),
        )?;
        difference.spill_sentences().try_for_each(|sentence| style.paragraph(out, &sentence))?;
        for blame in &difference.blame {
            values(out, &blame.newly_live_sentence(), &blame.newly_live, style, most)?;
            values(out, &blame.longer_sentence(), &blame.longer, style, most)?;
        }
    }
    Ok(())
}

fn values(
    out: &mut impl Write,
    title: &str,
    values: &[ValueShift],
    style: Style,
    most: usize,
) -> io::Result<()> {
    if values.is_empty() {
        return Ok(());
    }
    let shown =
        if (1..values.len()).contains(&most) { format!(". The first {most}:") } else { String::new() };
    style.paragraph(out, &format!("{title}{shown}"))?;
    let mut table = Table::new(&ValueShift::HEADINGS, 1..3);
    for value in values.iter().take(most) {
        table.row([value.name(), value.more(), value.lengths(), value.definition()]);
    }
    if most == 0 { Ok(()) } else { style.table(out, &table) }
}
