use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use lanescope_target::{Bank, LaneMask, OpcodeFlags, PhysReg, RegClass, SubReg, Target};

use crate::{Header, Inst, InstData, Marks, Opcode, OpcodeData, Operand, OperandFlags, OperandKind, Span};

/// A basic block. Ids follow layout order, and the first is the entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A virtual register. Ids follow first mention; the user's name is in its data.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
entity_impl!(VReg, "vreg");

/// The kind of text that a function came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Yaml,
    /// `# Machine code for function …`, with the pass that its banner names.
    Dump { pass: Option<String> },
    /// A body with no header that starts at `bb.0`.
    Body,
    /// Code cut from the middle of a function: any register may hold a value where it starts.
    Fragment,
    /// Assembly or disassembly. Opcodes are mnemonics, and an instruction's trailer is its comment.
    Assembly,
    /// Remarks or metadata: figures in [`Header::stated`], and no code.
    Report,
}

impl Form {
    /// The pass that a dump's banner names.
    pub fn pass(&self) -> Option<&str> {
        if let Self::Dump { pass } = self { pass.as_deref() } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// As written, without the colon: `bb.1.loop (align 16)`. Empty for an unlabelled first block.
    pub label: Span,
    pub line: u32,
    pub insts: Vec<Inst>,
    pub successors: Vec<Block>,
    pub live_ins: Vec<PhysReg>,
}

/// A virtual register as the user wrote it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegisterName {
    Number(u32),
    Word(Box<str>),
}

impl fmt::Display for RegisterName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("%")?;
        match self {
            Self::Number(number) => out.write_str(itoa::Buffer::new().format(*number)),
            Self::Word(word) => out.write_str(word),
        }
    }
}

#[derive(Clone, Debug)]
pub struct VRegData {
    pub name: RegisterName,
    /// `None` for a GlobalISel register, and where the input gives no class.
    pub class: Option<RegClass>,
    /// `None` where the input does not say; such a register is tracked but costs nothing.
    pub bank: Option<Bank>,
    pub lanes: LaneMask,
}

impl VRegData {
    pub fn of_class(name: RegisterName, class: RegClass) -> Self {
        Self { name, class: Some(class), bank: Some(class.bank()), lanes: class.lanes() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub form: Form,
    pub header: Header,
    /// The text that every span points into, shared with the module.
    pub source: Arc<String>,
    /// The function's lines in the input, header included.
    pub lines: Range<u32>,
    /// The text of its blocks, in whole lines.
    pub body: Span,
    /// Set where text was not understood, so that figures may be wrong.
    pub approximate: bool,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub insts: PrimaryMap<Inst, InstData>,
    pub vregs: PrimaryMap<VReg, VRegData>,
    /// Above every register number that the input mentions or declares.
    pub unused_number: u32,
    pub opcodes: PrimaryMap<Opcode, OpcodeData>,
    pub operand_pool: Vec<Operand>,
}

impl Function {
    #[inline]
    pub fn text(&self, span: Span) -> &str {
        &self.source[span.range()]
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        let range = &self.insts[inst].operands;
        &self.operand_pool[range.start as usize..range.end as usize]
    }

    pub fn explicit_operands(&self, inst: Inst) -> impl Iterator<Item = &Operand> + Clone {
        self.operands(inst).iter().filter(|operand| !operand.is_implicit())
    }

    #[inline]
    pub fn opcode(&self, inst: Inst) -> &OpcodeData {
        &self.opcodes[self.insts[inst].opcode]
    }

    /// Whether the instruction's opcode has any of `flags`.
    #[inline]
    pub fn is(&self, inst: Inst, flags: OpcodeFlags) -> bool {
        self.opcode(inst).facts.flags.intersects(flags)
    }

    #[inline]
    pub fn is_marked(&self, inst: Inst, marks: Marks) -> bool {
        self.insts[inst].marks.intersects(marks)
    }

    /// The lanes that an operand of `reg` names.
    #[inline]
    pub fn lanes(&self, reg: VReg, sub: Option<SubReg>) -> LaneMask {
        sub.map_or_else(|| self.vregs[reg].lanes, SubReg::lanes)
    }

    /// `None` for what is no register, and for a register that costs nothing.
    pub fn bank(&self, operand: &Operand) -> Option<Bank> {
        operand.physical().map_or_else(|| self.vregs[operand.vreg()?].bank, |reg| reg.file().bank())
    }

    /// How many 32-bit registers an operand names.
    pub fn dwords(&self, operand: &Operand) -> u32 {
        match operand.kind {
            OperandKind::Virtual { reg, sub } => self.lanes(reg, sub).dwords(),
            OperandKind::Physical(reg) => reg.count(),
            OperandKind::Block(_) | OperandKind::Other => 0,
        }
    }

    /// `None` where neither the input nor the user names a processor.
    pub fn target(&self) -> Option<Target> {
        self.header.target.map(|(target, _)| target)
    }

    /// Every instruction, in the order of the text. Importing that text numbers them in this order.
    pub fn layout(&self) -> impl Iterator<Item = Inst> {
        self.blocks.values().flat_map(|block| block.insts.iter().copied())
    }

    /// The one meaning of "instruction" wherever they are counted: each member of a bundle, but not its
    /// header, a debug instruction, or what stands for a comment in assembly.
    pub fn counts_as_instruction(&self, inst: Inst) -> bool {
        let opcode = self.opcode(inst);
        let unreal = if self.form == Form::Assembly { OpcodeFlags::META } else { OpcodeFlags::DEBUG };
        !opcode.facts.flags.intersects(unreal) && &*opcode.name != "BUNDLE"
    }

    pub fn instruction_count(&self) -> u32 {
        self.layout().filter(|inst| self.counts_as_instruction(*inst)).count() as u32
    }

    /// Whether any of its opcodes has one of `flags`.
    pub fn has_any(&self, flags: OpcodeFlags) -> bool {
        self.opcodes.values().any(|opcode| opcode.facts.flags.intersects(flags))
    }

    /// A physical register as the input writes it.
    pub fn spell(&self, reg: PhysReg) -> String {
        let is_numbered = reg.file().bank().is_some();
        if self.form == Form::Assembly && is_numbered { reg.short_name() } else { reg.to_string() }
    }

    /// A block's instructions in groups that issue together: a lone instruction, or a whole bundle.
    pub fn bundles(&self, block: Block) -> impl DoubleEndedIterator<Item = &[Inst]> {
        self.blocks[block].insts.chunk_by(|_, next| self.insts[*next].bundled)
    }

    /// A block's label without its attributes: `bb.1.loop`.
    pub fn block_name(&self, block: Block) -> &str {
        let label = self.text(self.blocks[block].label);
        match label {
            "" if block.as_u32() == 0 => "entry",
            "" => "unlabelled",
            _ => label.split(" (").next().unwrap_or(label),
        }
    }

    /// The function that a call names. MIR writes `@name`; assembly has it as an implicit operand.
    pub fn callee(&self, call: Inst) -> Option<&str> {
        let mut symbols = self.operands(call).iter().filter(|operand| operand.kind == OperandKind::Other);
        symbols.find_map(|operand| match self.text(operand.text) {
            name if self.form == Form::Assembly => {
                operand.flags.contains(OperandFlags::IMPLICIT).then_some(name)
            }
            text => Some(text.split_once('@')?.1.trim_matches('"')),
        })
    }
}

impl Operand {
    #[inline]
    pub fn physical(&self) -> Option<PhysReg> {
        match self.kind {
            OperandKind::Physical(reg) => Some(reg),
            _ => None,
        }
    }
}
