//! What an instruction does to memory, from its opcode, operands and memory operands.

use std::ops::Range;

use lanescope_ir::{Function, Inst, OperandFlags, OperandKind};
use lanescope_target::OpcodeFlags as F;

use super::scopes::{ScopeLists, Scopes};
use crate::schedule::manual_waits::LDS_TRANSFER;

// Kinds of memory that never overlap each other.
const GLOBAL: u8 = 1;
const LDS: u8 = 2;
const PRIVATE: u8 = 4;
const GDS: u8 = 8;
const ANYWHERE: u8 = u8::MAX;

/// An ordinary load or store.
pub(super) struct Access<'a> {
    pub stores: bool,
    places: Vec<Place<'a>>,
    address: Option<Address<'a>>,
}

/// One memory operand.
struct Place<'a> {
    memories: u8,
    stores: bool,
    ordered: bool,
    /// Memory that nothing ever writes, and that is always safe to read.
    constant: bool,
    size: Option<i64>,
    /// The IR value or stack object, and the offset from it.
    origin: Option<(&'a str, i64)>,
    scopes: ScopeLists,
}

/// Where the operands point.
struct Address<'a> {
    /// The encoding and addressing mode, which say what the base means.
    mode: (F, Option<usize>),
    /// Registers, and operands that are text. A base that is rewritten between two accesses orders
    /// them by itself, so equal names are enough.
    base: Vec<(OperandKind, &'a str)>,
    extents: [Range<i64>; 2],
}

impl<'a> Access<'a> {
    /// `None` for one that is volatile or atomic, or has no memory operand.
    pub fn of(function: &'a Function, inst: Inst) -> Option<Self> {
        let is = |flags| function.is(inst, flags);
        let written =
            function.text(function.insts[inst].trailer).split_once(":: ").map_or("", |split| split.1);
        let mut places: Vec<Place> = parts(written, b',').map(Place::parse).collect();
        if places.is_empty() || places.iter().any(|place| place.ordered) {
            return None;
        }
        // The flags of an opcode from another LLVM are only a guess from its name.
        let stores = is(F::STORES) || places.iter().any(|place| place.stores);
        // The memory operands of a transfer show one thread's part, but it moves that of all. Its
        // wait also counts the global accesses after it, so it keeps its place among those too.
        if is(LDS_TRANSFER) || (is(F::LOADS) && stores) {
            return Some(Self { stores: true, places: vec![Place::anywhere()], address: None });
        }
        if is(F::LDS) {
            places.iter_mut().for_each(|place| place.narrow(LDS | GDS));
        } else if is(F::GLOBAL | F::SCRATCH | F::BUFFER | F::TYPED_BUFFER | F::SCALAR_MEMORY) {
            places.iter_mut().for_each(|place| place.narrow(GLOBAL | PRIVATE));
        }
        // Neither the offsets nor the size say what a transposing load reads for other threads.
        if is(F::CONVERGENT) || function.opcode(inst).name.contains("ADDTID") {
            places.iter_mut().for_each(|place| place.size = None);
        }
        let address = Address::of(function, inst, &places);
        Some(Self { stores, places, address })
    }

    /// Whether it only reads memory that nothing ever writes.
    pub fn is_constant(&self) -> bool {
        !self.stores && self.places.iter().all(|place| place.constant)
    }

    pub fn may_overlap(&self, other: &Self, scopes: &mut Scopes<'_>) -> bool {
        let addresses = self.address.as_ref().zip(other.address.as_ref());
        !addresses.is_some_and(|(own, other)| own.is_apart_from(other))
            && self.places.iter().any(|own| other.places.iter().any(|other| own.may_overlap(other, scopes)))
    }
}

impl<'a> Place<'a> {
    fn anywhere() -> Self {
        Self {
            memories: ANYWHERE,
            stores: false,
            ordered: false,
            constant: false,
            size: None,
            origin: None,
            scopes: ScopeLists::default(),
        }
    }

    /// Reads `(volatile load (s32) from %ir.p + 4, align 4, !noalias !7, addrspace 1)`.
    fn parse(text: &'a str) -> Self {
        let inside = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or_default();
        let mut fields = parts(inside, b',');
        let mut place = Self { ordered: inside.is_empty(), ..Self::anywhere() };
        place.read_head(fields.next().unwrap_or_default());
        for (key, value) in fields.filter_map(|field| field.split_once(' ')) {
            match (key, value.trim_start_matches('!').parse().ok()) {
                ("!alias.scope", list) => place.scopes.within = list,
                ("!noalias", list) => place.scopes.apart_from = list,
                ("addrspace", Some(1 | 4 | 6)) => place.memories = GLOBAL,
                ("addrspace", Some(2)) => place.memories = GDS,
                ("addrspace", Some(3)) => place.memories = LDS,
                ("addrspace", Some(5)) => place.memories = PRIVATE,
                // The IR value of a buffer access is its descriptor, not its address.
                ("addrspace", Some(7..=9)) => (place.memories, place.origin) = (GLOBAL, None),
                _ => {}
            }
        }
        place
    }

    fn read_head(&mut self, head: &'a str) {
        let mut words = parts(head, b' ');
        let (mut dereferenceable, mut invariant) = (false, false);
        for word in words.by_ref().take_while(|word| !matches!(*word, "from" | "into" | "on")) {
            match word {
                "volatile" | "unordered" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst" => {
                    self.ordered = true;
                }
                "store" => self.stores = true,
                "dereferenceable" => dereferenceable = true,
                "invariant" => invariant = true,
                _ => self.size = self.size.or_else(|| bytes_of(word)),
            }
        }
        let value = words.next().unwrap_or_default();
        self.constant = dereferenceable && invariant;
        let offset = match (words.next(), words.next().and_then(|number| number.parse::<i32>().ok())) {
            (None, _) => Some(0),
            (Some("+"), Some(offset)) => Some(i64::from(offset)),
            (Some("-"), Some(offset)) => Some(-i64::from(offset)),
            _ => None,
        };
        let is_named = value.starts_with(['%', '@']) && !value.contains('<');
        self.origin = offset.filter(|_| is_named).map(|offset| (value, offset));
    }

    /// Where the encoding and the address space disagree, either may be right.
    fn narrow(&mut self, memories: u8) {
        self.memories =
            if self.memories & memories == 0 { self.memories | memories } else { self.memories & memories };
    }

    fn may_overlap(&self, other: &Self, scopes: &mut Scopes<'_>) -> bool {
        let origins_apart = || {
            let ((own, own_offset), (theirs, their_offset)) = self.origin.zip(other.origin)?;
            if own != theirs {
                return Some(stack_object(own)? != stack_object(theirs)?);
            }
            Some(own_offset + self.size? <= their_offset || their_offset + other.size? <= own_offset)
        };
        self.memories & other.memories != 0
            && origins_apart() != Some(true)
            && !scopes.are_apart(self.scopes, other.scopes)
    }
}

fn stack_object(value: &str) -> Option<&str> {
    value.strip_prefix("%stack.")?.split('.').next()
}

/// The size of `(s64)` or `(<2 x s16>)`, or the bare byte count of older versions.
fn bytes_of(word: &str) -> Option<i64> {
    let number = |digits: &str| digits.parse::<u16>().ok().map(i64::from).filter(|number| *number > 0);
    let Some(written) = word.strip_prefix('(') else { return number(word) };
    let written = written.trim_matches(['<', '>', ')']);
    let (count, element) = written.split_once(" x ").unwrap_or(("1", written));
    Some((number(count)? * number(element.strip_prefix(['s', 'i', 'f'])?)? + 7) / 8)
}

impl<'a> Address<'a> {
    fn of(function: &'a Function, inst: Inst, places: &[Place<'_>]) -> Option<Self> {
        let opcode = function.opcode(inst);
        let (name, facts) = (&*opcode.name, opcode.facts);
        let encoding = facts.flags & (F::LDS | F::FLAT | F::GLOBAL | F::SCRATCH | F::BUFFER);
        let is_simple = ["_LOAD_", "_STORE_", "DS_READ", "DS_WRITE"].iter().any(|word| name.contains(word))
            && !["FORMAT", "BLOCK"].iter().any(|word| name.contains(word));
        if encoding.is_empty() || !is_simple {
            return None;
        }
        // Results, then address and data registers, then the offset: the first with no class.
        let operands = function.operands(inst);
        let offset_at = facts.operands().position(|operand| !operand.has_class())?;
        let is_data = |index: usize| match encoding {
            _ if !facts.flags.contains(F::STORES) => index < usize::from(facts.results),
            F::LDS => index > 0,
            _ if encoding.intersects(F::BUFFER | F::SCRATCH) => index == 0,
            _ => index == 1,
        };
        let mut base = Vec::new();
        for (_, operand) in
            operands.get(..offset_at)?.iter().enumerate().filter(|(index, _)| !is_data(*index))
        {
            if operand.flags.contains(OperandFlags::UNDEF) {
                return None;
            }
            let text = if operand.kind == OperandKind::Other { function.text(operand.text) } else { "" };
            base.push((operand.kind, text));
        }
        let immediate =
            |index: usize| Some(i64::from(function.text(operands.get(index)?.text).parse::<i32>().ok()?));
        let extents = if name.starts_with("DS_READ2") || name.starts_with("DS_WRITE2") {
            let size = if name.contains("_B64") { 8 } else { 4 };
            let stride = if name.contains("ST64") { 64 * size } else { size };
            [immediate(offset_at)?, immediate(offset_at + 1)?]
                .map(|index| (index & 0xFF) * stride)
                .map(|start| start..start + size)
        } else {
            let [place] = places else { return None };
            // A DS offset has 16 bits and no sign, but may be printed with one.
            let start =
                if encoding == F::LDS { immediate(offset_at)? & 0xFFFF } else { immediate(offset_at)? };
            [start..start + place.size?, start..start + place.size?]
        };
        let mode =
            ["OFFEN", "IDXEN", "BOTHEN", "ADDR64", "SADDR"].iter().position(|mode| name.contains(mode));
        Some(Self { mode: (encoding, mode), base, extents })
    }

    fn is_apart_from(&self, other: &Self) -> bool {
        let apart = |own: &Range<i64>| {
            other.extents.iter().all(|other| own.end <= other.start || other.end <= own.start)
        };
        self.mode == other.mode && self.base == other.base && self.extents.iter().all(apart)
    }
}

/// Splits at a separator that is outside brackets and quotes.
fn parts(mut rest: &str, separator: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (mut depth, mut quote) = (0, None);
        let end = rest.bytes().position(|byte| {
            match (quote, byte) {
                (Some(opening), _) => quote = quote.filter(|_| byte != opening),
                (None, b'"' | b'`') => quote = Some(byte),
                (None, b'(' | b'{') => depth += 1,
                (None, b')' | b'}') => depth -= 1,
                (None, _) => return depth == 0 && byte == separator,
            }
            false
        });
        let (part, after) = end.map_or((rest, ""), |end| (&rest[..end], &rest[end + 1..]));
        (!std::mem::replace(&mut rest, after).is_empty()).then(|| part.trim_ascii())
    })
}
