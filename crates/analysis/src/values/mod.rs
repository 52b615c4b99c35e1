//! Values: what a person would call one thing in the code.
//!
//! A virtual register is a value. In allocated code, a value is the writes and reads of physical
//! registers that belong together, with the spill space that it passes through.

mod contents;
mod joins;
mod life;
pub(crate) mod sets;

use cranelift_entity::{EntityRef, entity_impl};
use lanescope_ir::{Function, VReg};
use lanescope_target::{Bank, LaneMask, PhysReg};

pub(crate) use joins::is_updated_in_place;
use joins::{Joiner, Mention};
pub use life::{Life, Lives, Stretch};

use crate::spills::{Cell, Spills};
use crate::{Grouped, Instant, Liveness, Reg, Segments};

/// Those of the virtual registers come first, and have their numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Value(u32);
entity_impl!(Value, "value");

/// What a value is named after.
#[derive(Clone, Copy, Debug)]
pub enum Home {
    Virtual(VReg),
    /// The widest operand that names it.
    Physical(PhysReg),
    /// No physical register ever holds it.
    Cell(Cell),
}

/// A segment that belongs to a value.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub reg: Reg,
    /// A position in [`Segments::all`].
    pub segment: u32,
    /// How many registers up the value its lanes lie.
    pub shift: u32,
}

/// A value that is no virtual register.
struct Stored {
    home: Home,
    width: u32,
}

pub struct Values {
    pub segments: Segments,
    virtual_count: usize,
    first_stored_segment: usize,
    /// The value and shift of each segment from `first_stored_segment` on.
    owners: Vec<(Value, u32)>,
    stored: Vec<Stored>,
    parts: Grouped<Part>,
}

impl Values {
    /// `liveness` tracks the cells of `spills`.
    pub fn new(function: &Function, liveness: &Liveness, spills: &Spills) -> Self {
        let segments = Segments::new(function, liveness);
        let (registers, virtual_count) = (&liveness.registers, function.vregs.len());
        let first = segments.indexes(Reg::new(virtual_count)).start;
        let Joiner { mut tuples, mentions, .. } = Joiner::run(function, liveness, &segments, spills, first);

        let (mut stored, mut parts) = (Vec::new(), Vec::new());
        let mut by_root: Vec<Option<usize>> = vec![None; segments.all().len() - first];
        for reg in registers.all().skip(virtual_count) {
            let cell = registers.cell(reg).map(|cell| Home::Cell(spills.cells[cell]));
            let Some(home) = registers.physical(reg).map(Home::Physical).or(cell) else { continue };
            for segment in segments.indexes(reg) {
                let (root, shift) = tuples.find(segment - first);
                let position = *by_root[root].get_or_insert_with(|| {
                    stored.push(Stored { home, width: tuples.width(root) });
                    stored.len() - 1
                });
                parts.push((position, Part { reg, segment: segment as u32, shift }));
            }
        }
        let mut values = Self {
            owners: parts
                .iter()
                .map(|(position, part)| (Value::new(virtual_count + position), part.shift))
                .collect(),
            parts: Grouped::by(stored.len(), &parts, |part| *part),
            segments,
            virtual_count,
            first_stored_segment: first,
            stored,
        };
        values.choose_homes(liveness, &mentions);
        values
    }

    /// Names each value after its widest operand or, with none, the register that it starts in.
    fn choose_homes(&mut self, liveness: &Liveness, mentions: &[Mention]) {
        let first_register = |position| {
            let parts = self.parts.get(position).iter();
            let in_registers = parts.filter_map(|part| Some((liveness.registers.physical(part.reg)?, part)));
            let earliest =
                in_registers.min_by_key(|(_, part)| self.segments.all()[part.segment as usize].start);
            earliest.map(|(reg, part)| (reg, part.shift))
        };
        let mut names: Vec<Option<(PhysReg, u32)>> = (0..self.stored.len()).map(first_register).collect();
        for &Mention { tuple, at } in mentions {
            let mut owners = liveness.registers.of_physical(tuple).map(|unit| self.at(unit, at));
            let Some(Some((value, shift))) = owners.next() else { continue };
            let name = &mut names[value.index() - self.virtual_count];
            let is_wider = name.is_some_and(|(reg, _)| reg.count() < tuple.count());
            if is_wider && owners.zip(shift + 1..).all(|(owner, shift)| owner == Some((value, shift))) {
                *name = Some((tuple, shift));
            }
        }
        for (stored, name) in self.stored.iter_mut().zip(names) {
            let Some((reg, shift)) = name else { continue };
            let whole = reg
                .index()
                .checked_sub(shift)
                .and_then(|first| PhysReg::new(reg.file(), first, stored.width));
            stored.home = Home::Physical(whole.unwrap_or(reg));
        }
    }

    pub fn count(&self) -> usize {
        self.virtual_count + self.stored.len()
    }

    pub fn all(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.count()).map(Value::new)
    }

    fn stored(&self, value: Value) -> Option<&Stored> {
        self.stored.get(value.index().checked_sub(self.virtual_count)?)
    }

    pub fn is_virtual(&self, value: Value) -> bool {
        value.index() < self.virtual_count
    }

    pub fn home(&self, value: Value) -> Home {
        self.stored(value).map_or(Home::Virtual(VReg::from_u32(value.0)), |stored| stored.home)
    }

    /// As the input writes it: `%5`, `v[82:97]` or `$vgpr0_vgpr1`.
    pub fn name(&self, function: &Function, value: Value) -> String {
        match self.home(value) {
            Home::Virtual(reg) => function.vregs[reg].name.to_string(),
            Home::Physical(reg) => function.spell(reg),
            Home::Cell(cell) => cell.slot.name(function),
        }
    }

    /// `None` for a virtual register that costs nothing.
    pub fn bank(&self, function: &Function, value: Value) -> Option<Bank> {
        match self.home(value) {
            Home::Virtual(reg) => function.vregs[reg].bank,
            Home::Physical(reg) => reg.file().bank(),
            Home::Cell(cell) => Some(cell.bank),
        }
    }

    /// Every lane that it has.
    pub fn lanes(&self, function: &Function, value: Value) -> LaneMask {
        match self.stored(value) {
            Some(stored) => LaneMask::dword_range(0, stored.width),
            None => function.vregs[VReg::from_u32(value.0)].lanes,
        }
    }

    /// By register, then in order.
    pub fn parts(&self, value: Value) -> impl Iterator<Item = Part> + Clone {
        let reg = Reg::new(value.index());
        let (own, stored) = match value.index().checked_sub(self.virtual_count) {
            None => (self.segments.indexes(reg), &[][..]),
            Some(position) => (0..0, self.parts.get(position)),
        };
        own.map(move |segment| Part { reg, segment: segment as u32, shift: 0 }).chain(stored.iter().copied())
    }

    /// The value that a segment of `reg` belongs to, and how far up it the segment lies.
    pub fn owner(&self, reg: Reg, segment: usize) -> (Value, u32) {
        segment
            .checked_sub(self.first_stored_segment)
            .map_or((Value::new(reg.index()), 0), |stored| self.owners[stored])
    }

    /// The [`Self::owner`] of what `reg` holds at `instant`.
    pub fn at(&self, reg: Reg, instant: Instant) -> Option<(Value, u32)> {
        Some(self.owner(reg, self.segments.index_at(reg, instant)?))
    }
}
