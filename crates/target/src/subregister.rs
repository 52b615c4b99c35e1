use std::fmt;
use std::num::NonZeroU16;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::LaneMask;

/// A sub-register index such as `sub2_sub3`, numbered as in LLVM 22.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubReg(NonZeroU16);

static ROWS: LazyLock<Vec<(&str, LaneMask)>> = LazyLock::new(|| {
    let parse = |row: &'static str| {
        let (name, lanes) = row.split_once('\t')?;
        Some((name, LaneMask(u64::from_str_radix(lanes, 16).ok()?)))
    };
    let rows = include_str!("../data/subregisters.tsv").lines();
    rows.map(|row| parse(row).expect("the generated sub-register table is well formed")).collect()
});

static BY_NAME: LazyLock<FxHashMap<&str, SubReg>> =
    LazyLock::new(|| SubReg::all().map(|index| (index.name(), index)).collect());

impl SubReg {
    pub fn all() -> impl Iterator<Item = Self> {
        (1..).map_while(Self::numbered)
    }

    /// The index that a bare number means in a `REG_SEQUENCE`.
    pub fn numbered(number: u16) -> Option<Self> {
        NonZeroU16::new(number).filter(|_| usize::from(number) <= ROWS.len()).map(Self)
    }

    /// The index of this name, or of the same lanes where another LLVM version spells it otherwise.
    pub fn named(name: &str) -> Option<Self> {
        BY_NAME.get(name).copied().or_else(|| Self::covering(spelled_lanes(name)?))
    }

    /// The index with exactly these lanes.
    pub fn covering(lanes: LaneMask) -> Option<Self> {
        Self::all().find(|index| index.lanes() == lanes)
    }

    pub fn name(self) -> &'static str {
        ROWS[usize::from(self.0.get()) - 1].0
    }

    #[inline]
    pub fn lanes(self) -> LaneMask {
        ROWS[usize::from(self.0.get()) - 1].1
    }
}

fn spelled_lanes(name: &str) -> Option<LaneMask> {
    let half = |word: &str| match word {
        "lo16" => Some(LaneMask::LO16),
        "hi16" => Some(LaneMask::HI16),
        _ => None,
    };
    let mut lanes = LaneMask::NONE;
    let mut words = name.split('_').peekable();
    while let Some(word) = words.next() {
        if let Some(half) = half(word) {
            lanes |= half;
            continue;
        }
        let dword: u32 = word.strip_prefix("sub")?.parse().ok().filter(|dword| *dword < 32)?;
        let part = words.next_if(|next| half(next).is_some()).and_then(half).unwrap_or(LaneMask::DWORD);
        lanes |= LaneMask(part.0 << (2 * dword));
    }
    Some(lanes)
}

impl fmt::Debug for SubReg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
