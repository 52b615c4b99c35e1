//! A function's target and launch, from directives and reported figures in place of attributes.

use lanescope_ir::{Figure, Form, Function, OperandFlags, Stated, TargetSource};
use lanescope_target::{Budget, CallingConvention, Launch, RegisterCounts, Residency, Special, Target};

use super::listing::Listing;
use super::reports::Record;
use crate::target::TargetChoice;

/// Work-group limits to try, commonest first, where a report gives LDS but no size.
const USUAL_WORK_GROUPS: [u32; 5] = [1024, 256, 128, 64, 512];

const REGISTERS_IN_DESCRIPTOR: [Figure; 5] = [
    Figure::DescriptorVgprs,
    Figure::DescriptorLeastVgprs,
    Figure::AccumOffset,
    Figure::DescriptorSgprs,
    Figure::DescriptorTotalSgprs,
];

pub(super) fn resolve(
    function: &mut Function,
    record: Record<'_>,
    listing: &Listing<'_>,
    choice: TargetChoice,
) {
    let mut stated = record.stated;
    let named = record.target.or_else(|| named_target(function, listing));
    let candidates = [
        (choice.processor, TargetSource::User),
        (named.map(|target| target.processor), TargetSource::Directive),
        (listing.run_line.processor, TargetSource::RunLine),
    ];
    let wave_size = stated.get(Figure::WaveSize).or_else(|| uses_wide_masks(function).then_some(64));
    let cu_mode = stated.get(Figure::PairsComputeUnits) == Some(0);
    let configured =
        |target: Target| Target { cu_mode, ..target }.with_wave_size(wave_size.unwrap_or(target.wave_size));
    let target = candidates.into_iter().find_map(|(processor, source)| {
        let same = named.filter(|named| Some(named.processor) == processor);
        Some((configured(same.unwrap_or(Target::new(processor?))), source))
    });

    let ends_wave = function.opcodes.values().any(|opcode| opcode.name.starts_with("s_endpgm"));
    let is_entry = record.is_entry || ends_wave;
    let exact = stated.get(Figure::ExactWorkGroup).map(|size| (size, size));
    let mut launch = Launch {
        convention: if is_entry { CallingConvention::Kernel } else { CallingConvention::Callable },
        work_group_size: exact.or(stated.get(Figure::LargestWorkGroup).map(|most| (1, most))),
        lds_bytes: stated.in_force(Figure::LdsBytes).unwrap_or(0),
        ..Launch::default()
    };
    launch = choice.with_beside(launch);
    if let Some(own) = named.map(configured).or(target.map(|(target, _)| target)) {
        launch = without_unheeded_cap(own, launch, &stated);
        (launch, stated.assumption) = reconcile(own, launch, &stated);
    }
    let is_same_processor =
        named.is_none_or(|named| choice.processor.is_none_or(|own| own == named.processor));
    if let Some((target, _)) = target.filter(|_| is_same_processor && choice.waves_per_eu.is_none()) {
        launch.reported_waves = binding_report(choice.adjust(target), launch, &stated);
    }
    if !is_same_processor {
        // Another processor divides and counts its registers in its own way.
        REGISTERS_IN_DESCRIPTOR.into_iter().for_each(|figure| stated.remove(figure));
    }
    function.header.target = target.map(|(target, source)| (choice.adjust(target), source));
    choice.set_launch(&mut function.header, launch, stated.get(Figure::LdsBytes).is_some());
    if choice.work_group_size.is_some() || choice.waves_per_eu.is_some() {
        stated.assumption = None;
    }
    function.header.stated = stated;
}

/// `.amdgcn_target` comes before the code, and metadata names its target after the kernels.
fn named_target(function: &Function, listing: &Listing<'_>) -> Option<Target> {
    let (before, after) =
        listing.targets.split_at(listing.targets.partition_point(|(line, _)| *line < function.lines.start));
    let nearest = if function.form == Form::Report {
        after.first().or(before.last())
    } else {
        before.last().or(after.first())
    };
    nearest.map(|(_, target)| *target)
}

/// Wave32 code names only the low halves of EXEC and VCC.
fn uses_wide_masks(function: &Function) -> bool {
    let mut written =
        function.operand_pool.iter().filter(|operand| !operand.flags.contains(OperandFlags::IMPLICIT));
    written.any(|operand| matches!(operand.physical(), Some(Special::EXEC | Special::VCC)))
}

fn stated_counts(target: Target, stated: &Stated) -> Option<RegisterCounts> {
    let by_bank = stated
        .get(Figure::Vgprs)
        .map(|vgprs| target.vector_cost(vgprs, stated.get(Figure::Agprs).unwrap_or(0)));
    let vector = stated.get(Figure::TotalVgprs).or(by_bank)?;
    Some(RegisterCounts { vector, sgprs: stated.get(Figure::Sgprs).unwrap_or(0) })
}

/// The reported occupancy, where nothing else in the input keeps the waves that low.
fn binding_report(target: Target, launch: Launch, stated: &Stated) -> Option<u32> {
    let allowed = Residency::new(Budget::new(target, launch)).occupancy(stated_counts(target, stated)?).waves;
    stated.get(Figure::Occupancy).filter(|reported| *reported < allowed)
}

/// Older versions of Triton pass `waves_per_eu` on as a minimum only, and the reported waves show it.
fn without_unheeded_cap(target: Target, launch: Launch, stated: &Stated) -> Launch {
    let is_exceeded = stated_counts(target, stated).is_some_and(|counts| {
        stated.get(Figure::Occupancy) > Some(Budget::new(target, launch).llvm_occupancy(counts))
    });
    match launch.waves_per_eu {
        Some((least, _)) if is_exceeded => Launch { waves_per_eu: Some((least, None)), ..launch },
        _ => launch,
    }
}

/// Reports leave out attributes that bear on occupancy. Where the reported figures show that one
/// was set, this finds the value that explains them, and says so.
fn reconcile(target: Target, launch: Launch, stated: &Stated) -> (Launch, Option<String>) {
    let Some(counts) = stated_counts(target, stated) else { return (launch, None) };
    let waves = |launch, counts| Budget::new(target, launch).llvm_occupancy(counts);
    let allocated = stated.get(Figure::AllocatedVgprs).or(stated.get(Figure::DescriptorLeastVgprs));
    let allocated = allocated.filter(|allocated| *allocated > counts.vector.max(1));
    let padded = allocated.map(|vector| waves(launch, RegisterCounts { vector, ..counts }));
    let Some(reported) =
        stated.get(Figure::Occupancy).or(padded).filter(|reported| *reported != waves(launch, counts))
    else {
        return (launch, None);
    };
    let sizes = USUAL_WORK_GROUPS.into_iter().filter(|_| launch.work_group_size.is_none()).map(|most| {
        (Launch { work_group_size: Some((1, most)), ..launch }, format!("work-groups of up to {most}"))
    });
    // Only padding shows a cap. Without it, a lower figure may just be another processor's.
    let caps = (1..=target.processor.max_waves()).filter(|_| allocated.is_some()).map(|most| {
        let least = Budget::new(target, launch).waves_per_eu.0.min(most);
        (
            Launch { waves_per_eu: Some((least, Some(most))), ..launch },
            format!("amdgpu-waves-per-eu of at most {most}"),
        )
    });
    // A hand-written descriptor may ask for any number, and that shows no cap.
    let pads_so = |launch| {
        let budget = Budget::new(target, launch);
        let step =
            if stated.get(Figure::DescriptorIsRounded).is_some() { budget.descriptor_granule() } else { 1 };
        Some(budget.padded(counts).vector.div_ceil(step))
            == allocated.map(|allocated| allocated.div_ceil(step))
    };
    let caps = caps.filter(|(launch, _)| stated.get(Figure::Occupancy).is_some() || pads_so(*launch));
    let found = sizes.chain(caps).find(|(launch, _)| waves(*launch, counts) == reported);
    found.map_or((launch, None), |(launch, what)| {
        (
            launch,
            Some(format!(
                "The input does not say, but its reported figures suggest {what}, so that is assumed."
            )),
        )
    })
}
