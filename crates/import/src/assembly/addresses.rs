//! Follows code addresses through SGPRs, to name the target of a call or a long jump.

use lanescope_target::RegFile;
use rustc_hash::FxHashMap;

use super::integer;
use super::listing::split_word;
use super::operands::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Address<'a> {
    Symbol(&'a str),
    /// Where the symbol's address is stored.
    TableEntry(&'a str),
    /// In a disassembly.
    Absolute(u64),
    /// The program counter, moved by an amount that is not followed.
    Computed,
}

/// Where the branch at `address` goes, given its offset in words from the next instruction.
pub(super) fn relative_target<'a>(address: u64, words: i64) -> Address<'a> {
    Address::Absolute(address.wrapping_add_signed(4 + 4 * i64::from(words as i16)))
}

/// The last operand of an addition to an address, if it is a literal.
pub(super) fn byte_offset(code: &str) -> Option<i64> {
    let written = code.rsplit([' ', ',']).next()?;
    let literal =
        written.strip_suffix(')').and_then(|call| call.split_once('(')).map_or(written, |(_, value)| value);
    let offset = integer(literal)?;
    // The low half of a 64-bit addition takes a negative offset as an unsigned one.
    Some(if split_word(code).0.ends_with("64") { offset } else { (offset as i32).into() })
}

/// What the low SGPR of each pair holds, as the code is read from top to bottom.
#[derive(Default)]
pub(super) struct Addresses<'a>(FxHashMap<u32, Address<'a>>);

impl<'a> Addresses<'a> {
    pub fn held_by(&self, token: Option<&Token<'a>>) -> Option<Address<'a>> {
        self.0.get(&token?.reg.filter(|reg| reg.file() == RegFile::Sgpr)?.index()).copied()
    }

    /// Records an instruction whose result is `tokens[0]`. `next` is the address after it, and
    /// `relocation` the symbol that a disassembler lists under it.
    pub fn step(&mut self, code: &str, tokens: &[Token<'a>], next: Option<u64>, relocation: Option<&'a str>) {
        let Some(result) =
            tokens.first().and_then(|token| token.reg).filter(|reg| reg.file() == RegFile::Sgpr)
        else {
            return;
        };
        let name = split_word(code).0;
        let source = self.held_by(tokens.get(1));
        let written = tokens.last().filter(|token| token.reg.is_none()).map_or("", |token| token.text);
        let held = match (written.split_once('@'), source) {
            _ if relocation.is_some() => relocation.map(Address::Symbol),
            (Some((symbol, kind)), _) if kind.starts_with("got") => Some(Address::TableEntry(symbol)),
            (Some((symbol, _)), _) => Some(Address::Symbol(symbol)),
            _ if written.starts_with(".L") => Some(Address::Symbol(written)),
            _ if name == "s_getpc_b64" || name == "s_get_pc_i64" => next.map(Address::Absolute),
            (_, Some(Address::TableEntry(symbol))) if name.starts_with("s_load") => {
                Some(Address::Symbol(symbol))
            }
            (_, Some(Address::Absolute(base))) if name.starts_with("s_add_") => match byte_offset(code) {
                // An object that is not linked has zero here.
                Some(0) => None,
                Some(offset) => Some(Address::Absolute(base.wrapping_add_signed(offset))),
                None => Some(Address::Computed),
            },
            (_, Some(Address::Absolute(_) | Address::Computed))
                if name.starts_with("s_add_") || name.starts_with("s_sub_") =>
            {
                Some(Address::Computed)
            }
            _ => source.filter(|_| name.starts_with("s_mov_")),
        };
        if !self.0.is_empty() {
            (result.index()..result.end()).for_each(|index| _ = self.0.remove(&index));
        }
        self.0.extend(held.map(|held| (result.index(), held)));
    }
}
