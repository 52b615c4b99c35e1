use std::collections::HashSet;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use lanescope_engine::check;
use lanescope_engine::names::Pattern;
use lanescope_protocol::check::{CheckReport, CheckedFunction, Limits, Unreadable};
use lanescope_protocol::figures::Metric;
use rayon::prelude::*;

use crate::UNUSABLE;
use crate::arguments::{TargetArgs, display_name, read_text};
use crate::collection::{Collection, Member, Strays};
use crate::output::{Output, ProseFormat};
use crate::selection::no_such_function;

/// Budgets for CI: fails where a function breaks a limit or is worse than in a baseline.
///
/// Exits with 1 for a failed budget, and with 2 if a file cannot be read.
#[derive(Args)]
pub struct Check {
    /// Files of MIR, assembly or resource remarks, folders such as Triton's cache, and archives.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The fewest waves per SIMD.
    #[arg(long, value_name = "WAVES")]
    min_occupancy: Option<u32>,
    /// The most vector registers, VGPRs and AGPRs together.
    #[arg(long, value_name = "COUNT")]
    max_vgprs: Option<u32>,
    #[arg(long, value_name = "COUNT")]
    max_agprs: Option<u32>,
    /// The most SGPRs, with VCC and the other extras.
    #[arg(long, value_name = "COUNT")]
    max_sgprs: Option<u32>,
    /// The most registers spilt, vector and scalar together.
    #[arg(long, value_name = "COUNT")]
    max_spills: Option<u32>,
    /// The most scratch memory for each work-item.
    #[arg(long, value_name = "BYTES")]
    max_scratch: Option<u32>,
    /// Fail on any figure that is worse than here. Save one with `--format json > FILE`.
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How many registers above the baseline are allowed. Waves, spills and scratch have no tolerance.
    #[arg(long, value_name = "COUNT", default_value_t = 0, requires = "baseline")]
    tolerance: u32,
    /// Only the functions of this name: as spelt, demangled, or a part of it.
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: ProseFormat,
    #[command(flatten)]
    target: TargetArgs,
}

impl Check {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let mut baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        let (mut functions, unreadable) =
            self.measure(baseline.as_deref().is_some_and(check::is_of_first_release))?;
        if let Some(name) = &self.function {
            // The baseline's names compete too, or a function that has gone would give way to a part of another's name.
            let all = baseline.iter().flatten().chain(&functions);
            let names: Vec<&str> = all.map(|function| function.name.as_str()).collect();
            let wanted: HashSet<String> = Pattern::new(name)
                .select(names.iter().copied())
                .into_iter()
                .map(|index| names[index].into())
                .collect();
            if unreadable.is_empty() && !functions.iter().any(|function| wanted.contains(&function.name)) {
                return Err(
                    no_such_function(name, functions.iter().map(|function| function.name.as_str())).into()
                );
            }
            for list in baseline.iter_mut().chain([&mut functions]) {
                list.retain(|function| wanted.contains(&function.name));
            }
        }
        let report = check::judge(functions, unreadable, &self.limits(), baseline.as_deref());
        // Written past the buffer, so that a closed pipe cannot turn a failure into a success.
        match out.get_mut().write_all(&self.printed(&report)?) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ if !report.unreadable.is_empty() => Ok(UNUSABLE.into()),
            _ => Ok(u8::from(!report.passed).into()),
        }
    }

    fn limits(&self) -> Limits {
        let given = [
            (Metric::Occupancy, self.min_occupancy),
            (Metric::VectorRegisters, self.max_vgprs),
            (Metric::Agprs, self.max_agprs),
            (Metric::Sgprs, self.max_sgprs),
            (Metric::Spills, self.max_spills),
            (Metric::Scratch, self.max_scratch),
        ];
        let bounds = given.into_iter().filter_map(|(metric, limit)| Some((metric, limit?)));
        Limits { bounds: bounds.collect(), tolerance: self.tolerance }
    }

    fn measure(&self, also_as_released: bool) -> Result<(Vec<CheckedFunction>, Vec<Unreadable>)> {
        let settings = self.target.settings();
        let Collection { members, mut unreadable, .. } = Collection::find(&self.paths, Strays::Read)?;
        let measure = |member: Member| {
            let (build, relative) = (member.build.clone(), member.relative.clone());
            let input = member.import(&settings)?;
            let mut functions = check::measure(&input, &build, &relative)?;
            if also_as_released {
                check::count_as_first_release(&input, &mut functions);
            }
            Ok(functions)
        };
        let mut functions = Vec::new();
        for measured in members.into_par_iter().map(measure).collect::<Vec<_>>() {
            match measured {
                Ok(found) => functions.extend(found),
                Err(failure) => unreadable.push(failure),
            }
        }
        Ok((functions, unreadable))
    }

    fn printed(&self, report: &CheckReport) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        match self.format {
            ProseFormat::Text => check::check_text(&mut text, report)?,
            ProseFormat::Markdown => check::check_markdown(&mut text, report)?,
            // A baseline is committed, so it should make readable diffs.
            ProseFormat::Json => writeln!(text, "{}", serde_json::to_string_pretty(report)?)?,
        }
        Ok(text)
    }
}

fn read_baseline(path: &Path) -> Result<Vec<CheckedFunction>> {
    let functions = check::read_baseline(&read_text(path)?);
    functions.with_context(|| format!("{} is not a usable baseline", display_name(path)))
}
