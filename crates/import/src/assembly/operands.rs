//! Finds the operands of one assembly instruction.

use lanescope_target::{LaneMask, PhysReg, RegFile, Special};

use super::listing::is_symbol_byte;
use crate::diagnostic::quoted;
use crate::instruction::Fault;
use crate::shape::leading_number;

/// Assembly names at most this many of each vector bank.
const NAMEABLE: u32 = 256;

/// A register, or the first word of an operand that has none.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub reg: Option<PhysReg>,
    /// Which operand it is in. A list such as `[v1, v5]` is one operand.
    pub position: usize,
}

/// Fills `tokens` from the text after a mnemonic.
pub(super) fn tokenise<'a>(
    text: &'a str,
    is_image: bool,
    tokens: &mut Vec<Token<'a>>,
) -> Result<(), Fault<'a>> {
    tokens.clear();
    let bytes = text.as_bytes();
    let (mut at, mut depth, mut position) = (0, 0u32, 0);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b',' if depth == 0 => position += 1,
            b'[' | b'(' => depth += 1,
            b']' | b')' => depth = depth.saturating_sub(1),
            b'/' if bytes.get(at) == Some(&b'*') => {
                at = text[at..].find("*/").map_or(text.len(), |end| at + end + 2)
            }
            b'#' => break,
            // MIR's `%0`, or a macro's `\name`. Between two terms, `%` is a remainder.
            b'%' | b'\\' if byte == b'\\' || tokens.last().is_none_or(|last| last.position < position) => {
                let written = text[start..].split([',', ' ']).next().unwrap_or(text);
                return Err(Fault {
                    at: written,
                    cause: format!("{} is no operand of assembly", quoted(written)),
                });
            }
            _ if is_symbol_byte(byte) => {
                at += bytes[at..].iter().take_while(|byte| is_symbol_byte(**byte) || **byte == b'@').count();
                let earlier = tokens.last().filter(|last| last.position == position).copied();
                // After an operand, `a16` is an image modifier.
                let is_modifier = is_image && earlier.is_some() && depth == 0;
                let reg = if is_modifier { None } else { register(text, start, &mut at)? };
                match (reg, earlier) {
                    (None, Some(_)) => continue,
                    // The word before a register is `abs(`, or an export's target.
                    (Some(_), Some(Token { reg: None, .. })) => drop(tokens.pop()),
                    // Commas are optional.
                    (Some(_), Some(_)) if depth == 0 => position += 1,
                    _ => {}
                }
                tokens.push(Token { text: &text[start..at], reg, position });
            }
            _ => {}
        }
    }
    if depth > 0 || text.ends_with(',') {
        return Err(Fault { at: text, cause: "the operands are cut short".into() });
    }
    Ok(())
}

/// Reads the word at `start..*end` as a register, and moves `end` past any `[4:7]`.
#[inline]
fn register<'a>(text: &'a str, start: usize, end: &mut usize) -> Result<Option<PhysReg>, Fault<'a>> {
    let word = &text[start..*end];
    let (prefix, numbered) = word.split_at(word.bytes().take_while(u8::is_ascii_lowercase).count());
    let file = match prefix {
        "v" => RegFile::Vgpr,
        "s" => RegFile::Sgpr,
        "a" | "acc" => RegFile::Agpr,
        "ttmp" => RegFile::Ttmp,
        _ => return special(word).map_or_else(|| misspelt(word).map_or(Ok(None), Err), |reg| Ok(Some(reg))),
    };
    let (range, half) = match leading_number(numbered) {
        Some((index, "")) => (Some((index, index)), LaneMask::DWORD),
        Some((index, ".l")) => (Some((index, index)), LaneMask::LO16),
        Some((index, ".h")) => (Some((index, index)), LaneMask::HI16),
        None if numbered.is_empty() && text[*end..].starts_with('[') => {
            let close = text[*end..].find(']').map_or(text.len(), |close| *end + close + 1);
            let inside = text[*end + 1..close].strip_suffix(']').unwrap_or("");
            *end = close;
            let (first, last) = inside.split_once(':').unwrap_or((inside, inside));
            (first.trim_ascii().parse().ok().zip(last.trim_ascii().parse().ok()), LaneMask::DWORD)
        }
        None if numbered.is_empty() => (None, LaneMask::DWORD),
        Some((_, suffix)) if suffix.starts_with('.') => (None, LaneMask::DWORD),
        _ => return Ok(None),
    };
    let written = &text[start..*end];
    let fault = |problem| Fault { at: written, cause: format!("{} {problem}", quoted(written)) };
    let (first, last): (u32, u32) = range.ok_or_else(|| fault("needs plain register numbers"))?;
    let count = last.checked_sub(first).filter(|_| last < NAMEABLE).map(|span| span + 1);
    let reg = count
        .and_then(|count| PhysReg::new(file, first, count))
        .ok_or_else(|| fault("is not an AMDGPU register"))?;
    Ok(Some(reg.half(half)))
}

/// The fault in `V1`, `VCC`, or MIR's `$vgpr1`, each of which would pass for a symbol.
#[inline]
fn misspelt(word: &str) -> Option<Fault<'_>> {
    if !matches!(word.as_bytes(), [b'$' | b'V' | b'S' | b'A' | b'E' | b'M', ..] | [_, b'g', b'p', b'r', ..]) {
        return None;
    }
    let meant = word.trim_start_matches('$').to_ascii_lowercase().replace("gpr", "");
    let is_numbered = meant.strip_prefix(['v', 's', 'a']).is_some_and(|number| number.parse::<u32>().is_ok());
    let cause = format!("{} is no register; write {}", quoted(word), quoted(&meant));
    (is_numbered || special(&meant).is_some()).then_some(Fault { at: word, cause })
}

#[inline]
fn special(word: &str) -> Option<PhysReg> {
    match word {
        "vcc" => Some(Special::VCC),
        "exec" => Some(Special::EXEC),
        "vcc_lo" | "vcc_hi" | "exec_lo" | "exec_hi" | "m0" | "scc" => PhysReg::named(word),
        "flat_scratch" | "flat_scratch_lo" | "flat_scratch_hi" => {
            PhysReg::named(&word.replace("scratch", "scr"))
        }
        _ => None,
    }
}
