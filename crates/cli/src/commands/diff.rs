use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use lanescope_engine::compare::{compare_builds, comparison_text};
use lanescope_engine::diff::{changes, changes_text, pair_functions};
use lanescope_engine::render::Style;
use lanescope_engine::{Input, render};
use lanescope_protocol::difference::FunctionChange;
use lanescope_protocol::passes::History;

use crate::log::{dumps, read_log};
use crate::output::{Output, ProseFormat};
use crate::source::{self, TargetArgs};

/// Two builds compared: what changed in each function, and the values that raised its pressure.
///
/// Functions are matched by name. Blocks, instructions and values are matched by structure, so
/// those matches are inferred.
#[derive(Args)]
pub struct Diff {
    /// MIR or assembly; with --pass, a log.
    old: PathBuf,
    /// Left out with --pass, to compare two dumps of one log.
    #[arg(required_unless_present = "pass")]
    new: Option<PathBuf>,
    /// With one log, what this pass did. With two, the code after this pass in each.
    #[arg(long, value_name = "PASS")]
    pass: Option<String>,
    /// With one log, compare with the code after this pass instead of the one just before.
    #[arg(long, value_name = "PASS", requires = "pass", conflicts_with = "new")]
    since: Option<String>,
    /// Only the functions of this name: as spelt, demangled, or a part of it.
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: ProseFormat,
    /// How many values each list shows. JSON has them all.
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    values: usize,
    /// Also print the instructions that changed, as a diff.
    #[arg(long, conflicts_with = "format")]
    listing: bool,
    #[command(flatten)]
    target: TargetArgs,
}

impl Diff {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let [old, new] = self.inputs()?;
        let mut pairs = pair_functions(old, new);
        if let Some(name) = self.function.as_deref() {
            let chosen = [old, new].map(|input| input.select(Some(name)));
            if let [Err(_), Err(message)] = &chosen {
                bail!("{message}");
            }
            let chosen = chosen.map(Result::unwrap_or_default);
            pairs.retain(|pair| {
                (0..2).any(|side| pair[side].is_some_and(|index| chosen[side].contains(&index)))
            });
        }
        let changes = changes([old, new], &pairs, true);
        match self.format {
            ProseFormat::Text => changes_text(out, &changes, Style::Plain, self.values)?,
            ProseFormat::Markdown => changes_text(out, &changes, Style::Markdown, self.values)?,
            ProseFormat::Json => {
                render::json(out, &changes, &[old.diagnostics(), new.diagnostics()].concat())?
            }
        }
        let has_listing =
            |change: &FunctionChange| change.difference.as_ref().is_some_and(|found| !found.is_empty());
        for (pair, _) in pairs.iter().zip(&changes).filter(|(_, change)| self.listing && has_listing(change))
        {
            if let [Some(before), Some(after)] = *pair {
                comparison_text(out, &compare_builds([old, new], [before, after], 1))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn inputs(&self) -> Result<[&'static Input; 2]> {
        let settings = self.target.settings();
        let log = |path: &Path| read_log(path, &settings, self.function.as_deref());
        let texts = match (&self.pass, &self.new) {
            (None, new) => {
                let new = new.as_ref().unwrap_or(&self.old);
                if self.old == *"-" && *new == *"-" {
                    bail!("only one of the two inputs can be standard input");
                }
                let (old, new) =
                    rayon::join(|| source::open(&self.old, &settings), || source::open(new, &settings));
                return Ok([old?, new?]);
            }
            (Some(pass), Some(new)) => {
                let after = |path: &Path| dumps(path, &log(path)?, pass, |history| history.find(pass));
                [after(&self.old)?, after(new)?]
            }
            (Some(pass), None) => {
                let log = log(&self.old)?;
                let both = |history: &History| {
                    let new = history.find(pass)?;
                    Some([
                        self.since
                            .as_ref()
                            .map_or_else(|| history.previous(new), |since| history.find(since))?,
                        new,
                    ])
                };
                let wanted = format!("{pass} and {}", self.since.as_deref().unwrap_or("a pass before it"));
                let side =
                    |side: usize| dumps(&self.old, &log, &wanted, |history| Some(both(history)?[side]));
                [side(0)?, side(1)?]
            }
        };
        Ok(texts.map(|text| &*Box::leak(Box::new(Input::open(text, &settings)))))
    }
}
