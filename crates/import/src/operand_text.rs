//! Checks the text of a MIR operand that is no register, lest a mistyped register or block pass unseen.

use lanescope_target::{PhysReg, SubReg};

use crate::diagnostic::quoted;
use crate::instruction::{Fault, SYMBOL_SPACES};
use crate::shape::{block_label, leading_number};

/// How the names of register masks start.
const MASKS: [&str; 2] = ["csr_", "amdgpu_"];
/// The operands whose brackets may hold a `%` or `$`.
const LISTS: [&str; 4] = ["CustomRegMask(", "liveout(", "blockaddress(", "target-flags("];

/// Why `operand`, of the instruction `line`, is none that LLVM reads.
#[inline]
pub(crate) fn fault_in<'a>(operand: &'a str, line: &str) -> Option<Fault<'a>> {
    // Inline assembly describes its operands in words, which differ between versions.
    if is_well_formed(operand) || (operand.starts_with(char::is_lowercase) && line.contains("INLINEASM")) {
        return None;
    }
    let advice = match meant_by(operand) {
        Some(meant) => format!("write {}", quoted(&meant)),
        None => "any register in it is not counted".into(),
    };
    Some(Fault { at: operand, cause: format!("{} is no operand; {advice}", quoted(operand)) })
}

#[inline]
fn is_well_formed(operand: &str) -> bool {
    match operand.as_bytes()[0] {
        b'0'..=b'9' | b'-' | b'+' => is_number(operand),
        b'%' => !operand.starts_with("%bb.") || block_label(&operand[1..]).is_some(),
        // A symbol, metadata, a dump's bracketed operand, or an immediate that LLVM prints by name.
        b'@' | b'&' | b'!' | b'<' | b'"' | b'$' | b'.' => true,
        _ => is_named(operand),
    }
}

fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    match digits.strip_prefix("0x") {
        Some(hex) => hex.bytes().all(|byte| byte.is_ascii_alphanumeric()),
        None => {
            digits.starts_with(|first: char| first.is_ascii_digit())
                && digits.bytes().all(|byte| byte.is_ascii_digit() || b".eE+-".contains(&byte))
        }
    }
}

/// A register mask, `intpred(eq)` and the like, or a typed constant such as `i32 1`.
fn is_named(operand: &str) -> bool {
    if MASKS.iter().chain(&LISTS).any(|start| operand.starts_with(start)) {
        return true;
    }
    let name_length =
        operand.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).count();
    let (name, rest) = operand.split_at(name_length);
    !name.is_empty() && rest.starts_with(['(', ' ']) && !rest.contains(['%', '$'])
}

/// The operand that a sigil would make of this one.
fn meant_by(operand: &str) -> Option<String> {
    let space = operand.split_once('.').map(|(space, _)| space);
    let is_virtual = leading_number(operand).is_some_and(|(_, rest)| rest.starts_with([':', '.']));
    if is_virtual || space.is_some_and(|space| space == "bb" || SYMBOL_SPACES.contains(&space)) {
        Some(format!("%{operand}"))
    } else if SubReg::named(operand).is_some() {
        Some(format!("%subreg.{operand}"))
    } else if PhysReg::named(operand).is_some() {
        Some(format!("${operand}"))
    } else {
        let (number, rest) = leading_number(operand.strip_prefix('s')?)?;
        rest.is_empty().then(|| format!("$sgpr{number}"))
    }
}

/// A register after the memory operands, the source location or a bundle's `{`, where none is read.
pub(crate) fn stray_in_trailer(trailer: &str) -> Option<Fault<'_>> {
    let tail = &trailer[trailer.rfind([')', '>']).map_or(0, |close| close + 1)..];
    let is_symbol =
        |name: &str| name.split_once('.').is_some_and(|(space, _)| SYMBOL_SPACES.contains(&space));
    let register = tail
        .split([' ', ','])
        .find(|word| word.strip_prefix(['%', '$']).is_some_and(|name| !is_symbol(name)))?;
    Some(Fault {
        at: register,
        cause: format!("{} comes after the operands, so it is not counted", quoted(register)),
    })
}
