//! Finds each function in a baseline, and says where it has got worse.

use lanescope_protocol::check::CheckedFunction;
use lanescope_protocol::figures::{Figures, Metric};
use lanescope_protocol::resources::Basis;
use lanescope_protocol::wording::count;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{cannot_check, cause, metrics_of, released, unknown, unknown_part};
use crate::pairing::{Group, Identity, pair, same_configurations};
use crate::render::Origin;

/// Adds each function's regressions, and returns the names that only the baseline has.
pub(super) fn hold(
    functions: &mut [CheckedFunction],
    baseline: &[CheckedFunction],
    tolerance: u32,
) -> Vec<String> {
    let (partners, configurations) = find_entries(functions, baseline);
    let mut own_entries: Vec<&[usize]> = vec![&[]; functions.len()];
    let mut claimed: FxHashSet<usize> = partners.iter().flatten().copied().collect();
    for configuration in &configurations {
        claimed.extend(&configuration.old);
        configuration.new.iter().for_each(|index| own_entries[*index] = &configuration.old);
    }
    let gone: Vec<&CheckedFunction> =
        (0..baseline.len()).filter(|index| !claimed.contains(index)).map(|index| &baseline[index]).collect();
    let gone_names: FxHashSet<&str> = gone.iter().map(|function| function.name.as_str()).collect();
    let mut by_name: FxHashMap<&str, Vec<&CheckedFunction>> = FxHashMap::default();
    baseline.iter().for_each(|saved| by_name.entry(&saved.name).or_default().push(saved));
    for ((function, partner), own) in functions.iter_mut().zip(partners).zip(own_entries) {
        let failures = match partner.map(|index| &baseline[index]) {
            Some(saved) if !is_comparable(saved, function) => {
                vec![
                    "the baseline is for another processor or another stage of compilation; save it again"
                        .into(),
                ]
            }
            Some(saved) => regressions(function, saved, tolerance),
            None if !own.is_empty() => {
                held_to_all(function, own.iter().map(|index| &baseline[*index]), tolerance)
            }
            None if gone_names.contains(function.name.as_str()) => {
                let others = if function.traits.is_empty() { "files" } else { "configurations" };
                vec![format!("the baseline has this name only for other {others}; save it again")]
            }
            None if claimed.is_empty() => vec!["the baseline has none of these functions".into()],
            None => {
                let namesakes = by_name.get(function.name.as_str()).map_or(&[][..], Vec::as_slice);
                held_to_all(function, namesakes.iter().copied(), tolerance)
            }
        };
        function.failures.extend(failures);
    }
    gone.iter().map(|function| format!("{} ({})", function.name, origin(function))).collect()
}

/// A kept cache holds a new build beside the old. It may follow any of `namesakes`, so it is held to all.
fn held_to_all<'a>(
    function: &mut CheckedFunction,
    namesakes: impl Iterator<Item = &'a CheckedFunction>,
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

/// Each function's partner and, for those without one, the entries of their own configurations.
fn find_entries(
    functions: &[CheckedFunction],
    baseline: &[CheckedFunction],
) -> (Vec<Option<usize>>, Vec<Group>) {
    let [old, mut new] = [baseline, functions].map(|list| list.iter().map(identity).collect::<Vec<_>>());
    let partners: Vec<Option<usize>> =
        pair(&old, &new).into_iter().take(new.len()).map(|[partner, _]| partner).collect();
    for (function, _) in new.iter_mut().zip(&partners).filter(|(_, partner)| partner.is_some()) {
        *function = Identity::default();
    }
    (partners, same_configurations(&old, &new))
}

fn identity(function: &CheckedFunction) -> Identity<'_> {
    let CheckedFunction { name, file, relative_file, processor, traits, .. } = function;
    let folder = file.strip_suffix(relative_file).unwrap_or(file);
    Identity { name, processor: processor.as_deref(), folder, path: relative_file, traits }
}

fn origin(function: &CheckedFunction) -> Origin<'_> {
    Origin { path: &function.file, label: if function.traits.is_empty() { "" } else { &function.label } }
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
