//! The arguments that name several builds, and the writing of a report on each of their functions.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use lanescope_engine::Input;
use lanescope_engine::kernels::{Measured, Table};
use lanescope_engine::names::Pattern;
use lanescope_engine::render::{self, Located, Origin, located};
use lanescope_protocol::check::Unreadable;
use lanescope_protocol::kernels::{Arrangement, Comparing};
use lanescope_protocol::wording::count;
use lanescope_protocol::workspace::{Build, BuildId};
use lanescope_protocol::{Diagnostic, Error, Settings};
use rayon::prelude::*;
use serde::Serialize;

use crate::UNUSABLE;
use crate::arguments::{self, ONLY_COUNTS, note};
use crate::collection::{Collection, Member, Strays};
use crate::output::{self, Output};

/// How many builds, and how many bytes of them, are reported on at once. Their reports wait in memory.
const BATCH: usize = 64;
const BATCH_BYTES: u64 = 32 << 20;
/// The functions that an error names.
const MOST_NAMED: usize = 8;

/// One function to report on.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub input: &'a Input,
    pub index: usize,
    pub origin: Origin<'a>,
}

impl Subject<'_> {
    /// Its entry in a JSON output.
    pub fn json(&self, out: &mut Output, report: impl Serialize) -> std::io::Result<()> {
        render::json_value(out, &self.origin.with(report))
    }
}

#[derive(Clone, Copy)]
pub enum Layout {
    /// A line names each build, and a blank line parts the functions.
    Text,
    Markdown,
    /// Under this heading. Each row names its own build.
    Rows(&'static str),
    /// A comment names each build.
    Listing,
    Json,
}

impl Layout {
    fn separator(self) -> &'static str {
        match self {
            Self::Text | Self::Markdown => "\n",
            Self::Rows(_) | Self::Listing => "",
            Self::Json => ",",
        }
    }
}

/// Which of the chosen functions a report is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    All,
    /// JSON lists those without code too.
    WithCode,
    AtLine(u32),
}

pub struct Selection<'a> {
    pub paths: &'a [PathBuf],
    pub function: Option<&'a str>,
    pub settings: Settings,
    pub scope: Scope,
    pub layout: Layout,
}

/// What became of one build among several.
#[derive(Default)]
struct Reported {
    text: Vec<u8>,
    diagnostics: Vec<Diagnostic>,
    is_unusable: bool,
    without_code: usize,
}

pub trait Report: Fn(&mut Output, Subject<'_>) -> Result<()> + Sync {}
impl<T: Fn(&mut Output, Subject<'_>) -> Result<()> + Sync> Report for T {}

impl Selection<'_> {
    /// Builds that cannot be read are named on standard error and set the status. The others are still reported.
    pub fn write(&self, out: &mut Output, report: impl Report) -> Result<ExitCode> {
        self.write_collection(out, Collection::find(self.paths, Strays::PassOver)?, report)
    }

    pub fn write_collection(
        &self,
        out: &mut Output,
        collection: Collection,
        report: impl Report,
    ) -> Result<ExitCode> {
        if collection.is_one_file {
            self.write_one(out, collection.into_only()?, &report)?;
            return Ok(ExitCode::SUCCESS);
        }
        arguments::print_unreadable(&collection.unreadable);
        if collection.members.is_empty() {
            return Ok(UNUSABLE.into());
        }
        let members = self.best_fits(collection.members)?;
        let mut is_unusable = !collection.unreadable.is_empty();
        self.framed(out, |out| self.write_several(out, &members, &report, &mut is_unusable))?;
        Ok(if is_unusable { UNUSABLE.into() } else { ExitCode::SUCCESS })
    }

    /// As [`Self::write`], but one table of all the functions, which is the page's.
    pub fn write_table(&self, out: &mut Output) -> Result<ExitCode> {
        let collection = Collection::find(self.paths, Strays::PassOver)?;
        let (mut table, mut is_unusable) = (Table::default(), false);
        if collection.is_one_file {
            let member = collection.into_only()?;
            let build = member.build.clone();
            let input = arguments::open_member(member, &self.settings)?;
            table.insert(Measured::new(build, input, &input.select(self.function)?));
        } else {
            arguments::print_unreadable(&collection.unreadable);
            if collection.members.is_empty() {
                return Ok(UNUSABLE.into());
            }
            is_unusable = !collection.unreadable.is_empty();
            let members = self.best_fits(collection.members)?;
            let measured: Vec<_> = members
                .par_iter()
                .enumerate()
                .map(|(position, member)| self.measure(position, member))
                .collect();
            for (member, (measured, diagnostics)) in members.iter().zip(measured) {
                arguments::print_diagnostics_of(&member.build.path, &diagnostics);
                is_unusable |= measured.is_none();
                measured.into_iter().for_each(|measured| table.insert(measured));
            }
        }
        table.arranged(&Arrangement { comparing: Comparing::Off, ..Arrangement::default() }).text(out)?;
        Ok(if is_unusable { UNUSABLE.into() } else { ExitCode::SUCCESS })
    }

    /// A build with no function has no rows.
    fn measure(&self, position: usize, member: &Member) -> (Option<Measured>, Vec<Diagnostic>) {
        match member.clone().import(&self.settings) {
            Err(Unreadable { reason, .. }) => (None, vec![Diagnostic::about_input(reason)]),
            Ok(input) => {
                let build = Build { id: BuildId(position as u32), ..member.build.clone() };
                let chosen = input.select(self.function).unwrap_or_default();
                let measured =
                    (input.function_names().len() > 0).then(|| Measured::new(build, &input, &chosen));
                (measured, input.diagnostics().to_vec())
            }
        }
    }

    fn framed(&self, out: &mut Output, body: impl FnOnce(&mut Output) -> Result<Vec<Located>>) -> Result<()> {
        match self.layout {
            Layout::Json => return render::json_envelope(out, body),
            Layout::Rows(heading) => out.write_all(heading.as_bytes())?,
            Layout::Text | Layout::Markdown | Layout::Listing => {}
        }
        body(out).map(drop)
    }

    fn write_one(&self, out: &mut Output, member: Member, report: &impl Report) -> Result<()> {
        let path = member.build.path.clone();
        let input = arguments::open_member(member, &self.settings)?;
        let mut chosen = input.select(self.function)?;
        if self.scope == Scope::WithCode {
            arguments::expect_code(&path, input, &chosen)?;
        }
        self.narrow(input, &mut chosen);
        if let (Scope::AtLine(line), []) = (self.scope, &chosen[..]) {
            bail!("line {line} is in no function that was asked for");
        }
        self.framed(out, |out| {
            self.write_functions(out, input, &chosen, Origin { path: &path, label: "" }, report)?;
            Ok(located(&path, input.diagnostics()))
        })
    }

    fn narrow(&self, input: &Input, chosen: &mut Vec<usize>) {
        chosen.retain(|index| match self.scope {
            Scope::All => true,
            Scope::WithCode => input.has_code(*index) || matches!(self.layout, Layout::Json),
            Scope::AtLine(line) => input.has_code(*index) && input.lines(*index).contains(&line),
        });
    }

    fn write_functions(
        &self,
        out: &mut Output,
        input: &Input,
        chosen: &[usize],
        build: Origin<'_>,
        report: &impl Report,
    ) -> Result<()> {
        let labels = input.function_labels(build.label);
        output::each(out, self.layout.separator(), chosen, |out, index| {
            report(out, Subject { input, index, origin: Origin { label: &labels[index], ..build } })
        })
    }

    /// The builds with the functions that fit `--function` best, and those that cannot be read.
    /// A whole name in one file wins over a part of a name in another, so each is imported to see.
    pub fn best_fits(&self, members: Vec<Member>) -> Result<Vec<Member>> {
        let Some(name) = self.function else { return Ok(members) };
        let pattern = Pattern::new(name);
        let fit = |member: &Member| {
            let input = member.clone().import(&self.settings).ok()?;
            (input.function_names().len() > 0).then(|| {
                let best = input.function_names().filter_map(|own| pattern.fit(own)).max();
                (best, input.function_names().take(MOST_NAMED + 1).map(String::from).collect::<Vec<_>>())
            })
        };
        let fits: Vec<_> = members.par_iter().map(fit).collect();
        let best = fits.iter().flatten().map(|(fit, _)| *fit).max();
        if best == Some(None) {
            return Err(no_such_function(
                name,
                fits.iter().flatten().flat_map(|(_, first)| first).map(String::as_str),
            )
            .into());
        }
        let is_kept = |fit: &Option<(_, _)>| fit.as_ref().is_none_or(|(own, _)| Some(*own) == best);
        Ok(members.into_iter().zip(fits).filter(|(_, fit)| is_kept(fit)).map(|(member, _)| member).collect())
    }

    fn write_several(
        &self,
        out: &mut Output,
        members: &[Member],
        report: &impl Report,
        is_unusable: &mut bool,
    ) -> Result<Vec<Located>> {
        let (mut diagnostics, mut has_written, mut without_code) = (Vec::new(), false, 0);
        for batch in batches(members) {
            let reports: Vec<_> =
                batch.par_iter().map(|member| self.report_in_memory(member, report)).collect();
            for (member, reported) in batch.iter().zip(reports) {
                let reported = reported?;
                arguments::print_diagnostics_of(&member.build.path, &reported.diagnostics);
                diagnostics.extend(located(&member.build.path, &reported.diagnostics));
                *is_unusable |= reported.is_unusable;
                without_code += reported.without_code;
                if has_written && !reported.text.is_empty() {
                    out.write_all(self.layout.separator().as_bytes())?;
                }
                has_written |= !reported.text.is_empty();
                out.write_all(&reported.text)?;
            }
        }
        if without_code > 0 {
            note(&format!("for {}, the input gives {ONLY_COUNTS}", count(without_code as u32, "function")));
        }
        if let (Scope::AtLine(line), false) = (self.scope, has_written) {
            note(&format!("line {line} is in no function that was asked for"));
        }
        *is_unusable |= !has_written;
        Ok(diagnostics)
    }

    fn report_in_memory(&self, member: &Member, report: &impl Report) -> Result<Reported> {
        let input = match member.clone().import(&self.settings) {
            Ok(input) => input,
            Err(Unreadable { reason, .. }) => {
                let diagnostics = vec![Diagnostic::about_input(reason)];
                return Ok(Reported { diagnostics, is_unusable: true, ..Reported::default() });
            }
        };
        let mut chosen = input.select(self.function).unwrap_or_default();
        let lacks_code = |index: &&usize| self.scope == Scope::WithCode && !input.has_code(**index);
        let without_code = chosen.iter().filter(lacks_code).count();
        self.narrow(&input, &mut chosen);
        let build = Origin { path: &member.build.path, label: &member.build.label };
        let text = output::in_memory(|out| {
            match self.layout {
                _ if chosen.is_empty() => {}
                Layout::Text => writeln!(out, "── {build}")?,
                Layout::Markdown => writeln!(out, "## {}\n", render::markdown_text(&build.to_string()))?,
                Layout::Listing => writeln!(out, "# {build}")?,
                Layout::Rows(_) | Layout::Json => {}
            }
            self.write_functions(out, &input, &chosen, build, report)
        })?;
        let is_unusable = input.function_names().len() == 0;
        Ok(Reported { text, diagnostics: input.diagnostics().to_vec(), is_unusable, without_code })
    }
}

/// Each has work for every core, but no more than is needed for that.
fn batches(mut members: &[Member]) -> impl Iterator<Item = &[Member]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fits = |member: &&Member| {
            bytes += member.size();
            bytes <= BATCH_BYTES
        };
        let cores = rayon::current_num_threads();
        let length = members.iter().take(BATCH.max(cores)).take_while(fits).count().max(cores);
        members.split_off(..length.min(members.len())).filter(|batch| !batch.is_empty())
    })
}

pub fn no_such_function<'a>(name: &str, present: impl Iterator<Item = &'a str>) -> Error {
    let mut present: Vec<&str> = present.collect();
    present.sort_unstable();
    present.dedup();
    let some = lanescope_engine::names::short_titles(&present[..present.len().min(MOST_NAMED)]);
    Error::NoSuchFunction { name: name.into(), has_more: some.len() < present.len(), some }
}
