//! Compares two builds, function by function.

use lanescope_analysis::matching::{Build, Growth, Matching, ValueChange, ValueFacts};
use lanescope_analysis::{self as analysis, Direction, Peak, Peaks, Register};
use lanescope_ir::{Arrange, Form, Function};
use lanescope_protocol::passes::{Blame, Difference, FunctionChange, ValueShift};
use lanescope_protocol::{Resource, Tracker};
use rustc_hash::FxHashMap;

use super::figures::figures;
use crate::{Analysis, Input};

/// The indexes of each function in the old and the new input: the new one's first, in its order.
/// Two lone functions are paired whatever their names.
pub fn pair_functions(old: &Input, new: &Input) -> Vec<[Option<usize>; 2]> {
    if old.function_names().len() == 1 && new.function_names().len() == 1 {
        return vec![[Some(0); 2]];
    }
    let mut unclaimed: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, function) in old.module.functions.iter().enumerate().rev() {
        unclaimed.entry(&function.name).or_default().push(index);
    }
    let names = new.function_names().enumerate();
    let mut pairs: Vec<_> =
        names.map(|(index, name)| [unclaimed.get_mut(name).and_then(Vec::pop), Some(index)]).collect();
    let mut removed: Vec<usize> = unclaimed.into_values().flatten().collect();
    removed.arrange();
    pairs.extend(removed.into_iter().map(|index| [Some(index), None]));
    pairs
}

/// Without `in_depth` only the figures are compared, and no instruction is matched.
pub fn changes(inputs: [&Input; 2], pairs: &[[Option<usize>; 2]], in_depth: bool) -> Vec<FunctionChange> {
    let resources = inputs.map(Input::resources);
    let change = |pair: &[Option<usize>; 2]| {
        let [old, new] = [0, 1].map(|side| {
            let (analysis, report) =
                (inputs[side].analysis(pair[side]?), resources[side].report(pair[side]?));
            Some((analysis, figures(analysis.function, &analysis.summary(Tracker::Upward), &report)))
        });
        let has_code = |analysis: &Analysis<'_>| analysis.function.form != Form::Report;
        let both = old
            .zip(new)
            .map(|(old, new)| [old.0, new.0])
            .filter(|both| in_depth && both.iter().all(has_code));
        Some(FunctionChange {
            name: new.or(old)?.0.function.name.clone(),
            old: old.map(|(_, figures)| figures),
            new: new.map(|(_, figures)| figures),
            difference: both.map(|both| difference(both, &Matching::new(both[0].function, both[1].function))),
        })
    };
    pairs.iter().filter_map(change).collect()
}

pub(crate) fn difference(builds: [Analysis<'_>; 2], matching: &Matching) -> Difference {
    let [old, new] = builds.map(|build| build.function);
    let [before, after] = builds.map(|build| Peaks::new(build.function, build.liveness, Direction::Upward));
    let tally = matching.tally(old, new);
    let shared_blocks = matching.blocks.iter().count();
    let scalar = (after.sgpr.registers > before.sgpr.registers).then_some((Resource::Scalar, after.sgpr));
    let peaks = [(Resource::Vector, after.vector)].into_iter().chain(scalar);
    Difference {
        added: tally.added,
        removed: tally.removed,
        changed: tally.changed,
        moved: tally.moved,
        blocks_added: (new.blocks.len() - shared_blocks) as u32,
        blocks_removed: (old.blocks.len() - shared_blocks) as u32,
        blame: peaks.filter_map(|(resource, peak)| blame(builds, matching, resource, peak)).collect(),
    }
}

fn blame(
    [old, new]: [Analysis<'_>; 2],
    matching: &Matching,
    resource: Resource,
    peak: Peak,
) -> Option<Blame> {
    let builds = [old, new].map(|Analysis { function, liveness, .. }| Build { function, liveness });
    let kind =
        if resource == Resource::Vector { analysis::Resource::Vector } else { analysis::Resource::Scalar };
    let growth = Growth::new(builds, matching, kind, peak.at);
    let shift = |change: &ValueChange| ValueShift {
        register: name(new.function, &change.new),
        old_register: change.old.map(|value| name(old.function, &value)),
        more_registers: change.more_registers,
        length: change.new.length,
        old_length: change.old.map(|value| value.length),
        line: change.new.def.map(|def| new.function.insts[def].line),
        opcode: change.new.def.map(|def| new.function.opcode(def).name.to_string()),
    };
    (!growth.at_peak.is_empty() || !growth.longer.is_empty()).then(|| Blame {
        resource,
        peak: peak.registers,
        line: new.line(peak.at.point()),
        old_line: growth.old_place.map(|place| old.line(place.point())),
        newly_live: growth.at_peak.iter().map(shift).collect(),
        released: growth.released,
        longer: growth.longer.iter().map(shift).collect(),
    })
}

fn name(function: &Function, value: &ValueFacts) -> String {
    match value.register {
        Register::Virtual(reg) => function.vregs[reg].name.to_string(),
        Register::Physical(reg) => reg.to_string(),
    }
}
