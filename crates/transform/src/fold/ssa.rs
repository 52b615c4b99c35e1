//! An edit in SSA form: definitions, readers and a linked order, all kept current in constant time.

use std::ops::Deref;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_ir::edit::Edit;
use lanescope_ir::{Block, Inst, Operand, OperandFlags, OperandKind, VReg};
use lanescope_target::{Bank, OpcodeFlags, RegClass, Special, SubReg};

use crate::Refusal;
use crate::wording::split_trailer;

/// A virtual register, whole or in part.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Value {
    pub reg: VReg,
    pub sub: Option<SubReg>,
}

impl Value {
    pub fn whole(reg: VReg) -> Self {
        Self { reg, sub: None }
    }

    pub fn of(operand: &Operand) -> Option<Self> {
        match operand.kind {
            OperandKind::Virtual { reg, sub } => Some(Self { reg, sub }),
            _ => None,
        }
    }
}

/// An operand, by its instruction and position.
pub(super) type Slot = (Inst, usize);

#[derive(Clone, Default)]
struct Uses {
    def: Option<Inst>,
    /// Every operand that ever read it, debug ones included. Stale entries are skipped when read.
    slots: Vec<Slot>,
    /// Present readers, debug instructions aside.
    count: u32,
}

#[derive(Clone, Copy, Default)]
struct Link {
    block: Option<Block>,
    previous: Option<Inst>,
    next: Option<Inst>,
}

pub(super) struct Ssa<'e, 'f> {
    edit: &'e mut Edit<'f>,
    uses: SecondaryMap<VReg, Uses>,
    links: SecondaryMap<Inst, Link>,
    first: SecondaryMap<Block, Option<Inst>>,
    last_phi: SecondaryMap<Block, Option<Inst>>,
    /// Registers that a fold created or took a reader from.
    bypassed: EntitySet<VReg>,
    unkilled: EntitySet<VReg>,
}

impl<'f> Deref for Ssa<'_, 'f> {
    type Target = Edit<'f>;

    fn deref(&self) -> &Edit<'f> {
        self.edit
    }
}

impl<'e, 'f> Ssa<'e, 'f> {
    pub fn new(edit: &'e mut Edit<'f>) -> Result<Self, Refusal> {
        let function = edit.original();
        let mut ssa = Self {
            edit,
            uses: SecondaryMap::with_capacity(function.vregs.len()),
            links: SecondaryMap::with_capacity(function.insts.len()),
            first: SecondaryMap::new(),
            last_phi: SecondaryMap::new(),
            bypassed: EntitySet::new(),
            unkilled: EntitySet::new(),
        };
        for block in function.blocks.keys() {
            let mut previous = None;
            for inst in ssa.blocks[block].insts.clone() {
                if let Some(reg) = ssa.record(inst) {
                    return Err(Refusal::NotSsa(ssa.vregs[reg].name.clone()));
                }
                ssa.place(inst, block, previous);
                previous = Some(inst);
                if ssa.is(inst, OpcodeFlags::PHI) {
                    ssa.last_phi[block] = previous;
                }
            }
        }
        if ssa.vregs.is_empty() {
            return Err(Refusal::FoldsAfterAllocation);
        }
        Ok(ssa)
    }

    /// Notes what an instruction defines and reads. Returns a register that breaks SSA form.
    fn record(&mut self, inst: Inst) -> Option<VReg> {
        let (is_debug, is_header) = (self.is(inst, OpcodeFlags::DEBUG), &*self.opcode(inst).name == "BUNDLE");
        for (index, operand) in self.edit.operands(inst).iter().enumerate() {
            let Some(Value { reg, sub }) = Value::of(operand) else { continue };
            let uses = &mut self.uses[reg];
            if !operand.is_def() {
                uses.slots.push((inst, index));
                uses.count += u32::from(!is_debug);
            } else if !is_header && (uses.def.replace(inst).is_some() || sub.is_some()) {
                return Some(reg);
            }
        }
        None
    }

    /// Writes the linked order back to the edit.
    pub fn commit(&mut self) {
        for block in self.edit.original().blocks.keys() {
            let order = self.insts_of(block).collect();
            self.edit.set_order(block, order);
        }
    }

    pub fn first(&self, block: Block) -> Option<Inst> {
        self.first[block]
    }

    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.links[inst].next
    }

    pub fn insts_of(&self, block: Block) -> impl Iterator<Item = Inst> {
        std::iter::successors(self.first(block), |inst| self.next(*inst))
    }

    /// `None` for a removed instruction.
    pub fn block(&self, inst: Inst) -> Option<Block> {
        self.links[inst].block
    }

    pub fn is_placed(&self, inst: Inst) -> bool {
        self.block(inst).is_some()
    }

    pub fn last_phi_beside(&self, phi: Inst) -> Inst {
        self.block(phi).and_then(|block| self.last_phi[block]).unwrap_or(phi)
    }

    pub fn bank(&self, reg: VReg) -> Option<Bank> {
        self.class(reg).map(RegClass::bank)
    }

    pub fn class(&self, reg: VReg) -> Option<RegClass> {
        self.vregs[reg].class
    }

    pub fn name(&self, value: Value) -> String {
        crate::wording::register(self, value.reg, value.sub)
    }

    /// The one explicit result, if it is virtual.
    pub fn result(&self, inst: Inst) -> Option<VReg> {
        self.operands(inst).first().filter(|_| self.insts[inst].results == 1)?.vreg()
    }

    pub fn def(&self, reg: VReg) -> Option<Inst> {
        self.uses[reg].def
    }

    pub fn reader_count(&self, reg: VReg) -> u32 {
        self.uses[reg].count
    }

    pub fn readers(&self, reg: VReg) -> impl Iterator<Item = Slot> {
        self.mentions(reg).filter(|(inst, _)| !self.is(*inst, OpcodeFlags::DEBUG))
    }

    fn mentions(&self, reg: VReg) -> impl Iterator<Item = Slot> {
        let is_current = move |&(inst, index): &Slot| {
            self.is_placed(inst) && self.operands(inst)[index].vreg() == Some(reg)
        };
        self.uses[reg].slots.iter().copied().filter(is_current)
    }

    /// Whether a fold has left the register without a reader.
    pub fn is_abandoned(&self, reg: VReg) -> bool {
        self.bypassed.contains(reg) && self.reader_count(reg) == 0
    }

    pub fn is_sequence(&self, inst: Inst) -> bool {
        &*self.opcode(inst).name == "REG_SEQUENCE"
    }

    pub fn set_class(&mut self, reg: VReg, class: RegClass) {
        self.edit.set_class(reg, class);
    }

    pub fn new_register(&mut self, class: RegClass) -> VReg {
        self.edit.new_register(class)
    }

    /// Gives an instruction another result, and leaves the old one without a definition.
    pub fn set_result(&mut self, inst: Inst, reg: VReg) {
        if let Some(old) = self.result(inst) {
            self.undefine(old);
        }
        self.edit.set_register(inst, 0, OperandKind::Virtual { reg, sub: None });
        self.edit.set_flags(inst, 0, self.operands(inst)[0].flags - OperandFlags::DEAD);
        self.uses[reg].def = Some(inst);
    }

    pub fn set_input(&mut self, (inst, index): Slot, value: Value) {
        let old = self.operands(inst)[index];
        self.edit.set_register(inst, index, OperandKind::Virtual { reg: value.reg, sub: value.sub });
        if old.vreg() != Some(value.reg) {
            self.release(&old);
            self.uses[value.reg].slots.push((inst, index));
            self.uses[value.reg].count += 1;
        }
    }

    pub fn set_physical_input(&mut self, (inst, index): Slot, physical: OperandKind) {
        let old = self.operands(inst)[index];
        self.release(&old);
        self.edit.set_register(inst, index, physical);
    }

    pub fn set_flags(&mut self, (inst, index): Slot, flags: OperandFlags) {
        self.edit.set_flags(inst, index, flags);
    }

    /// Makes an operand read a value that was last read elsewhere, so no `killed` of it holds any more.
    pub fn extend_to(&mut self, slot: Slot, value: Value) {
        self.set_input(slot, value);
        let stale =
            if self.unkilled.insert(value.reg) { self.mentions(value.reg).collect() } else { vec![slot] };
        for (inst, index) in stale {
            self.edit.set_flags(inst, index, self.operands(inst)[index].flags - OperandFlags::KILLED);
        }
    }

    /// Inserts `result = OPCODE source` in `block`, with the debug location of `cause`.
    pub fn insert_move(
        &mut self,
        opcode: &str,
        result: VReg,
        source: Value,
        at: Position,
        cause: Inst,
    ) -> Inst {
        let operands = [
            Operand::of_virtual(result, None, OperandFlags::DEF),
            Operand::of_virtual(source.reg, source.sub, OperandFlags::empty()),
            Operand::of_physical(Special::EXEC, OperandFlags::IMPLICIT),
        ];
        let inst = self.edit.new_inst(opcode, &operands[..if opcode == "COPY" { 2 } else { 3 }], cause);
        self.edit.set_trailer(inst, split_trailer(self.edit, cause).0.into());
        self.record(inst);
        self.bypassed.insert(result);
        self.place(inst, at.block, at.after);
        inst
    }

    pub fn remove(&mut self, inst: Inst) {
        let Link { block, previous, next } = self.links[inst];
        match (previous, block) {
            (Some(previous), _) => self.links[previous].next = next,
            (None, Some(block)) => self.first[block] = next,
            (None, None) => return,
        }
        next.into_iter().for_each(|next| self.links[next].previous = previous);
        self.links[inst].block = None;
        for operand in self.operands(inst).to_vec() {
            match operand.vreg() {
                Some(reg) if operand.is_def() => self.undefine(reg),
                _ => self.release(&operand),
            }
        }
    }

    /// Debug instructions may still name the register, and must then say its class.
    fn undefine(&mut self, reg: VReg) {
        self.uses[reg].def = None;
        if self.reader_count(reg) == 0 {
            let debug: Vec<Slot> = self.mentions(reg).collect();
            debug.into_iter().for_each(|(inst, index)| self.edit.spell_class(inst, index));
        }
    }

    /// Accounts for a reader that is gone. It may have been the only operand to say its register's class.
    fn release(&mut self, reader: &Operand) {
        let Some(reg) = reader.vreg() else { return };
        self.uses[reg].count -= 1;
        self.bypassed.insert(reg);
        if let Some(def) = self.def(reg).filter(|_| self.text(reader.text).contains(':')) {
            let result =
                self.operands(def).iter().position(|operand| operand.is_def() && operand.vreg() == Some(reg));
            result.into_iter().for_each(|index| self.edit.spell_class(def, index));
        }
    }

    fn place(&mut self, inst: Inst, block: Block, previous: Option<Inst>) {
        let slot = match previous {
            Some(previous) => &mut self.links[previous].next,
            None => &mut self.first[block],
        };
        let next = slot.replace(inst);
        next.into_iter().for_each(|next| self.links[next].previous = Some(inst));
        self.links[inst] = Link { block: Some(block), previous, next };
    }

    /// After `inst`, the rest of its bundle, and the instructions after that which `skips` accepts.
    pub fn after(&self, inst: Inst, skips: impl Fn(Inst) -> bool) -> Position {
        let skipped = |inst: &Inst| self.next(*inst).filter(|next| self.insts[*next].bundled || skips(*next));
        let block = self.block(inst).expect("code is only inserted after an instruction that is in a block");
        Position { block, after: std::iter::successors(Some(inst), skipped).last() }
    }

    pub fn before_terminators(&self, block: Block) -> Position {
        let after = self.insts_of(block).take_while(|inst| !self.is(*inst, OpcodeFlags::TERMINATOR)).last();
        Position { block, after }
    }
}

/// A gap between instructions. `after` is `None` at the start of the block.
#[derive(Clone, Copy)]
pub(super) struct Position {
    block: Block,
    after: Option<Inst>,
}
