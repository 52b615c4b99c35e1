//! Tells a line of machine code from prose, LLVM IR and the rest of a log, without parsing it.

use lanescope_target::OpcodeFacts;

use crate::instruction::register_flag;

pub(crate) const DUMP_START: &str = "# Machine code for function ";
pub(crate) const DUMP_END: &str = "# End machine code";

/// Words that LLVM writes before an opcode.
const MODIFIERS: [&str; 8] =
    ["frame-setup", "frame-destroy", "nofpexcept", "noconvergent", "unpredictable", "nomerge", "nuw", "nsw"];

/// A line without its slot index (`16B`) or the two figures of an `amdgpu-print-rp` row.
#[inline]
pub(crate) fn without_columns(text: &str) -> &str {
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return text;
    }
    let past_number = |text| str::trim_start_matches(text, |digit: char| digit.is_ascii_digit());
    let ends_word = |rest: &&str| rest.is_empty() || rest.starts_with([' ', '\t']);
    let rest = past_number(text);
    let second = rest.trim_ascii_start();
    let past_figures = second.starts_with(|first: char| first.is_ascii_digit()).then(|| past_number(second));
    rest.strip_prefix('B').or(past_figures).filter(ends_word).map_or(text, str::trim_ascii_start)
}

/// The lines that `amdgpu-print-rp` adds round a block's rows.
pub(crate) fn is_listing_note(text: &str) -> bool {
    ["Live-in:", "Live-out:", "Live-thr:", "mis LIS:"].iter().any(|start| text.starts_with(start))
        || text.split_ascii_whitespace().eq(["SGPR", "VGPR"])
        || text.ends_with(" reported set")
        || text.contains(" masks doesn't match: ")
}

/// The number of a block label, and what follows it.
#[inline]
pub(crate) fn block_label(text: &str) -> Option<(u32, &str)> {
    leading_number(text.strip_prefix("bb.")?)
}

#[inline]
pub(crate) fn leading_number(text: &str) -> Option<(u32, &str)> {
    let mut number = 0u32;
    let mut digits = 0;
    for digit in text.bytes().take_while(u8::is_ascii_digit) {
        number = number.checked_mul(10)?.checked_add(u32::from(digit - b'0'))?;
        digits += 1;
    }
    (digits > 0).then(|| (number, &text[digits..]))
}

/// Whether a line is meant as machine code, well formed or not.
pub(crate) fn is_code(text: &str) -> bool {
    let text = without_columns(text);
    if block_label(text).is_some() {
        return text.contains(':');
    }
    if let Some(list) = text.strip_prefix("successors:").or_else(|| text.strip_prefix("liveins:")) {
        return list.trim_ascii_start().starts_with(['%', '$']);
    }
    let is_prefix = |word: &&str| register_flag(word).is_some() || MODIFIERS.contains(word);
    let mut words = text.split_ascii_whitespace().skip_while(is_prefix);
    match words.next() {
        Some(first) if first.starts_with(['%', '$']) => text.contains('=') && !is_ir_instruction(text),
        // "COPY is the problem here" is prose.
        Some(first) => {
            is_opcode(first) && (first == "CFI_INSTRUCTION" || words.next().is_none_or(starts_operand))
        }
        None => false,
    }
}

/// `%sum = add i32 %a, %b`: in MIR, an opcode with capitals follows the `=`.
pub(crate) fn is_ir_instruction(text: &str) -> bool {
    let Some((result, rest)) = text.split_once(" = ") else { return false };
    result.starts_with('%')
        && !result.contains(':')
        && rest.starts_with(|first: char| first.is_ascii_lowercase())
        && !rest.split_ascii_whitespace().any(is_opcode)
}

fn is_opcode(word: &str) -> bool {
    let capitals = word.bytes().take_while(|byte| byte.is_ascii_uppercase() || *byte == b'_').count();
    let of_a_family = || ["V_", "S_", "G_", "SI_", "DS_"].iter().any(|family| word.starts_with(family));
    capitals >= 3
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && (of_a_family() || OpcodeFacts::of(word).listed)
}

fn starts_operand(word: &str) -> bool {
    !word.starts_with(char::is_alphabetic)
        || word.contains(['_', '('])
        || block_label(word).is_some()
        || register_flag(word).is_some()
}
