//! Holds functions to limits and to a baseline. What cannot be shown to hold fails.

use lanescope_protocol::passes::{CheckReport, CheckedFunction, Figures, Limits, Metric, Unreadable};
use lanescope_protocol::resources::Basis;
use lanescope_protocol::wording::count;
use lanescope_protocol::{Severity, Tracker};
use rustc_hash::{FxHashMap, FxHashSet};

use super::figures::figures;
use super::released;
use crate::Input;

const VERSION: u32 = 1;

/// The figures of an input's functions, or the first error in it: a function may have been lost.
pub fn measure(input: &Input, file: &str, relative_file: &str) -> Result<Vec<CheckedFunction>, String> {
    if let Some(error) = input.diagnostics().iter().find(|found| found.severity == Severity::Error) {
        let place = if error.line == 0 { String::new() } else { format!("line {}: ", error.line) };
        return Err(place + &error.message);
    }
    let resources = input.resources();
    let functions = (0..input.function_names().len()).map(|index| {
        let (report, summary) = input.visit(index, |analysis| {
            (resources.report_of(index, analysis), analysis.summary(Tracker::Upward))
        });
        let function = &input.module.functions[index];
        let figures = figures(function, &summary, &report);
        CheckedFunction {
            name: report.name,
            file: file.into(),
            relative_file: relative_file.into(),
            line: summary.peak_of(summary.focus()).1.line,
            processor: report.target.map(|target| target.processor),
            limiter: report.limiter,
            figures,
            as_released: released::figures(function, &summary, figures),
            ..CheckedFunction::default()
        }
    });
    Ok(functions.collect())
}

pub fn read_baseline(json: &str) -> Result<Vec<CheckedFunction>, String> {
    let advice = "a baseline is what `lanescope check --format json` prints";
    match serde_json::from_str::<CheckReport>(json.trim_start_matches('\u{feff}')) {
        Ok(report) if report.version == VERSION => Ok(report.functions),
        Ok(report) => {
            Err(format!("it has version {}, and this Lanescope reads version {VERSION}", report.version))
        }
        Err(error) => Err(format!("{error}; {advice}")),
    }
}

pub fn judge(
    mut functions: Vec<CheckedFunction>,
    unreadable: Vec<Unreadable>,
    limits: &Limits,
    baseline: Option<&[CheckedFunction]>,
) -> CheckReport {
    let gone = baseline.map(|baseline| against_baseline(&mut functions, baseline, limits.tolerance));
    for function in &mut functions {
        let mut failures: Vec<String> =
            limits.bounds.iter().filter_map(|&(metric, limit)| breach(function, metric, limit)).collect();
        if !function.figures.exact {
            failures.push(
                "some of its text or a callee's was not understood, so its figures cannot be trusted".into(),
            );
        }
        function.failures.splice(0..0, failures);
    }
    let passed = unreadable.is_empty() && functions.iter().all(|function| function.failures.is_empty());
    CheckReport { version: VERSION, passed, functions, unreadable, gone: gone.unwrap_or_default() }
}

fn breach(function: &CheckedFunction, metric: Metric, limit: u32) -> Option<String> {
    let figures = &function.figures;
    if metric == Metric::Spills && figures.excess > limit {
        return Some(format!(
            "must spill: its pressure is {} over the allocator's limit",
            count(figures.excess, "register")
        ));
    }
    // Until allocation has ended, more spills may come.
    let is_final = metric != Metric::Spills || figures.basis != Basis::Pressure;
    let Some(figure) = metric.of(figures).filter(|figure| is_final || *figure > limit) else {
        return Some(unknown(figures, metric));
    };
    let bound = if metric == Metric::Occupancy { "below the minimum" } else { "over the limit" };
    let cause = cause(function, metric);
    metric
        .is_worse(limit, figure)
        .then(|| format!("{}, {bound} of {limit}{cause}", count(figure, metric.noun())))
}

fn unknown(figures: &Figures, metric: Metric) -> String {
    let why = match (metric, figures.basis) {
        (Metric::Occupancy, _) => "the input names no processor; give --cpu",
        (_, Basis::Pressure) => "registers are not allocated yet",
        _ => "the input does not give the figure",
    };
    format!("{}s cannot be checked: {why}", metric.noun())
}

fn cause(function: &CheckedFunction, metric: Metric) -> String {
    let figures = &function.figures;
    let show = |metric: Metric| metric.show(function.baseline.as_ref(), Some(figures));
    match (metric, function.limiter) {
        (Metric::Occupancy, Some(limiter)) => {
            format!(
                " ({}; {} vector registers, {} SGPRs)",
                limiter.describe(),
                show(Metric::VectorRegisters),
                show(Metric::Sgprs)
            )
        }
        (Metric::Spills, _) => {
            format!(
                " ({} vector, {} scalar)",
                figures.vgpr_spills.unwrap_or(0),
                figures.sgpr_spills.unwrap_or(0)
            )
        }
        _ => String::new(),
    }
}

/// Adds each function's regressions, and returns the names that only the baseline has.
fn against_baseline(
    functions: &mut [CheckedFunction],
    baseline: &[CheckedFunction],
    tolerance: u32,
) -> Vec<String> {
    let partners = partners(functions, baseline);
    let claimed: FxHashSet<usize> = partners.iter().flatten().copied().collect();
    let gone: Vec<&CheckedFunction> =
        (0..baseline.len()).filter(|index| !claimed.contains(index)).map(|index| &baseline[index]).collect();
    let gone_names: FxHashSet<&str> = gone.iter().map(|function| function.name.as_str()).collect();
    for (function, partner) in functions.iter_mut().zip(partners) {
        match partner.map(|index| &baseline[index]) {
            Some(saved) => {
                let saved =
                    CheckedFunction { figures: released::migrate(saved.figures, function), ..saved.clone() };
                function.baseline = Some(saved.figures);
                function.failures = regressions(function, &saved, tolerance);
            }
            None if gone_names.contains(function.name.as_str()) => {
                function
                    .failures
                    .push("the baseline has this name only for other files; save it again".into());
            }
            None if claimed.is_empty() => {
                function.failures.push("the baseline has none of these functions".into())
            }
            None => {}
        }
    }
    gone.iter().map(|function| format!("{} ({})", function.name, function.file)).collect()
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

fn regressions(function: &CheckedFunction, saved: &CheckedFunction, tolerance: u32) -> Vec<String> {
    let (old, new) = (&saved.figures, &function.figures);
    if saved.processor != function.processor
        || (old.basis == Basis::Pressure) != (new.basis == Basis::Pressure)
    {
        return vec![
            "the baseline is for another processor or another stage of compilation; save it again".into(),
        ];
    }
    let regression = |metric: Metric| {
        let before = metric.of(old)?;
        let Some(after) = metric.of(new) else { return Some(unknown(new, metric)) };
        let counts_registers = matches!(metric, Metric::VectorRegisters | Metric::Agprs | Metric::Sgprs);
        let allowed = before.saturating_add(if counts_registers { tolerance } else { 0 });
        let direction = if after < before { "down" } else { "up" };
        let cause = cause(function, metric);
        metric.is_worse(allowed, after).then(|| {
            format!("{}, {direction} from {before} in the baseline{cause}", count(after, metric.noun()))
        })
    };
    Metric::CHECKED.into_iter().filter_map(regression).collect()
}
