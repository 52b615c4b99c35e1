use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub};

/// The 16-bit halves of a register tuple: two bits per 32-bit register, `hi16` below `lo16`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaneMask(pub u64);

impl LaneMask {
    pub const NONE: Self = Self(0);
    pub const HI16: Self = Self(0b01);
    pub const LO16: Self = Self(0b10);
    pub const DWORD: Self = Self(0b11);
    pub const ALL: Self = Self(u64::MAX);

    /// The lanes of `count` whole registers from `first`, both at most 32.
    pub fn dword_range(first: u32, count: u32) -> Self {
        Self((((1u128 << (2 * count)) - 1) << (2 * first)) as u64)
    }

    /// Both halves of register `dword`.
    #[inline]
    pub fn of_dword(dword: u32) -> Self {
        Self::DWORD.shifted_up(dword)
    }

    /// The same lanes, `dwords` registers further up a tuple.
    #[inline]
    pub fn shifted_up(self, dwords: u32) -> Self {
        Self(self.0 << (2 * dwords))
    }

    /// The position of each register that has either half set, in rising order.
    #[inline]
    pub fn each_dword(self) -> impl Iterator<Item = u32> + Clone {
        let mut rest = self;
        std::iter::from_fn(move || {
            let dword = (!rest.is_empty()).then(|| rest.0.trailing_zeros() / 2)?;
            rest = rest - Self::of_dword(dword);
            Some(dword)
        })
    }

    /// Registers occupied: either half holds a whole one.
    #[inline]
    pub fn dwords(self) -> u32 {
        // Most masks are of one register, and baseline x86-64 has no instruction to count bits.
        if self.0 <= Self::DWORD.0 {
            return u32::from(self.0 != 0);
        }
        ((self.0 | self.0 >> 1) & 0x5555_5555_5555_5555).count_ones()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

impl BitOr for LaneMask {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for LaneMask {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for LaneMask {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOrAssign for LaneMask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAndAssign for LaneMask {
    #[inline]
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl fmt::Debug for LaneMask {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "0x{:X}", self.0)
    }
}
