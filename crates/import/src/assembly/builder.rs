//! Builds a function's instructions and blocks from its piece of the listing.

use cranelift_entity::EntityRef;
use lanescope_ir::{
    Arrange, Block, BlockData, Function, Inst, InstData, Marks, Opcode, OperandFlags, OperandKind, Span,
};
use lanescope_target::{OpcodeFlags, PhysReg};
use rustc_hash::FxHashMap;

use super::addresses::{Address, Addresses, byte_offset, relative_target};
use super::columns;
use super::decode::Decoder;
use super::integer;
use super::listing::{Item, split_comment, split_word, symbols};
use super::marks;
use super::split::{Piece, Symbols};
use crate::MAX_INSTRUCTIONS;
use crate::diagnostic::{Diagnostics, Severity, quoted};
use crate::lines::Line;

/// No instruction is longer, so a greater step between two addresses leaves some out.
const LONGEST_INSTRUCTION: u64 = 24;
const NOT_EXPANDED: &str = "macros and conditions are not expanded; assemble it, then use llvm-objdump -d";

/// A function as written, before anything is assumed about calls and the exec mask.
pub(super) struct Built {
    pub function: Function,
    /// Instructions that add a run-time index to the number of a register that they read, or write.
    pub indexed_reads: Vec<Inst>,
    pub indexed_writes: Vec<Inst>,
    /// Whether the whole function is here, so that running off its end returns to a shader's epilogue.
    pub is_whole: bool,
}

struct Builder<'a, 'd> {
    source: &'a str,
    built: Built,
    decoder: Decoder<'a>,
    symbols: &'d Symbols<'a, 'd>,
    diagnostics: &'d mut Diagnostics,
    addresses: Addresses<'a>,
    /// The position of the instruction at each label and address.
    places: FxHashMap<Address<'a>, usize>,
    /// The label or address of each position that has one, with its line.
    names: FxHashMap<usize, (&'a str, u32)>,
    /// Positions where llc began a block that no branch names.
    leaders: Vec<usize>,
    jumps: Vec<(Inst, Line<'a>, Option<Address<'a>>)>,
    /// The position that each jump goes to, once its part of the function is read.
    targets: Vec<(Inst, usize)>,
    /// The address of the last instruction, unless something that was not read came after it.
    last_address: Option<u64>,
    /// The operands of an `s_set_gpr_idx_on` that is in force.
    index_mode: Option<&'a str>,
    /// llc puts one comment on a clause for all its members: that, and how many are still to come.
    clause: (&'a str, i64),
}

/// `None` for a function that cannot be analysed at all; a diagnostic then says why.
pub(super) fn build<'a>(
    function: Function,
    source: &'a str,
    piece: &Piece<'a, '_>,
    symbols: &Symbols<'a, '_>,
    diagnostics: &mut Diagnostics,
) -> Option<Built> {
    let mut builder = Builder {
        source,
        built: Built {
            function,
            indexed_reads: Vec::new(),
            indexed_writes: Vec::new(),
            is_whole: piece.is_sized,
        },
        decoder: Decoder::new(source),
        symbols,
        diagnostics,
        addresses: Addresses::default(),
        places: FxHashMap::default(),
        names: FxHashMap::default(),
        leaders: Vec::new(),
        jumps: Vec::new(),
        targets: Vec::new(),
        last_address: None,
        index_mode: None,
        clause: ("", 0),
    };
    for (position, &(line, item)) in piece.items.iter().enumerate() {
        builder.item(line, item, piece.items.get(position + 1).map(|(_, next)| *next));
        if builder.built.function.insts.len() > MAX_INSTRUCTIONS {
            builder.diagnostics.about_line(Severity::Error, line, crate::too_many_instructions());
            return None;
        }
    }
    let (first, last) = (piece.items.first()?.0, piece.items.last()?.0);
    let ends_unread = matches!(piece.items.last()?.1, Item::Words { .. } | Item::Expansion);
    if builder.built.function.insts.is_empty() && (ends_unread || piece.is_declared) {
        builder.add_unread(last);
    }
    let function = &mut builder.built.function;
    function.lines = piece.first_line..last.number + 1;
    let start = Span::locate(source, first.text).start - first.indent;
    function.body = Span { start, end: Span::locate(source, last.text).end };
    function.opcodes = std::mem::take(&mut builder.decoder.opcodes);
    function.operand_pool = std::mem::take(&mut builder.decoder.operands);
    if function.insts.is_empty() {
        return None;
    }
    let runs_on =
        function.insts.keys().next_back().is_some_and(|last| !function.is(last, OpcodeFlags::BARRIER));
    if runs_on && piece.is_declared && !piece.is_sized && !ends_unread {
        builder.doubt(
            last,
            last.text,
            "the function is cut short here, so what the rest reads is not counted".into(),
        );
    }
    builder.make_blocks();
    Some(builder.built)
}

/// The target of `s_add_pc_i64`: `.LBB0_2-.Lpost_addpc0`, or a number of bytes from its own end.
fn long_jump_target(code: &str, address: Option<u64>) -> Option<Address<'_>> {
    let Some(offset) = byte_offset(code) else {
        return symbols(split_word(code).1).find(|symbol| symbol.starts_with(".L")).map(Address::Symbol);
    };
    let has_long_literal = code.contains("lit64") || u32::try_from(offset).is_err();
    let length = match offset {
        -16..=64 if !code.contains("lit") => 4,
        _ if has_long_literal => 12,
        _ => 8,
    };
    Some(Address::Absolute(address?.wrapping_add(length).wrapping_add_signed(offset)))
}

impl<'a> Builder<'a, '_> {
    fn item(&mut self, line: Line<'a>, item: Item<'a>, next: Option<Item<'a>>) {
        let position = self.built.function.insts.len();
        if matches!(item, Item::Doubt(_) | Item::Words { .. }) {
            self.last_address = None;
        }
        match item {
            Item::Label { name, .. } => {
                self.places.insert(Address::Symbol(name), position);
                if !name.starts_with(".Ltmp") && !name.starts_with(".Lfunc") {
                    self.names.insert(position, (name, line.number));
                }
            }
            Item::BlockComment(name) => {
                self.names.insert(position, (name, line.number));
                self.leaders.push(position);
            }
            Item::Instruction { code, comment } => {
                let relocation = if let Some(Item::Relocation(symbol)) = next { Some(symbol) } else { None };
                self.instruction(line, code, comment, relocation);
            }
            Item::Undefined(name) => {
                let first = self.decoder.operands.len();
                let Some(reg) = PhysReg::named(name).filter(|reg| reg.end() <= 256) else { return };
                self.decoder.push(OperandKind::Physical(reg), OperandFlags::DEF, name);
                let opcode = self.decoder.opcode_with("IMPLICIT_DEF", OpcodeFlags::META);
                self.add(line, opcode, first, line.text, &line.text[..0]);
            }
            Item::Doubt(why) => self.doubt(line, line.text, why.into()),
            Item::Expansion => self.doubt(line, line.text, NOT_EXPANDED.into()),
            Item::Words { .. } => {
                let message = "raw words are not decoded, so their registers are not counted; \
                               assemble it, then use llvm-objdump -d";
                self.doubt(line, line.text, message.into());
                self.add_unread(line);
            }
            Item::NextPart => self.resolve_jumps(),
            Item::Relocation(_) | Item::Start(_) | Item::Close | Item::End => {}
        }
    }

    /// Stands in for code that was not read, so that a label on it, and a function of nothing else, exist.
    fn add_unread(&mut self, line: Line<'a>) {
        let opcode = self.decoder.opcode_with(".long", OpcodeFlags::UNKNOWN);
        self.add(line, opcode, self.decoder.operands.len(), split_comment(line.text).0, &line.text[..0]);
    }

    /// Records an instruction's address, and reports any code that is missing before it.
    fn note_address(&mut self, line: Line<'a>, (address, written): columns::WrittenAddress<'a>) {
        let position = self.built.function.insts.len();
        self.places.insert(Address::Absolute(address), position);
        self.names.entry(position).or_insert((written, line.number));
        // A number in a leading comment may be no address.
        let last = self.last_address.replace(address).filter(|_| !line.text.starts_with('/'));
        if last.is_some_and(|last| address.wrapping_sub(last) > LONGEST_INSTRUCTION) {
            self.doubt(
                line,
                line.text,
                "the addresses jump here, so code is left out or out of order".into(),
            );
        }
    }

    fn doubt(&mut self, line: Line<'a>, at: &str, message: String) {
        self.built.function.approximate = true;
        self.diagnostics.at(Severity::Warning, line, at, message);
    }

    fn add(&mut self, line: Line<'a>, opcode: Opcode, first: usize, code: &str, comment: &str) -> Inst {
        let operands = &self.decoder.operands;
        self.built.function.insts.push(InstData {
            opcode,
            operands: first as u32..operands.len() as u32,
            results: operands[first..].iter().take(8).take_while(|operand| operand.is_def()).count() as u16,
            bundled: false,
            marks: Marks::empty(),
            line: line.number,
            text: Span::locate(self.source, code),
            modifiers: Span::default(),
            trailer: Span::locate(self.source, comment),
        })
    }

    fn instruction(&mut self, line: Line<'a>, code: &'a str, comment: &'a str, relocation: Option<&'a str>) {
        let (first, known_opcodes) = (self.decoder.operands.len(), self.decoder.opcodes.len());
        let address = columns::address(line.text, comment);
        if let Some(address) = address {
            self.note_address(line, address);
        }
        let address = address.map(|(address, _)| address);
        let mut opcode = match self.decoder.decode(code) {
            Ok(opcode) => opcode,
            Err(fault) => {
                self.built.function.approximate = true;
                let message = format!("{}; the line is left out", fault.cause);
                return self.diagnostics.at(Severity::Error, line, fault.at, message);
            }
        };
        let (name, operands) = split_word(code);
        let facts = self.decoder.opcodes[opcode].facts;
        if !facts.listed && self.decoder.opcodes.len() > known_opcodes {
            self.doubt(
                line,
                name,
                format!("LLVM 22 has no {}; what it writes is guessed from its name", quoted(name)),
            );
        }
        // Every instruction that takes its own address is four bytes long.
        let next = address.map(|address| address.wrapping_add(4));
        if facts.flags.intersects(OpcodeFlags::BRANCH | OpcodeFlags::CALL) {
            opcode = self.transfer(line, code, opcode, address);
        }
        if facts.results > 0 {
            self.addresses.step(code, &self.decoder.tokens, next, relocation);
        }
        let (inherited, commented) = if comment.is_empty() && self.clause.1 > 0 {
            (self.clause.0, marks::of_clause_comment(self.clause.0))
        } else {
            (comment, marks::of_comment(comment))
        };
        self.clause = match name {
            "s_clause" => (comment, integer(operands).map_or(0, |length| (length & 63) + 1)),
            _ => (self.clause.0, self.clause.1 - 1),
        };
        let inst = self.add(line, opcode, first, code, inherited);
        self.built.function.insts[inst].marks = commented | marks::of_modifiers(facts.flags, operands);
        self.note_indexing(line, inst, name, operands, facts.flags);
    }

    /// Works out where a branch or call goes, and returns its opcode for that use.
    fn transfer(&mut self, line: Line<'a>, code: &'a str, opcode: Opcode, address: Option<u64>) -> Opcode {
        let (name, operands) = split_word(code);
        let flags = self.decoder.opcodes[opcode].facts.flags;
        let last = self.decoder.tokens.last();
        let through_register = last.is_some_and(|token| token.reg.is_some());
        let written = operands.rsplit([' ', ',']).next().unwrap_or(operands);
        let target = match integer(written) {
            _ if through_register => self.addresses.held_by(last),
            _ if name == "s_add_pc_i64" => long_jump_target(code, address),
            Some(words) => address.map(|address| relative_target(address, words)),
            None => Some(Address::Symbol(written)),
        };
        let callee = match target {
            Some(Address::Symbol(symbol)) => Some(symbol).filter(|symbol| !symbol.starts_with(".LBB")),
            Some(Address::Absolute(address)) => self.symbols.at(address, line.number),
            _ => None,
        };
        let is_call = flags.contains(OpcodeFlags::CALL);
        if !is_call && (!through_register || (target.is_some() && callee.is_none())) {
            self.jumps.push((self.built.function.insts.next_key(), line, target));
            return opcode;
        }
        if let Some(callee) = callee {
            self.decoder.push(OperandKind::Other, OperandFlags::IMPLICIT, callee);
        }
        let leaves = (flags - OpcodeFlags::BRANCH) | OpcodeFlags::RETURN;
        match callee {
            _ if is_call => opcode,
            None if written == "s[30:31]" => self.decoder.opcode_with(name, leaves),
            _ => self.decoder.opcode_with(name, leaves | OpcodeFlags::CALL),
        }
    }

    fn note_indexing(
        &mut self,
        line: Line<'a>,
        inst: Inst,
        name: &'a str,
        operands: &'a str,
        flags: OpcodeFlags,
    ) {
        let (reads, writes) = match (name, self.index_mode) {
            ("s_set_gpr_idx_on", _) => return self.index_mode = Some(operands),
            ("s_set_gpr_idx_off", _) => return self.index_mode = None,
            ("s_set_vgpr_msb", _) if integer(operands) != Some(0) => {
                return self.doubt(
                    line,
                    name,
                    "VGPRs above v255 are read as the low ones that are written".into(),
                );
            }
            (_, Some(mode)) if flags.contains(OpcodeFlags::VALU) => {
                (mode.contains("SRC"), mode.contains("DST"))
            }
            _ => match name.get(1..).and_then(|rest| rest.strip_prefix("_movrel")) {
                Some(kind) => (kind.starts_with('s'), kind.starts_with('d') || kind.starts_with("sd")),
                None => return,
            },
        };
        if reads && self.built.indexed_reads.is_empty() {
            self.doubt(
                line,
                name,
                "the register is chosen at run time, so the extent of its array is guessed".into(),
            );
        }
        self.built.indexed_reads.extend(reads.then_some(inst));
        self.built.indexed_writes.extend(writes.then_some(inst));
    }

    /// Finds the target of each jump so far, and then forgets the labels.
    fn resolve_jumps(&mut self) {
        let places = std::mem::take(&mut self.places);
        for (inst, line, target) in std::mem::take(&mut self.jumps) {
            match target.and_then(|target| places.get(&target)) {
                Some(&position) => self.targets.push((inst, position)),
                None => self.doubt(
                    line,
                    line.text,
                    "this branch leaves the code given, so what its target reads is not counted".into(),
                ),
            }
        }
    }

    fn make_blocks(&mut self) {
        self.resolve_jumps();
        let count = self.built.function.insts.len();
        let targets: FxHashMap<Inst, usize> =
            self.targets.iter().copied().filter(|(_, position)| *position < count).collect();
        let function = &mut self.built.function;
        let mut starts = std::mem::take(&mut self.leaders);
        starts.extend(targets.values().chain([&0]));
        starts.extend(
            (1..count).filter(|position| function.is(Inst::new(position - 1), OpcodeFlags::TERMINATOR)),
        );
        starts.retain(|start| *start < count);
        starts.arrange();
        starts.dedup();

        for (index, &start) in starts.iter().enumerate() {
            let end = starts.get(index + 1).copied().unwrap_or(count);
            let last = Inst::new(end - 1);
            let taken = targets.get(&last).and_then(|target| starts.binary_search(target).ok());
            let next = (end < count && !function.is(last, OpcodeFlags::BARRIER)).then_some(index + 1);
            let successors =
                taken.into_iter().chain(next.filter(|_| next != taken)).map(Block::new).collect();
            let name = self.names.get(&start);
            function.blocks.push(BlockData {
                label: name.map_or(Span::default(), |(name, _)| Span::locate(self.source, name)),
                line: name.map_or(function.insts[Inst::new(start)].line, |(_, line)| *line),
                insts: (start..end).map(Inst::new).collect(),
                successors,
                live_ins: Vec::new(),
            });
        }
    }
}
