//! Where the kernel descriptor is at odds with the code or with the metadata.

use lanescope_analysis::resources::{Shortfall, Usage};
use lanescope_ir::{Figure, Function};
use lanescope_protocol::wording::capitalised;
use lanescope_target::RegFile;

/// A clause for each register file that the code runs past the end of.
pub(crate) fn overruns(usage: &Usage) -> impl Iterator<Item = String> {
    let shortfalls = usage.descriptor.iter().flat_map(|descriptor| &descriptor.shortfalls);
    shortfalls.map(|&Shortfall { file, given, line }| {
        let last = file.short_name(usage.own[file].registers - 1);
        format!("the code names {last}, but its descriptor gives only {given} (line {line})")
    })
}

pub(crate) fn notes(function: &Function, usage: &Usage) -> Vec<String> {
    let overruns = overruns(usage).map(|overrun| capitalised(overrun) + ".");
    overruns.chain(disagreements(function, usage)).collect()
}

pub(super) fn disagreements(function: &Function, usage: &Usage) -> Vec<String> {
    let stated = &function.header.stated;
    let rules = usage.descriptor.as_ref().is_some_and(|descriptor| descriptor.rules);
    // Authors count SGPRs with the extras or without.
    let sgprs_differ = stated.get(Figure::Sgprs).is_some_and(|reported| {
        usage.total_sgprs != Some(reported) && usage.counts[RegFile::Sgpr].registers != reported
    });
    let pairs = [
        (Figure::DescriptorVgprs, Figure::TotalVgprs, "vector registers", rules),
        (Figure::DescriptorSgprs, Figure::Sgprs, "SGPRs", sgprs_differ),
        (Figure::DescriptorLdsBytes, Figure::LdsBytes, "bytes of LDS", true),
        (Figure::DescriptorScratchBytes, Figure::ScratchBytes, "bytes of scratch", true),
    ];
    let notes = pairs.into_iter().filter_map(|(own, other, unit, applies)| {
        let ((given, line), (reported, other_line)) = (stated.with_line(own)?, stated.with_line(other)?);
        (applies && given != reported).then(|| {
            format!(
                "The descriptor asks for {given} {unit} (line {line}), and line {other_line} says {reported}. \
                 The hardware reads the descriptor."
            )
        })
    });
    notes.collect()
}
