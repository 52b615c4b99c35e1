//! What an input leaves out that bears on a function's waves.

use lanescope_ir::{Figure, Form, Function, TargetSource};
use lanescope_target::{PhysReg, RegisterCounts, Residency, Special};
use lanescope_terms::Unknown;

use crate::resources::{Usage, is_entry};

/// What the user has said, so that the input need not.
#[derive(Clone, Copy)]
pub struct Given {
    pub lds_size: bool,
    pub wave_size: bool,
}

pub(super) fn find(
    function: &Function,
    usage: &Usage,
    resident: Option<(Residency, RegisterCounts)>,
    given: Given,
) -> Vec<Unknown> {
    let candidates = [
        (Unknown::LdsSize, !given.lds_size && lacks_lds_size(function, usage)),
        (Unknown::WaveSize, !given.wave_size && lacks_wave_size(function)),
        (Unknown::WorkGroupSize, resident.is_some_and(|resident| lacks_work_group_size(function, resident))),
        (Unknown::Callees, lacks_callees(function, usage)),
    ];
    candidates.into_iter().filter_map(|(unknown, applies)| applies.then_some(unknown)).collect()
}

/// Triton and HIP's `extern __shared__` declare LDS as an array of no size, and give the size at launch.
fn lacks_lds_size(function: &Function, usage: &Usage) -> bool {
    let header = &function.header;
    if header.lds_is_stated_beside {
        return false;
    }
    if header.stated.get(Figure::DynamicLds).is_some() {
        return true;
    }
    if function.form == Form::Report {
        return [Figure::LdsBytes, Figure::Occupancy]
            .iter()
            .all(|figure| header.stated.get(*figure).is_none());
    }
    (header.launch.lds_bytes == 0 && usage.flags.uses_lds) || header.info.aligns_dynamic_lds
}

/// A descriptor gives the LDS of one work-group, and nothing of how many waves share it.
fn lacks_work_group_size(function: &Function, (residency, counts): (Residency, RegisterCounts)) -> bool {
    let header = &function.header;
    let is_stated = header.launch.work_group_size.is_some() || header.stated.get(Figure::Occupancy).is_some();
    !is_stated
        && header.stated.get(Figure::DescriptorLdsBytes) > Some(0)
        && waves_in_smallest_groups(&residency, counts) < residency.occupancy(counts).waves
}

/// With one wave to a group, LDS costs the most.
pub fn waves_in_smallest_groups(residency: &Residency, counts: RegisterCounts) -> u32 {
    residency.launched_with(residency.budget.target.wave_size).occupancy(counts).waves
}

/// Attributes, a RUN line or a report settle it. Otherwise only the masks that the code names do.
fn lacks_wave_size(function: &Function) -> bool {
    let header = &function.header;
    let Some((target, source)) = header.target else { return false };
    let is_stated = header.attributes.is_some()
        || source == TargetSource::RunLine
        || [Figure::WaveSize, Figure::Occupancy].iter().any(|figure| header.stated.get(*figure).is_some());
    if is_stated || target.wave_size == 64 || target.processor.wave_sizes().len() == 1 {
        return false;
    }
    let is_mask = |reg: &PhysReg| reg.overlaps(Special::EXEC) || reg.overlaps(Special::VCC);
    let is_low_half = |reg: PhysReg| {
        [Special::EXEC, Special::VCC].iter().any(|mask| reg == PhysReg::unit(mask.units().start))
    };
    let named = function.operand_pool.iter().filter(|operand| !operand.is_implicit());
    let mut masks = named.filter_map(|operand| operand.physical()).filter(is_mask).peekable();
    masks.peek().is_none() || !masks.all(is_low_half)
}

/// The compiler's own count covers callees. Without it, one that is not in the input may hold anything.
fn lacks_callees(function: &Function, usage: &Usage) -> bool {
    let is_stated = [Figure::Vgprs, Figure::TotalVgprs]
        .iter()
        .any(|figure| function.header.stated.get(*figure).is_some());
    usage.flags.indirect_call && !is_stated && function.form != Form::Yaml
}

/// Whether it is a kernel in a listing or metadata that would not show unused registers or padding.
pub fn lacks_descriptor(function: &Function, usage: &Usage) -> bool {
    let by_compiler = [Figure::Occupancy, Figure::Vgprs, Figure::DescriptorLeastVgprs];
    matches!(function.form, Form::Assembly | Form::Report)
        && is_entry(function)
        && usage.descriptor.is_none()
        && by_compiler.iter().all(|figure| function.header.stated.get(*figure).is_none())
}
