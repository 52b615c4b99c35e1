//! Notices the lines that an assembler or the C preprocessor would expand, which Lanescope does not.

use rustc_hash::FxHashSet;

use super::listing::{split_word, symbols};

/// How the directives start that emit no instruction.
const HARMLESS: [&str; 27] = [
    ".amd",
    ".end",
    ".hsa",
    ".cfi_",
    ".loc",
    ".file",
    ".p2align",
    ".align",
    ".balign",
    ".set",
    ".equ",
    ".glob",
    ".protected",
    ".hidden",
    ".weak",
    ".type",
    ".size",
    ".section",
    ".text",
    ".rodata",
    ".data",
    ".else",
    ".ident",
    ".addrsig",
    ".error",
    ".warning",
    ".print",
];

#[derive(Default)]
pub(super) struct Expansions<'a> {
    macros: FxHashSet<&'a str>,
    defines: FxHashSet<&'a str>,
    /// Another file may define any directive as a macro.
    has_include: bool,
}

impl<'a> Expansions<'a> {
    /// Follows a directive. Returns whether it changes which instructions there are.
    pub fn follow(&mut self, word: &str, rest: &'a str) -> bool {
        match word {
            ".macro" => self.macros.extend(symbols(rest).next()),
            "#define" => {
                self.defines.extend(symbols(rest).next());
                return false;
            }
            ".include" | "#include" => self.has_include = true,
            ".rept" | ".irp" | ".irpc" | "#if" | "#ifdef" | "#ifndef" => {}
            _ => return word.starts_with(".if") && !word.ends_with(':'),
        }
        true
    }

    /// Whether a line calls a macro, or may.
    #[inline]
    pub fn is_used_in(&self, code: &str) -> bool {
        if self.macros.is_empty() && self.defines.is_empty() && !self.has_include {
            return false;
        }
        let (word, rest) = split_word(code);
        let is_unfamiliar = || {
            let is_directive = word.starts_with('.') && !word.ends_with(':') && !rest.starts_with('=');
            is_directive && !HARMLESS.iter().any(|start| word.starts_with(start))
        };
        self.macros.contains(word)
            || (self.has_include && is_unfamiliar())
            || (!word.starts_with('.') && symbols(code).any(|symbol| self.defines.contains(symbol)))
    }
}
