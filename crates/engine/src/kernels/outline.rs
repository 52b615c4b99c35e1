//! The table's columns, its totals, and what it can be filtered by.

use std::collections::{BTreeMap, BTreeSet};

use lanescope_protocol::difference::Status;
use lanescope_protocol::kernels::{Column, Comparing, Heading, Outline, Tally, Unread};

use super::measure::{Kernel, Measured};
use super::sheet::Entry;
use super::{Listing, plot, sides};

/// More than this are no use in a menu or a note.
const MOST_LISTED: usize = 200;

pub(super) fn of_sheet(builds: &[&Measured], entries: &[Entry], comparing: Comparing) -> Outline {
    let kernels = || entries.iter().flat_map(Entry::kernels);
    let heading = |column: Column| {
        let width = entries.iter().map(|entry| entry.width(column)).max().unwrap_or(0);
        Heading { column, width }
    };
    let columns = Column::ALL.iter().copied().filter(|column| says_something(*column, entries));
    let unread = builds
        .iter()
        .filter_map(|measured| Some(Unread { build: measured.build.id, error: measured.error.clone()? }));
    let marks = entries.iter().filter_map(|entry| entry.kernel.spilling);
    let processors: BTreeSet<&str> = kernels().filter_map(Kernel::processor).collect();
    let limiters: BTreeSet<_> = kernels().filter_map(Kernel::limiter).collect();
    Outline {
        headings: columns.map(heading).collect(),
        mark_width: marks.map(|spilling| spilling.words().len() as u32).max().unwrap_or(0),
        tally: Tally {
            total: entries.len() as u32,
            unread: unread.clone().count() as u32,
            ..Tally::default()
        },
        comparing,
        processors: processors.into_iter().map(Into::into).collect(),
        limiters: limiters.into_iter().collect(),
        folders: sides::folders(builds).into_iter().take(MOST_LISTED).map(Into::into).collect(),
        has_both_roles: kernels().any(|kernel| kernel.is_only_called)
            && kernels().any(|kernel| !kernel.is_only_called),
        unread: unread.take(MOST_LISTED).collect(),
        plot: Default::default(),
    }
}

fn says_something(column: Column, entries: &[Entry]) -> bool {
    let mut kernels = entries.iter().flat_map(Entry::kernels);
    match column {
        Column::Name => true,
        // Without AGPRs, the VGPRs are the total.
        Column::Vgprs | Column::Agprs => kernels.any(|kernel| kernel.figure(Column::Agprs) > Some(0)),
        Column::SgprSpills | Column::Scratch => kernels.any(|kernel| kernel.figure(column) > Some(0)),
        // An unknown size is worth its question mark.
        Column::Lds => kernels.any(|kernel| kernel.figure(column) != Some(0)),
        Column::From => {
            // In a comparison, the change already says which side a row is from.
            let mut kept = entries.iter().filter(|entry| entry.status != Some(Status::Removed));
            kept.next().is_some_and(|first| kept.any(|entry| entry.words(column) != first.words(column)))
        }
        _ if column.is_figure() => kernels.any(|kernel| kernel.figure(column).is_some()),
        _ => entries.iter().any(|entry| !entry.words(column).is_empty()),
    }
}

impl Listing {
    pub fn outline(&self) -> Outline {
        let mut outline = self.sheet.outline.clone();
        let mut statuses = BTreeMap::new();
        for entry in self.entries() {
            outline.tally.listed += 1;
            outline.tally.spilling += u32::from(entry.is_spilling());
            if let Some(status) = entry.status {
                *statuses.entry(status).or_default() += 1;
            }
        }
        outline.tally.statuses = statuses.into_iter().collect();
        outline.plot = plot::of(self);
        outline
    }
}
