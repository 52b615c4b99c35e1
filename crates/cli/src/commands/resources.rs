use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{ArgGroup, Args};
use lanescope_engine::{render, resources};
use lanescope_protocol::resources::{HeldRegisters, OccupancyPanel, ResourceDetail, ResourceReport};
use serde::Serialize;

use crate::arguments::TargetArgs;
use crate::output::{Output, TableFormat};
use crate::selection::{Layout, Scope, Selection, Subject};

/// Register counts, scratch, spills, and occupancy with its limiter.
#[derive(Args)]
#[command(group(ArgGroup::new("subject").required(true).multiple(true).args(["paths", "vgprs", "agprs", "sgprs"])))]
pub struct Resources {
    /// Files of final MIR, assembly, remarks or metadata, folders such as Triton's cache, and archives; `-` is standard input.
    #[arg(conflicts_with = "Counts", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only the functions of this name: as spelt, demangled, or a part of it.
    #[arg(long, value_name = "NAME", requires = "paths")]
    function: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    /// One row for each function, without the reasons. As text, those that spill come first.
    #[arg(long)]
    summary: bool,
    /// Also count defs only, and show where that would under-allocate.
    #[arg(long)]
    defs_only: bool,
    /// List every spill slot.
    #[arg(long)]
    spills: bool,
    #[command(flatten)]
    counts: Counts,
    #[command(flatten)]
    target: TargetArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Calculator (in place of PATH)")]
struct Counts {
    #[arg(long, value_name = "COUNT")]
    vgprs: Option<u16>,
    #[arg(long, value_name = "COUNT")]
    agprs: Option<u16>,
    /// With VCC and the other extras.
    #[arg(long, value_name = "COUNT")]
    sgprs: Option<u16>,
}

#[derive(Serialize)]
struct InFull {
    #[serde(flatten)]
    report: ResourceReport,
    #[serde(flatten)]
    detail: Option<ResourceDetail>,
}

#[derive(Serialize)]
struct Calculated {
    name: &'static str,
    occupancy: u32,
    llvm_occupancy: u32,
    allocated_vgprs: u32,
    occupancy_panel: OccupancyPanel,
}

impl Resources {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        if self.paths.is_empty() {
            return self.calculate(out);
        }
        let layout = match self.format {
            TableFormat::Text => Layout::Text,
            TableFormat::Json => Layout::Json,
            TableFormat::Csv => Layout::Rows(resources::CSV_HEADING),
        };
        let (function, settings) = (self.function.as_deref(), self.target.settings());
        let selection = Selection { paths: &self.paths, function, settings, scope: Scope::All, layout };
        if self.summary && matches!(self.format, TableFormat::Text) {
            return selection.write_table(out);
        }
        selection.write(out, |out: &mut Output, subject: Subject<'_>| {
            let Subject { input, index, origin } = subject;
            let usage = input.resources();
            Ok(match self.format {
                TableFormat::Text => {
                    resources::resources_text(out, &usage, index, self.defs_only, self.spills)
                }
                TableFormat::Json => {
                    let detail = (!self.summary).then(|| usage.detail(index));
                    subject.json(out, InFull { report: usage.report(index), detail })
                }
                TableFormat::Csv => resources::csv_row(out, &usage, index, origin),
            }?)
        })
    }

    fn calculate(&self, out: &mut Output) -> Result<ExitCode> {
        let Counts { vgprs, agprs, sgprs } = self.counts;
        let [vgprs, agprs, sgprs] = [vgprs, agprs, sgprs].map(|count| count.unwrap_or(0).into());
        let panel = resources::calculate(&self.target.settings(), HeldRegisters { vgprs, agprs, sgprs })?;
        match self.format {
            TableFormat::Text => {
                writeln!(out, "{}, wave{}", panel.processor, panel.wave_size)?;
                resources::panel_text(out, &panel)?;
                writeln!(out, "  {}", panel.allocator_limit())?;
            }
            TableFormat::Json => {
                let calculated = Calculated {
                    name: "calculator",
                    occupancy: panel.waves,
                    llvm_occupancy: panel.llvm_waves,
                    allocated_vgprs: panel.allocated_vgprs,
                    occupancy_panel: panel,
                };
                render::json(out, [calculated], &[])?;
            }
            TableFormat::Csv => bail!("the calculator writes text or JSON"),
        }
        Ok(ExitCode::SUCCESS)
    }
}
