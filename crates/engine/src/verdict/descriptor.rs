//! Where the kernel descriptor is missing, or at odds with the code or with the metadata.

use lanescope_analysis::budget::lacks_descriptor;
use lanescope_analysis::resources::{Origin, Shortfall, Usage};
use lanescope_ir::{Figure, Function};
use lanescope_protocol::wording::capitalised;
use lanescope_target::RegFile;

pub(crate) const WITHOUT_DESCRIPTOR: &str = "Without the kernel descriptor, the counts are the least that the \
    kernel is given. llvm-objdump -D lists it.";

/// A clause for each register file that the code runs past the end of.
pub(crate) fn overruns(usage: &Usage) -> impl Iterator<Item = String> {
    let shortfalls = usage.descriptor.iter().flat_map(|descriptor| &descriptor.shortfalls);
    shortfalls.map(|&Shortfall { file, named, given, line }| {
        let last = file.short_name(named - 1);
        let subject = if named > usage.own[file].registers { "a callee" } else { "the code" };
        format!("{subject} names {last}, but its descriptor gives only {given} (line {line})")
    })
}

pub(crate) fn notes(function: &Function, usage: &Usage) -> Vec<String> {
    let overruns = overruns(usage).map(|overrun| capitalised(overrun) + ".");
    overruns.chain(caveats(function, usage)).collect()
}

pub(super) fn caveats(function: &Function, usage: &Usage) -> Vec<String> {
    if lacks_descriptor(function, usage) {
        return vec![WITHOUT_DESCRIPTOR.into()];
    }
    let (stated, sgprs) = (&function.header.stated, usage.counts[RegFile::Sgpr]);
    let rules = usage.descriptor.as_ref().is_some_and(|descriptor| descriptor.rules);
    // Authors count SGPRs with the extras or without.
    let sgprs_differ = matches!(sgprs.origin, Origin::Descriptor(_))
        && ![usage.total_sgprs, Some(sgprs.registers)].contains(&stated.get(Figure::Sgprs));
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
