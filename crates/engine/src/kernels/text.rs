//! The table as text and as CSV.

use std::io::{self, Write};

use lanescope_protocol::difference::Status;
use lanescope_protocol::kernels::{Column, Comparing, Heading, Spilling};

use super::Listing;
use super::measure::Kernel;
use crate::render::{csv, inert_cell};

/// A name or label longer than this pushes its own row out of line, and not every row.
const WIDEST_WORDS: usize = 60;

/// Named as in `resources --format csv`.
const FIGURES: &str = "processor basis vgprs agprs total_vgprs sgprs scratch_bytes vgpr_spills sgpr_spills \
                       lds_bytes occupancy limiter exact occupancy_is_at_most spilling";

impl Listing {
    /// Aligned, with the figures first, so that long names leave them in line.
    pub fn text(&self, out: &mut impl Write) -> io::Result<()> {
        let mut columns: Vec<Column> =
            self.sheet.outline.headings.iter().map(|Heading { column, .. }| *column).collect();
        columns.sort_by_key(|column| matches!(column, Column::Name | Column::Label | Column::From));
        let mut rows = vec![columns.iter().map(|column| column.heading().to_owned()).collect::<Vec<_>>()];
        rows.extend(self.entries().map(|entry| {
            let cells = columns.iter().map(|column| match entry.kernel.spilling {
                Some(spilling) if *column == Column::Name => {
                    format!("{} [{}]", entry.title, spilling.words())
                }
                _ => entry.cell(*column).text,
            });
            cells.collect()
        }));
        let width = |position: usize| rows.iter().map(|row| row[position].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> =
            (0..columns.len()).map(|position| width(position).min(WIDEST_WORDS)).collect();
        for row in &rows {
            let cells = row.iter().zip(&columns).zip(&widths).map(|((cell, column), &width)| {
                if column.is_figure() { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") }
            });
            writeln!(out, "{}", cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }

    /// In a comparison, the old figures follow the new, with `old_` before their names.
    pub fn csv(&self, out: &mut impl Write) -> io::Result<()> {
        let is_compared = self.sheet.outline.comparing != Comparing::Off;
        let figures = || FIGURES.split(' ');
        let mut heading: Vec<String> =
            ["function", "demangled", "label", "path"].into_iter().chain(figures()).map(Into::into).collect();
        if is_compared {
            heading.push("change".into());
            heading.extend(figures().map(|name| format!("old_{name}")));
        }
        csv(out, |table| {
            table.write_record(heading)?;
            for entry in self.entries() {
                let Kernel { report, build, label, .. } = &*entry.kernel;
                let demangled = report.demangled.as_deref().unwrap_or_default();
                for text in [&report.name, demangled, label, &build.path] {
                    table.write_field(&*inert_cell(text))?;
                }
                let (new, old) = match entry.status {
                    Some(Status::Removed) => (None, Some(&*entry.kernel)),
                    _ => (Some(&*entry.kernel), entry.old.as_deref()),
                };
                match entry.status {
                    Some(status) => table.serialize((csv_figures(new), status.word(), csv_figures(old)))?,
                    None => table.serialize(csv_figures(new))?,
                }
            }
            Ok(())
        })
    }
}

/// The cells of [`FIGURES`], all empty for no kernel.
fn csv_figures(kernel: Option<&Kernel>) -> impl serde::Serialize {
    let report = kernel.map(|kernel| &kernel.report);
    let counts = report.map(|report| {
        let (vector, scalar) = (report.vgpr_spills, report.sgpr_spills);
        [report.vgprs, report.agprs, report.total_vgprs, report.sgprs, report.scratch_bytes, vector, scalar]
    });
    (
        kernel.and_then(Kernel::processor),
        report.map(|report| report.basis),
        counts.unwrap_or_default(),
        [Column::Lds, Column::Waves].map(|column| kernel?.figure(column)),
        kernel.and_then(Kernel::limiter),
        report.map(|report| report.exact),
        report.map(|report| !report.unknown.is_empty()),
        kernel.and_then(|kernel| kernel.spilling).map(Spilling::words),
    )
}
