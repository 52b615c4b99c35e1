//! Sorts the lines of an input into labels, instructions, directives and reported figures.

use lanescope_target::{Processor, Target};
use rustc_hash::FxHashSet;

use super::constants::{Constants, REGISTER_COUNTER, assignment};
use super::descriptor::Descriptors;
use super::reports::{Reports, is_metadata_key};
use crate::diagnostic::{Diagnostics, Severity, quoted};
use crate::foreign;
use crate::lines::{Line, Lines};
use crate::target::RunLine;

/// Directives that change which instructions there are.
const EXPANDING: [&str; 8] = [".macro", ".rept", ".irp", ".irpc", ".if", ".ifdef", ".ifndef", ".include"];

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
    /// `.size`, a Markdown fence or the like.
    End,
}

#[derive(Default)]
pub(super) struct Listing<'a> {
    pub items: Vec<(Line<'a>, Item<'a>)>,
    /// The names that `.type` declares as functions.
    pub declared: FxHashSet<&'a str>,
    /// Each target that the input names, with its line.
    pub targets: Vec<(u32, Target)>,
    pub run_line: RunLine<'a>,
    pub reports: Reports<'a>,
    descriptors: Descriptors,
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
        let mut text = line.text;
        if self.in_comment || text.starts_with("/*") {
            let after = text.split_once("*/").map(|(_, after)| after.trim_ascii_start());
            self.in_comment = after.is_none();
            text = after.unwrap_or("");
        }
        let (mut code, comment) = split_comment(text);
        let is_label = |name| is_symbol(name) && !is_metadata_key(name);
        if let Some((name, rest)) =
            code.split_once(':').filter(|(name, rest)| is_label(name) && starts_instruction(rest))
        {
            self.items.push((line, Item::Label { name, address: None }));
            code = rest.trim_ascii_start();
        }
        let item = if code.is_empty() {
            self.comment(line, comment)
        } else if starts_instruction(code) {
            Some(Item::Instruction { code, comment })
        } else {
            self.other(line, code, diagnostics)
        };
        self.items.extend(item.map(|item| (line, item)));
    }

    fn comment(&mut self, line: Line<'a>, comment: &'a str) -> Option<Item<'a>> {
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
        if matches!(word, ".loc" | ".byte" | ".long" | ".p2align") || self.descriptor(line, code, diagnostics)
        {
            return None;
        }
        self.constants.follow(code);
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
            ".size" => return Some(Item::End),
            "..." => return Some(Item::Doubt("code is left out here")),
            _ if EXPANDING.contains(&word) => {
                return Some(Item::Doubt(
                    "macros and conditions are not expanded; assemble it, then use llvm-objdump -d",
                ));
            }
            _ if line.is_marker() => return Some(Item::End),
            _ => {}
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
        self.descriptors.line(line, code, label, &self.constants, &mut self.reports, diagnostics)
    }

    /// Reads `amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-`.
    fn target(&mut self, line: Line<'a>, id: &'a str, diagnostics: &mut Diagnostics) {
        let name = id.find("gfx").map_or(id, |start| id[start..].split([':', '+']).next().unwrap_or(id));
        let Some(processor) = Processor::named(name).filter(|_| foreign::is_amdgcn(id)) else {
            let message =
                format!("{} is not a processor of LLVM 22, so the occupancy is not known", quoted(name));
            return diagnostics.at(Severity::Warning, line, name, message);
        };
        let target = Target::new(processor).with_features(if id.contains("xnack-") { "-xnack" } else { "" });
        self.targets.push((line.number, Target { hsa: id.contains("amdhsa"), ..target }));
    }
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
    let opens = |at: &usize| bytes[*at] == b';' || bytes.get(at + 1) == Some(&b'/');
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
