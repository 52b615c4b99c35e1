//! Finds spills and reloads: as pseudo instructions, as final MIR, and as assembly.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::{Figure, Form, Function, Inst, Operand, OperandFlags};
use lanescope_target::{Bank, OpcodeFlags, PhysReg, RegFile};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{agpr_spills, in_file};

/// Where a spilt value waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SpillKind {
    /// A vector register, in scratch memory.
    Scratch,
    /// An SGPR, in one lane of a VGPR.
    Lane,
    /// A VGPR, in an AGPR.
    Agpr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    /// `%stack.N`.
    Stack(u32),
    /// Bytes into the frame.
    Offset(i64),
    /// A lane of a physical VGPR, or of the virtual register with this id.
    Lane(Result<PhysReg, lanescope_ir::VReg>, u32),
    Agpr(PhysReg),
}

/// One instruction that spills or reloads.
#[derive(Clone, Copy, Debug)]
pub struct Spill {
    pub inst: Inst,
    pub kind: SpillKind,
    pub is_reload: bool,
    pub slot: Slot,
    /// The register that is saved or restored.
    pub value: Operand,
    /// How many 32-bit registers that is.
    pub registers: u32,
}

pub struct Spills {
    /// In layout order.
    pub all: Vec<Spill>,
    /// Set where assembly without comments leaves only the address to tell a spill by.
    pub scratch_is_inferred: bool,
    by_inst: SecondaryMap<Inst, Option<u32>>,
}

impl Spills {
    pub fn new(function: &Function) -> Self {
        let scratch = ScratchSlots::new(function);
        let in_lanes = lane_spills(function);
        let in_agprs = agpr_spills::find(function);
        let classify = |inst| {
            in_lanes
                .get(&inst)
                .copied()
                .or_else(|| scratch.access(function, inst))
                .or_else(|| in_agprs.get(&inst).copied())
        };
        let all: Vec<Spill> = function.layout().filter_map(classify).collect();
        let mut by_inst = SecondaryMap::new();
        all.iter().zip(0..).for_each(|(spill, position)| by_inst[spill.inst] = Some(position));
        let scratch_is_inferred = matches!(scratch, ScratchSlots::FixedAddresses)
            && all.iter().any(|spill| spill.kind == SpillKind::Scratch);
        Self { all, scratch_is_inferred, by_inst }
    }

    pub fn of(&self, inst: Inst) -> Option<&Spill> {
        self.by_inst[inst].map(|position| &self.all[position as usize])
    }
}

impl Spill {
    pub(super) fn new(function: &Function, inst: Inst, kind: SpillKind, slot: Slot, value: Operand) -> Self {
        let registers = function.dwords(&value);
        Self { inst, kind, is_reload: value.is_def(), slot, value, registers }
    }
}

pub(super) fn explicit(function: &Function, inst: Inst) -> impl Iterator<Item = &Operand> {
    function.operands(inst).iter().filter(|operand| !operand.flags.contains(OperandFlags::IMPLICIT))
}

fn moves_lanes(opcode: &str) -> bool {
    const NAMES: [&str; 4] =
        ["V_WRITELANE_B32", "V_READLANE_B32", "SI_SPILL_S32_TO_VGPR", "SI_RESTORE_S32_FROM_VGPR"];
    let name = opcode.strip_suffix("_e64").unwrap_or(opcode);
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// A move between an SGPR and a constant lane of a VGPR, given an opcode that [`moves_lanes`].
fn lane_access(function: &Function, inst: Inst) -> Option<Spill> {
    let [result, source, lane, ..] = function.operands(inst) else { return None };
    let (scalar, vector) =
        if function.bank(result) == Some(Bank::Vgpr) { (source, result) } else { (result, source) };
    let holder = vector.physical().map(Ok).or(vector.vreg().map(Err))?;
    let slot = Slot::Lane(holder, function.text(lane.text).parse().ok()?);
    let is_register = scalar.physical().is_some() || scalar.vreg().is_some();
    is_register.then(|| Spill::new(function, inst, SpillKind::Lane, slot, *scalar))
}

/// The accesses of the lanes that hold spills: those of a register set aside for it, and those that the function
/// both writes and reads back.
fn lane_spills(function: &Function) -> FxHashMap<Inst, Spill> {
    let moves: Vec<bool> = function.opcodes.values().map(|opcode| moves_lanes(&opcode.name)).collect();
    let accesses: Vec<Spill> = function
        .layout()
        .filter(|inst| moves[function.insts[*inst].opcode.index()])
        .filter_map(|inst| lane_access(function, inst))
        .collect();
    let set_aside: Vec<PhysReg> = function.registers_under("wwmReservedRegs").collect();
    let mut directions: FxHashMap<Slot, [bool; 2]> = FxHashMap::default();
    for spill in &accesses {
        let seen = directions.entry(spill.slot).or_default();
        seen[usize::from(spill.is_reload)] = true;
        let is_set_aside = matches!(spill.slot, Slot::Lane(Ok(reg), _) if set_aside.contains(&reg));
        if function.is(spill.inst, OpcodeFlags::SPILL) || (is_set_aside && !spill.is_reload) {
            *seen = [true; 2];
        }
    }
    accesses
        .into_iter()
        .filter(|spill| directions[&spill.slot] == [true; 2])
        .map(|spill| (spill.inst, spill))
        .collect()
}

/// How to tell a spill from any other scratch access.
enum ScratchSlots {
    /// The stack objects that are not spill slots.
    Except(FxHashSet<u32>),
    /// llc's `Folded Spill` and `Folded Reload`.
    Comments,
    FixedAddresses,
}

impl ScratchSlots {
    fn new(function: &Function) -> Self {
        if function.form != Form::Assembly {
            let objects = function.header.properties.get("stack").items().iter();
            let variables = objects.filter(|object| object.get("type").text() != Some("spill-slot"));
            return Self::Except(variables.filter_map(|object| object.get("id").number()).collect());
        }
        let commented = function.blocks.values().any(|block| function.text(block.label).starts_with("bb."))
            || function.insts.values().any(|inst| function.text(inst.trailer).contains("Folded"));
        let stated = &function.header.stated;
        let has_none =
            stated.get(Figure::VgprSpills) == Some(0) || stated.get(Figure::ScratchBytes) == Some(0);
        if commented || has_none { Self::Comments } else { Self::FixedAddresses }
    }

    fn access(&self, function: &Function, inst: Inst) -> Option<Spill> {
        if !function.is(inst, OpcodeFlags::SCRATCH | OpcodeFlags::BUFFER | OpcodeFlags::SPILL) {
            return None;
        }
        let data = &function.insts[inst];
        let (text, trailer) = (function.text(data.text), function.text(data.trailer));
        let is_pseudo = function.is(inst, OpcodeFlags::SPILL);
        let mut vectors = explicit(function, inst)
            .filter(|operand| is_pseudo || function.bank(operand).is_some_and(|bank| bank != Bank::Sgpr));
        let slot = match self {
            Self::Except(variables) => Slot::Stack(stack_object(text).filter(|id| !variables.contains(id))?),
            Self::Comments => {
                // A clause's comment may cover members that are no spills.
                let is_meant = data.trailer.start > data.text.start || text.contains(" off,");
                Slot::Offset((is_meant && trailer.contains("Folded")).then(|| frame_offset(text))?)
            }
            Self::FixedAddresses => {
                let vector_count = explicit(function, inst).filter(|operand| is_vector(operand)).count();
                let is_plain = function.is(inst, OpcodeFlags::SCRATCH) || text.contains("_dword ");
                let is_fixed = vector_count == 1 && text.contains(" off,") && is_plain;
                Slot::Offset(is_fixed.then(|| frame_offset(text))?)
            }
        };
        // Assembly writes a scratch store's address before its data.
        let data_is_last = function.form == Form::Assembly && text.starts_with("scratch_store");
        let value = if data_is_last { vectors.last() } else { vectors.next() }?;
        let is_scalar = is_pseudo && function.opcode(inst).name.starts_with("SI_SPILL_S");
        let kind = if is_scalar { SpillKind::Lane } else { SpillKind::Scratch };
        Some(Spill::new(function, inst, kind, slot, *value))
    }
}

fn is_vector(operand: &Operand) -> bool {
    in_file(operand, RegFile::Vgpr).or(in_file(operand, RegFile::Agpr)).is_some()
}

/// The number in `%stack.3`. An object with a name, `%stack.3.buffer`, is a variable.
fn stack_object(text: &str) -> Option<u32> {
    let rest = text.split_once("%stack.")?.1;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    rest[..digits].parse().ok().filter(|_| !rest[digits..].starts_with('.'))
}

fn frame_offset(text: &str) -> i64 {
    let written = text.split_once("offset:").and_then(|(_, rest)| rest.split(' ').next());
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => word.parse().ok(),
    };
    written.and_then(number).unwrap_or(0)
}
