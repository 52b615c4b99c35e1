use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, Result, bail};
use clap::Args;
use lanescope_engine::Input;
use lanescope_engine::check;
use lanescope_protocol::check::{CheckReport, CheckedFunction, Limits, Unreadable};
use lanescope_protocol::figures::Metric;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::UNUSABLE;
use crate::output::{Output, ProseFormat};
use crate::source::{TargetArgs, display_name, read_text};

/// What is taken from a folder. A file that is named itself is read whatever it is called.
const EXTENSIONS: [&str; 4] = ["mir", "s", "asm", "amdgcn"];

/// Budgets for CI: fails where a function breaks a limit or is worse than in a baseline.
///
/// Exits with 1 for a failed budget, and with 2 if a file cannot be read.
#[derive(Args)]
pub struct Check {
    /// MIR, assembly or resource remarks. Folders are searched for .mir, .s, .asm and .amdgcn.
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
    /// Only the functions of this name.
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: ProseFormat,
    #[command(flatten)]
    target: TargetArgs,
}

impl Check {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let is_wanted =
            |function: &CheckedFunction| self.function.as_ref().is_none_or(|name| *name == function.name);
        let mut baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        let (mut functions, unreadable) = self.measure();
        baseline.iter_mut().chain([&mut functions]).for_each(|list| list.retain(is_wanted));
        if let Some(name) = self.function.as_ref().filter(|_| functions.is_empty() && unreadable.is_empty()) {
            bail!("no function is called `{name}`");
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

    fn measure(&self) -> (Vec<CheckedFunction>, Vec<Unreadable>) {
        let settings = self.target.settings();
        let files: Vec<_> = self.paths.iter().flat_map(|root| files_under(root)).collect();
        let measured = files.into_par_iter().map(|file| {
            let (path, relative) = file?;
            let name = portable(&path);
            let text = read_text(&path).map_err(|error| error.root_cause().to_string());
            let functions =
                text.and_then(|text| check::measure(&Input::open(text, &settings), &name, &relative));
            functions.map_err(|reason| Unreadable { file: name, reason })
        });
        let (mut functions, mut unreadable) = (Vec::new(), Vec::new());
        for result in measured.collect::<Vec<_>>() {
            result.map_or_else(|failure| unreadable.push(failure), |found| functions.extend(found));
        }
        (functions, unreadable)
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
    let functions = check::read_baseline(&read_text(path)?).map_err(Error::msg);
    functions.with_context(|| format!("{} is not a usable baseline", display_name(path)))
}

/// Each file with its path below `root`, in name order. A folder with none is a failure.
fn files_under(root: &Path) -> Vec<Result<(PathBuf, String), Unreadable>> {
    if !root.is_dir() {
        return vec![Ok((root.into(), portable(root.file_name().map_or(root, Path::new))))];
    }
    let is_code = |path: &Path| {
        path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
    };
    let found =
        WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_map(
            |entry| match entry {
                // Reading a pipe or a device could wait for ever.
                Ok(entry) if !entry.file_type().is_file() || !is_code(entry.path()) => None,
                Ok(entry) => Some(Ok((entry.path().into(), portable(entry.path().strip_prefix(root).ok()?)))),
                Err(error) => Some(Err(Unreadable {
                    file: portable(error.path().unwrap_or(root)),
                    reason: error.to_string(),
                })),
            },
        );
    let mut files: Vec<_> = found.collect();
    if files.is_empty() {
        let reason = format!("the folder has no .{} file", EXTENSIONS.join(" or ."));
        files.push(Err(Unreadable { file: portable(root), reason }));
    }
    files
}

/// The same on every system, since baselines travel.
fn portable(path: &Path) -> String {
    display_name(path.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(path))
        .replace(std::path::MAIN_SEPARATOR, "/")
}
