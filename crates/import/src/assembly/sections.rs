//! Tells code from data: which section a line is in, and which raw words are instructions.

use super::integer;
use super::listing::unquoted;

/// What `llvm-objdump -D` disassembles beside the code.
const DATA_SECTIONS: [&str; 20] = [
    ".rodata",
    ".data",
    ".bss",
    ".note",
    ".rel",
    ".crel",
    ".symtab",
    ".strtab",
    ".shstrtab",
    ".dyn",
    ".hash",
    ".gnu",
    ".comment",
    ".debug",
    ".eh_frame",
    ".got",
    ".AMDGPU",
    ".llvm",
    ".init_array",
    ".fini_array",
];
const WORD_DIRECTIVES: [&str; 14] = [
    ".long", ".int", ".4byte", ".byte", ".short", ".hword", ".word", ".2byte", ".quad", ".8byte", ".octa",
    ".inst", ".fill", ".incbin",
];
/// `s_nop 0` and `s_code_end`.
const PADDING: [i64; 2] = [0xbf80_0000, 0xbf9f_0000];
/// `s_endpgm` up to gfx10, and from gfx11 on.
const END_OF_PROGRAM: [i64; 2] = [0xbf81_0000, 0xbfb0_0000];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Section {
    #[default]
    Code,
    Data,
    /// Data that a disassembler prints as if it were instructions.
    DisassembledData,
}

#[derive(Default)]
pub(super) struct Sections {
    pub current: Section,
    previous: Section,
    pushed: Vec<Section>,
    /// Whether the disassembler prints every section, so that an unfamiliar one need not be code.
    lists_data: bool,
}

impl Sections {
    /// Follows a directive, if it changes the section.
    pub fn follow(&mut self, directive: &str, operands: &str) {
        let next = match directive {
            ".text" | ".hsatext" => Section::Code,
            ".rodata" | ".data" | ".bss" => Section::Data,
            ".section" => named_section(operands),
            ".pushsection" => {
                self.pushed.push(self.current);
                named_section(operands)
            }
            ".popsection" => self.pushed.pop().unwrap_or_default(),
            ".previous" => self.previous,
            _ => return,
        };
        self.previous = std::mem::replace(&mut self.current, next);
    }

    /// Follows a disassembler's heading. Returns false if the section is only guessed to hold data.
    pub fn follow_heading(&mut self, name: &str) -> bool {
        let is_data = DATA_SECTIONS.iter().any(|start| name.starts_with(start));
        self.lists_data |= is_data;
        let is_code = is_text(name) || !self.lists_data;
        self.current = if is_code { Section::Code } else { Section::DisassembledData };
        is_code || is_data
    }
}

fn is_text(name: &str) -> bool {
    name.starts_with(".text") || name == ".hsatext"
}

/// Reads `name,"flags",@type`.
fn named_section(operands: &str) -> Section {
    let mut fields = operands.split(',').map(|field| unquoted(field.trim_ascii()));
    let is_code = fields.next().is_some_and(is_text) || fields.take(2).any(|flags| flags.contains('x'));
    if is_code { Section::Code } else { Section::Data }
}

#[inline]
pub(super) fn emits_words(directive: &str) -> bool {
    WORD_DIRECTIVES.contains(&directive)
}

/// Whether a directive gives only what compilers put between functions, and in a kernarg-preload header.
pub(super) fn is_padding(directive: &str, operands: &str) -> bool {
    let mut values = operands.split(',').map(|value| integer(value.trim_ascii()));
    match directive {
        ".fill" => {
            values.nth(2).unwrap_or(Some(0)).is_some_and(|value| value == 0 || PADDING.contains(&value))
        }
        _ => values.all(|value| value.is_some_and(|value| PADDING.contains(&value))),
    }
}

pub(super) fn ends_program(operands: &str) -> bool {
    let last = operands.rsplit(',').next().and_then(|value| integer(value.trim_ascii()));
    last.is_some_and(|value| END_OF_PROGRAM.contains(&value))
}
