//! Follows code addresses through SGPRs, to name the target of a call or a long jump.

use lanescope_target::RegFile;
use rustc_hash::FxHashMap;

use super::integer;
use super::operands::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Address<'a> {
    Symbol(&'a str),
    /// Where the symbol's address is stored.
    TableEntry(&'a str),
    /// In a disassembly.
    Absolute(u64),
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
    pub fn step(&mut self, name: &str, tokens: &[Token<'a>], next: Option<u64>, relocation: Option<&'a str>) {
        let Some(result) =
            tokens.first().and_then(|token| token.reg).filter(|reg| reg.file() == RegFile::Sgpr)
        else {
            return;
        };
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
            (_, Some(Address::Absolute(base))) if name.starts_with("s_add_") => {
                // An object that is not linked has zero here.
                let offset = integer(written).filter(|offset| *offset != 0);
                offset.map(|offset| Address::Absolute(base.wrapping_add_signed((offset as i32).into())))
            }
            _ => source.filter(|_| name.starts_with("s_mov_")),
        };
        if !self.0.is_empty() {
            (result.index()..result.end()).for_each(|index| _ = self.0.remove(&index));
        }
        self.0.extend(held.map(|held| (result.index(), held)));
    }
}
