//! One table, printed as aligned text or as Markdown.

use std::io::{self, Write};

use crate::render::markdown_text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Markdown,
}

impl Style {
    pub(crate) fn paragraph(self, out: &mut impl Write, text: &str) -> io::Result<()> {
        match self {
            Self::Plain => writeln!(out, "{text}"),
            Self::Markdown => writeln!(out, "{}\n", markdown_text(text)),
        }
    }

    pub(crate) fn table(self, out: &mut impl Write, table: &Table) -> io::Result<()> {
        match self {
            Self::Plain => table.text(out)?,
            Self::Markdown => table.markdown(out)?,
        }
        writeln!(out)
    }
}

pub(crate) struct Table {
    /// The first is the heading.
    rows: Vec<Vec<String>>,
    /// The columns that hold figures, and are aligned to the right.
    figures: std::ops::Range<usize>,
    /// Whether the last column is source code, whose indentation matters.
    ends_in_code: bool,
}

impl Table {
    pub fn new(heading: &[&str], figures: std::ops::Range<usize>) -> Self {
        Self {
            rows: vec![heading.iter().map(|title| title.to_string()).collect()],
            figures,
            ends_in_code: false,
        }
    }

    pub fn ending_in_code(self) -> Self {
        Self { ends_in_code: true, ..self }
    }

    /// Drops each column of figures that has none.
    pub fn without_empty_columns(mut self) -> Self {
        for column in self.figures.clone().rev() {
            if self.rows[1..].iter().all(|row| row[column].is_empty()) {
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
                self.figures.end -= 1;
            }
        }
        self
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub fn text(&self, out: &mut impl Write) -> io::Result<()> {
        let width = |column| {
            self.rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max()
        };
        let widths: Vec<usize> =
            (0..self.rows[0].len()).map(|column| width(column).unwrap_or(0).min(100)).collect();
        for row in &self.rows {
            let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                if self.figures.contains(&column) {
                    format!("  {cell:>width$}")
                } else {
                    format!("  {cell:width$}")
                }
            });
            writeln!(out, "{}", cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }

    fn markdown(&self, out: &mut impl Write) -> io::Result<()> {
        for (index, row) in self.rows.iter().enumerate() {
            let mut cells: Vec<String> = row.iter().map(|cell| markdown_text(cell)).collect();
            if let Some(code) = cells.last_mut().filter(|_| self.ends_in_code) {
                let words = code.trim_start_matches(' ');
                *code = "&nbsp;".repeat(code.len() - words.len()) + words;
            }
            writeln!(out, "| {} |", cells.join(" | "))?;
            if index == 0 {
                let rule =
                    (0..row.len()).map(|column| if self.figures.contains(&column) { "--:|" } else { "---|" });
                writeln!(out, "|{}", rule.collect::<String>())?;
            }
        }
        Ok(())
    }
}
