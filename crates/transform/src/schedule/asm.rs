//! What inline assembly may do, from its flags and its text.

use lanescope_ir::{Function, Inst};

/// The bits and words of `alignstack`, the dialect and `isconvergent`. Any other is an effect.
const HARMLESS_BITS: u32 = 2 | 4 | 32;
const HARMLESS_WORDS: [&str; 4] = ["alignstack", "attdialect", "inteldialect", "isconvergent"];

/// Parts of the mnemonics whose results arrive later.
const LOADS: [&str; 7] = ["load", "ds_", "atomic", "image_", "s_memtime", "s_memrealtime", "s_sendmsg_rtn"];
/// Parts of the other mnemonics that are effects, whatever the flags say.
const EFFECTS: [&str; 3] = ["store", "s_wait", "s_barrier"];
/// Parts of the instructions that change how other instructions run.
const WAVE_STATE: [&str; 6] =
    ["exec", "v_cmpx", "s_setreg", "s_round_mode", "s_denorm_mode", "s_set_gpr_idx"];

pub(super) struct InlineAsm<'a> {
    /// In lower case.
    code: String,
    /// `25`, `sideeffect attdialect` or `[sideeffect] [attdialect]`.
    flags: &'a str,
}

impl<'a> InlineAsm<'a> {
    pub fn of(function: &'a Function, inst: Inst) -> Option<Self> {
        if &*function.opcode(inst).name != "INLINEASM" {
            return None;
        }
        let operand =
            |index: usize| function.operands(inst).get(index).map_or("", |it| function.text(it.text));
        // LLVM leaves the quotes off a single word.
        let symbol = operand(0);
        let split = match symbol.strip_prefix("&\"") {
            Some(quoted) => quoted.split_once('"'),
            None => symbol.split_once(' '),
        };
        // A dump has no comma between the text and the flags.
        let (code, after_code) = split.unwrap_or((symbol, ""));
        let flags = if after_code.is_empty() { operand(1) } else { after_code };
        Some(Self { code: code.to_ascii_lowercase(), flags })
    }

    /// True unless its flags can be read and show none, and its text shows none either.
    pub fn has_effects(&self) -> bool {
        self.loads() || self.mentions(&EFFECTS) || !self.flags_are_harmless()
    }

    /// The compiler places no wait for such a load, so its author does.
    pub fn loads(&self) -> bool {
        self.mentions(&LOADS)
    }

    /// Authors often change EXEC or the mode without declaring it.
    pub fn changes_wave_state(&self) -> bool {
        self.mentions(&WAVE_STATE)
    }

    fn mentions(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.code.contains(part))
    }

    fn flags_are_harmless(&self) -> bool {
        if let Ok(bits) = self.flags.parse::<u32>() {
            return bits & !HARMLESS_BITS == 0;
        }
        let mut words = self.flags.split([' ', '[', ']']).filter(|word| !word.is_empty()).peekable();
        words.peek().is_some() && words.all(|word| HARMLESS_WORDS.contains(&word))
    }
}
