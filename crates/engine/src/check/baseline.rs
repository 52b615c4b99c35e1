//! Finds each function in a baseline, and says where it has got worse.

use lanescope_protocol::check::CheckedFunction;
use lanescope_protocol::figures::{Figures, Metric};
use lanescope_protocol::resources::Basis;
use lanescope_protocol::wording::count;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{cannot_check, cause, metrics_of, released, unknown, unknown_part};

/// Adds each function's regressions, and returns the names that only the baseline has.
pub(super) fn hold(
    functions: &mut [CheckedFunction],
    baseline: &[CheckedFunction],
    tolerance: u32,
) -> Vec<String> {
    let partners = partners(functions, baseline);
    let claimed: FxHashSet<usize> = partners.iter().flatten().copied().collect();
    let gone: Vec<&CheckedFunction> =
        (0..baseline.len()).filter(|index| !claimed.contains(index)).map(|index| &baseline[index]).collect();
    let gone_names: FxHashSet<&str> = gone.iter().map(|function| function.name.as_str()).collect();
    let mut by_name: FxHashMap<&str, Vec<&CheckedFunction>> = FxHashMap::default();
    baseline.iter().for_each(|saved| by_name.entry(&saved.name).or_default().push(saved));
    for (function, partner) in functions.iter_mut().zip(partners) {
        let failures = match partner.map(|index| &baseline[index]) {
            Some(saved) if !is_comparable(saved, function) => {
                vec![
                    "the baseline is for another processor or another stage of compilation; save it again"
                        .into(),
                ]
            }
            Some(saved) => regressions(function, saved, tolerance),
            None if gone_names.contains(function.name.as_str()) => {
                vec!["the baseline has this name only for other files; save it again".into()]
            }
            None if claimed.is_empty() => vec!["the baseline has none of these functions".into()],
            None => {
                let namesakes = by_name.get(function.name.as_str()).map_or(&[][..], Vec::as_slice);
                beside_namesakes(function, namesakes, tolerance)
            }
        };
        function.failures.extend(failures);
    }
    gone.iter().map(|function| format!("{} ({})", function.name, function.file)).collect()
}

/// A kept cache holds a new build beside the old. It may follow any of its namesakes, so it is held to all.
fn beside_namesakes(
    function: &mut CheckedFunction,
    namesakes: &[&CheckedFunction],
    tolerance: u32,
) -> Vec<String> {
    for saved in namesakes {
        if !is_comparable(saved, function) {
            continue;
        }
        let failures = regressions(function, saved, tolerance);
        if !failures.is_empty() {
            return failures
                .into_iter()
                .map(|failure| format!("{failure}, beside its namesake in {}", saved.file))
                .collect();
        }
    }
    Vec::new()
}

fn is_comparable(saved: &CheckedFunction, function: &CheckedFunction) -> bool {
    let is_early = |function: &CheckedFunction| function.figures.basis == Basis::Pressure;
    // Release 0.1 did not read the processor from a build log or `amd_kernel_code_t`.
    let was_unread = saved.processor.is_none() && released::is_released(&saved.figures);
    (saved.processor == function.processor || was_unread) && is_early(saved) == is_early(function)
}

/// By name and path; then, for files that have moved, by less of the path while that is not ambiguous.
fn partners(functions: &[CheckedFunction], baseline: &[CheckedFunction]) -> Vec<Option<usize>> {
    let places: [fn(&CheckedFunction) -> &str; 3] = [
        |function| &function.file,
        |function| &function.relative_file,
        |function| function.processor.as_deref().unwrap_or(""),
    ];
    let mut partners = vec![None; functions.len()];
    let mut paired = [vec![false; baseline.len()], vec![false; functions.len()]];
    for (tier, place) in places.into_iter().enumerate() {
        let mut groups: FxHashMap<(&str, &str), [Vec<usize>; 2]> = FxHashMap::default();
        for (side, list) in [baseline, functions].into_iter().enumerate() {
            for (index, function) in list.iter().enumerate().filter(|(index, _)| !paired[side][*index]) {
                groups.entry((&function.name, place(function))).or_default()[side].push(index);
            }
        }
        for [saved, present] in
            groups.into_values().filter(|sides| tier == 0 || sides.iter().all(|side| side.len() == 1))
        {
            for (saved, present) in saved.into_iter().zip(present) {
                (partners[present], paired[0][saved], paired[1][present]) = (Some(saved), true, true);
            }
        }
    }
    partners
}

/// Also sets the function's `baseline`.
fn regressions(function: &mut CheckedFunction, saved: &CheckedFunction, tolerance: u32) -> Vec<String> {
    let old = released::migrate(saved, function);
    function.baseline = Some(old);
    metrics_of(function).filter_map(|metric| regression(function, &old, metric, tolerance)).collect()
}

fn regression(function: &CheckedFunction, old: &Figures, metric: Metric, tolerance: u32) -> Option<String> {
    let new = &function.figures;
    let before = metric.of(&old.uncapped())?;
    let Some(after) = metric.of(&new.uncapped()) else { return Some(unknown(new, metric)) };
    // Past the allocator's limit, each register more is a spill.
    let tolerance = match metric {
        Metric::VectorRegisters | Metric::Agprs if new.excess == 0 => tolerance,
        Metric::Sgprs if new.sgpr_excess == 0 => tolerance,
        _ => 0,
    };
    if metric.is_worse(before.saturating_add(tolerance), after) {
        let direction = if after < before { "down" } else { "up" };
        let (now, cause) = (count(after, metric.noun()), cause(function, metric));
        return Some(format!("{now}, {direction} from {before} in the baseline{cause}"));
    }
    let was_known = match metric {
        Metric::Scratch => old.dynamic_stack == Some(false),
        _ => !old.occupancy_is_at_most,
    };
    unknown_part(function, metric, before)
        .filter(|_| was_known)
        .map(|why| cannot_check(metric, &format!("unlike in the baseline, {why}")))
}
