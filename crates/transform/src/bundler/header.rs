//! The BUNDLE instruction that sums up what its members read and write.

use lanescope_ir::edit::Edit;
use lanescope_ir::{Function, Inst, Operand, OperandFlags};
use lanescope_target::{OpcodeFlags, type_bits};
use rustc_hash::FxHashMap;

use super::DIRECTIONS;
use super::units::Units;
use crate::wording::split_trailer;

/// Operands by register name, in order of first appearance.
#[derive(Default)]
struct Listed<'a> {
    operands: Vec<Operand>,
    positions: FxHashMap<&'a str, usize>,
}

impl<'a> Listed<'a> {
    fn flags(&mut self, name: &str) -> Option<&mut OperandFlags> {
        Some(&mut self.operands[*self.positions.get(name)?].flags)
    }

    fn add(&mut self, name: &'a str, operand: &Operand, flags: OperandFlags) {
        self.positions.insert(name, self.operands.len());
        self.operands.push(Operand { flags: flags | OperandFlags::IMPLICIT, ..*operand });
    }
}

/// Makes the header, and marks the members' reads of one another's results `internal`.
pub(super) fn build(edit: &mut Edit<'_>, members: &[Inst]) -> Inst {
    let function = edit.original();
    let (mut results, mut inputs, mut written) = (Listed::default(), Listed::default(), Units::default());
    for &inst in members.iter().filter(|inst| !function.is(**inst, OpcodeFlags::DEBUG)) {
        let registers = function.operands(inst).iter().enumerate().filter_map(|(index, operand)| {
            Some((index, operand, operand.physical()?, function.physical_name(operand)?))
        });
        for (index, operand, reg, name) in registers.clone().filter(|(_, operand, ..)| !operand.is_def()) {
            let killed = operand.flags & OperandFlags::KILLED;
            if written.contains(reg) {
                edit.set_flags(inst, index, operand.flags | OperandFlags::INTERNAL);
                results
                    .flags(name)
                    .filter(|_| !killed.is_empty())
                    .into_iter()
                    .for_each(|flags| *flags |= OperandFlags::DEAD);
            } else if let Some(flags) = inputs.flags(name) {
                *flags |= killed;
            } else {
                inputs.add(name, operand, killed | (operand.flags & OperandFlags::UNDEF));
            }
        }
        for (_, operand, reg, name) in registers.filter(|(_, operand, ..)| operand.is_def()) {
            let dead = operand.flags & OperandFlags::DEAD;
            match results.flags(name) {
                Some(flags) => flags.set(OperandFlags::DEAD, !dead.is_empty()),
                None => results.add(name, operand, OperandFlags::DEF | dead),
            }
            written.extend(dead.is_empty().then_some(reg));
        }
    }
    let header = edit.new_inst("BUNDLE", &[results.operands, inputs.operands].concat(), members[0]);
    edit.set_modifiers(header, frame_flags(function, members));
    edit.set_trailer(header, trailer(edit, members));
    header
}

fn frame_flags(function: &Function, members: &[Inst]) -> String {
    let any_has = |word: &&str| {
        members.iter().any(|inst| function.text(function.insts[*inst].modifiers).contains(word))
    };
    ["frame-setup", "frame-destroy"].into_iter().filter(any_has).collect::<Vec<_>>().join(" ")
}

/// The first debug location, and the memory operands if every access has some.
fn trailer(edit: &Edit<'_>, members: &[Inst]) -> String {
    let mut locations = members.iter().map(|inst| split_trailer(edit, *inst).0);
    let location = locations.find(|location| !location.is_empty()).unwrap_or("");
    let accesses = members.iter().filter(|inst| edit.is(**inst, DIRECTIONS));
    let mut memory: Vec<&str> = accesses.map(|inst| split_trailer(edit, *inst).1).collect();
    if memory.contains(&"") {
        return location.into();
    }
    let first = memory.remove(0);
    let key = identity(first);
    memory.retain(|later| *later != first && identity(later) != key);
    memory.insert(0, first);
    format!("{location} :: {}", memory.join(", ")).trim_ascii_start().into()
}

/// Memory operands as llc compares them: by size and not by type, and without atomic ordering.
fn identity(memory: &str) -> String {
    const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
    let mut key = String::with_capacity(memory.len());
    for part in memory.split(['(', ')']).filter(|part| !part.starts_with('"')) {
        let is_type = part.starts_with(['s', 'p', '<']) && !part.starts_with("store");
        match type_bits(part).filter(|_| is_type) {
            Some(bits) => key += &bits.to_string(),
            None => {
                key.extend(part.split(' ').filter(|word| *word != "syncscope" && !ORDERINGS.contains(word)))
            }
        }
    }
    key
}
