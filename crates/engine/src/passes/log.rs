//! A pass log, reduced to figures as it is read.

use std::ops::Range;
use std::sync::Arc;

use lanescope_import::log::{Banner, Dump, Found, Indexer, MAX_LOG_BYTES, Signatures};
use lanescope_import::{MAX_INPUT_BYTES, recognise, refusal};
use lanescope_protocol::passes::{History, LogFunction};
use lanescope_protocol::{Diagnostic, Error, LogError, Settings, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::compilation::{Compilation, Entry};
use crate::names::{Fit, Pattern, demangle, readable, short_titles};
use crate::settings::target_choice;

const MOST_DIAGNOSTICS: usize = 100;
const HEAD_BYTES: usize = 4096;

/// It keeps no code: [`Self::locate`] says which bytes to fetch, and [`Self::extract`] reads them.
pub struct Log {
    indexer: Indexer,
    catalogue: Catalogue,
    /// The first bytes, which may say why nothing was found.
    head: Vec<u8>,
}

impl Log {
    /// With `only`, a [`Pattern`], other functions are passed over unparsed. `size` is zero where it is not known.
    pub fn new(settings: &Settings, only: Option<&str>, size: u64) -> Result<Self, Error> {
        target_choice(settings)?;
        check_size(size)?;
        let catalogue =
            Catalogue { settings: settings.clone(), only: only.map(Only::new), ..Catalogue::default() };
        Ok(Self { indexer: Indexer::default(), catalogue, head: Vec::new() })
    }

    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Error> {
        check_size(self.indexer.bytes_read() + chunk.len() as u64)?;
        self.head.extend(chunk.iter().take(HEAD_BYTES - self.head.len()));
        self.indexer.feed(chunk, &mut |found| self.catalogue.take(found));
        self.catalogue.oversized.map_or(Ok(()), |line| {
            Err(LogError::DumpTooLarge { line, megabytes: MAX_INPUT_BYTES >> 20 }.into())
        })
    }

    /// Fails if the log has no function to show.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.indexer.finish(&mut |found| self.catalogue.take(found));
        if self.functions().next().is_some() {
            return Ok(());
        }
        let Catalogue { only, passed_over, compilations, .. } = &self.catalogue;
        Err(Error::Log(match only {
            _ if !compilations.is_empty() => LogError::NoDeviceCode,
            Some(only) if !passed_over.is_empty() => {
                let some = short_titles(&passed_over.iter().map(String::as_str).collect::<Vec<_>>());
                LogError::NoFunctionCalled { name: only.pattern.text().into(), some }
            }
            _ if self.head.contains(&b'\r') && !self.head.contains(&b'\n') && self.head.is_ascii() => {
                LogError::CarriageReturns
            }
            _ => refusal(recognise("", &self.head, self.head.len() as u64), &self.head)
                .map_or(LogError::NoDump, |reason| LogError::NotText { reason }),
        }))
    }

    /// Located in the log. Each message is given once, however many dumps repeat its cause.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.catalogue.diagnostics
    }

    /// In the order of their first dumps.
    pub fn functions(&self) -> impl Iterator<Item = LogFunction> {
        let Catalogue { compilations, only, .. } = &self.catalogue;
        let read = compilations.iter().zip(0..).filter(|(found, _)| {
            !found.entries.is_empty() && only.as_ref().is_none_or(|only| only.fits_best(&found.name))
        });
        read.map(|(found, id)| LogFunction {
            id,
            name: found.name.clone(),
            demangled: demangle(&found.name),
            compilation: found.number,
            peak_vector: found.versions.iter().map(|version| version.figures.peak_vector).max().unwrap_or(0),
        })
    }

    pub fn history(&self, function: u32) -> Result<History, Error> {
        self.compilation(function).map(Compilation::history)
    }

    pub fn locate(&self, function: u32, pass: u32) -> Result<Range<u32>, Error> {
        self.entry(function, pass).map(|entry| entry.bytes.clone())
    }

    /// A pass's code as an input of its own, with its banner and the function's attributes.
    pub fn extract(&self, function: u32, pass: u32, bytes: &[u8]) -> Result<String, Error> {
        let (compilation, entry) = (self.compilation(function)?, self.entry(function, pass)?);
        let mut text = None;
        let mut keep = |found: Found<'_>| match found {
            Found::Dump(dump, _) if dump.fingerprint == compilation.fingerprint(entry) => {
                text = Some(dump.text(&compilation.context, &entry.banner));
            }
            _ => {}
        };
        let mut indexer = Indexer::default();
        indexer.feed(bytes, &mut keep);
        indexer.finish(&mut keep);
        text.ok_or(LogError::Changed.into())
    }

    fn compilation(&self, function: u32) -> Result<&Compilation, Error> {
        self.catalogue.compilations.get(function as usize).ok_or(LogError::NoSuchDump.into())
    }

    fn entry(&self, function: u32, pass: u32) -> Result<&Entry, Error> {
        self.compilation(function)?.entries.get(pass as usize).ok_or(LogError::NoSuchDump.into())
    }
}

fn check_size(bytes: u64) -> Result<(), LogError> {
    if bytes > MAX_LOG_BYTES { Err(LogError::TooLarge { gigabytes: MAX_LOG_BYTES >> 30 }) } else { Ok(()) }
}

/// The functions that are wanted. The log is read once, so a name is kept until one fits better.
struct Only {
    pattern: Pattern,
    fits: FxHashMap<String, Option<Fit>>,
    best: Fit,
}

impl Only {
    fn new(pattern: &str) -> Self {
        Self { pattern: Pattern::new(pattern), fits: FxHashMap::default(), best: Fit::Part }
    }

    fn admits(&mut self, name: &str) -> bool {
        let fit = *self.fits.entry(name.into()).or_insert_with(|| self.pattern.fit(name));
        self.best = self.best.max(fit.unwrap_or(Fit::Part));
        self.fits_best(name)
    }

    fn fits_best(&self, name: &str) -> bool {
        self.fits.get(name) == Some(&Some(self.best))
    }
}

#[derive(Default)]
struct Catalogue {
    settings: Settings,
    only: Option<Only>,
    /// The first few other names, for the message if `only` is not found.
    passed_over: Vec<String>,
    compilations: Vec<Compilation>,
    /// The latest compilation of each name.
    latest: FxHashMap<String, usize>,
    banners: FxHashSet<Arc<Banner>>,
    diagnostics: Vec<Diagnostic>,
    /// The line of a dump that is too large to read.
    oversized: Option<u32>,
}

impl Catalogue {
    fn take(&mut self, found: Found<'_>) {
        match found {
            Found::Dump(dump, signatures) => {
                if self.only.as_mut().is_none_or(|only| only.admits(&dump.function)) {
                    self.add(dump, signatures);
                } else if self.passed_over.len() < 8 && !self.passed_over.contains(&dump.function) {
                    self.passed_over.push(dump.function.clone());
                }
            }
            Found::Unchanged { function, banner, line } => {
                if let Some(&index) = self.latest.get(function) {
                    let banner = self.shared(&banner);
                    self.compilations[index].add_unchanged(banner, line);
                }
            }
            Found::Oversized { line } => self.oversized = Some(line),
            Found::Crash { pass, function, line } => {
                self.warn(line, format!("the compiler crashed in {pass}, on {}", readable(function)));
            }
        }
    }

    fn add(&mut self, dump: &Dump, signatures: &Signatures) {
        let (index, banner) = (self.compilation_of(dump, signatures), self.shared(&dump.banner));
        let compilation = &mut self.compilations[index];
        let diagnostics = compilation.add(dump, banner, &self.settings);
        let abandoned = compilation.abandoned;
        for mut diagnostic in diagnostics {
            if abandoned {
                diagnostic.severity = Severity::Note;
                diagnostic.message += ", so such functions are left out";
            }
            self.report(diagnostic);
        }
        if !dump.complete {
            self.warn(
                dump.line,
                format!("this dump of {} breaks off, so it is not compared", readable(&dump.function)),
            );
        }
    }

    fn compilation_of(&mut self, dump: &Dump, signatures: &Signatures) -> usize {
        let name = &dump.function;
        let latest = self.latest.get(name).copied();
        latest.filter(|index| !self.compilations[*index].is_over_by(dump)).unwrap_or_else(|| {
            let earlier = latest.map(|index| &self.compilations[index]);
            let number = earlier.map_or(1, |earlier| earlier.number + u32::from(!earlier.abandoned));
            self.latest.insert(name.clone(), self.compilations.len());
            self.compilations.push(Compilation::new(name, number, signatures.context(name)));
            self.compilations.len() - 1
        })
    }

    fn shared(&mut self, banner: &Banner) -> Arc<Banner> {
        self.banners.get(banner).cloned().unwrap_or_else(|| {
            let banner = Arc::new(banner.clone());
            self.banners.insert(banner.clone());
            banner
        })
    }

    fn warn(&mut self, line: u32, message: String) {
        self.report(Diagnostic { severity: Severity::Warning, line, column: 1, width: 0, message });
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        let is_new = self.diagnostics.iter().all(|earlier| earlier.message != diagnostic.message);
        // Notes must not crowd out what bears on the figures.
        let room = MOST_DIAGNOSTICS / if diagnostic.severity == Severity::Note { 2 } else { 1 };
        if is_new && self.diagnostics.len() < room {
            self.diagnostics.push(diagnostic);
        }
    }
}
