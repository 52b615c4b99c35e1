//! Sorts the lines of an input into labels, instructions, directives and reported figures.

use lanescope_target::{Processor, Target};
use rustc_hash::FxHashSet;

use super::columns::{self, DebuggerRow};
use super::constants::{Constants, REGISTER_COUNTER, assignment};
use super::descriptor::Descriptors;
use super::expansions::Expansions;
use super::mesa::Mesa;
use super::reports::{Reports, is_metadata_key};
use super::sections::{self, Section, Sections};
use crate::diagnostic::{Diagnostics, Severity, quoted};
use crate::foreign;
use crate::lines::{Line, Lines};
use crate::target::RunLine;

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    /// `address` is set for a disassembler's `0000 <name>:`.
    Label {
        name: &'a str,
        address: Option<u64>,
    },
    /// llc's `; %bb.3:`, which no branch names.
    BlockComment(&'a str),
    Instruction {
        code: &'a str,
        comment: &'a str,
    },
    /// The registers of llc's `; implicit-def: $vgpr1`.
    Undefined(&'a str),
    /// The symbol of a relocation that `llvm-objdump -r` lists under an instruction.
    Relocation(&'a str),
    /// Text that leaves the code round it in doubt, and why.
    Doubt(&'static str),
    /// A run of `.long` words or the like, in a section of code.
    Words {
        ends_program: bool,
    },
    /// A macro or a condition, or the use of one.
    Expansion,
    /// The heading under which a debugger or a driver lists one function, with its name.
    Start(Option<&'a str>),
    /// The next part of a shader, which the last one runs into. Each part has labels of its own.
    NextPart,
    /// `.size`, or whatever else shows that a function is complete.
    Close,
    /// A Markdown fence, a new section or the like.
    End,
}

#[derive(Default)]
pub(super) struct Listing<'a> {
    pub items: Vec<(Line<'a>, Item<'a>)>,
    /// The names that directives declare as functions or kernels.
    pub declared: FxHashSet<&'a str>,
    /// Each target that the input names, with its line.
    pub targets: Vec<(u32, Target)>,
    pub run_line: RunLine<'a>,
    pub reports: Reports<'a>,
    pub mesa: Mesa<'a>,
    /// The line at which the disassembly of each object file starts.
    pub object_lines: Vec<u32>,
    descriptors: Descriptors,
    sections: Sections,
    expansions: Expansions<'a>,
    /// Whether gdb is listing a function, among whose instructions it may put source text.
    in_debugger_listing: bool,
    /// The function that the last row of gdb's `x/i` named.
    examined: Option<&'a str>,
    constants: Constants<'a>,
    /// How many items the assembler's register counters take in. They are kept up only when named.
    items_counted: usize,
    in_comment: bool,
}

impl<'a> Listing<'a> {
    pub fn read(source: &'a str, diagnostics: &mut Diagnostics) -> Self {
        let mut listing = Self::default();
        let mut lines = Lines::new(source);
        while let Some(line) = lines.next_if(|_| true) {
            listing.line(line, diagnostics);
        }
        listing
    }

    fn line(&mut self, line: Line<'a>, diagnostics: &mut Diagnostics) {
        if self.mesa.is_reading() && self.mesa.line(line, &mut self.items) {
            return;
        }
        let Some(text) = self.text_of(line) else { return };
        let (mut code, comment) = split_comment(text);
        let is_label = |name| is_symbol(name) && !is_metadata_key(name);
        let is_code =
            |rest: &str| starts_instruction(rest) || sections::emits_words(split_word(rest.trim_ascii()).0);
        if let Some((name, rest)) =
            code.split_once(':').filter(|(name, rest)| is_label(name) && is_code(rest))
        {
            self.items.push((line, Item::Label { name, address: None }));
            code = rest.trim_ascii_start();
        }
        let item = if code.is_empty() {
            self.comment(line, comment)
        } else if starts_instruction(code) {
            self.instruction(line, code, comment)
        } else {
            self.other(line, code, diagnostics)
        };
        if self.sections.current != Section::DisassembledData {
            self.items.extend(item.map(|item| (line, item)));
        }
    }

    /// What is left of a line without block comments and a tool's columns.
    #[inline]
    fn text_of(&mut self, line: Line<'a>) -> Option<&'a str> {
        let mut text = line.text;
        if self.in_comment {
            text = text.split_once("*/")?.1.trim_ascii_start();
        } else if text.starts_with(['0', '='])
            && let Some(row) = DebuggerRow::read(text)
        {
            if row.function != self.examined && !self.in_debugger_listing {
                self.items.push((line, Item::Start(row.function)));
                self.examined = row.function;
            }
            return Some(row.code);
        } else if self.in_debugger_listing && !starts_instruction(text) && text != "..." {
            let is_heading =
                text.starts_with("End of assembler dump") || text.starts_with("Dump of assembler");
            return (is_heading || line.is_marker()).then_some(text);
        }
        text = columns::without_columns(text);
        self.in_comment = text.starts_with("/*");
        (!self.in_comment).then_some(text)
    }

    #[inline]
    fn instruction(&mut self, line: Line<'a>, code: &'a str, comment: &'a str) -> Option<Item<'a>> {
        match self.sections.current {
            Section::DisassembledData => return None,
            // An excerpt may have lost its `.text`.
            _ => self.sections.current = Section::Code,
        }
        if self.expansions.is_used_in(code) {
            self.items.push((line, Item::Expansion));
        }
        Some(Item::Instruction { code, comment })
    }

    fn comment(&mut self, line: Line<'a>, comment: &'a str) -> Option<Item<'a>> {
        if comment.starts_with('#') {
            let (word, rest) = split_word(comment);
            if self.expansions.follow(word, rest) {
                return Some(Item::Expansion);
            }
        }
        let words = comment.trim_start_matches([';', '/', '#', ' ']);
        if let Some(block) = words.strip_prefix('%').filter(|block| block.starts_with("bb.")) {
            return Some(Item::BlockComment(block.split(':').next()?));
        }
        if let Some(registers) = words.strip_prefix("implicit-def: $") {
            return Some(Item::Undefined(registers.split(' ').next()?));
        }
        if words.starts_with("RUN:") {
            self.run_line.consider(line);
        }
        self.reports.comment(line, words);
        None
    }

    fn other(&mut self, line: Line<'a>, code: &'a str, diagnostics: &mut Diagnostics) -> Option<Item<'a>> {
        let (word, rest) = split_word(code);
        if matches!(word, ".loc" | ".p2align") {
            return None;
        }
        if sections::emits_words(word) {
            return self.words(word, rest);
        }
        if word == ".amdhsa_kernel" {
            self.declared.insert(unquoted(rest));
        }
        if self.descriptor(line, code, diagnostics) {
            return None;
        }
        self.constants.follow(code);
        self.sections.follow(word, rest);
        match word {
            ".amdgpu_hsa_kernel" => {
                self.declared.insert(unquoted(rest));
                return None;
            }
            ".hsa_code_object_isa" => {
                let processor = processor_of_version(rest)?;
                self.targets.push((line.number, Target::new(processor)));
                return None;
            }
            ".type" if rest.ends_with("function") => {
                self.declared.insert(unquoted(rest.rsplit_once(',')?.0.trim_ascii()));
                return None;
            }
            ".amdgcn_target" | ".amd_amdgpu_isa" | "amdhsa.target:" => {
                self.target(line, unquoted(rest), diagnostics);
                return None;
            }
            ".size" => return Some(Item::Close),
            "..." => return Some(Item::Doubt("code is left out here")),
            _ if self.expansions.follow(word, rest) || self.expansions.is_used_in(code) => {
                return Some(Item::Expansion);
            }
            _ if line.is_marker() => {
                (self.in_debugger_listing, self.examined) = (false, None);
                return Some(Item::End);
            }
            _ => {}
        }
        if !word.starts_with('.')
            && (self.mesa.line(line, &mut self.items) || self.heading(line, diagnostics))
        {
            return None;
        }
        // A label such as `.loop:` looks like a key of the metadata, so it is taken for both.
        if is_metadata_key(word) {
            self.items.extend(label(code).map(|label| (line, label)));
        }
        if self.reports.line(line, word, rest, diagnostics) {
            return None;
        }
        if let Some((_, relocation)) = code.split_once("R_AMDGPU_") {
            return Some(Item::Relocation(
                relocation.split_ascii_whitespace().nth(1)?.split(['+', '-']).next()?,
            ));
        }
        let is_directive = word.starts_with('.') || assignment(code).is_some();
        label(code).or((!is_directive).then_some(Item::Doubt("this is not an instruction, and is left out")))
    }

    fn words(&mut self, directive: &str, operands: &str) -> Option<Item<'a>> {
        if self.sections.current != Section::Code || sections::is_padding(directive, operands) {
            return None;
        }
        let ends = sections::ends_program(operands);
        match self.items.last_mut() {
            Some((_, Item::Words { ends_program })) => *ends_program |= ends,
            _ => return Some(Item::Words { ends_program: ends }),
        }
        None
    }

    /// Returns whether the line is one of a disassembler's or debugger's own.
    fn heading(&mut self, line: Line<'a>, diagnostics: &mut Diagnostics) -> bool {
        let title = line.text.strip_suffix(':').unwrap_or(line.text);
        let item = if let Some(name) = title.strip_prefix("Disassembly of section ") {
            if !self.sections.follow_heading(name) {
                diagnostics.at(
                    Severity::Note,
                    line,
                    name,
                    "this section is taken for data; llvm-objdump -d lists only code",
                );
            }
            Item::End
        } else if title.contains("file format elf") {
            self.object_lines.push(line.number);
            self.sections = Sections::default();
            Item::End
        } else if let Some(subject) = title.strip_prefix("Dump of assembler code ") {
            self.in_debugger_listing = true;
            subject.strip_prefix("for function ").map_or(Item::End, |name| Item::Start(Some(name)))
        } else if title.starts_with("End of assembler dump") {
            (self.in_debugger_listing, self.examined) = (false, None);
            Item::Close
        } else {
            // The symbol table of `llvm-objdump -t`: `0000000000001600 g     F .text  0000000000000054 .protected k`.
            let mut words = title.split_ascii_whitespace();
            let is_symbol_row = words.next().is_some_and(|address| address.len() == 16);
            let is_function = is_symbol_row && words.clone().take(2).any(|kind| kind == "F");
            self.declared.extend(words.last().filter(|_| is_function));
            return is_function;
        };
        self.items.push((line, item));
        true
    }

    /// Returns whether the line is a kernel descriptor's.
    fn descriptor(&mut self, line: Line<'a>, code: &'a str, diagnostics: &mut Diagnostics) -> bool {
        if code.contains(REGISTER_COUNTER) {
            for (_, item) in &self.items[self.items_counted..] {
                self.constants.count_registers(*item);
            }
            self.items_counted = self.items.len();
        }
        let label = match self.items.last() {
            Some((_, Item::Label { name, .. })) if self.declared.contains(name) => Some(*name),
            _ => None,
        };
        self.descriptors.is_disassembled = self.sections.current == Section::DisassembledData;
        self.descriptors.line(line, code, label, &self.constants, &mut self.reports, diagnostics)
    }

    fn target(&mut self, line: Line<'a>, id: &'a str, diagnostics: &mut Diagnostics) {
        let Some(target) = target_of_id(id).filter(|_| foreign::is_amdgcn(id)) else {
            let name = processor_in(id);
            let message =
                format!("{} is not a processor of LLVM 22, so the occupancy is not known", quoted(name));
            return diagnostics.at(Severity::Warning, line, name, message);
        };
        self.targets.push((line.number, target));
    }
}

fn processor_in(id: &str) -> &str {
    id.find("gfx").map_or(id, |start| id[start..].split([':', '+']).next().unwrap_or(id))
}

/// Reads `amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-`, with or without the triple.
pub(super) fn target_of_id(id: &str) -> Option<Target> {
    let target = Target::new(Processor::named(processor_in(id))?);
    let features = if id.contains("xnack-") { "-xnack" } else { "" };
    Some(Target { hsa: id.contains("amdhsa"), ..target.with_features(features) })
}

/// `9,0,10,"AMD","AMDGPU"` is gfx90a.
fn processor_of_version(version: &str) -> Option<Processor> {
    let mut numbers = version.split(',').map(|number| number.trim_ascii().parse::<u32>().ok());
    let (major, minor, stepping) = (numbers.next()??, numbers.next()??, numbers.next()??);
    Processor::named(&format!("gfx{major}{minor}{stepping:x}"))
}

/// The code of a line, and its comment with the marker.
#[inline]
pub(super) fn split_comment(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let mut block_comment_end = 0;
    let opens = |&at: &usize| match (bytes[at], bytes.get(at + 1)) {
        _ if at < block_comment_end => false,
        (b'/', Some(b'*')) => {
            block_comment_end = text[at..].find("*/").map_or(text.len(), |close| at + close + 2);
            false
        }
        (byte, next) => byte == b';' || next == Some(&b'/'),
    };
    let start =
        if text.starts_with('#') { Some(0) } else { memchr::memchr2_iter(b';', b'/', bytes).find(opens) };
    let (code, comment) = text.split_at(start.unwrap_or(text.len()));
    (code.trim_ascii_end(), comment)
}

#[inline]
fn looks_like_mnemonic(word: &str) -> bool {
    const FAMILIES: [&str; 12] = [
        "v", "s", "ds", "global", "buffer", "flat", "scratch", "image", "tbuffer", "lds", "tensor", "cluster",
    ];
    let family = word.bytes().position(|byte| byte == b'_').map(|end| &word[..end]);
    let is_word = || word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    family.map_or(matches!(word, "exp" | "export"), |family| FAMILIES.contains(&family) && is_word())
}

/// A line's first word, and what follows it.
#[inline]
pub(super) fn split_word(code: &str) -> (&str, &str) {
    let (name, rest) = code.split_at(code.bytes().position(|byte| byte <= b' ').unwrap_or(code.len()));
    (name, rest.trim_ascii_start())
}

/// "v_mov_b32 is slow here" is prose, and `v_count = 4` an assignment.
#[inline]
pub(super) fn starts_instruction(code: &str) -> bool {
    let (name, rest) = split_word(code.trim_ascii_start());
    let is_plain = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_prose = || rest.splitn(3, ' ').take(2).filter(|word| is_plain(word)).count() == 2;
    looks_like_mnemonic(name)
        && !rest.starts_with('=')
        && !(rest.as_bytes().get(1).is_some_and(u8::is_ascii_alphabetic) && is_prose())
}

#[inline]
pub(super) fn is_symbol_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

/// The symbols and numbers in a text, with empty ones between them.
pub(super) fn symbols(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next: char| next.is_ascii() && !is_symbol_byte(next as u8))
}

fn is_symbol(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(is_symbol_byte)
}

pub(super) fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\''])
}

/// `name:`, a demangled `name(int):`, or a disassembler's `0000 <name>:`.
fn label(code: &str) -> Option<Item<'_>> {
    let written = code.strip_suffix(':')?;
    if let Some((address, name)) = written.strip_suffix('>').and_then(|rest| rest.split_once('<'))
        && let Ok(address) =
            u64::from_str_radix(if address.is_empty() { "0" } else { address.trim_ascii() }, 16)
    {
        return Some(Item::Label { name, address: Some(address) });
    }
    let is_name = is_symbol(written) || written.ends_with([')', '"']);
    is_name.then(|| Item::Label { name: unquoted(written), address: None })
}
