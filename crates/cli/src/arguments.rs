//! The arguments that name an input and its target, and the reading of it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use lanescope_engine::{Input, MAX_INPUT_BYTES, size_refusal};
use lanescope_protocol::check::Unreadable;
use lanescope_protocol::wording::count;
use lanescope_protocol::{Bounds, Diagnostic, Settings};

use crate::collection::{Collection, Member, Strays};
use crate::selection::{Layout, Scope, Selection};
use crate::terminal;

#[derive(Args)]
pub struct OneInput {
    /// MIR, assembly, a pass dump or pasted code; `-` is standard input.
    pub file: PathBuf,
    /// Only the functions of this name: as spelt, demangled, or a part of it.
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    #[command(flatten)]
    pub target: TargetArgs,
}

/// As [`OneInput`], for the commands that take several builds.
#[derive(Args)]
pub struct Inputs {
    /// Files of MIR, assembly or resource remarks, folders such as Triton's cache, and archives; `-` is standard input.
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only the functions of this name: as spelt, demangled, or a part of it.
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    #[command(flatten)]
    pub target: TargetArgs,
}

impl Inputs {
    pub fn select(&self, scope: Scope, layout: Layout) -> Selection<'_> {
        let (function, settings) = (self.function.as_deref(), self.target.settings());
        Selection { paths: &self.paths, function, settings, scope, layout }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Target (each wins over what the input says)")]
pub struct TargetArgs {
    /// The processor, such as gfx942.
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    /// 32 or 64.
    #[arg(long, value_name = "SIZE")]
    wave_size: Option<u32>,
    /// As amdgpu-flat-work-group-size; one number is an exact size.
    #[arg(long, value_name = "MIN[,MAX]")]
    work_group_size: Option<Bounds>,
    /// As amdgpu-waves-per-eu.
    #[arg(long, value_name = "MIN[,MAX]")]
    waves_per_eu: Option<Bounds>,
    /// As amdgpu-agpr-alloc.
    #[arg(long, value_name = "MIN[,MAX]")]
    agpr_alloc: Option<Bounds>,
    /// LDS for each work-group, static and dynamic together.
    #[arg(long, value_name = "BYTES")]
    lds: Option<u32>,
    /// Count towards the lines of this source file, such as a header, and not of the kernel's own.
    #[arg(long, value_name = "NAME", help_heading = None::<&str>)]
    source_file: Option<String>,
}

impl TargetArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            processor: self.cpu.clone(),
            wave_size: self.wave_size,
            work_group_size: self.work_group_size,
            waves_per_eu: self.waves_per_eu,
            agpr_alloc: self.agpr_alloc,
            lds_bytes: self.lds,
            source_file: self.source_file.clone(),
        }
    }
}

pub const ONLY_COUNTS: &str =
    "counts but no instructions; read them with `lanescope explain` or `lanescope resources`";

impl OneInput {
    /// The input and the indexes of the chosen functions. Fails if none of them has code.
    pub fn open(&self) -> Result<(&'static Input, Vec<usize>)> {
        let member = Collection::find(&[&self.file], Strays::PassOver)?.into_only()?;
        let input = open_member(member, &self.target.settings())?;
        let chosen = input.select(self.function.as_deref())?;
        expect_code(&display_name(&self.file), input, &chosen)?;
        Ok((input, chosen))
    }
}

pub fn expect_code(file: &str, input: &Input, chosen: &[usize]) -> Result<()> {
    match chosen.iter().filter(|index| !input.has_code(**index)).count() {
        0 => {}
        all if all == chosen.len() => bail!("{file} gives {ONLY_COUNTS}"),
        some => note(&format!("for {}, {file} gives {ONLY_COUNTS}", count(some as u32, "function"))),
    }
    Ok(())
}

/// Imports a build and prints its diagnostics. Fails if it holds no function. The input is never
/// freed: that would only delay the exit.
pub fn open_member(member: Member, settings: &Settings) -> Result<&'static Input> {
    let name = member.build.path.clone();
    let input = member.import(settings).map_err(cannot_read)?;
    Ok(Box::leak(Box::new(with_functions(&name, input)?)))
}

pub fn with_functions(name: &str, input: Input) -> Result<Input> {
    if let ([cause @ Diagnostic { line: 0, .. }], 0) = (input.diagnostics(), input.function_names().len()) {
        bail!("{name}: {}", cause.message);
    }
    print_diagnostics_of(name, input.diagnostics());
    if input.function_names().len() == 0 {
        bail!("{name} has no function to analyse");
    }
    Ok(input)
}

pub fn cannot_read(Unreadable { file, reason }: Unreadable) -> anyhow::Error {
    anyhow!("cannot read {file}: {reason}")
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read_bytes(path).with_context(|| format!("cannot read {}", display_name(path)))?;
    Ok(decode(bytes))
}

/// Plain UTF-8 is kept without a copy; the decoder follows a UTF-16 byte-order mark.
pub fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|other| encoding_rs::UTF_8.decode(other.as_bytes()).0.into_owned())
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let refuse_past_limit = |size| size_refusal(size).map_or(Ok(()), |reason| Err(io::Error::other(reason)));
    let (mut reader, size) = reader(path)?;
    refuse_past_limit(size)?;
    // The last bytes are read apart, or an endless pipe would double the buffer for them.
    let (mut bytes, mut last) = (Vec::with_capacity(size as usize + 1), Vec::new());
    if reader.by_ref().take(MAX_INPUT_BYTES as u64 - 1).read_to_end(&mut bytes)? == MAX_INPUT_BYTES - 1 {
        reader.take(2).read_to_end(&mut last)?;
    }
    refuse_past_limit((bytes.len() + last.len()) as u64)?;
    bytes.append(&mut last);
    Ok(bytes)
}

/// A file or standard input, with its size where that is known.
pub fn reader(path: &Path) -> io::Result<(Box<dyn Read>, u64)> {
    if path == "-" {
        return Ok((Box::new(io::stdin().lock()), 0));
    }
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    Ok((Box::new(file), size))
}

pub fn display_name(path: &Path) -> String {
    if path == "-" { "<stdin>".into() } else { path.display().to_string() }
}

pub fn print_diagnostics(path: &Path, diagnostics: &[Diagnostic]) {
    print_diagnostics_of(&display_name(path), diagnostics);
}

pub fn print_unreadable(files: &[Unreadable]) {
    for Unreadable { file, reason } in files {
        print_diagnostics_of(file, &[Diagnostic::about_input(reason.clone())]);
    }
}

pub fn print_diagnostics_of(name: &str, diagnostics: &[Diagnostic]) {
    let mut errors = terminal::errors();
    for Diagnostic { severity, line, column, message, .. } in diagnostics {
        let place = if *line == 0 { String::new() } else { format!(":{line}:{column}") };
        // A closed standard error must not cost the results.
        let _ = writeln!(errors, "{name}{place}: {severity}: {message}");
    }
}

/// Says something on standard error that is no part of the results.
pub fn note(message: &str) {
    let _ = writeln!(terminal::errors(), "lanescope: {message}");
}
