//! Finds the text of a source file.

use lanescope_protocol::source::{MOST_SOURCE_BYTES, ReadSource, SourceText, shared_suffix};
use lanescope_protocol::{Answers, Error};

use super::fit::Fit;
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

    /// The embedded text, or else that of a candidate. A text that the code confirms wins wherever it lies, since an
    /// edit leaves another at `path`. Failing that, the path that ends most like it wins, and then a text that may fit.
    /// Of equals, the nearest to the build is taken, and then the last.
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

        let tried = ranked.into_iter().rev().take(MOST_TRIED).filter_map(|(suffix, nearness, position)| {
            let text = read(position)?;
            let fit = self.fit(file, &text);
            let likeness = if fit == Fit::Confirmed { usize::MAX } else { suffix };
            let found =
                SourceText { from: Some(paths[position].clone()), text: plain(&text), doubt: fit.doubt() };
            Some(((likeness, found.doubt.is_none(), nearness, position), found))
        });
        tried.max_by_key(|(rank, _)| *rank).map(|(_, found)| found)
    }
}

pub(super) fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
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
