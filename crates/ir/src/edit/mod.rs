//! Changes to a function, and the printing of a module with them.
//!
//! An [`Edit`] keeps every id of the function that it copies, so a diff needs no guessing: an id
//! past the original's is new, and an id that is in no block is removed.

mod body;
mod header;
mod print;
mod render;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Deref;

use cranelift_entity::{EntityRef, EntitySet};
use lanescope_target::{OpcodeFacts, PhysReg, RegClass, SubReg};

use crate::{
    Block, Function, Inst, InstData, Marks, OpcodeData, Operand, OperandFlags, OperandKind, RegisterName,
    Span, VReg, VRegData,
};

pub use print::Printer;

/// A function being rewritten. It dereferences to its present state, which any analysis can read.
///
/// Spans still point at the original text, and are empty for what is new: only a [`Printer`] gives
/// the text of the result.
#[derive(Clone)]
pub struct Edit<'a> {
    original: &'a Function,
    /// Copied by the first change.
    function: Cow<'a, Function>,
    /// For new instructions, counted from the first of them.
    extras: Vec<Extras>,
    /// The instructions whose operands may differ from the original's. `None` once that is any of them.
    touched: Option<EntitySet<Inst>>,
    /// Operands that must say their register's class, by instruction and position.
    spelled: BTreeSet<(Inst, usize)>,
    /// New values for the header: a top-level key, the key itself, and the value.
    settings: Vec<(&'static str, &'static str, String)>,
}

/// The text of a new instruction round its opcode and operands.
#[derive(Clone, Default)]
struct Extras {
    modifiers: String,
    trailer: String,
}

impl Deref for Edit<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.function
    }
}

impl<'a> Edit<'a> {
    pub fn new(original: &'a Function) -> Self {
        Self {
            original,
            function: Cow::Borrowed(original),
            extras: Vec::new(),
            touched: Some(EntitySet::new()),
            spelled: BTreeSet::new(),
            settings: Vec::new(),
        }
    }

    pub fn original(&self) -> &'a Function {
        self.original
    }

    pub fn is_new(&self, inst: Inst) -> bool {
        !self.original.insts.is_valid(inst)
    }

    pub fn set_flags(&mut self, inst: Inst, operand: usize, flags: OperandFlags) {
        self.operand_mut(inst, operand).flags = flags;
    }

    /// Makes an operand name another register, and keeps its flags. [`OperandKind::Other`] is `$noreg`.
    pub fn set_register(&mut self, inst: Inst, operand: usize, kind: OperandKind) {
        let operand = self.operand_mut(inst, operand);
        if operand.kind != kind {
            (operand.kind, operand.text) = (kind, Span::default());
        }
    }

    /// Makes an operand say its register's class, for when no definition is left to say it.
    pub fn spell_class(&mut self, inst: Inst, operand: usize) {
        self.touch(inst);
        self.spelled.insert((inst, operand));
    }

    fn touch(&mut self, inst: Inst) {
        if let Some(touched) = &mut self.touched {
            touched.insert(inst);
        }
    }

    fn operand_mut(&mut self, inst: Inst, operand: usize) -> &mut Operand {
        self.touch(inst);
        let range = self.function.insts[inst].operands.clone();
        &mut self.function.to_mut().operand_pool[range.start as usize..range.end as usize][operand]
    }

    /// Whether the instruction joins the bundle of the one before it.
    pub fn set_bundled(&mut self, inst: Inst, bundled: bool) {
        self.function.to_mut().insts[inst].bundled = bundled;
    }

    /// A register with the next free number.
    pub fn new_register(&mut self, class: RegClass) -> VReg {
        let function = self.function.to_mut();
        let number = function.unused_number;
        function.unused_number = number.saturating_add(1);
        function.vregs.push(VRegData::of_class(RegisterName::Number(number), class))
    }

    pub fn set_class(&mut self, reg: VReg, class: RegClass) {
        self.touched = None;
        let data = &mut self.function.to_mut().vregs[reg];
        *data = VRegData::of_class(data.name.clone(), class);
    }

    /// Changes `machineFunctionInfo`'s `occupancy`, where the header has one.
    pub fn set_occupancy(&mut self, waves: u32) {
        self.settings.push(("machineFunctionInfo:", "occupancy:", waves.to_string()));
    }

    /// Keeps the header from claiming SSA form.
    pub fn leave_ssa(&mut self) {
        self.settings.push(("isSSA:", "isSSA:", "false".into()));
    }

    /// An instruction that is in no block yet. Its leading explicit definitions are its results,
    /// and it reports the line of `cause`. An operand that is not a register must be a copy of
    /// one that the function has.
    pub fn new_inst(&mut self, opcode: &str, operands: &[Operand], cause: Inst) -> Inst {
        let function = self.function.to_mut();
        let known = function.opcodes.iter().rev().find(|(_, data)| &*data.name == opcode).map(|(id, _)| id);
        let opcode = known.unwrap_or_else(|| {
            function.opcodes.push(OpcodeData { name: opcode.into(), facts: OpcodeFacts::of(opcode) })
        });
        let is_result =
            |operand: &&Operand| operand.is_def() && !operand.flags.contains(OperandFlags::IMPLICIT);
        let first = function.operand_pool.len() as u32;
        function.operand_pool.extend_from_slice(operands);
        self.extras.push(Extras::default());
        function.insts.push(InstData {
            opcode,
            operands: first..function.operand_pool.len() as u32,
            results: operands.iter().take_while(is_result).count() as u16,
            bundled: false,
            marks: Marks::empty(),
            line: function.insts[cause].line,
            text: Span::default(),
            modifiers: Span::default(),
            trailer: Span::default(),
        })
    }

    /// Gives a new instruction the text after its operands: `debug-location !6 :: (load (s32))`.
    pub fn set_trailer(&mut self, new: Inst, trailer: String) {
        self.extras[new.index() - self.original.insts.len()].trailer = trailer;
    }

    /// Gives a new instruction the words before its opcode: `frame-setup`.
    pub fn set_modifiers(&mut self, new: Inst, modifiers: String) {
        self.extras[new.index() - self.original.insts.len()].modifiers = modifiers;
    }

    pub fn trailer(&self, inst: Inst) -> &str {
        match inst.index().checked_sub(self.original.insts.len()) {
            Some(new) => &self.extras[new].trailer,
            None => self.text(self.insts[inst].trailer),
        }
    }

    /// Reorders, inserts and removes in one step. `order` holds new instructions and those that
    /// the block had, each at most once; a bundle's members must stay behind their head.
    pub fn set_order(&mut self, block: Block, order: Vec<Inst>) {
        if order != self.blocks[block].insts {
            self.function.to_mut().blocks[block].insts = order;
        }
    }
}

impl Function {
    /// A physical operand's register as written. Several names may stand for one [`PhysReg`].
    pub fn physical_name(&self, operand: &Operand) -> Option<&str> {
        let written = self.text(operand.text);
        written[written.find('$')?..].split(['(', ' ']).next()
    }
}

impl Operand {
    pub fn of_virtual(reg: VReg, sub: Option<SubReg>, flags: OperandFlags) -> Self {
        Self { kind: OperandKind::Virtual { reg, sub }, flags, text: Span::default() }
    }

    pub fn of_physical(reg: PhysReg, flags: OperandFlags) -> Self {
        Self { kind: OperandKind::Physical(reg), flags, text: Span::default() }
    }
}
