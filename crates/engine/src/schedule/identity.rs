//! Which region a piece of the user's work was made for.

use lanescope_protocol::schedule::{RegionId, Reordering, State, Subject};
use lanescope_protocol::workspace::BuildId;
use lanescope_transform::schedule::Regions;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Analysis, Input};

impl Input {
    pub(crate) fn subject(&self, build: BuildId, index: usize) -> Subject {
        Subject { build, function: self.function_id(index) }
    }
}

/// A checksum for each region. Links keep them, so the way that they are made must not change.
pub(super) fn checksums(analysis: Analysis<'_>, regions: &Regions) -> Vec<u32> {
    let (function, points) = (analysis.function, &analysis.liveness.points);
    let mut seen = FxHashMap::<u64, u32>::default();
    let mut checksums = Vec::with_capacity(regions.all.len());
    for region in &regions.all {
        let insts = region.nodes().flat_map(|node| points.insts(region.point(node)));
        let texts = insts.map(|inst| function.text(function.insts[*inst].text));
        let hash = texts.fold(0, |hash, text| xxh3_64_with_seed(text.as_bytes(), hash));
        // Regions with the same text are told apart by their turn.
        let twins = seen.entry(hash).or_default();
        checksums.push(xxh3_64_with_seed(&twins.to_le_bytes(), hash) as u32);
        *twins += 1;
    }
    checksums
}

/// The regions of one function, each with its id.
pub(super) struct Identities<'a> {
    pub subject: Subject,
    pub regions: &'a Regions,
    pub checksums: &'a [u32],
}

impl Identities<'_> {
    pub fn id(&self, index: usize) -> RegionId {
        RegionId { subject: self.subject.clone(), checksum: self.checksums[index] }
    }

    /// `None` for a region of another function, or one that has been edited.
    pub fn find(&self, id: &RegionId) -> Option<usize> {
        self.checksums.iter().position(|own| *own == id.checksum).filter(|_| id.subject == self.subject)
    }

    /// The region's first point, as the code stands.
    pub fn start(&self, id: &RegionId) -> Option<u32> {
        self.find(id).map(|index| self.regions.all[index].points.start)
    }

    pub fn is_edited(&self, id: &RegionId) -> bool {
        id.subject == self.subject && self.find(id).is_none()
    }

    /// An order for a place where no region starts counts as one whose region has been edited.
    pub fn bind_orders(&self, orders: &mut [Reordering]) {
        for made in orders.iter_mut().filter(|made| made.is_unbound()) {
            let index = self.regions.all.iter().position(|region| region.points.start == made.start);
            let checksum = index.map_or(0, |index| self.checksums[index]);
            made.region = Some(RegionId { subject: self.subject.clone(), checksum });
        }
    }

    /// Work that names another function waits for that one.
    pub fn bind(&self, state: &mut State, cursor: u32) {
        if state.function.as_ref().is_some_and(|name| *name != self.subject.function.name) {
            return;
        }
        state.function = None;
        self.bind_orders(&mut state.orders);
        let (point, picks) = (state.region.take(), std::mem::take(&mut state.picks));
        if (point.is_some() || !picks.is_empty())
            && let Some(index) = self.regions.nearest(point.unwrap_or(cursor))
        {
            state.set_picks(&self.id(index), self.regions.all[index].points.start, picks);
        }
    }
}
