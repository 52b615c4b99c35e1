use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use lanescope_target::{LaneMask, PhysReg, RegFile};

/// Each file that assembly can name, with its first slot. A slot is two bits.
const FILES: [(RegFile, u32); 3] = [(RegFile::Sgpr, 0), (RegFile::Vgpr, 128), (RegFile::Agpr, 384)];
const WORDS: usize = 20;
const SCALAR_WORDS: usize = 4;

/// A set of 16-bit register halves.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct RegisterSet([u64; WORDS]);

/// The word and bits of each register of a tuple. A special register has none.
#[inline]
fn bits(reg: PhysReg) -> impl Iterator<Item = (usize, u64)> {
    let file = reg.file();
    let first = FILES.iter().find(|entry| entry.0 == file).map(|entry| entry.1 + reg.index());
    let slots = first.map_or(0..0, |first| first..first + reg.count());
    slots.map(move |slot| (slot as usize / 32, reg.unit_lanes().0 << (2 * (slot % 32))))
}

impl RegisterSet {
    /// Registers `first..end` of a file.
    pub fn range(file: RegFile, first: u32, end: u32) -> Self {
        let end = end.min(256).min(file.units().len() as u32);
        (first..end)
            .step_by(32)
            .filter_map(|index| PhysReg::new(file, index, (end - index).min(32)))
            .collect()
    }

    #[inline]
    pub fn insert(&mut self, reg: PhysReg) {
        bits(reg).for_each(|(word, bits)| self.0[word] |= bits);
    }

    #[inline]
    pub fn remove(&mut self, reg: PhysReg) {
        bits(reg).for_each(|(word, bits)| self.0[word] &= !bits);
    }

    #[inline]
    pub fn overlaps(&self, reg: PhysReg) -> bool {
        bits(reg).any(|(word, bits)| self.0[word] & bits != 0)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn vectors(mut self) -> Self {
        self.0[..SCALAR_WORDS].fill(0);
        self
    }

    pub fn scalars(self) -> Self {
        self - self.vectors()
    }

    /// Single registers and halves, in order.
    pub fn iter(self) -> impl Iterator<Item = PhysReg> {
        let words = (0..WORDS as u32).filter(move |word| self.0[*word as usize] != 0);
        words.flat_map(|word| 32 * word..32 * word + 32).filter_map(move |slot| {
            let lanes = LaneMask(self.0[slot as usize / 32] >> (2 * (slot % 32))) & LaneMask::DWORD;
            let (file, first) = FILES.iter().rfind(|entry| entry.1 <= slot).filter(|_| !lanes.is_empty())?;
            Some(PhysReg::new(*file, slot - first, 1)?.half(lanes))
        })
    }
}

impl FromIterator<PhysReg> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = PhysReg>>(regs: I) -> Self {
        let mut set = Self::default();
        regs.into_iter().for_each(|reg| set.insert(reg));
        set
    }
}

impl BitOr for RegisterSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        self - (self - other)
    }
}

impl Sub for RegisterSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}
