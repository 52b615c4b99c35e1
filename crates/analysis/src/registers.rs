use std::fmt;
use std::ops::Range;

use cranelift_entity::{EntityRef, entity_impl};
use lanescope_ir::{Function, Operand, OperandKind, VReg};
use lanescope_target::{Bank, LaneMask, PhysReg, RegFile};

/// Anything whose liveness is tracked: the virtual registers, then the 32-bit physical ones, and
/// last the cells of spill space, in a liveness that has them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Reg(u32);
entity_impl!(Reg, "reg");

impl From<VReg> for Reg {
    fn from(reg: VReg) -> Self {
        Self(reg.as_u32())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Virtual(VReg),
    Physical(PhysReg),
}

impl Register {
    /// As the input writes it.
    pub fn name(self, function: &Function) -> impl fmt::Display {
        fmt::from_fn(move |out| match self {
            Self::Virtual(reg) => fmt::Display::fmt(&function.vregs[reg].name, out),
            Self::Physical(reg) => fmt::Display::fmt(&reg, out),
        })
    }
}

/// Whether per-register tables end before the AGPRs in a function that names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AgprSkipping {
    #[default]
    On,
    Off,
}

/// Special and trap registers come before this unit. They cost nothing, so they are not tracked.
pub(crate) const FIRST_UNIT: u16 = RegFile::Sgpr.units().start;

/// The numbering of [`Reg`]s in one function.
pub struct Registers {
    virtual_count: u32,
    first_cell: u32,
    banks: Vec<Option<Bank>>,
}

impl Registers {
    pub fn new(function: &Function, skipping: AgprSkipping, cells: usize) -> Self {
        let mut banks: Vec<Option<Bank>> = function.vregs.values().map(|reg| reg.bank).collect();
        let with_agprs = skipping == AgprSkipping::Off || names_physical_agpr(function);
        for file in [RegFile::Sgpr, RegFile::Vgpr].into_iter().chain(with_agprs.then_some(RegFile::Agpr)) {
            banks.extend(std::iter::repeat_n(file.bank(), file.units().len()));
        }
        let first_cell = banks.len() as u32;
        banks.resize(banks.len() + cells, None);
        Self { virtual_count: function.vregs.len() as u32, first_cell, banks }
    }

    pub fn of_cell(&self, cell: u32) -> Reg {
        Reg(self.first_cell + cell)
    }

    /// The position among the spill cells of one that is no register.
    pub fn cell(&self, reg: Reg) -> Option<usize> {
        reg.0.checked_sub(self.first_cell).map(|cell| cell as usize)
    }

    /// `None` for a virtual register, and for a spill cell.
    pub fn physical(&self, reg: Reg) -> Option<PhysReg> {
        let offset = reg.0.checked_sub(self.virtual_count).filter(|_| reg.0 < self.first_cell)?;
        Some(PhysReg::unit(FIRST_UNIT + offset as u16))
    }

    /// The length of a table with an entry for each register.
    pub fn count(&self) -> usize {
        self.banks.len()
    }

    pub fn all(&self) -> impl Iterator<Item = Reg> + use<> {
        (0..self.banks.len() as u32).map(Reg)
    }

    #[inline]
    pub fn bank(&self, reg: Reg) -> Option<Bank> {
        self.banks[reg.index()]
    }

    #[inline]
    pub fn is_virtual(&self, reg: Reg) -> bool {
        reg.0 < self.virtual_count
    }

    /// Not for a spill cell.
    pub fn get(&self, reg: Reg) -> Register {
        self.physical(reg).map_or(Register::Virtual(VReg::from_u32(reg.0)), Register::Physical)
    }

    /// The tracked registers that make up a physical one. None for a special register.
    #[inline]
    pub fn of_physical(&self, physical: PhysReg) -> impl Iterator<Item = Reg> + Clone + use<> {
        self.numbers_of(physical).map(Reg)
    }

    /// Each 32-bit register that an operand names, in order: a tracked register, and a position in it.
    #[inline]
    pub fn dwords_of(
        &self,
        function: &Function,
        operand: &Operand,
    ) -> impl Iterator<Item = (Reg, u32)> + Clone + use<> {
        let (numbers, lanes) = match operand.kind {
            OperandKind::Virtual { reg, sub } => (reg.as_u32()..reg.as_u32() + 1, function.lanes(reg, sub)),
            OperandKind::Physical(reg) => (self.numbers_of(reg), LaneMask::DWORD),
            OperandKind::Block(_) | OperandKind::Other => (0..0, LaneMask::NONE),
        };
        numbers.flat_map(move |number| lanes.each_dword().map(move |dword| (Reg(number), dword)))
    }

    #[inline]
    fn numbers_of(&self, physical: PhysReg) -> Range<u32> {
        let number = |unit: u16| self.virtual_count + u32::from(unit.saturating_sub(FIRST_UNIT));
        number(physical.units().start)..number(physical.units().end)
    }

    pub fn name(&self, function: &Function, reg: Reg) -> String {
        self.get(reg).name(function).to_string()
    }

    /// Every lane that the register has.
    pub fn lanes(&self, function: &Function, reg: Reg) -> LaneMask {
        if self.is_virtual(reg) { function.vregs[VReg::from_u32(reg.0)].lanes } else { LaneMask::DWORD }
    }
}

/// Decided from the operands: `amdgpu-agpr-alloc` promises nothing about them.
fn names_physical_agpr(function: &Function) -> bool {
    let is_agpr = |reg: &PhysReg| reg.units().start >= RegFile::Agpr.units().start;
    function
        .operand_pool
        .iter()
        .any(|operand| matches!(&operand.kind, OperandKind::Physical(reg) if is_agpr(reg)))
        || function.blocks.values().any(|block| block.live_ins.iter().any(is_agpr))
}
