//! The demand at each point, whole and by layer.

use std::sync::OnceLock;

use lanescope_protocol::Resource;
use lanescope_protocol::explore::{Bank, Origin, Profile, Share, Stacking};

pub type ByLayer = [u32; Origin::ALL.len()];

/// A function's curves, worked out once so that a frame only scans them.
#[derive(Debug, Default)]
pub struct Curves {
    pub separate_agprs: bool,
    vector: Vec<u32>,
    scalar: Vec<u32>,
    /// For each resource, by origin and by source line.
    by_layer: [[OnceLock<Vec<ByLayer>>; 2]; 2],
}

impl Curves {
    pub fn new(profile: &Profile, separate_agprs: bool) -> Self {
        let demand = |resource| profile.points.iter().map(|point| point.figure(resource).demand).collect();
        Self {
            separate_agprs,
            vector: demand(Resource::Vector),
            scalar: demand(Resource::Scalar),
            by_layer: Default::default(),
        }
    }

    /// The demand at each point.
    pub fn of(&self, resource: Resource) -> &[u32] {
        if resource == Resource::Vector { &self.vector } else { &self.scalar }
    }

    /// Each point's demand divided by origin or by source line. Where the banks have a file each, it is the fuller bank's.
    pub fn by_layer(&self, profile: &Profile, resource: Resource, stacking: Stacking) -> &[ByLayer] {
        self.by_layer[resource as usize][usize::from(stacking == Stacking::Source)].get_or_init(|| {
            let mut totals = vec![ByLayer::default(); profile.points.len()];
            for bank in
                Bank::ALL.into_iter().filter(|bank| (*bank == Bank::Sgpr) == (resource == Resource::Scalar))
            {
                self.add_shares(profile, profile.shares_by(stacking), resource, bank, &mut totals);
            }
            totals
        })
    }

    fn add_shares(
        &self,
        profile: &Profile,
        shares: &[Share],
        resource: Resource,
        bank: Bank,
        totals: &mut [ByLayer],
    ) {
        // The first point whose figure is taken at or after an instant.
        let first_from = |instant: u32| {
            let point = instant as usize / 2;
            point
                + usize::from(
                    profile.points.get(point).is_some_and(|own| own.figure(resource).instant < instant),
                )
        };
        let mut changes = vec![ByLayer::default(); totals.len() + 1];
        for share in shares.iter().filter(|share| share.bank == bank as u8) {
            for (at, change) in [(share.start, share.registers), (share.end, -share.registers)] {
                let slot = &mut changes[first_from(at)][usize::from(share.layer)];
                *slot = slot.wrapping_add_signed(change.into());
            }
        }
        let mut running = ByLayer::default();
        for ((total, change), point) in totals.iter_mut().zip(changes).zip(profile.points.iter()) {
            running = std::array::from_fn(|layer| running[layer].wrapping_add(change[layer]));
            let fuller = if point.agprs_are_fuller == 1 { Bank::Agpr } else { Bank::Vgpr };
            if !self.separate_agprs || bank == Bank::Sgpr || bank == fuller {
                *total = std::array::from_fn(|layer| total[layer] + running[layer]);
            }
        }
    }
}
