//! Names the passes that matter.

use lanescope_protocol::figures::Figures;
use lanescope_protocol::passes::{Finding, FindingKind, History};
use lanescope_protocol::wording::count;

pub(super) fn findings(history: &History) -> Vec<Finding> {
    let measured: Vec<(usize, &Figures)> = history
        .passes
        .iter()
        .enumerate()
        .filter(|(_, pass)| pass.is_measured())
        .map(|(index, pass)| (index, &pass.figures))
        .collect();
    // Where text starts or stops being understood, as at regbankselect, the figures jump but the code does not.
    let comparable = || measured.windows(2).filter(|pair| pair[0].1.exact == pair[1].1.exact);
    let changes = || comparable().map(|pair| (pair[1].0, pair[0].1, pair[1].1));
    let largest_rise = changes().rev().max_by_key(|(_, old, new)| rise(old, new)).map(|(index, ..)| index);
    let found = changes().filter_map(|(index, old, new)| {
        let (kind, amount) = effect(old, new, Some(index) == largest_rise)?;
        let mut finding = Finding {
            index: index as u32,
            kind,
            amount,
            effect: describe(kind, amount),
            detail: detail(old, new),
        };
        let mut later = history.passes[index..].iter().filter(|pass| pass.is_measured());
        if kind == FindingKind::CostsWaves
            && let Some(back) = later.find(|pass| pass.figures.occupancy >= old.occupancy)
        {
            finding.kind = FindingKind::BorrowsWaves;
            finding.effect += &format!(" until {}", back.label);
        }
        Some(finding)
    });
    let from_the_start =
        measured.first().filter(|(_, first)| first.excess > 0).map(|&(index, first)| Finding {
            index: index as u32,
            kind: FindingKind::ExceedsLimit,
            amount: first.excess,
            effect: format!("is already {} over the limit", count(first.excess, "register")),
            detail: count(first.peak_vector, "vector register"),
        });
    from_the_start.into_iter().chain(found).collect()
}

fn rise(old: &Figures, new: &Figures) -> u32 {
    new.peak_vector.saturating_sub(old.peak_vector)
}

/// The gravest thing that a pass did, and by how much.
fn effect(old: &Figures, new: &Figures, is_largest_rise: bool) -> Option<(FindingKind, u32)> {
    let (before, after) = old.occupancy.zip(new.occupancy).unwrap_or_default();
    let effects = [
        (FindingKind::CostsWaves, before.saturating_sub(after)),
        (FindingKind::ExceedsLimit, if old.excess == 0 { new.excess } else { 0 }),
        (FindingKind::Spills, new.spills().saturating_sub(old.spills())),
        (FindingKind::GainsWaves, after.saturating_sub(before)),
        (FindingKind::LargestRise, if is_largest_rise { rise(old, new) } else { 0 }),
    ];
    effects.into_iter().find(|(_, amount)| *amount > 0)
}

fn describe(kind: FindingKind, amount: u32) -> String {
    match kind {
        FindingKind::CostsWaves | FindingKind::BorrowsWaves => format!("costs {}", count(amount, "wave")),
        FindingKind::ExceedsLimit => format!("goes {} over the limit", count(amount, "register")),
        FindingKind::Spills => format!("spills {}", count(amount, "register")),
        FindingKind::LargestRise => format!("raises the peak most, by {amount}"),
        FindingKind::GainsWaves => format!("gains {}", count(amount, "wave")),
    }
}

fn detail(old: &Figures, new: &Figures) -> String {
    let (before, after) = old.occupancy.zip(new.occupancy).unwrap_or_default();
    let figures = [
        (before, after, "wave"),
        (old.peak_vector, new.peak_vector, "vector register"),
        (old.peak.sgpr, new.peak.sgpr, "SGPR"),
        (old.spills(), new.spills(), "spill"),
    ];
    let changed = figures.into_iter().filter(|(old, new, _)| old != new);
    let mut parts: Vec<String> =
        changed.map(|(old, new, noun)| format!("{old} → {}", count(new, noun))).collect();
    if let Some((vector, sgprs)) =
        new.total_vgprs.zip(new.sgprs).filter(|_| new.is_allocated() && before != after)
    {
        parts.push(format!(
            "allocation took {} and {}",
            count(vector, "vector register"),
            count(sgprs, "SGPR")
        ));
    }
    let about = if old.exact && new.exact { "" } else { "about " };
    format!("{about}{}", parts.join(", "))
}
