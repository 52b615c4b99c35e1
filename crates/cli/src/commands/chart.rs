use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use lanescope_charts::export::{self, Export, Kind};
use lanescope_charts::{Palette, Viewport};
use lanescope_protocol::Bounds;
use lanescope_protocol::explore::{RowOrder, Selection, Stacking, State};
use lanescope_protocol::source::HOW_TO_GET_LINES;

use super::pressure::TrackerArg;
use crate::arguments::OneInput;
use crate::output::Output;

/// The pressure chart or the timeline as SVG: of the named function, or the one with the highest demand.
#[derive(Args)]
pub struct Chart {
    #[arg(long, value_enum, default_value_t)]
    kind: KindArg,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// What the colours stand for.
    #[arg(long, value_enum, default_value_t)]
    stack: StackArg,
    /// Draw what amdgpu-print-rp would say with this tracker over the pressure chart.
    #[arg(long, value_enum, value_name = "TRACKER")]
    llvm: Option<TrackerArg>,
    /// Show only these lines of the input.
    #[arg(long, value_name = "FIRST[,LAST]")]
    lines: Option<Bounds>,
    /// Open the timeline rows of this value, or of all that a register holds, into lanes. May be repeated.
    #[arg(long, value_name = "REGISTER")]
    open: Vec<String>,
    /// The most timeline rows.
    #[arg(long, default_value_t = export::ROWS)]
    rows: usize,
    #[arg(long, default_value_t = export::WIDTH, value_parser = clap::value_parser!(u32).range(320..=20_000))]
    width: u32,
    #[arg(long)]
    dark: bool,
    #[command(flatten)]
    input: OneInput,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum KindArg {
    #[default]
    Pressure,
    Timeline,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Svg,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum StackArg {
    #[default]
    Bank,
    Origin,
    /// The source line that made each value. The timeline is grouped by it.
    Source,
}

impl Chart {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let (input, chosen) = self.input.open()?;
        let index = if self.input.function.is_some() { chosen[0] } else { input.choose(None) };
        let (summary, analysis) = (&input.summaries()[index], input.analysis(index));
        let needs_values =
            !matches!((self.kind, self.stack), (KindArg::Pressure, StackArg::Bank)) || !self.open.is_empty();
        let profile = if needs_values { analysis.profile() } else { analysis.outline() };
        for name in &self.open {
            let is_there =
                (0..profile.values.len()).any(|value| profile.is_named(value, Selection::parse(name)));
            ensure!(is_there, "{} has no live register `{name}`", summary.title());
        }
        let zoom = self.lines.map(|Bounds(first, last)| {
            (
                f64::from(profile.point_at_line(first)),
                f64::from(profile.point_at_line(last.unwrap_or(u32::MAX)) + 1),
            )
        });
        let kind = match self.kind {
            KindArg::Pressure => Kind::Pressure,
            KindArg::Timeline => Kind::Timeline { most_rows: self.rows },
        };
        let stacking = match self.stack {
            StackArg::Bank => Stacking::Bank,
            StackArg::Origin => Stacking::Origin,
            StackArg::Source => Stacking::Source,
        };
        ensure!(profile.stacking(stacking) == stacking, HOW_TO_GET_LINES);
        let order = if stacking == Stacking::Source { RowOrder::Source } else { RowOrder::default() };
        let state = State { stacking, order, opened: self.open, ..State::default() };
        let llvm = self.llvm.map(|tracker| analysis.llvm_overlay(tracker.into()));
        let chart =
            Export::new(kind, &profile, summary, &state, Viewport::new(zoom, profile.points.len()), 0)
                .with_llvm(llvm.as_deref());
        let Format::Svg = self.format;
        out.write_all(
            chart.sheet(if self.dark { &Palette::DARK } else { &Palette::LIGHT }).svg(self.width).as_bytes(),
        )?;
        Ok(ExitCode::SUCCESS)
    }
}
