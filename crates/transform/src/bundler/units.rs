use lanescope_target::{LaneMask, PhysReg};
use rustc_hash::FxHashMap;

/// A set of physical registers, to the 16-bit half.
#[derive(Default)]
pub(super) struct Units(FxHashMap<u16, LaneMask>);

impl Units {
    pub fn extend(&mut self, registers: impl IntoIterator<Item = PhysReg>) {
        for reg in registers {
            reg.units().for_each(|unit| *self.0.entry(unit).or_default() |= reg.unit_lanes());
        }
    }

    pub fn subtract(&mut self, other: &Self) {
        self.0.retain(|unit, halves| {
            *halves = *halves - other.halves(*unit);
            !halves.is_empty()
        });
    }

    pub fn overlaps(&self, reg: PhysReg) -> bool {
        reg.units().any(|unit| self.halves(unit).overlaps(reg.unit_lanes()))
    }

    pub fn contains(&self, reg: PhysReg) -> bool {
        reg.units().all(|unit| self.halves(unit).contains(reg.unit_lanes()))
    }

    pub fn first(&self) -> Option<PhysReg> {
        self.0.keys().min().map(|unit| PhysReg::unit(*unit))
    }

    fn halves(&self, unit: u16) -> LaneMask {
        self.0.get(&unit).copied().unwrap_or_default()
    }
}
