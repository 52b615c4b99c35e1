//! Parses one instruction, in YAML or dump syntax, in a single pass over its bytes.

use cranelift_entity::{EntityRef, PrimaryMap};
use lanescope_ir::{Block, InstData, Marks, Opcode, OpcodeData, Operand, OperandFlags, OperandKind, Span};
use lanescope_target::{OpcodeFacts, PhysReg, Special, SubReg};
use rustc_hash::FxHashMap;

use crate::diagnostic::quoted;
use crate::operand_text;
use crate::registers::Registers;
use crate::shape::{block_label, leading_number};

/// Why a line is not an instruction.
pub(crate) struct Fault<'a> {
    pub at: &'a str,
    pub cause: String,
}

pub(crate) struct Parsed {
    pub data: InstData,
    pub opens_bundle: bool,
}

/// `%name.…` that refers to something other than a register.
pub(crate) const SYMBOL_SPACES: [&str; 7] =
    ["stack", "fixed-stack", "subreg", "const", "jump-table", "ir", "ir-block"];
/// Words that end the operands and begin the trailer.
const TRAILER_WORDS: [&str; 9] = [
    "debug-location",
    "debug-instr-number",
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "mmra",
    "cfi-type",
    "deactivation-symbol",
];

#[inline]
pub(crate) fn register_flag(word: &str) -> Option<OperandFlags> {
    Some(match word {
        "implicit" => OperandFlags::IMPLICIT,
        "implicit-def" => OperandFlags::IMPLICIT | OperandFlags::DEF,
        "def" => OperandFlags::DEF,
        "dead" => OperandFlags::DEAD,
        "killed" => OperandFlags::KILLED,
        "undef" => OperandFlags::UNDEF,
        "internal" => OperandFlags::INTERNAL,
        "early-clobber" => OperandFlags::EARLY_CLOBBER,
        "debug-use" => OperandFlags::DEBUG,
        "renamable" => OperandFlags::RENAMABLE,
        _ => return None,
    })
}

/// `vgpr0` or `v0`, as assembly would have it.
fn is_bare_register(word: &str) -> bool {
    let number = word
        .strip_prefix(['v', 'a'])
        .or(word.strip_prefix("sgpr"))
        .map(|rest| rest.trim_start_matches("gpr"));
    number.is_some_and(|number| number.starts_with(|first: char| first.is_ascii_digit()))
}

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | 0x80..);
        byte += 1;
    }
    table
};

/// The state that a function's instructions share.
#[derive(Default)]
pub(crate) struct InstructionParser<'a> {
    source: &'a str,
    text: &'a str,
    at: usize,
    opcode_ids: FxHashMap<&'a str, Opcode>,
    has_seen_physical: bool,
    pub registers: Registers<'a>,
    pub opcodes: PrimaryMap<Opcode, OpcodeData>,
    /// Block operands hold the number as written until the body resolves them.
    pub operands: Vec<Operand>,
    /// Words before a register, on the last line parsed, that are no flag of LLVM 22.
    pub unknown_flags: Vec<&'a str>,
    /// Operands on that line that are mistyped, and leave the rest of it readable.
    pub mistyped: Vec<Fault<'a>>,
}

impl<'a> InstructionParser<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, ..Self::default() }
    }

    pub fn has_seen_amdgpu_register(&self) -> bool {
        self.has_seen_physical || self.registers.has_amdgpu_class()
    }

    pub fn parse(&mut self, text: &'a str, line: u32) -> Result<Parsed, Fault<'a>> {
        (self.text, self.at) = (text, 0);
        self.unknown_flags.clear();
        self.mistyped.clear();
        let first_operand = self.operands.len();
        self.instruction(line).inspect_err(|_| self.operands.truncate(first_operand))
    }

    fn instruction(&mut self, line: u32) -> Result<Parsed, Fault<'a>> {
        let first_operand = self.operands.len();
        self.results()?;
        let results =
            u16::try_from(self.operands.len() - first_operand).map_err(|_| self.fault("too many results"))?;
        let (modifiers, name) = self.opcode()?;
        let mut end = self.at;
        self.skip_blanks();
        // A CFI directive names registers without touching them.
        if name != "CFI_INSTRUCTION" && !self.at_trailer() {
            end = self.arguments()?;
        }
        let trailer = self.trailer();
        let (trailer, opens_bundle) =
            trailer.strip_suffix('{').map_or((trailer, false), |rest| (rest.trim_ascii_end(), true));
        // A dump puts the brace after the comment that gives the source line.
        let opens_bundle = opens_bundle || (self.text.ends_with(" {") && trailer.contains("debug-location"));
        if !trailer.is_empty() && !trailer.ends_with(')') && name != "CFI_INSTRUCTION" {
            self.mistyped.extend(operand_text::stray_in_trailer(trailer));
        }
        let mut marks = Marks::empty();
        marks.set(Marks::KERNEL_ARGUMENT, trailer.ends_with(')') && trailer.contains("kernarg"));
        let trailer = Span::locate(self.source, trailer);
        let mut text = self.span(0, end);
        if !trailer.is_empty() {
            text.end = trailer.end;
        }
        let opcode = self.opcode_named(name);
        let operands = first_operand as u32..self.operands.len() as u32;
        let data =
            InstData { opcode, operands, results, bundled: false, marks, line, text, modifiers, trailer };
        Ok(Parsed { data, opens_bundle })
    }

    #[inline]
    pub fn opcode_named(&mut self, name: &'a str) -> Opcode {
        *self.opcode_ids.entry(name).or_insert_with(|| {
            self.opcodes.push(OpcodeData { name: name.into(), facts: OpcodeFacts::of(name) })
        })
    }

    fn results(&mut self) -> Result<(), Fault<'a>> {
        if !self.register(OperandFlags::DEF)? {
            return Ok(());
        }
        loop {
            self.skip_blanks();
            let separator = self.peek();
            if !matches!(separator, b',' | b'=') {
                return Err(self.fault("expected `=` after the result"));
            }
            self.at += 1;
            self.skip_blanks();
            if separator == b'=' {
                return Ok(());
            }
            if !self.register(OperandFlags::DEF)? {
                return Err(self.fault("expected a register"));
            }
        }
    }

    fn opcode(&mut self) -> Result<(Span, &'a str), Fault<'a>> {
        let start = self.at;
        let mut modifiers_end = start;
        loop {
            let word = self.word();
            if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
                let prose = word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) && word.len() > 1;
                if prose || !matches!(self.peek(), b' ' | b'\t' | b';' | 0) {
                    return Err(Fault { at: word, cause: format!("{} is not an opcode", quoted(word)) });
                }
                return Ok((self.span(start, modifiers_end), word));
            }
            if word.is_empty() {
                self.at = start;
                return Err(self.fault("expected an opcode"));
            }
            modifiers_end = self.at;
            self.skip_blanks();
        }
    }

    /// Reads the operands after the opcode, and returns where the last one ends.
    fn arguments(&mut self) -> Result<usize, Fault<'a>> {
        loop {
            if !self.whole_number() && !self.register(OperandFlags::empty())? {
                self.other_operand()?;
            }
            let end = self.at;
            if let [b',', b' ', b'%' | b'$' | b'0'..=b'9' | b'i' | b'k' | b'r', ..] =
                self.text.as_bytes()[end..]
            {
                self.at += 2;
                continue;
            }
            self.skip_blanks();
            if self.peek() != b',' {
                return if self.at_trailer() {
                    Ok(end)
                } else {
                    Err(self.fault("expected `,` between operands"))
                };
            }
            self.at += 1;
            self.skip_blanks();
            if self.at_trailer() {
                return Ok(end);
            }
        }
    }

    /// Reads an operand that is nothing but digits, as most immediates are.
    #[inline]
    fn whole_number(&mut self) -> bool {
        let start = self.at;
        let end =
            start + self.text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_whole = end > start && matches!(self.byte(end), b',' | 0);
        if is_whole {
            self.at = end;
            self.operands.push(Operand {
                kind: OperandKind::Other,
                flags: OperandFlags::empty(),
                text: self.span(start, end),
            });
        }
        is_whole
    }

    /// Reads a register operand. Where there is none, it consumes nothing and returns false.
    #[inline]
    fn register(&mut self, mut flags: OperandFlags) -> Result<bool, Fault<'a>> {
        let start = self.at;
        if self.peek().is_ascii_digit() {
            return Ok(false);
        }
        // These two are a third of all operands.
        for (written, reg) in [(b"implicit $exec", Special::EXEC), (b"implicit $mode", Special::MODE)] {
            if self.text.as_bytes()[start..].starts_with(written)
                && matches!(self.byte(start + written.len()), b',' | b' ' | 0)
            {
                self.at += written.len();
                let (kind, flags) = (OperandKind::Physical(reg), flags | OperandFlags::IMPLICIT);
                self.operands.push(Operand { kind, flags, text: self.span(start, self.at) });
                return Ok(true);
            }
        }
        // These two are on most operands of allocated code.
        for (written, flag) in
            [(&b"killed "[..], OperandFlags::KILLED), (b"renamable ", OperandFlags::RENAMABLE)]
        {
            if self.text.as_bytes()[self.at..].starts_with(written) {
                (self.at, flags) = (self.at + written.len(), flags | flag);
                self.skip_blanks();
            }
        }
        while self.peek().is_ascii_lowercase() {
            let word = self.word();
            let blank_follows = matches!(self.peek(), b' ' | b'\t');
            self.skip_blanks();
            match register_flag(word) {
                Some(flag) => flags |= flag,
                None if blank_follows && self.flagged_register_follows() => self.unknown_flags.push(word),
                None if Span::locate(self.text, word).start as usize > start || is_bare_register(word) => {
                    return Err(Fault {
                        at: word,
                        cause: format!("{} is no register: it needs `%` or `$`", quoted(word)),
                    });
                }
                None => {
                    self.at = start;
                    return Ok(false);
                }
            }
        }
        let flagged = self.at > start;
        let kind = match self.peek() {
            b'%' => self.virtual_register()?,
            b'$' => self.physical_register()?,
            b'_' if !IS_WORD_BYTE[usize::from(self.byte(self.at + 1))] => {
                self.at += 1;
                Some(OperandKind::Other)
            }
            _ => None,
        };
        let Some(kind) = kind else {
            if flagged {
                return Err(self.fault("expected a register after its flags"));
            }
            self.at = start;
            return Ok(false);
        };
        while self.peek() == b'(' {
            let inside = self.parenthesised()?;
            if inside.starts_with("tied-def") {
                flags |= OperandFlags::TIED;
            } else if let OperandKind::Virtual { reg, .. } = kind {
                self.registers.set_type(reg, inside);
            }
        }
        self.operands.push(Operand { kind, flags, text: self.span(start, self.at) });
        Ok(true)
    }

    fn flagged_register_follows(&self) -> bool {
        let mut words = self.rest().split_ascii_whitespace().skip_while(|word| register_flag(word).is_some());
        words.next().is_some_and(|word| word.starts_with(['%', '$']))
    }

    #[inline]
    fn virtual_register(&mut self) -> Result<Option<OperandKind>, Fault<'a>> {
        let start = self.at;
        self.at += 1;
        let name = self.word();
        let reg = match leading_number(name) {
            Some((number, "")) => self.registers.numbered(number),
            _ if self.peek() == b'.' && (name == "bb" || SYMBOL_SPACES.contains(&name)) => {
                self.at = start;
                return Ok(None);
            }
            _ if name.is_empty() => return Err(self.fault("expected a register name after `%`")),
            _ => self.registers.named(name),
        };
        let mut sub = None;
        if self.peek() == b'.' {
            self.at += 1;
            let index = self.word();
            let unknown =
                || Fault { at: index, cause: format!("{} is not a sub-register index", quoted(index)) };
            sub = Some(SubReg::named(index).ok_or_else(unknown)?);
        }
        let colon = self.at + usize::from(self.peek() == b' ');
        if self.byte(colon) == b':' && self.byte(colon + 1) != b':' {
            self.at = colon + 1;
            self.skip_blanks();
            let class = self.word();
            self.registers
                .set_class(reg, class)
                .map_err(|error| Fault { at: class, cause: error.to_string() })?;
        }
        if self.peek() == b'<' {
            return Err(
                self.fault("flags in angle brackets are the syntax of LLVM 5 and older, which is not read")
            );
        }
        Ok(Some(OperandKind::Virtual { reg, sub }))
    }

    #[inline]
    fn physical_register(&mut self) -> Result<Option<OperandKind>, Fault<'a>> {
        let start = self.at;
        self.at += 1;
        let name = self.word();
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            // In a dump, `$0:[reguse]` describes an inline assembly operand.
            if self.rest().starts_with(":[") {
                self.at = start;
                return Ok(None);
            }
            let cause = format!("`${name}` is no register; a virtual one is written `%{name}`");
            return Err(Fault { at: &self.text[start..self.at], cause });
        }
        if name == "noreg" {
            return Ok(Some(OperandKind::Other));
        }
        let written = &self.text[start..self.at];
        let unknown =
            || Fault { at: written, cause: format!("{} is not an AMDGPU register", quoted(written)) };
        Ok(Some(OperandKind::Physical(self.physical_named(name).ok_or_else(unknown)?)))
    }

    pub fn physical_named(&mut self, name: &str) -> Option<PhysReg> {
        PhysReg::named(name).inspect(|_| self.has_seen_physical = true)
    }

    /// Reads up to the next comma outside brackets and quotes.
    fn other_operand(&mut self) -> Result<(), Fault<'a>> {
        let start = self.at;
        let mut end = start;
        loop {
            match self.peek() {
                b',' | 0 => break,
                b'(' | b'[' | b'<' => self.skip_brackets()?,
                b'"' => self.skip_string()?,
                b' ' | b'\t' | b'/' if self.skip_blanks() => {
                    if self.at_trailer() {
                        break;
                    }
                    let after_target_flags = self.text[start..].starts_with("target-flags");
                    if matches!(self.peek(), b'%' | b'$' | b'=') && !after_target_flags {
                        return Err(self.fault("expected `,` between operands"));
                    }
                    continue;
                }
                b';' | b'{' => break,
                _ => self.at += 1,
            }
            end = self.at;
        }
        self.at = end;
        let written = &self.text[start..end];
        if written.is_empty() || register_flag(written).is_some() {
            return Err(Fault { at: written, cause: "expected an operand".into() });
        }
        self.mistyped.extend(operand_text::fault_in(written, self.text));
        // A block that lacks its `%` is reported, and still branched to.
        let block = block_label(written.strip_prefix('%').unwrap_or(written))
            .filter(|(number, _)| *number < u32::MAX);
        let kind =
            block.map_or(OperandKind::Other, |(number, _)| OperandKind::Block(Block::new(number as usize)));
        self.operands.push(Operand { kind, flags: OperandFlags::empty(), text: self.span(start, end) });
        Ok(())
    }

    #[inline]
    fn at_trailer(&self) -> bool {
        match self.peek() {
            0 | b';' | b'{' => true,
            b':' => self.byte(self.at + 1) == b':',
            b'c' | b'd' | b'h' | b'm' | b'p' => {
                TRAILER_WORDS.iter().any(|word| self.rest().starts_with(word))
            }
            _ => false,
        }
    }

    /// The rest of the line, up to a comment.
    fn trailer(&mut self) -> &'a str {
        let start = self.at;
        while let Some(offset) = memchr::memchr2(b';', b'"', self.rest().as_bytes()) {
            self.at += offset;
            if self.peek() == b';' {
                return self.text[start..self.at].trim_ascii_end();
            }
            if self.skip_string().is_err() {
                break;
            }
        }
        &self.text[start..]
    }

    fn parenthesised(&mut self) -> Result<&'a str, Fault<'a>> {
        let start = self.at;
        self.skip_brackets()?;
        Ok(&self.text[start + 1..self.at - 1])
    }

    fn skip_brackets(&mut self) -> Result<(), Fault<'a>> {
        let opening = &self.text[self.at..=self.at];
        let mut depth = 0usize;
        loop {
            match self.peek() {
                b'(' | b'[' | b'<' => depth += 1,
                b')' | b']' | b'>' => depth -= 1,
                b'"' => {
                    self.skip_string()?;
                    continue;
                }
                0 => return Err(Fault { at: opening, cause: format!("this `{opening}` is never closed") }),
                _ => {}
            }
            self.at += 1;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// MIR escapes a quote as `\22`, so the next one always closes the string.
    fn skip_string(&mut self) -> Result<(), Fault<'a>> {
        let length =
            self.text[self.at + 1..].find('"').ok_or_else(|| self.fault("this string is never closed"))?;
        self.at += length + 2;
        Ok(())
    }

    /// Skips spaces and `/* … */` comments. Returns whether there were any.
    #[inline(always)]
    fn skip_blanks(&mut self) -> bool {
        let start = self.at;
        loop {
            match self.peek() {
                b' ' | b'\t' => self.at += 1,
                b'/' if self.byte(self.at + 1) == b'*' => self.skip_comment(),
                _ => return self.at > start,
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self) {
        self.at = self.rest().find("*/").map_or(self.text.len(), |close| self.at + close + 2);
    }

    #[inline(always)]
    fn word(&mut self) -> &'a str {
        let start = self.at;
        self.at +=
            self.text.as_bytes()[start..].iter().take_while(|&&byte| IS_WORD_BYTE[usize::from(byte)]).count();
        &self.text[start..self.at]
    }

    /// Zero past the end of the line.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    #[inline]
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline]
    fn span(&self, start: usize, end: usize) -> Span {
        let line = Span::locate(self.source, self.text).start as usize;
        Span::new(line + start, line + end)
    }

    #[cold]
    fn fault(&self, cause: &str) -> Fault<'a> {
        let rest = self.rest();
        Fault { at: &rest[..rest.find([' ', ',']).unwrap_or(rest.len())], cause: cause.into() }
    }
}
