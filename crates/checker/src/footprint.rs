//! The memory that an access may touch, and what proves two accesses apart.

use std::ops::Range;

use lanescope_ir::{AliasScope, Function, Inst};
use lanescope_target::{OpcodeFlags as F, type_bits};

use crate::kind::memory_operands;
use crate::registers::Registers;
use crate::symbol::Symbol;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    Global,
    Private,
    Lds,
    Gds,
}

const OFF_CHIP: &[Memory] = &[Memory::Global, Memory::Private];
const ALL: &[Memory] = &[Memory::Global, Memory::Private, Memory::Lds, Memory::Gds];

pub(crate) struct Footprint<'a> {
    parts: Vec<Part<'a>>,
    /// The value of the address operands, and the bytes from there.
    addressed: Option<(Symbol, Vec<Range<i64>>)>,
}

/// What one memory operand says.
#[derive(Default)]
struct Part<'a> {
    memories: &'static [Memory],
    bytes: Option<i64>,
    /// The IR value or stack object, and the offset from it.
    object: Option<(&'a str, i64)>,
    scopes: Vec<AliasScope>,
    avoided_scopes: Vec<AliasScope>,
}

impl<'a> Footprint<'a> {
    /// All that the instruction reads or writes.
    pub fn touched(function: &'a Function, inst: Inst, registers: &Registers<'_>) -> Self {
        if function.is(inst, F::LOADS) && function.is(inst, F::STORES) {
            return Self::all_of(ALL);
        }
        let reachable = if function.is(inst, F::LDS) {
            &[Memory::Lds, Memory::Gds]
        } else if function.is(inst, F::GLOBAL | F::SCRATCH | F::BUFFER | F::TYPED_BUFFER | F::SCALAR_MEMORY) {
            OFF_CHIP
        } else {
            ALL
        };
        let described = memory_operands(function, inst).into_iter();
        let parts: Vec<Part> = described.map(|text| Part::new(function, text, reachable)).collect();
        let addressed = addressed(function, inst, registers, parts[0].bytes);
        Self { parts, addressed }
    }

    /// What a store writes. A transfer to or from LDS writes for every thread.
    pub fn written(function: &'a Function, inst: Inst, registers: &Registers<'_>) -> Self {
        if function.is(inst, F::WRITES_LDS) {
            Self::all_of(&[Memory::Lds])
        } else if function.is(inst, F::READS_LDS) {
            Self::all_of(OFF_CHIP)
        } else {
            Self::touched(function, inst, registers)
        }
    }

    fn all_of(memories: &'static [Memory]) -> Self {
        Self { parts: vec![Part { memories, ..Part::default() }], addressed: None }
    }

    pub fn is_apart_from(&self, other: &Self) -> bool {
        if let (Some((base, ranges)), Some((other_base, other_ranges))) = (&self.addressed, &other.addressed)
            && base == other_base
            && ranges.iter().all(|range| other_ranges.iter().all(|other| are_disjoint(range, other)))
        {
            return true;
        }
        self.parts.iter().all(|part| other.parts.iter().all(|other| part.is_apart_from(other)))
    }
}

impl<'a> Part<'a> {
    fn new(function: &Function, text: &'a str, reachable: &'static [Memory]) -> Self {
        let field = |key: &str| Some(text.split_once(key)?.1.split(',').next()?.trim());
        let scopes =
            |key| field(key).and_then(node_number).map_or(Vec::new(), |list| members(function, list));
        let memories: &[Memory] = match field(", addrspace ") {
            Some("1" | "4" | "6" | "7" | "8" | "9") => &[Memory::Global],
            Some("2") => &[Memory::Gds],
            Some("3") => &[Memory::Lds],
            Some("5") => &[Memory::Private],
            _ => reachable,
        };
        let is_descriptor = matches!(field(", addrspace "), Some("7" | "8" | "9"));
        let pointer = field(" from ").or_else(|| field(" into ")).filter(|_| !is_descriptor);
        let type_name = field("load (").or_else(|| field("store (")).and_then(|rest| rest.split(')').next());
        Self {
            memories,
            bytes: type_name.and_then(type_bits).map(|bits| i64::from(bits.div_ceil(8))),
            object: pointer.and_then(object_and_offset),
            scopes: scopes("!alias.scope "),
            avoided_scopes: scopes("!noalias "),
        }
    }

    fn is_apart_from(&self, other: &Self) -> bool {
        !self.memories.iter().any(|memory| other.memories.contains(memory))
            || self.has_other_object_or_bytes(other).unwrap_or(false)
            || self.is_avoided_by(other)
            || other.is_avoided_by(self)
    }

    fn has_other_object_or_bytes(&self, other: &Self) -> Option<bool> {
        let ((name, start), (other_name, other_start)) = (self.object?, other.object?);
        if name == other_name {
            return Some(are_disjoint(
                &(start..start + self.bytes?),
                &(other_start..other_start + other.bytes?),
            ));
        }
        let slot = |name: &'a str| name.split('.').nth(1).filter(|_| name.starts_with("%stack."));
        Some(slot(name)? != slot(other_name)?)
    }

    /// LLVM's rule: in one domain, the other access avoids every scope of this one.
    fn is_avoided_by(&self, other: &Self) -> bool {
        self.scopes.iter().any(|scope| {
            let mut same_domain = self.scopes.iter().filter(|sibling| sibling.domain == scope.domain);
            same_domain.all(|sibling| other.avoided_scopes.contains(sibling))
        })
    }
}

/// Reads `%ir.p + 4`.
fn object_and_offset(pointer: &str) -> Option<(&str, i64)> {
    let (name, offset) = match (pointer.split_once(" + "), pointer.split_once(" - ")) {
        (Some((name, offset)), _) => (name, offset.parse().ok()?),
        (_, Some((name, offset))) => (name, -offset.parse::<i64>().ok()?),
        _ => (pointer, 0),
    };
    (name.starts_with(['%', '@']) && !name.contains('<')).then_some((name, offset))
}

fn node_number(text: &str) -> Option<u32> {
    text.trim().strip_prefix('!')?.parse().ok()
}

fn members(function: &Function, list: u32) -> Vec<AliasScope> {
    function.header.alias_scopes.get(&list).cloned().unwrap_or_default()
}

/// An access's register operands come first, and its offset is the first that has no class.
fn addressed(
    function: &Function,
    inst: Inst,
    registers: &Registers<'_>,
    bytes: Option<i64>,
) -> Option<(Symbol, Vec<Range<i64>>)> {
    let opcode = function.opcode(inst);
    let encoding = opcode.facts.flags & (F::LDS | F::FLAT | F::GLOBAL | F::SCRATCH | F::BUFFER);
    let classed = opcode.facts.operands().take_while(|operand| operand.has_class()).count();
    let (leading, immediates) = function.operands(inst).split_at_checked(classed)?;
    let mut address: Vec<_> = leading.iter().filter(|operand| !operand.is_def()).collect();
    if encoding.is_empty() || address.is_empty() {
        return None;
    }
    if encoding == F::LDS {
        address.truncate(1);
    } else if function.is(inst, F::STORES) {
        let data_comes_first = function.is(inst, F::BUFFER | F::SCRATCH);
        address.remove(usize::from(!data_comes_first));
    }
    // The same registers mean another address in another mode.
    let modes = ["_OFFEN", "_IDXEN", "_BOTHEN", "_ADDR64", "_SADDR"].map(|mode| opcode.name.contains(mode));
    let values: Vec<_> = address.into_iter().map(|operand| registers.read(operand)).collect();
    let base = Symbol::of((encoding.bits(), modes, values));

    let immediate = |index: usize| function.text(immediates.get(index)?.text).parse::<i64>().ok();
    let Some(form) = opcode.name.strip_prefix("DS_READ2").or(opcode.name.strip_prefix("DS_WRITE2")) else {
        let start = if encoding == F::LDS { immediate(0)?.rem_euclid(1 << 16) } else { immediate(0)? };
        return Some((base, std::iter::once(start..start + bytes?).collect()));
    };
    let element = if form.contains("B32") { 4 } else { 8 };
    let step = element * if form.starts_with("ST64") { 64 } else { 1 };
    let starts = [immediate(0)?, immediate(1)?].map(|slot| slot.rem_euclid(1 << 8) * step);
    Some((base, starts.map(|start| start..start + element).to_vec()))
}

fn are_disjoint(one: &Range<i64>, other: &Range<i64>) -> bool {
    one.start.max(other.start) >= one.end.min(other.end)
}
