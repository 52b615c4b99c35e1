//! Where the one cursor is in the author's source.

use lanescope_protocol::link::View;
use lanescope_protocol::source::{self, Chosen, Layout, SourcePlace, SourceReport};
use lanescope_workspace::Workspace;
use leptos::prelude::*;

use super::{Analysed, App, change};

pub(super) fn layout(state: &source::State, analysed: Option<&Analysed>, workspace: &Workspace) -> Layout {
    // Until the analysis says which file it needs, any source file is likely to be that.
    let has_text = analysed.map_or(!workspace.sources.is_empty(), |analysed| {
        has_text_of(&analysed.profile.source.report, workspace)
    });
    state.layout.unwrap_or(if has_text { Layout::Both } else { Layout::Listing })
}

fn has_text_of(report: &SourceReport, workspace: &Workspace) -> bool {
    report.is_embedded || report.file().is_some_and(|file| workspace.namesakes_of(file).next().is_some())
}

/// The line that was chosen at this cursor, or else the one that runs there. Until there is a cursor, the one
/// that spills most, or else holds most at the peak.
pub(super) fn line(state: &source::State, analysed: &Analysed, cursor: Option<u32>) -> Option<u32> {
    let source = &analysed.profile.source;
    let chosen = state.chosen.as_ref().filter(|chosen| chosen.cursor == cursor);
    let chosen = chosen.and_then(|chosen| source.report.find(&chosen.place)).map(|line| line as u32);
    chosen.or_else(|| match cursor {
        Some(line) => source
            .of_points
            .get(analysed.profile.point_at_line(line) as usize)
            .copied()
            .filter(|line| *line > 0),
        None => {
            let spills = |line: &u32| source.report.lines[*line as usize].vgpr_spills;
            source.layers.iter().rev().copied().max_by_key(spills)
        }
    })
}

impl App {
    /// The path of the file whose lines the shown function counts towards.
    pub fn source_file(self) -> Option<String> {
        self.charted()?.profile.source.report.file().map(Into::into)
    }

    pub fn has_text_of(self, report: &SourceReport) -> bool {
        has_text_of(report, &self.workspace.get())
    }

    /// The line whose instructions the other panes mark.
    pub fn lit_line(self) -> Option<u32> {
        self.source_line.get().filter(|_| self.source_layout.get() != Layout::Listing)
    }

    /// Shows a line, with the cursor where its demand is highest.
    pub fn go_to_source(self, place: SourcePlace) {
        untrack(|| {
            let Some(analysed) = self.charted() else { return };
            let report = &analysed.profile.source.report;
            if let Some(line) = report.find(&place).and_then(|line| report.lines[line].listing_line) {
                self.go_to_line(line);
            }
            let is_hidden = self.source_layout.get() == Layout::Listing;
            self.source.update(|state| {
                state.chosen = Some(Chosen { place, cursor: self.cursor.get() });
                state.layout = if is_hidden { Some(Layout::Both) } else { state.layout };
            });
            if !matches!(self.view.get(), View::Resources | View::Learn) {
                change(self.view, View::Explore);
            }
        });
    }
}
