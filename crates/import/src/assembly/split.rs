//! Divides a listing into functions, with or without the directives that declare them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{Item, Listing, split_word};
use crate::lines::Line;

/// The items of one function, from its label to its last instruction.
pub(super) struct Piece<'a, 'l> {
    pub name: Option<&'a str>,
    pub address: Option<u64>,
    pub first_line: u32,
    /// Whether `.type` opens it, and whether `.size` closes it.
    pub is_declared: bool,
    pub is_sized: bool,
    pub items: &'l [(Line<'a>, Item<'a>)],
}

/// The functions of a disassembly, by address.
pub(super) struct Symbols<'a>(FxHashMap<u64, &'a str>);

impl<'a> Symbols<'a> {
    pub fn new(pieces: &[Piece<'a, '_>]) -> Self {
        Self(pieces.iter().filter_map(|piece| piece.address.zip(piece.name)).collect())
    }

    pub fn at(&self, address: u64) -> Option<&'a str> {
        self.0.get(&address).copied()
    }
}

pub(super) fn functions<'a, 'l>(listing: &'l Listing<'a>) -> Vec<Piece<'a, 'l>> {
    let branch_targets: FxHashSet<&str> = listing
        .items
        .iter()
        .filter_map(|(_, item)| mnemonic_of(item))
        .filter(|(name, _)| name.starts_with("s_cbranch") || *name == "s_branch")
        .map(|(_, target)| target)
        .collect();
    let mut starts = vec![0];
    // Whether control can run on from the code so far, as it can from a function's own label.
    let mut is_open = false;
    for (position, (_, item)) in listing.items.iter().enumerate() {
        match *item {
            Item::Label { name, address } => {
                let could_be_function = !is_local(name) && !branch_targets.contains(name);
                let guessed = could_be_function && (address.is_some() || !is_open);
                if listing.declared.contains(name) || guessed {
                    starts.push(position);
                    is_open = listing.declared.contains(name);
                }
            }
            Item::Instruction { code, .. } if !is_padding(item) => {
                is_open = !["s_endpgm", "s_setpc_b64", "s_set_pc_i64"].contains(&split_word(code).0);
            }
            Item::End => {
                starts.push(position);
                is_open = false;
            }
            _ => {}
        }
    }
    starts.push(listing.items.len());
    let pieces = starts.windows(2).filter_map(|bounds| {
        let is_sized = listing.items.get(bounds[1]).is_some_and(|(line, _)| line.text.starts_with(".size"));
        Some(Piece { is_sized, ..piece(&listing.items[bounds[0]..bounds[1]], listing)? })
    });
    pieces.collect()
}

fn piece<'a, 'l>(items: &'l [(Line<'a>, Item<'a>)], listing: &Listing<'a>) -> Option<Piece<'a, 'l>> {
    let is_code =
        |(_, item): &(Line<'a>, Item<'a>)| matches!(item, Item::Instruction { .. }) && !is_padding(item);
    let last = items.iter().rposition(is_code)?;
    // A branch may go to a label after the last instruction.
    let end = last
        + 1
        + items[last + 1..].iter().take_while(|(_, item)| matches!(item, Item::Label { .. })).count();
    if let (line, Item::Label { name, address }) = items[0]
        && (listing.declared.contains(name) || !is_local(name))
    {
        return Some(Piece {
            name: Some(name),
            address,
            first_line: line.number,
            is_declared: listing.declared.contains(name),
            is_sized: false,
            items: &items[..end],
        });
    }
    let start = items.iter().position(|(_, item)| !matches!(item, Item::End | Item::Doubt(_)))?;
    Some(Piece {
        name: None,
        address: None,
        first_line: items[start].0.number,
        is_declared: false,
        is_sized: false,
        items: &items[start..end],
    })
}

fn mnemonic_of<'a>(item: &Item<'a>) -> Option<(&'a str, &'a str)> {
    match item {
        Item::Instruction { code, .. } => Some(split_word(code)),
        _ => None,
    }
}

/// What fills the space between functions in an object file.
fn is_padding(item: &Item<'_>) -> bool {
    matches!(mnemonic_of(item), Some(("s_nop", "0") | ("s_code_end", _)))
}

/// `.LBB0_1`, the older `BB0_1`, or a disassembler's `L3`.
fn is_local(name: &str) -> bool {
    let numbered = name.strip_prefix("BB").or(name.strip_prefix('L')).unwrap_or(name);
    name.starts_with(".L") || numbered.starts_with(|first: char| first.is_ascii_digit())
}
