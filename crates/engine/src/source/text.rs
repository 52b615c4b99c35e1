//! Finds the text of a source file, and checks it against the code.

use lanescope_ir::locations::{File, Locations};
use lanescope_protocol::source::{Doubt, MOST_SOURCE_BYTES, ReadSource, SourceText, shared_suffix};
use lanescope_protocol::{Answers, Error};
use md5::{Digest, Md5};

use crate::{Analysis, Session};

/// So many that fit alike are read, the nearest first.
const MOST_TRIED: usize = 16;

/// The files among which a source is sought. Nothing else is read, whatever path the input names.
pub struct Candidates<'a> {
    pub paths: &'a [String],
    /// The path of the build.
    pub build: &'a str,
    pub read: &'a dyn Fn(usize) -> Option<String>,
}

impl Analysis<'_> {
    /// The paths of the files that the function has code from.
    pub fn source_files(&self) -> Vec<String> {
        self.source_lines()
            .iter()
            .flat_map(|lines| lines.locations.files.values())
            .map(|file| file.path.clone())
            .collect()
    }

    /// The embedded text, or else that of the candidate whose path ends most like `path`. Among equals, one that
    /// fits the code wins, then the nearest to the build, then the last.
    pub fn source_text(&self, path: &str, candidates: &Candidates<'_>) -> Option<SourceText> {
        let locations = &self.source_lines()?.locations;
        let (file, data) = locations.files.iter().find(|(_, data)| data.path == path)?;
        if let Some(text) = self.input.debug_info().embedded_text(data) {
            return Some(SourceText { from: None, text: plain(&text), doubt: None });
        }
        let Candidates { paths, build, read } = *candidates;
        let nearness =
            |own: &str| own.split('/').zip(build.split('/')).take_while(|(one, other)| one == other).count();
        let mut ranked: Vec<(usize, usize, usize)> = paths
            .iter()
            .enumerate()
            .map(|(position, own)| (shared_suffix(own, path), nearness(own), position))
            .collect();
        ranked.retain(|(suffix, ..)| *suffix > 0);
        lanescope_ir::Arrange::arrange(&mut ranked[..]);

        let mut best: Option<(usize, SourceText)> = None;
        for &(suffix, _, position) in ranked.iter().rev().take(MOST_TRIED) {
            if best.as_ref().is_some_and(|(longest, found)| suffix < *longest || found.doubt.is_none()) {
                break;
            }
            let Some(text) = read(position) else { continue };
            let doubt = doubt(locations, file, &text);
            if best.is_none() || doubt.is_none() {
                best = Some((
                    suffix,
                    SourceText { from: Some(paths[position].clone()), text: plain(&text), doubt },
                ));
            }
        }
        best.map(|(_, found)| found)
    }
}

fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

fn doubt(locations: &Locations, file: File, text: &str) -> Option<Doubt> {
    let unix = plain(text);
    if let Some(stated) = locations.files[file].md5 {
        // A checkout may have changed the ends of its lines.
        let spellings = [text, &unix, &unix.replace('\n', "\r\n"), &format!("\u{feff}{unix}")];
        let fits =
            spellings.iter().any(|spelling| u128::from_be_bytes(Md5::digest(spelling).into()) == stated);
        return (!fits).then_some(Doubt::Checksum);
    }
    let lines: Vec<&str> = unix.lines().collect();
    let own = locations.frames.values().filter(|frame| frame.file == file && frame.line > 0);
    let doubts = own.filter_map(|frame| {
        let (line, column) = (frame.line, frame.column);
        let Some(written) = lines.get(line as usize - 1) else {
            return Some((line, Doubt::MissingLine { line }));
        };
        let code = written.trim_ascii();
        if code.is_empty() || code.starts_with("//") || code.starts_with("# ") {
            return Some((line, Doubt::NoCodeThere { line, column: 0 }));
        }
        (column as usize > written.len() + 1).then_some((line, Doubt::NoCodeThere { line, column }))
    });
    doubts.min_by_key(|(line, _)| *line).map(|(_, doubt)| doubt)
}

impl Answers<ReadSource> for Session {
    fn answer(&mut self, query: ReadSource) -> Result<Option<SourceText>, Error> {
        let analysis = query.other.map_or_else(|| self.analysis(), |other| self.partner(&other))?;
        let read = |file: usize| {
            (self.attachments.size(file) <= MOST_SOURCE_BYTES).then(|| self.attachments.text(file).ok())?
        };
        Ok(analysis.source_text(
            &query.file,
            &Candidates { paths: &query.candidates, build: &query.build, read: &read },
        ))
    }
}
