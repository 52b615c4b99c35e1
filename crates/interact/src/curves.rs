//! The demand at each point, whole and by origin.

use std::sync::OnceLock;

use lanescope_protocol::Resource;
use lanescope_protocol::explore::{Bank, Origin, Profile};

pub type ByOrigin = [u32; Origin::ALL.len()];

/// A function's curves, worked out once so that a frame only scans them.
#[derive(Debug, Default)]
pub struct Curves {
    pub separate_agprs: bool,
    vector: Vec<u32>,
    scalar: Vec<u32>,
    by_origin: [OnceLock<Vec<ByOrigin>>; 2],
}

impl Curves {
    pub fn new(profile: &Profile, separate_agprs: bool) -> Self {
        let demand = |resource| profile.points.iter().map(|point| point.figure(resource).demand).collect();
        Self {
            separate_agprs,
            vector: demand(Resource::Vector),
            scalar: demand(Resource::Scalar),
            by_origin: Default::default(),
        }
    }

    /// The demand at each point.
    pub fn of(&self, resource: Resource) -> &[u32] {
        if resource == Resource::Vector { &self.vector } else { &self.scalar }
    }

    /// Each point's demand divided by origin. Where the banks have a file each, it is the fuller bank's.
    pub fn by_origin(&self, profile: &Profile, resource: Resource) -> &[ByOrigin] {
        self.by_origin[resource as usize].get_or_init(|| {
            let mut totals = vec![ByOrigin::default(); profile.points.len()];
            for bank in
                Bank::ALL.into_iter().filter(|bank| (*bank == Bank::Sgpr) == (resource == Resource::Scalar))
            {
                self.add_origins(profile, resource, bank, &mut totals);
            }
            totals
        })
    }

    fn add_origins(&self, profile: &Profile, resource: Resource, bank: Bank, totals: &mut [ByOrigin]) {
        // The first point whose figure is taken at or after an instant.
        let first_from = |instant: u32| {
            let point = instant as usize / 2;
            point
                + usize::from(
                    profile.points.get(point).is_some_and(|own| own.figure(resource).instant < instant),
                )
        };
        let mut changes = vec![ByOrigin::default(); totals.len() + 1];
        for share in profile.shares.iter().filter(|share| share.bank == bank as u8) {
            for (at, change) in [(share.start, share.registers), (share.end, -share.registers)] {
                let slot = &mut changes[first_from(at)][usize::from(share.origin)];
                *slot = slot.wrapping_add_signed(change.into());
            }
        }
        let mut running = ByOrigin::default();
        for ((total, change), point) in totals.iter_mut().zip(changes).zip(profile.points.iter()) {
            running = std::array::from_fn(|origin| running[origin].wrapping_add(change[origin]));
            let fuller = if point.agprs_are_fuller == 1 { Bank::Agpr } else { Bank::Vgpr };
            if !self.separate_agprs || bank == Bank::Sgpr || bank == fuller {
                *total = std::array::from_fn(|origin| total[origin] + running[origin]);
            }
        }
    }
}
