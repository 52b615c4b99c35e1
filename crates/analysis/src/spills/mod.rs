//! Finds spills and reloads: as pseudo instructions, as final MIR, and as assembly.

mod addresses;
mod agprs;
mod lanes;
mod producers;
mod saves;
mod scratch;

use cranelift_entity::SecondaryMap;
use lanescope_ir::{Form, Function, Inst, Marks, Operand, VReg};
use lanescope_target::{Bank, OpcodeFlags, PhysReg};
pub use lanescope_terms::SpillKind;
use rustc_hash::FxHashMap;

pub use addresses::{Address, Base};
pub use producers::Producers;
use scratch::ScratchSlots;

use crate::{Liveness, Loops, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    /// `%stack.N`.
    Stack(u32),
    Frame(Address),
    Lane(PhysReg, u32),
    VirtualLane(VReg, u32),
    Agpr(PhysReg),
}

impl Slot {
    pub fn name(self, function: &Function) -> String {
        match self {
            Self::Stack(id) => format!("%stack.{id}"),
            Self::Frame(address) => format!("offset {}", address.bytes),
            Self::Lane(reg, lane) => format!("{} lane {lane}", reg.short_name()),
            Self::VirtualLane(reg, lane) => format!("{} lane {lane}", function.vregs[reg].name),
            Self::Agpr(reg) => reg.short_name(),
        }
    }
}

/// One instruction that spills or reloads.
#[derive(Clone, Copy, Debug)]
pub struct Spill {
    pub inst: Inst,
    pub kind: SpillKind,
    pub is_reload: bool,
    /// Whether it saves or restores a register for the function's caller.
    pub is_for_caller: bool,
    pub slot: Slot,
    /// Bytes into a stack object.
    offset: i64,
    /// The register that is saved or restored.
    pub value: Operand,
    /// How many 32-bit registers that is.
    pub registers: u32,
    /// Where its cells begin in [`Spills::cell_lists`].
    first_cell: u32,
}

impl Spill {
    fn new(function: &Function, inst: Inst, kind: SpillKind, slot: Slot, value: Operand) -> Self {
        let (registers, is_reload) = (function.dwords(&value), value.is_def());
        Self { inst, kind, is_reload, is_for_caller: false, slot, offset: 0, value, registers, first_cell: 0 }
    }

    /// Whether llc counts it as a spill or reload of a vector register. Of the moves to AGPRs, it counts
    /// those that stand in for a stack slot, and not those that split a live range.
    pub fn is_vector_spill(&self, function: &Function) -> bool {
        let Slot::Agpr(agpr) = self.slot else { return self.kind == SpillKind::Scratch };
        if function.form == Form::Assembly {
            return function.is_marked(self.inst, Marks::AGPR_SPILL);
        }
        let mut live_ins = function.blocks.values().take(1).flat_map(|entry| &entry.live_ins);
        live_ins.any(|reg| reg.overlaps(agpr))
    }

    /// An AGPR is tracked as the register that it is, and what is saved for a caller is no value of ours.
    fn has_cells(&self) -> bool {
        self.kind != SpillKind::Agpr && !self.is_for_caller
    }

    /// What tells the cell of one of its registers from every other.
    fn cell_key(&self, dword: u32) -> (Slot, i64) {
        let bytes = self.offset + 4 * i64::from(dword);
        match self.slot {
            Slot::Frame(address) => (Slot::Frame(Address { bytes: address.bytes + bytes, ..address }), 0),
            slot => (slot, bytes),
        }
    }
}

/// 32 bits of scratch, or one lane of a VGPR. Liveness tracks it as it does a register.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub slot: Slot,
    /// The bank that had no room for what it holds.
    pub bank: Bank,
}

/// One 32-bit register of a spill or reload.
#[derive(Clone, Copy)]
pub(crate) struct Moved {
    pub reg: Reg,
    /// The position in `reg`.
    pub dword: u32,
    /// A cell, or an AGPR.
    pub cell: Reg,
}

#[derive(Default)]
pub struct Spills {
    /// In layout order.
    pub all: Vec<Spill>,
    pub cells: Vec<Cell>,
    /// Set where assembly without comments leaves only the address to tell a spill by.
    pub scratch_is_inferred: bool,
    by_inst: SecondaryMap<Inst, Option<u32>>,
    cell_lists: Vec<u32>,
}

impl Spills {
    /// Each spill and reload with its loop depth.
    pub fn with_depths<'a>(
        &'a self,
        function: &'a Function,
        loops: &'a Loops,
    ) -> impl Iterator<Item = (&'a Spill, u32)> {
        let blocks = function.blocks.iter().filter(|_| !self.all.is_empty());
        blocks.flat_map(move |(block, data)| {
            data.insts.iter().filter_map(move |inst| Some((self.of(*inst)?, loops.depth(block))))
        })
    }

    pub fn new(function: &Function) -> Self {
        let mut found = lanes::find(function);
        found.extend(agprs::find(function));
        let scratch = function
            .has_any(OpcodeFlags::SCRATCH | OpcodeFlags::BUFFER | OpcodeFlags::SPILL)
            .then(|| ScratchSlots::new(function));
        if found.is_empty() && scratch.is_none() {
            return Self::default();
        }
        let classify = |inst| found.get(&inst).copied().or_else(|| scratch.as_ref()?.access(function, inst));
        let mut all: Vec<Spill> = function.layout().filter_map(classify).collect();
        let goes_by_address = scratch.as_ref().is_some_and(ScratchSlots::goes_by_address);
        if goes_by_address {
            scratch::drop_other_data(function, &mut all);
        }
        saves::mark(function, &mut all);
        let mut spills = Self {
            scratch_is_inferred: goes_by_address && all.iter().any(|spill| spill.kind == SpillKind::Scratch),
            all,
            ..Self::default()
        };
        for (spill, position) in spills.all.iter().zip(0..) {
            spills.by_inst[spill.inst] = Some(position);
        }
        spills.number_cells(function);
        spills
    }

    pub fn of(&self, inst: Inst) -> Option<&Spill> {
        self.by_inst[inst].map(|position| &self.all[position as usize])
    }

    /// The cell of each of a spill's registers, as a position in [`Self::cells`].
    pub fn cells_of(&self, spill: &Spill) -> &[u32] {
        if spill.has_cells() {
            &self.cell_lists[spill.first_cell as usize..][..spill.registers as usize]
        } else {
            &[]
        }
    }

    /// `liveness` tracks the cells.
    pub(crate) fn moved_by(
        &self,
        function: &Function,
        liveness: &Liveness,
        spill: &Spill,
    ) -> impl Iterator<Item = Moved> {
        let registers = &liveness.registers;
        let agprs =
            if let Slot::Agpr(agprs) = spill.slot { Some(registers.of_physical(agprs)) } else { None };
        let cells = self
            .cells_of(spill)
            .iter()
            .map(|cell| registers.of_cell(*cell))
            .chain(agprs.into_iter().flatten());
        registers.dwords_of(function, &spill.value).zip(cells).map(|((reg, dword), cell)| Moved {
            reg,
            dword,
            cell,
        })
    }

    fn number_cells(&mut self, function: &Function) {
        let mut numbers = FxHashMap::default();
        for position in 0..self.all.len() {
            let spill = self.all[position];
            self.all[position].first_cell = self.cell_lists.len() as u32;
            for key in (0..spill.registers).filter(|_| spill.has_cells()).map(|dword| spill.cell_key(dword)) {
                let number = *numbers.entry(key).or_insert(self.cells.len() as u32);
                if number as usize == self.cells.len() {
                    self.cells.push(Cell { slot: key.0, bank: self.crowded_bank(function, &spill) });
                }
                self.cell_lists.push(number);
            }
        }
    }

    fn crowded_bank(&self, function: &Function, spill: &Spill) -> Bank {
        match spill.kind {
            SpillKind::Lane => Bank::Sgpr,
            _ if agprs::is_spilled_through_vgpr(function, self, spill) => Bank::Agpr,
            _ => function.bank(&spill.value).unwrap_or(Bank::Vgpr),
        }
    }
}
