//! Compares two builds, function by function.

mod text;

use lanescope_analysis::matching::{Growth, Matching, ValueChange};
use lanescope_analysis::{Direction, Peak, Peaks};
use lanescope_protocol::difference::{Blame, Difference, FunctionChange, ValueShift};
use lanescope_protocol::{Resource, Tracker};

use crate::figures::figures;
use crate::pairing::{Identity, Pair, pair};
use crate::{Analysis, Input};

pub use text::changes_text;

/// The indexes of each function in the old and the new input: the new one's first, in its order.
/// Two lone functions are paired whatever their names.
pub fn pair_functions(old: &Input, new: &Input) -> Vec<Pair> {
    if old.function_names().len() == 1 && new.function_names().len() == 1 {
        return vec![[Some(0); 2]];
    }
    pair(&identities(old), &identities(new))
}

fn identities(input: &Input) -> Vec<Identity<'_>> {
    let identity =
        |(index, name)| Identity { name, processor: input.processor(index), ..Identity::default() };
    input.function_names().enumerate().map(identity).collect()
}

pub fn changes(inputs: [&Input; 2], pairs: &[Pair]) -> Vec<FunctionChange> {
    let resources = inputs.map(Input::resources);
    let change = |pair: &Pair| {
        let figures_of = |side: usize, index: usize, analysis: Analysis<'_>| {
            Some(figures(
                analysis.function,
                &analysis.summary(Tracker::Upward),
                &resources[side].report_of(index, analysis),
            ))
        };
        let alone = |side: usize| {
            pair[side]
                .and_then(|index| inputs[side].visit(index, |analysis| figures_of(side, index, analysis)))
        };
        let (old, new, difference) = match *pair {
            [Some(old), Some(new)] if inputs[0].has_code(old) && inputs[1].has_code(new) => {
                inputs[0].visit(old, |before| {
                    inputs[1].visit(new, |after| {
                        let found =
                            difference([before, after], &Matching::new(before.function, after.function));
                        (figures_of(0, old, before), figures_of(1, new, after), Some(found))
                    })
                })
            }
            _ => (alone(0), alone(1), None),
        };
        let side = usize::from(pair[1].is_some());
        let name = &inputs[side].module.functions[pair[side]?].name;
        Some(FunctionChange {
            name: name.clone(),
            demangled: crate::names::demangle(name),
            path: String::new(),
            old_path: None,
            label: String::new(),
            old,
            new,
            difference,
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
        spilled_from: builds.map(|build| build.kept_summary().0.spilled_from.clone()),
    }
}

fn blame(
    [old, new]: [Analysis<'_>; 2],
    matching: &Matching,
    resource: Resource,
    peak: Peak,
) -> Option<Blame> {
    let growth = Growth::new([old.lives(), new.lives()], matching, resource, peak.at);
    let shift = |change: &ValueChange| {
        let (register, id) = new.name_and_id(change.new.value);
        let (old_register, old_id) = change.old.map(|facts| old.name_and_id(facts.value)).unzip();
        ValueShift {
            register,
            old_register,
            id,
            old_id,
            more_registers: change.more_registers,
            length: change.new.length,
            old_length: change.old.map(|value| value.length),
            line: change.new.def.map(|def| new.function.insts[def].line),
            opcode: change.new.def.map(|def| new.function.opcode(def).name.to_string()),
            source: new.source_of_value(change.new.value),
            variable: new.variable_of(change.new.value).map(Into::into),
        }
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
