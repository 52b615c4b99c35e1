//! Divides a listing into functions, with or without the directives that declare them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::{Address, relative_target};
use super::listing::{Item, Listing, split_word};
use super::{columns, integer};
use crate::lines::Line;

/// Kernels and shaders start at a multiple of this.
const KERNEL_ALIGNMENT: u64 = 256;

/// Compilers start a callable function by waiting for everything.
const PROLOGUES: [&str; 2] = ["s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)", "s_wait_loadcnt_dscnt 0x0"];

type Items<'a> = [(Line<'a>, Item<'a>)];

/// The items of one function, from its label to its last instruction.
pub(super) struct Piece<'a, 'l> {
    pub name: Option<&'a str>,
    pub address: Option<u64>,
    pub first_line: u32,
    /// Whether it is known to be meant whole, as `.type` says, and whether `.size` or the like closes it.
    pub is_declared: bool,
    pub is_sized: bool,
    pub items: &'l Items<'a>,
}

/// The functions of a disassembly, by object file and address.
pub(super) struct Symbols<'a, 'l> {
    names: FxHashMap<(usize, u64), &'a str>,
    object_lines: &'l [u32],
}

impl<'a, 'l> Symbols<'a, 'l> {
    pub fn new(pieces: &[Piece<'a, '_>], listing: &'l Listing<'a>) -> Self {
        let mut symbols = Self { names: FxHashMap::default(), object_lines: &listing.object_lines };
        for piece in pieces {
            if let Some((address, name)) = piece.address.zip(piece.name) {
                symbols.names.insert((symbols.object_at(piece.first_line), address), name);
            }
        }
        symbols
    }

    fn object_at(&self, line: u32) -> usize {
        self.object_lines.partition_point(|start| *start < line)
    }

    /// The function at an address that the instruction on `line` refers to.
    pub fn at(&self, address: u64, line: u32) -> Option<&'a str> {
        self.names.get(&(self.object_at(line), address)).copied()
    }
}

pub(super) fn functions<'a, 'l>(listing: &'l Listing<'a>) -> Vec<Piece<'a, 'l>> {
    let is_boundary = |item: &Item<'a>| match item {
        Item::Label { name, .. } => listing.declared.contains(name),
        Item::Start(_) | Item::End | Item::Close => true,
        _ => false,
    };
    let mut starts = Vec::new();
    let mut offset = 0;
    for run in listing.items.chunk_by(|_, (_, next)| !is_boundary(next)) {
        starts.push(offset);
        starts.extend(undeclared_starts(run, listing).into_iter().map(|start| offset + start));
        offset += run.len();
    }
    starts.push(offset);
    let pieces = starts.windows(2).filter_map(|bounds| {
        let (items, next) = (&listing.items[bounds[0]..bounds[1]], listing.items.get(bounds[1]));
        let mut piece = piece(items, listing)?;
        piece.is_sized = matches!(next, Some((_, Item::Close)));
        // A disassembler lists whole functions, and only padding or the next one shows that this is all.
        let is_followed = matches!(next, Some((_, Item::Label { .. })))
            || items.get(piece.items.len()).is_some_and(|(_, item)| is_padding(item));
        piece.is_declared |= piece.address.is_some() && !is_followed;
        Some(piece)
    });
    pieces.collect()
}

/// The labels after the first item that start a function, though nothing says so.
fn undeclared_starts(items: &Items<'_>, listing: &Listing<'_>) -> Vec<usize> {
    let is_candidate = |item: &Item<'_>| matches!(item, Item::Label { name, .. } if !is_local(name));
    if matches!(items[0].1, Item::Start(_)) || !items[1..].iter().any(|(_, item)| is_candidate(item)) {
        return Vec::new();
    }
    let is_spanned = spanned_by_branches(items);
    let mut starts = Vec::new();
    let is_declared = matches!(items[0].1, Item::Label { name, .. } if listing.declared.contains(name));
    let mut code = CodeSoFar { is_open: is_declared, ..CodeSoFar::default() };
    for (position, (_, item)) in items.iter().enumerate() {
        match *item {
            Item::Label { .. } if is_spanned[position] => code.is_open = true,
            Item::Label { name, address } if position > 0 && is_candidate(item) => {
                let next = items[position + 1..].iter().take(2).find_map(|(_, item)| match item {
                    Item::Instruction { code, .. } => Some(*code),
                    _ => None,
                });
                if !code.is_open || code.ends_unmarked_at(name, address, next) {
                    starts.push(position);
                    code = CodeSoFar::default();
                }
            }
            Item::Instruction { .. } if is_padding(item) => code.is_padded = true,
            Item::Instruction { code: instruction, .. } => code.extend(instruction),
            Item::Words { ends_program } => code.is_open &= !ends_program,
            _ => {}
        }
    }
    starts
}

/// The instructions since a function started.
#[derive(Default)]
struct CodeSoFar<'a> {
    first: Option<&'a str>,
    last_mnemonic: &'a str,
    /// Whether control can run on from them, and whether padding follows them.
    is_open: bool,
    is_padded: bool,
}

impl<'a> CodeSoFar<'a> {
    fn extend(&mut self, instruction: &'a str) {
        self.first.get_or_insert(instruction);
        self.last_mnemonic = split_word(instruction).0;
        (self.is_open, self.is_padded) = (!is_barrier(self.last_mnemonic), false);
    }

    /// Whether a label that the code seems to fall into starts a function all the same. A compiler puts no
    /// barrier where control never arrives, as after a trap, nor before a shader's epilogue.
    fn ends_unmarked_at(&self, name: &str, address: Option<u64>, next: Option<&str>) -> bool {
        let is_cpp_name = name.starts_with("_Z") || name.ends_with(')');
        let is_aligned = address.is_some_and(|address| address % KERNEL_ALIGNMENT == 0);
        let may_not_return =
            ["s_trap", "s_sethalt", "s_swappc_b64", "s_swap_pc_i64"].contains(&self.last_mnemonic);
        let is_prologue =
            |instruction: Option<&str>| instruction.is_some_and(|code| PROLOGUES.contains(&code));
        is_cpp_name
            || (is_aligned && (self.is_padded || may_not_return))
            || (is_prologue(next) && (is_prologue(self.first) || may_not_return))
    }
}

fn is_barrier(mnemonic: &str) -> bool {
    mnemonic.starts_with("s_endpgm")
        || ["s_branch", "s_setpc_b64", "s_set_pc_i64", "s_add_pc_i64"].contains(&mnemonic)
}

/// Which items lie between a branch and its target, or are that target.
fn spanned_by_branches(items: &Items<'_>) -> Vec<bool> {
    // `None` for a label that occurs twice, as in two functions that each have a `loop`.
    let mut places: FxHashMap<Address<'_>, Option<usize>> = FxHashMap::default();
    let mut branches = Vec::new();
    for (position, &(line, item)) in items.iter().enumerate() {
        match item {
            Item::Label { name, address } => {
                places
                    .entry(Address::Symbol(name))
                    .and_modify(|place| *place = None)
                    .or_insert(Some(position));
                places.extend(address.map(|address| (Address::Absolute(address), Some(position))));
            }
            Item::Instruction { code, comment } => {
                let address = columns::address(line.text, comment).map(|(address, _)| address);
                address.map(|address| places.entry(Address::Absolute(address)).or_insert(Some(position)));
                let (name, operand) = split_word(code);
                if name.starts_with("s_cbranch") || name == "s_branch" {
                    let by_offset = |words| address.map(|address| relative_target(address, words));
                    let target = integer(operand).map_or(Some(Address::Symbol(operand)), by_offset);
                    branches.extend(target.map(|target| (position, target)));
                }
            }
            _ => {}
        }
    }
    // How far the spans that start at each item reach.
    let mut ends = vec![0; items.len()];
    for (position, target) in &branches {
        if let Some(&Some(target)) = places.get(target) {
            let (first, last) = (target.min(*position), target.max(*position));
            ends[first] = ends[first].max(last + 1);
        }
    }
    let targets: FxHashSet<_> = branches.into_iter().map(|(_, target)| target).collect();
    let mut reach = 0;
    let is_spanned = |(position, (_, item)): (usize, &(Line<'_>, Item<'_>))| {
        reach = reach.max(ends[position]);
        position < reach
            || matches!(item, Item::Label { name, .. } if targets.contains(&Address::Symbol(name)))
    };
    items.iter().enumerate().map(is_spanned).collect()
}

fn piece<'a, 'l>(items: &'l Items<'a>, listing: &Listing<'a>) -> Option<Piece<'a, 'l>> {
    let (name, address, is_declared) = match items[0].1 {
        Item::Start(name) => (name, None, true),
        Item::Label { name, address } if listing.declared.contains(name) => (Some(name), address, true),
        Item::Label { name, address } if !is_local(name) => (Some(name), address, false),
        _ => (None, None, false),
    };
    let last = last_code(items, is_declared || address.is_some())?;
    // A branch may go to a label after the last instruction.
    let labels = items[last + 1..].iter().take_while(|(_, item)| matches!(item, Item::Label { .. })).count();
    let start =
        items.iter().position(|(_, item)| !matches!(item, Item::End | Item::Close | Item::Doubt(_)))?;
    let items = &items[start..=last + labels];
    Some(Piece { name, address, first_line: items[0].0.number, is_declared, is_sized: false, items })
}

/// The position of the last item that may be run. Words are data where no control reaches them, and
/// where nothing shows that they are a function's.
fn last_code(items: &Items<'_>, is_function: bool) -> Option<usize> {
    let mut last = None;
    let mut is_reached = is_function;
    for (position, (_, item)) in items.iter().enumerate() {
        match *item {
            Item::Instruction { code, .. } if !is_padding(item) => {
                (last, is_reached) = (Some(position), !is_barrier(split_word(code).0));
            }
            Item::Words { ends_program } if is_reached || ends_program => {
                (last, is_reached) = (Some(position), !ends_program);
            }
            Item::Expansion if is_reached => last = Some(position),
            Item::Label { .. } => is_reached |= last.is_some(),
            _ => {}
        }
    }
    last
}

/// What fills the space between functions in an object file.
fn is_padding(item: &Item<'_>) -> bool {
    matches!(item, Item::Instruction { code, comment }
        if matches!(split_word(code), ("s_nop", "0") | ("s_code_end", _)) || comment.ends_with(": 00000000"))
}

/// `.LBB0_1`, the older `BB0_1`, or a disassembler's `L3`, `_L3`, `label_002C` or `label_basic_block_1`.
fn is_local(name: &str) -> bool {
    let numbered =
        ["BB", "L", "_L", "label_basic_block_", "label_"].iter().find_map(|start| name.strip_prefix(start));
    name.starts_with('.') || numbered.unwrap_or(name).starts_with(|first: char| first.is_ascii_digit())
}
