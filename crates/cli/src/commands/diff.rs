use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use lanescope_engine::Input;
use lanescope_engine::compare::{compare_builds, comparison_text};
use lanescope_engine::diff::{changes, changes_text, pair_functions};
use lanescope_engine::pairing::Pair;
use lanescope_engine::render::{self, Located, Origin, Style, located, separated};
use lanescope_engine::source::source_changes_text;
use lanescope_protocol::difference::FunctionChange;
use lanescope_protocol::passes::History;

use crate::UNUSABLE;
use crate::arguments::{self, TargetArgs, display_name};
use crate::collection::{Collection, SourceDocument, Strays};
use crate::folder_diff::{self, Builds, Side};
use crate::log::{dumps, read_log};
use crate::output::{self, Output, ProseFormat};
use crate::source_files::{SourceFinder, SourceRoots};

/// Two builds compared: what changed in each function, and the values that raised its pressure.
///
/// Functions are matched by name, and namesakes by their path or by what they were compiled with.
/// Blocks, instructions and values are matched by structure, so those matches are inferred.
#[derive(Args)]
pub struct Diff {
    /// MIR or assembly, a folder or an archive; with --pass, a log.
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
    /// Also print each source line whose registers or spills changed.
    #[arg(long)]
    source: bool,
    #[command(flatten)]
    roots: SourceRoots,
    #[arg(skip)]
    finders: Option<[SourceFinder; 2]>,
    #[command(flatten)]
    target: TargetArgs,
}

/// A function's change, with what `--listing` and `--source` add.
struct Compared {
    change: FunctionChange,
    listing: Vec<u8>,
}

impl Diff {
    pub fn run(mut self, out: &mut Output) -> Result<ExitCode> {
        let (settings, new) = (self.target.settings(), &self.new.clone().unwrap_or(self.old.clone()));
        if self.source && matches!(self.format, ProseFormat::Json) {
            bail!(
                "--source is for text and Markdown; `lanescope source --format json` has each build's lines"
            );
        }
        if let Some(pass) = &self.pass.clone() {
            self.find_sources([Vec::new(), Vec::new()])?;
            let inputs = self.dumps(pass)?.map(|text| &*Box::leak(Box::new(Input::open(text, &settings))));
            return self.of_two_files(out, inputs, [&display_name(&self.old), &display_name(new)]);
        }
        if self.old == *"-" && *new == *"-" {
            bail!("only one of the two inputs can be standard input");
        }
        let find = |path: &PathBuf| Collection::find(&[path], Strays::PassOver);
        let (mut old, mut new) = (find(&self.old)?, find(new)?);
        self.find_sources([&mut old, &mut new].map(|side| std::mem::take(&mut side.sources)))?;
        if old.is_one_file && new.is_one_file {
            let (old, new) = (old.into_only()?, new.into_only()?);
            let paths = [old.build.path.clone(), new.build.path.clone()];
            let (old, new) = rayon::join(
                || arguments::open_member(old, &settings),
                || arguments::open_member(new, &settings),
            );
            return self.of_two_files(out, [old?, new?], [&paths[0], &paths[1]]);
        }
        let sides = [old, new].map(|collection| Side::survey(collection, &settings));
        if sides.iter().any(Side::is_empty) {
            return Ok(UNUSABLE.into());
        }
        let compared = folder_diff::compare(&sides, self.function.as_deref(), &settings, |builds| {
            self.compare(&builds, true)
        })?;
        let is_unusable = sides.iter().any(|side| side.is_unusable);
        self.write(out, compared, sides.into_iter().flat_map(|side| side.diagnostics).collect(), true)?;
        Ok(if is_unusable { UNUSABLE.into() } else { ExitCode::SUCCESS })
    }

    fn find_sources(&mut self, [old, new]: [Vec<SourceDocument>; 2]) -> Result<()> {
        if self.source {
            let new = self.roots.finder(&[self.new.as_ref().unwrap_or(&self.old)], new)?;
            self.finders = Some([self.roots.finder(&[&self.old], old)?, new]);
        }
        Ok(())
    }

    fn source_changes(
        &self,
        out: &mut Output,
        builds: &Builds<'_>,
        functions: [usize; 2],
        title: &str,
    ) -> Result<()> {
        let Some(finders) = &self.finders else { return Ok(()) };
        let sides = [0, 1].map(|side| {
            builds.inputs[side].visit(functions[side], |analysis| {
                let report = analysis.source_report();
                let text =
                    report.file().and_then(|file| finders[side].text(analysis, file, builds.paths[side]));
                (report, text)
            })
        });
        let style = if matches!(self.format, ProseFormat::Markdown) { Style::Markdown } else { Style::Plain };
        Ok(source_changes_text(
            out,
            title,
            sides.each_ref().map(|(report, text)| (report, text.as_ref())),
            style,
        )?)
    }

    /// Whatever they were compiled with, they were named in order to be compared.
    fn of_two_files(&self, out: &mut Output, inputs: [&Input; 2], paths: [&str; 2]) -> Result<ExitCode> {
        let mut pairs = pair_functions(inputs[0], inputs[1]);
        if let Some(name) = self.function.as_deref() {
            let chosen = inputs.map(|input| input.select(Some(name)));
            if let [Err(_), Err(message)] = &chosen {
                bail!("{message}");
            }
            let chosen = chosen.map(Result::unwrap_or_default);
            pairs.retain(|pair| {
                (0..2).any(|side| pair[side].is_some_and(|index| chosen[side].contains(&index)))
            });
        }
        let compared = self.compare(&Builds { inputs, paths, labels: [""; 2], pairs: &pairs }, false)?;
        let diagnostics = (0..2).flat_map(|side| located(paths[side], inputs[side].diagnostics()));
        self.write(out, compared, diagnostics.collect(), false)?;
        Ok(ExitCode::SUCCESS)
    }

    fn compare(&self, builds: &Builds<'_>, names_builds: bool) -> Result<Vec<Compared>> {
        let Builds { inputs, paths, labels, pairs } = *builds;
        let labels = [0, 1].map(|side| inputs[side].function_labels(labels[side]));
        let complete = |(pair, change): (&Pair, FunctionChange)| {
            // The side with more configurations has the fuller label.
            let label =
                (0..2).filter_map(|side| Some(&labels[side][pair[side]?])).max_by_key(|label| label.len());
            let change = FunctionChange {
                path: paths[usize::from(pair[1].is_some())].into(),
                old_path: pair[0].map(|_| paths[0].into()),
                label: label.cloned().unwrap_or_default(),
                ..change
            };
            let has_changed = change.difference.as_ref().is_some_and(|found| !found.is_empty());
            let listing = match *pair {
                [Some(before), Some(after)] if has_changed => output::in_memory(|out| {
                    if names_builds && self.listing {
                        writeln!(out, "── {}", Origin { path: &change.path, label: &change.label })?;
                    }
                    let title = [change.title(), &change.label].join(" · ");
                    self.source_changes(out, builds, [before, after], title.trim_end_matches(" · "))?;
                    if self.listing {
                        comparison_text(out, &compare_builds(inputs, [before, after], 1))?;
                    }
                    Ok(())
                })?,
                _ => Vec::new(),
            };
            Ok(Compared { change, listing })
        };
        pairs.iter().zip(changes(inputs, pairs)).map(complete).collect()
    }

    fn write(
        &self,
        out: &mut Output,
        compared: Vec<Compared>,
        diagnostics: Vec<Located>,
        names_builds: bool,
    ) -> Result<()> {
        let (changes, listings): (Vec<_>, Vec<_>) =
            compared.into_iter().map(|Compared { change, listing }| (change, listing)).unzip();
        match self.format {
            ProseFormat::Text => changes_text(out, &changes, Style::Plain, self.values, names_builds)?,
            ProseFormat::Markdown => changes_text(out, &changes, Style::Markdown, self.values, names_builds)?,
            ProseFormat::Json => render::json_envelope(out, |out| {
                separated(out, ",", &changes, render::json_value).map(|()| diagnostics)
            })?,
        }
        Ok(listings.iter().try_for_each(|listing| out.write_all(listing))?)
    }

    /// The old and the new code of a pass.
    fn dumps(&self, pass: &str) -> Result<[String; 2]> {
        let log = |path: &Path| read_log(path, &self.target.settings(), self.function.as_deref());
        if let Some(new) = &self.new {
            let after = |path: &Path| dumps(path, &log(path)?, pass, |history| history.find(pass));
            return Ok([after(&self.old)?, after(new)?]);
        }
        let log = log(&self.old)?;
        let both = |history: &History| {
            let new = history.find(pass)?;
            Some([
                self.since.as_ref().map_or_else(|| history.previous(new), |since| history.find(since))?,
                new,
            ])
        };
        let wanted = format!("{pass} and {}", self.since.as_deref().unwrap_or("a pass before it"));
        let side = |side: usize| dumps(&self.old, &log, &wanted, |history| Some(both(history)?[side]));
        Ok([side(0)?, side(1)?])
    }
}
