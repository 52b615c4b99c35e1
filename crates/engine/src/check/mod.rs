//! Holds functions to limits and to a baseline. What cannot be shown to hold fails.

mod baseline;
mod released;
mod text;

use lanescope_analysis::budget::{lacks_descriptor, waves_in_smallest_groups};
use lanescope_analysis::resources::is_only_called;
use lanescope_ir::Function;
use lanescope_protocol::check::{CheckReport, CheckedFunction, Limits, Unreadable};
use lanescope_protocol::figures::{Figures, Metric};
use lanescope_protocol::resources::Basis;
use lanescope_protocol::wording::count;
use lanescope_protocol::workspace::Build;
use lanescope_protocol::{Error, Limiter, Severity, Tracker, Unknown};
use lanescope_target::Budget;

use crate::Input;
use crate::figures::figures;
use crate::verdict::descriptor;

pub use released::{count_as_first_release, is_of_first_release};
pub use text::{check_markdown, check_text};

const VERSION: u32 = 1;

/// The figures of an input's functions, or the first error in it: a function may have been lost.
pub fn measure(
    input: &Input,
    build: &Build,
    relative_file: &str,
) -> Result<Vec<CheckedFunction>, Unreadable> {
    if let Some(error) = input.diagnostics().iter().find(|found| found.severity == Severity::Error) {
        let place = if error.line == 0 { String::new() } else { format!("line {}: ", error.line) };
        return Err(Unreadable { file: build.path.clone(), reason: place + &error.message });
    }
    let labels = input.function_labels(&build.label);
    let resources = input.resources();
    let functions = (0..input.function_names().len()).map(|index| {
        let (report, summary) = input.visit(index, |analysis| {
            (resources.report_of(index, analysis), analysis.summary(Tracker::Upward))
        });
        let (function, usage) = (&input.module.functions[index], &input.usage().functions[index]);
        let figures = figures(function, &summary, &report);
        CheckedFunction {
            name: report.name,
            demangled: report.demangled,
            file: build.path.clone(),
            path: build.path.clone(),
            label: labels[index].clone(),
            traits: build.traits.clone(),
            relative_file: relative_file.into(),
            line: summary.peak_of(summary.focus()).1.line,
            processor: report.target.map(|target| target.processor),
            limiter: report.limiter,
            unknown: report.unknown,
            only_called: is_only_called(function),
            figures,
            as_released: released::figures(function, usage, &summary, figures),
            least_occupancy: function.target().zip(usage.registers()).map_or(0, |(target, counts)| {
                waves_in_smallest_groups(
                    &usage.residency(Budget::new(target, function.header.launch)),
                    counts,
                )
            }),
            has_descriptor: usage.descriptor.is_some(),
            lacks_descriptor: lacks_descriptor(function, usage),
            doubt: first_doubt(input, function),
            peak_source: summary.demand_source,
            spilled_from: summary.spilled_from,
            baseline: None,
            failures: descriptor::overruns(usage).collect(),
        }
    });
    Ok(functions.collect())
}

/// The first warning within a function that was not understood.
fn first_doubt(input: &Input, function: &Function) -> Option<String> {
    let diagnostics = if function.approximate { input.diagnostics() } else { &[] };
    let first = diagnostics
        .iter()
        .find(|found| found.severity == Severity::Warning && function.lines.contains(&found.line))?;
    Some(format!("line {}: {}", first.line, first.message))
}

pub fn read_baseline(json: &str) -> Result<Vec<CheckedFunction>, Error> {
    match serde_json::from_str::<CheckReport>(json.trim_start_matches('\u{feff}')) {
        Ok(report) if report.version == VERSION => Ok(report.functions),
        Ok(report) => Err(Error::BaselineVersion { found: report.version, known: VERSION }),
        Err(error) => Err(Error::NotABaseline { cause: error.to_string() }),
    }
}

pub fn judge(
    mut functions: Vec<CheckedFunction>,
    unreadable: Vec<Unreadable>,
    limits: &Limits,
    baseline: Option<&[CheckedFunction]>,
) -> CheckReport {
    let gone = baseline.map(|baseline| baseline::hold(&mut functions, baseline, limits.tolerance));
    for function in &mut functions {
        let bounds =
            limits.bounds.iter().filter(|(bound, _)| metrics_of(function).any(|metric| metric == *bound));
        let mut failures: Vec<String> =
            bounds.filter_map(|&(metric, limit)| breach(function, metric, limit)).collect();
        let is_excused = limits.bounds.is_empty() && released::was_trusted(function);
        if !function.figures.exact && !is_excused {
            let doubt = function.doubt.as_ref().map(|doubt| format!(" ({doubt})")).unwrap_or_default();
            failures.push(format!(
                "some of its text or a callee's was not understood, so its figures cannot be trusted{doubt}"
            ));
        }
        function.failures.splice(0..0, failures);
    }
    let passed = unreadable.is_empty() && functions.iter().all(|function| function.failures.is_empty());
    let notes = [
        (functions.iter().any(|function| function.lacks_descriptor), descriptor::WITHOUT_DESCRIPTOR),
        (baseline.is_some_and(is_of_first_release), released::ADVICE),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect();
    CheckReport { version: VERSION, passed, functions, unreadable, gone: gone.unwrap_or_default(), notes }
}

/// What a function is held to. One that is only called runs in its caller's waves.
fn metrics_of(function: &CheckedFunction) -> impl Iterator<Item = Metric> {
    Metric::CHECKED.into_iter().filter(|metric| *metric != Metric::Occupancy || !function.only_called)
}

fn breach(function: &CheckedFunction, metric: Metric, limit: u32) -> Option<String> {
    let figures = &function.figures.uncapped();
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
    if metric.is_worse(limit, figure) {
        let bound = if metric == Metric::Occupancy { "below the minimum" } else { "over the limit" };
        return Some(format!(
            "{}, {bound} of {limit}{}",
            count(figure, metric.noun()),
            cause(function, metric)
        ));
    }
    unknown_part(function, metric, limit).map(|why| cannot_check(metric, why))
}

/// Why the true figure may be worse than `limit`, though the one that the input gives is not.
fn unknown_part(function: &CheckedFunction, metric: Metric, limit: u32) -> Option<&'static str> {
    let bears_on_metric = |unknown: &&Unknown| match metric {
        Metric::Occupancy => **unknown != Unknown::WorkGroupSize || limit > function.least_occupancy,
        Metric::Spills => false,
        _ => **unknown == Unknown::Callees,
    };
    if metric == Metric::Scratch && function.figures.dynamic_stack == Some(true) {
        return Some("its stack is dynamic, and may grow at run time");
    }
    Some(match function.unknown.iter().find(bears_on_metric)? {
        Unknown::LdsSize => "the input does not give the whole size of its LDS; give --lds",
        Unknown::WaveSize => "the input does not show its wave size; give --wave-size",
        Unknown::WorkGroupSize => "the input does not give its work-group size; give --work-group-size",
        Unknown::Callees => "it calls a function that is not in the input",
    })
}

fn unknown(figures: &Figures, metric: Metric) -> String {
    let why = match (metric, figures.basis) {
        (Metric::Occupancy, _) => "the input names no processor; give --cpu",
        (_, Basis::Pressure) => "registers are not allocated yet",
        _ => "the input does not give the figure",
    };
    cannot_check(metric, why)
}

fn cannot_check(metric: Metric, why: &str) -> String {
    format!("{}s cannot be checked: {why}", metric.noun())
}

fn cause(function: &CheckedFunction, metric: Metric) -> String {
    let figures = &function.figures;
    let show = |metric| function.show(metric);
    let source = match (metric, &function.spilled_from, &function.peak_source) {
        (Metric::Spills | Metric::Scratch, Some(lines), _) => format!(": {lines}"),
        (Metric::Spills, None, None) if figures.vgpr_spills > Some(0) => {
            "; compile with -gline-tables-only to see from which lines".into()
        }
        (Metric::VectorRegisters | Metric::Agprs, _, Some(place)) => format!(", with the peak in {place}"),
        (Metric::Occupancy, _, Some(place)) if function.limiter == Some(Limiter::VectorRegisters) => {
            format!(", with the peak in {place}")
        }
        _ => String::new(),
    };
    let counts = match (metric, function.limiter) {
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
    };
    counts + &source
}
