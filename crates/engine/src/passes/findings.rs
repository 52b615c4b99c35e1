//! Names the passes that matter.

use lanescope_protocol::passes::{Figures, Finding, FindingKind, History};
use lanescope_protocol::wording::count;

pub(super) fn findings(history: &History) -> Vec<Finding> {
    let measured: Vec<(usize, &Figures)> = history
        .passes
        .iter()
        .enumerate()
        .filter(|(_, pass)| pass.is_measured())
        .map(|(index, pass)| (index, &pass.figures))
        .collect();
    let changes = || measured.windows(2).map(|pair| (pair[1].0, pair[0].1, pair[1].1));
    let largest_rise = changes().rev().max_by_key(|(_, old, new)| rise(old, new)).map(|(index, ..)| index);
    let finding = |(index, old, new)| {
        let (kind, effect) = effect(old, new, Some(index) == largest_rise)?;
        Some(Finding { index: index as u32, kind, effect, detail: detail(old, new) })
    };
    changes().filter_map(finding).collect()
}

fn rise(old: &Figures, new: &Figures) -> u32 {
    new.peak_vector.saturating_sub(old.peak_vector)
}

fn effect(old: &Figures, new: &Figures, is_largest_rise: bool) -> Option<(FindingKind, String)> {
    let (before, after) = old.occupancy.zip(new.occupancy).unwrap_or_default();
    // Lowering turns one spill of a tuple into several, so only the allocator's own are news.
    let spills = new.spills > old.spills && old.allocated.is_none() && new.reloads > old.reloads;
    Some(if after < before {
        (FindingKind::CostsWaves, format!("costs {}", count(before - after, "wave")))
    } else if new.excess > 0 && old.excess == 0 {
        (FindingKind::ExceedsLimit, format!("goes {} over the limit", count(new.excess, "register")))
    } else if spills {
        (FindingKind::Spills, format!("adds {}", count(new.spills - old.spills, "spill")))
    } else if after > before {
        (FindingKind::GainsWaves, format!("gains {}", count(after - before, "wave")))
    } else if is_largest_rise && rise(old, new) > 0 {
        (FindingKind::LargestRise, format!("raises the peak most, by {}", rise(old, new)))
    } else {
        return None;
    })
}

fn detail(old: &Figures, new: &Figures) -> String {
    let (before, after) = old.occupancy.zip(new.occupancy).unwrap_or_default();
    let figures = [
        (before, after, "wave"),
        (old.peak_vector, new.peak_vector, "vector register"),
        (old.peak.sgpr, new.peak.sgpr, "SGPR"),
        (old.reloads, new.reloads, "reload"),
    ];
    let changed = figures.into_iter().filter(|(old, new, _)| old != new);
    let mut parts: Vec<String> =
        changed.map(|(old, new, noun)| format!("{old} → {}", count(new, noun))).collect();
    if let Some(held) = new.allocated.filter(|held| old.allocated != Some(*held)) {
        parts.push(format!(
            "{} and {} allocated",
            count(held.vgpr + held.agpr, "vector register"),
            count(held.sgpr, "SGPR")
        ));
    }
    let about = if old.exact && new.exact { "" } else { "about " };
    format!("{about}{}", parts.join(", "))
}
