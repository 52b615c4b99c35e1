//! Where in the frame a scratch access of assembly lands. An instruction's own offset ends at 4 KB;
//! past that, and in any function that is called, part of the address is in a register.
//!
//! Constant propagation over the few registers that such accesses name finds that part.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::{Block, Function, Inst, Operand};
use lanescope_target::{OpcodeFlags, PhysReg, RegFile};
use rustc_hash::FxHashMap;

use super::scratch::data_operand;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Base {
    Zero,
    /// What the register held when the function began.
    Entry(PhysReg),
    /// A frame pointer, once this instruction has realigned it.
    Realigned(Inst),
    /// Whatever the register holds at the time.
    Varying(PhysReg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub base: Base,
    /// For each work-item.
    pub bytes: i64,
}

impl Address {
    fn of(base: Base) -> Self {
        Self { base, bytes: 0 }
    }

    fn constant(bytes: i64) -> Self {
        Self { base: Base::Zero, bytes }
    }

    /// `None` unless one of the two is a constant.
    fn plus(self, other: Self) -> Option<Self> {
        let bytes = i64::from(self.bytes.wrapping_add(other.bytes) as i32);
        match (self.base, other.base) {
            (base, Base::Zero) | (Base::Zero, base) => Some(Self { base, bytes }),
            _ => None,
        }
    }
}

/// What each tracked register holds. `None` is unknown.
type Contents = Vec<Option<Address>>;

pub(super) fn resolve(function: &Function, accesses: &[Inst]) -> FxHashMap<Inst, Address> {
    let mut tracker = Tracker { function, tracked: Vec::new() };
    for reg in accesses.iter().flat_map(|inst| address_registers(function, *inst)) {
        tracker.track(reg);
    }
    if tracker.tracked.is_empty() {
        return accesses.iter().map(|inst| (*inst, tracker.address(*inst, &[]))).collect();
    }
    stack_pointers().for_each(|reg| tracker.track(reg));

    let mut wanted = SecondaryMap::<Inst, bool>::new();
    accesses.iter().for_each(|inst| wanted[*inst] = true);
    let mut found = FxHashMap::default();
    let arriving = tracker.solve();
    for (block, data) in function.blocks.iter() {
        let mut contents = arriving[block].clone().unwrap_or_else(|| tracker.at_entry());
        for &inst in &data.insts {
            if wanted[inst] {
                found.insert(inst, tracker.address(inst, &contents));
            }
            tracker.step(inst, &mut contents);
        }
    }
    found
}

/// The stack, frame and base pointers.
pub(super) fn stack_pointers() -> impl Iterator<Item = PhysReg> {
    (32..35).filter_map(|index| PhysReg::new(RegFile::Sgpr, index, 1))
}

fn address_registers(function: &Function, inst: Inst) -> impl Iterator<Item = PhysReg> {
    let data = data_operand(function, inst).map(|operand| operand.text);
    let others = function.explicit_operands(inst).filter(move |operand| Some(operand.text) != data);
    others.filter_map(Operand::physical).filter(|reg| reg.count() == 1 && reg.file().bank().is_some())
}

fn integer(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => word.parse().ok(),
    }
}

struct Tracker<'a> {
    function: &'a Function,
    tracked: Vec<PhysReg>,
}

impl Tracker<'_> {
    fn track(&mut self, reg: PhysReg) {
        if !self.tracked.contains(&reg) {
            self.tracked.push(reg);
        }
    }

    fn at_entry(&self) -> Contents {
        self.tracked.iter().map(|reg| Some(Address::of(Base::Entry(*reg)))).collect()
    }

    fn content(&self, reg: PhysReg, contents: &[Option<Address>]) -> Option<Address> {
        contents[self.tracked.iter().position(|tracked| *tracked == reg)?]
    }

    /// The contents at the start of each block that can be reached.
    fn solve(&self) -> SecondaryMap<Block, Option<Contents>> {
        let mut arriving = SecondaryMap::<Block, Option<Contents>>::new();
        arriving[Block::new(0)] = Some(self.at_entry());
        let mut work = vec![Block::new(0)];
        while let Some(block) = work.pop() {
            let Some(mut contents) = arriving[block].clone() else { continue };
            self.function.blocks[block].insts.iter().for_each(|inst| self.step(*inst, &mut contents));
            for &next in &self.function.blocks[block].successors {
                let earlier = arriving[next].as_ref().unwrap_or(&contents);
                let agreed = earlier.iter().zip(&contents).map(|(one, other)| one.filter(|_| one == other));
                let agreed = Some(agreed.collect());
                if arriving[next] != agreed {
                    arriving[next] = agreed;
                    work.push(next);
                }
            }
        }
        arriving
    }

    fn step(&self, inst: Inst, contents: &mut Contents) {
        let results = self.function.operands(inst).iter().filter(|operand| operand.is_def());
        for result in results.filter_map(Operand::physical) {
            for (position, reg) in self.tracked.iter().enumerate().filter(|(_, reg)| reg.overlaps(result)) {
                let computed = self.computed(inst, contents).filter(|_| *reg == result);
                let realigns = self.function.opcode(inst).name.starts_with("s_and_b32")
                    && stack_pointers().any(|pointer| pointer == *reg)
                    && contents[position].is_some();
                contents[position] = computed.or(realigns.then_some(Address::of(Base::Realigned(inst))));
            }
        }
    }

    /// The result of a move, or of adding a constant.
    fn computed(&self, inst: Inst, contents: &[Option<Address>]) -> Option<Address> {
        let operand = |position: usize| {
            let operand = self.function.operands(inst).get(position)?;
            match operand.physical() {
                Some(reg) => self.content(reg, contents),
                None => integer(self.function.text(operand.text))
                    .map(|number| Address::constant((number as i32).into())),
            }
        };
        let short = || Some(Address::constant((operand(1)?.bytes as i16).into()));
        match &*self.function.opcode(inst).name {
            "s_mov_b32" | "v_mov_b32" | "v_mov_b32_e32" => operand(1),
            "s_movk_i32" => short(),
            "s_addk_i32" | "s_addk_co_i32" => operand(0)?.plus(short()?),
            "s_add_i32" | "s_add_u32" | "s_add_co_i32" | "s_add_co_u32" => operand(1)?.plus(operand(2)?),
            "s_sub_i32" | "s_sub_u32" | "s_sub_co_i32" | "s_sub_co_u32" => {
                let subtracted = operand(2).filter(|amount| amount.base == Base::Zero)?;
                operand(1)?.plus(Address::constant(-subtracted.bytes))
            }
            _ => None,
        }
    }

    fn address(&self, inst: Inst, contents: &[Option<Address>]) -> Address {
        let function = self.function;
        let written = function.text(function.insts[inst].text).split_once("offset:");
        let offset = written.and_then(|(_, rest)| integer(rest.split(' ').next()?)).unwrap_or(0);
        address_registers(function, inst).fold(Address::constant((offset as i32).into()), |sum, reg| {
            let varying = Address { base: Base::Varying(reg), ..sum };
            let Some(mut part) = self.content(reg, contents) else { return varying };
            // A buffer's scalar offset counts the bytes of the whole wave.
            if function.is(inst, OpcodeFlags::BUFFER) && reg.file() == RegFile::Sgpr {
                part.bytes /= i64::from(function.target().map_or(64, |target| target.wave_size));
            }
            sum.plus(part).unwrap_or(varying)
        })
    }
}
