//! Tells a spill from any other access to scratch memory.

use lanescope_ir::{Figure, Form, Function, Inst, Marks, Operand, StackObjectKind};
use lanescope_target::{Bank, OpcodeFlags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::{self, Address, Base};
use super::{Slot, Spill, SpillKind};

pub(super) enum ScratchSlots {
    /// In MIR: the stack objects that are not spill slots.
    Except(FxHashSet<u32>),
    /// In assembly: the accesses that have llc's `Folded Spill` or `Folded Reload`.
    Commented(FxHashMap<Inst, Address>),
    /// In assembly without comments: those at a fixed address.
    Fixed(FxHashMap<Inst, Address>),
}

impl ScratchSlots {
    pub fn new(function: &Function) -> Self {
        if function.form != Form::Assembly {
            let objects = function.header.frame.objects.iter();
            let variables = objects.filter(|object| object.kind != StackObjectKind::SpillSlot);
            return Self::Except(variables.map(|object| object.id).collect());
        }
        let accesses = || {
            function.layout().filter(|inst| function.is(*inst, OpcodeFlags::SCRATCH | OpcodeFlags::BUFFER))
        };
        let commented: Vec<Inst> = accesses().filter(|inst| is_commented(function, *inst)).collect();
        let stated = &function.header.stated;
        let has_none =
            stated.get(Figure::VgprSpills) == Some(0) || stated.get(Figure::ScratchBytes) == Some(0);
        let has_comments =
            function.blocks.values().any(|block| function.text(block.label).starts_with("bb."));
        if has_none || has_comments || !commented.is_empty() {
            return Self::Commented(addresses::resolve(function, &commented));
        }
        let candidates: Vec<Inst> = accesses().filter(|inst| looks_like_spill(function, *inst)).collect();
        let mut fixed = addresses::resolve(function, &candidates);
        fixed.retain(|_, address| !matches!(address.base, Base::Varying(_)));
        Self::Fixed(fixed)
    }

    pub fn goes_by_address(&self) -> bool {
        matches!(self, Self::Fixed(_))
    }

    pub fn access(&self, function: &Function, inst: Inst) -> Option<Spill> {
        if !function.is(inst, OpcodeFlags::SCRATCH | OpcodeFlags::BUFFER | OpcodeFlags::SPILL) {
            return None;
        }
        let (slot, offset) = match self {
            Self::Except(variables) => {
                let (id, offset) = stack_object(function.text(function.insts[inst].text))?;
                (Some(Slot::Stack(id)).filter(|_| !variables.contains(&id))?, offset)
            }
            Self::Commented(addresses) | Self::Fixed(addresses) => (Slot::Frame(*addresses.get(&inst)?), 0),
        };
        let is_scalar = function.opcode(inst).name.starts_with("SI_SPILL_S");
        let kind = if is_scalar { SpillKind::Lane } else { SpillKind::Scratch };
        Some(Spill { offset, ..Spill::new(function, inst, kind, slot, *data_operand(function, inst)?) })
    }
}

/// The register that a scratch access loads or stores.
pub(super) fn data_operand(function: &Function, inst: Inst) -> Option<&Operand> {
    let is_pseudo = function.is(inst, OpcodeFlags::SPILL);
    let mut candidates =
        function.explicit_operands(inst).filter(|operand| is_pseudo || is_vector(function, operand));
    // Assembly writes a scratch store's address before its data.
    if function.opcode(inst).name.starts_with("scratch_store") {
        candidates.last()
    } else {
        candidates.next()
    }
}

fn is_vector(function: &Function, operand: &Operand) -> bool {
    function.bank(operand).is_some_and(|bank| bank != Bank::Sgpr)
}

fn has_no_vector_address(function: &Function, inst: Inst) -> bool {
    function.explicit_operands(inst).filter(|operand| is_vector(function, operand)).count() == 1
}

fn is_commented(function: &Function, inst: Inst) -> bool {
    function.is_marked(inst, Marks::SCRATCH_SPILL)
        || (function.is_marked(inst, Marks::IN_SPILL_CLAUSE) && has_no_vector_address(function, inst))
}

fn looks_like_spill(function: &Function, inst: Inst) -> bool {
    let name = &*function.opcode(inst).name;
    let may_use_buffers =
        function.target().is_none_or(|target| !target.processor.has_architected_flat_scratch());
    let is_plain = function.is(inst, OpcodeFlags::SCRATCH) || (may_use_buffers && name.ends_with("_dword"));
    is_plain
        && has_no_vector_address(function, inst)
        && function.text(function.insts[inst].text).contains(" off,")
}

/// In a whole function, a spill is both stored and loaded. Anything else is an argument or an array.
pub(super) fn drop_other_data(function: &Function, spills: &mut Vec<Spill>) {
    if !function.has_any(OpcodeFlags::RETURN) {
        return;
    }
    let cells = |spill: Spill| (0..spill.registers).map(move |dword| spill.cell_key(dword));
    let [stored, loaded]: [FxHashSet<_>; 2] = [false, true].map(|is_reload| {
        spills.iter().filter(|spill| spill.is_reload == is_reload).copied().flat_map(cells).collect()
    });
    spills.retain(|spill| {
        spill.kind != SpillKind::Scratch
            || cells(*spill).any(|cell| stored.contains(&cell) && loaded.contains(&cell))
    });
}

/// The number and offset in `%stack.3 + 16`. An object with a name, `%stack.3.buffer`, is a variable.
fn stack_object(text: &str) -> Option<(u32, i64)> {
    fn split_digits(text: &str) -> (&str, &str) {
        text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
    }
    let (id, rest) = split_digits(text.split_once("%stack.")?.1);
    let offset = rest.strip_prefix(" + ").and_then(|rest| split_digits(rest).0.parse::<u32>().ok());
    Some((id.parse().ok()?, offset.unwrap_or(0).into())).filter(|_| !rest.starts_with('.'))
}
