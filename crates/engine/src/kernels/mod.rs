//! The table of every function in every build, for the Kernels view and `resources --summary`.
//!
//! Each stage is kept until what it rests on changes: the builds' kernels, then the sheet of rows
//! with their titles and pairs, then its order, then the rows that pass the filter.

mod cells;
mod filter;
mod measure;
mod order;
mod outline;
mod plot;
mod sheet;
mod sides;
mod text;

use std::collections::BTreeMap;
use std::sync::Arc;

use lanescope_protocol::kernels::{
    Arrangement, GetOutline, ListRows, Locate, Location, Measure, Outline, Retain, Rows,
};
use lanescope_protocol::workspace::{Build, BuildId};
use lanescope_protocol::{Answers, Error, Settings};
use rustc_hash::FxHashSet;

pub use measure::Measured;
use sheet::{Entry, Sheet};

use crate::files::Files;
use crate::{Input, Session, size_refusal};

#[derive(Default)]
pub struct Table {
    builds: BTreeMap<BuildId, Measured>,
    listing: Option<Listing>,
}

/// The table in one arrangement.
pub struct Listing {
    arrangement: Arrangement,
    sheet: Sheet,
    /// Positions in the sheet: all of them in order, and those that pass the filter.
    order: Vec<u32>,
    listed: Vec<u32>,
}

impl Table {
    /// Takes the place of any build with its id.
    pub fn insert(&mut self, measured: Measured) {
        self.listing = None;
        self.builds.insert(measured.build.id, measured);
    }

    pub fn arranged(&mut self, arrangement: &Arrangement) -> &Listing {
        let kept = self.listing.take().filter(|kept| kept.arrangement.comparing == arrangement.comparing);
        let (sheet, order) = match kept {
            Some(kept) if kept.arrangement == *arrangement => return self.listing.insert(kept),
            Some(kept) if kept.arrangement.sort == arrangement.sort => (kept.sheet, Some(kept.order)),
            Some(kept) => (kept.sheet, None),
            None => (Sheet::new(&self.builds.values().collect::<Vec<_>>(), &arrangement.comparing), None),
        };
        let order = order.unwrap_or_else(|| order::sorted(&sheet, arrangement.sort));
        let listed = filter::passing(&sheet, &order, &arrangement.filter);
        self.listing.insert(Listing { arrangement: arrangement.clone(), sheet, order, listed })
    }
}

impl Listing {
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.listed.iter().map(|index| &self.sheet.entries[*index as usize])
    }
}

fn read(files: &dyn Files, file: usize, build: Build, settings: &Settings) -> Measured {
    let unread = |build: Build, cause| {
        let error = Error::Unreadable { path: build.path.clone(), cause };
        Measured { build: Arc::new(build), kernels: Vec::new(), error: Some(error) }
    };
    if let Some(reason) = size_refusal(files.size(file)) {
        return unread(build, reason);
    }
    let text = match files.text(file) {
        Ok(text) => text,
        Err(cause) => return unread(build, cause.to_string()),
    };
    let input = Input::of_build(text, &build.launch, settings);
    let every_function: Vec<usize> = (0..input.function_names().len()).collect();
    Measured::new(build, &input, &every_function)
}

impl Answers<Measure> for Session {
    fn answer(&mut self, Measure { builds, settings }: Measure) -> Result<(), Error> {
        for (file, build) in builds.into_iter().enumerate() {
            self.kernels.insert(read(&*self.attachments, file, build, &settings));
        }
        Ok(())
    }
}

impl Answers<Retain> for Session {
    fn answer(&mut self, Retain(kept): Retain) -> Result<(), Error> {
        let kept: FxHashSet<BuildId> = kept.into_iter().collect();
        self.kernels.listing = None;
        self.kernels.builds.retain(|id, _| kept.contains(id));
        Ok(())
    }
}

impl Answers<GetOutline> for Session {
    fn answer(&mut self, GetOutline(arrangement): GetOutline) -> Result<Outline, Error> {
        Ok(self.kernels.arranged(&arrangement).outline())
    }
}

impl Answers<ListRows> for Session {
    fn answer(&mut self, ListRows { arrangement, first, count }: ListRows) -> Result<Rows, Error> {
        let entries = self.kernels.arranged(&arrangement).entries().skip(first as usize).take(count as usize);
        Ok(Rows { first, rows: entries.map(Entry::row).collect() })
    }
}

impl Answers<Locate> for Session {
    fn answer(&mut self, Locate(arrangement, id): Locate) -> Result<Option<Location>, Error> {
        let mut entries = self.kernels.arranged(&arrangement).entries().zip(0..);
        Ok(entries.find_map(|(entry, position)| {
            let kernel = entry.kernels().find(|kernel| kernel.is(&id))?;
            Some(Location { position, in_plot: kernel.place() })
        }))
    }
}
