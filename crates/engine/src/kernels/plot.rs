//! The listed kernels, gathered by place so that the page draws few spots however many there are.

use lanescope_protocol::Settings;
use lanescope_protocol::difference::Status;
use lanescope_protocol::kernels::{Arrow, Place, Plot, Spot};
use lanescope_protocol::resources::{Axis, HeldRegisters};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Listing;
use super::sheet::Entry;
use crate::resources::calculate;

const MOST_SPOTS: usize = 4000;
const MOST_ARROWS: usize = 100;

pub(super) fn of(listing: &Listing) -> Plot {
    let mut plot = Plot::default();
    let mut spots: FxHashMap<Place, usize> = FxHashMap::default();
    let mut arrows: FxHashSet<Arrow> = FxHashSet::default();
    // What was removed has no place in the new build.
    let entries = listing.entries().zip(0..).filter(|(entry, _)| entry.status != Some(Status::Removed));
    for (entry, position) in entries {
        let Some(place) = entry.kernel.place() else { continue };
        let index = *spots.entry(place).or_insert_with(|| {
            let title = format!("{} {}", entry.title, entry.kernel.label).trim_end().into();
            plot.spots.push(Spot { place, count: 0, spilling: 0, is_at_most: true, position, title });
            plot.spots.len() - 1
        });
        let spot = &mut plot.spots[index];
        spot.count += 1;
        spot.spilling += u32::from(entry.is_spilling());
        spot.is_at_most &= !entry.kernel.report.unknown.is_empty();
        let from = entry.old.as_ref().and_then(|old| old.place()).filter(|from| *from != place);
        plot.arrows.extend(from.map(|from| Arrow { from, to: place }).filter(|arrow| arrows.insert(*arrow)));
    }
    plot.is_cut = plot.spots.len() > MOST_SPOTS || plot.arrows.len() > MOST_ARROWS;
    plot.spots.truncate(MOST_SPOTS);
    plot.arrows.truncate(MOST_ARROWS);
    if let Some((processor, steps)) = steps(listing) {
        (plot.processor, plot.steps) = (Some(processor), steps);
    }
    plot
}

/// The waves that registers alone allow, if all the kernels have one target.
fn steps(listing: &Listing) -> Option<(String, Vec<(u32, u32)>)> {
    let targets =
        listing.entries().flat_map(Entry::kernels).filter_map(|kernel| kernel.report.target.as_ref());
    let mut targets = targets.map(|target| (&target.processor, target.wave_size));
    let first @ (processor, wave_size) = targets.next()?;
    if targets.any(|target| target != first) {
        return None;
    }
    let settings =
        Settings { processor: Some(processor.clone()), wave_size: Some(wave_size), ..Settings::default() };
    let panel = calculate(&settings, HeldRegisters::default()).ok()?;
    Some((panel.processor, panel.curves.into_iter().find(|curve| curve.axis == Axis::Vector)?.steps))
}
