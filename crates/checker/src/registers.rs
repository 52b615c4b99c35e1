//! What each 16-bit half of each register holds.

use lanescope_ir::{Function, Operand, OperandFlags, OperandKind, VReg};
use lanescope_target::{LaneMask, PhysReg, Special};
use rustc_hash::FxHashMap;

use crate::symbol::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Half {
    Virtual { reg: VReg, lane: u32 },
    Physical { unit: u16, lane: u32 },
}

pub(crate) struct Registers<'a> {
    function: &'a Function,
    written: FxHashMap<Half, Symbol>,
    /// The latest call, which may have changed any physical register but EXEC.
    latest_call: Symbol,
}

impl<'a> Registers<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self { function, written: FxHashMap::default(), latest_call: Symbol::default() }
    }

    /// Empty for an operand that is no register.
    pub fn halves(&self, operand: &Operand) -> Vec<Half> {
        match operand.kind {
            OperandKind::Virtual { reg, sub } => virtual_halves(reg, self.function.lanes(reg, sub)),
            OperandKind::Physical(reg) => {
                let of_unit =
                    |unit| lanes_in(reg.unit_lanes()).map(move |lane| Half::Physical { unit, lane });
                reg.units().flat_map(of_unit).collect()
            }
            OperandKind::Block(_) | OperandKind::Other => Vec::new(),
        }
    }

    /// A symbol for each half of a register, or one for any other operand.
    pub fn read(&self, operand: &Operand) -> Vec<Symbol> {
        let halves = self.halves(operand);
        match operand.kind {
            OperandKind::Block(block) => vec![Symbol::of(block)],
            OperandKind::Other => vec![Symbol::of(self.function.text(operand.text))],
            OperandKind::Physical(Special::CONSTANT) => {
                vec![Symbol::of(self.function.physical_name(operand)); halves.len()]
            }
            _ if operand.flags.contains(OperandFlags::UNDEF) => vec![Symbol::UNDEFINED; halves.len()],
            _ => halves.into_iter().map(|half| self.value(half)).collect(),
        }
    }

    fn value(&self, half: Half) -> Symbol {
        self.written.get(&half).copied().unwrap_or_else(|| match half {
            // The two versions may number their registers differently, but name them alike.
            Half::Virtual { reg, lane } => Symbol::of((&self.function.vregs[reg].name, lane)),
            Half::Physical { .. } if is_exec(half) => Symbol::of(half),
            Half::Physical { .. } => Symbol::of((half, self.latest_call)),
        })
    }

    /// Flags are believed, so a wrong `undef` or `dead` loses a value that is still needed.
    pub fn write(&mut self, result: &Operand, values: impl IntoIterator<Item = Symbol>) {
        if result.flags.contains(OperandFlags::UNDEF) {
            self.discard(result);
        }
        let is_dead = result.flags.contains(OperandFlags::DEAD);
        for (half, value) in self.halves(result).into_iter().zip(values) {
            self.written.insert(half, if is_dead && !is_exec(half) { Symbol::UNDEFINED } else { value });
        }
    }

    /// Of a virtual register, this loses every lane and not only those named.
    pub fn discard(&mut self, operand: &Operand) {
        let halves = match operand.vreg() {
            Some(reg) => virtual_halves(reg, self.function.vregs[reg].lanes),
            None => self.halves(operand),
        };
        self.written
            .extend(halves.into_iter().filter(|half| !is_exec(*half)).map(|half| (half, Symbol::UNDEFINED)));
    }

    pub fn call(&mut self, call: Symbol) {
        self.written.retain(|half, _| matches!(half, Half::Virtual { .. }) || is_exec(*half));
        self.latest_call = call;
    }
}

pub(crate) fn virtual_halves(reg: VReg, lanes: LaneMask) -> Vec<Half> {
    lanes_in(lanes).map(|lane| Half::Virtual { reg, lane }).collect()
}

fn lanes_in(mask: LaneMask) -> impl Iterator<Item = u32> {
    (0..u64::BITS - mask.0.leading_zeros()).filter(move |lane| mask.0 >> lane & 1 == 1)
}

fn is_exec(half: Half) -> bool {
    matches!(half, Half::Physical { unit, .. } if PhysReg::unit(unit).overlaps(Special::EXEC))
}
