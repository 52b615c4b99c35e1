use lanescope_target::LaneMask;

use crate::{Access, Reg};

/// A list of accesses at a quarter of their size. Most registers are 128 bits or fewer, so each
/// of their masks fits a byte; the accesses of the others are kept whole, in a list of their own.
#[derive(Default)]
pub(crate) struct PackedAccesses {
    entries: Vec<Entry>,
    wide: Vec<Access>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The register, or a position in `wide`.
    index: u32,
    read: u8,
    written: u8,
    live_after: u8,
    flags: u8,
}

const EARLY_CLOBBER: u8 = 1;
const RESETS: u8 = 2;
const WIDE: u8 = 4;

impl PackedAccesses {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), wide: Vec::new() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Adds an access that does nothing to `reg` yet.
    #[inline]
    pub fn push(&mut self, reg: Reg) {
        self.entries.push(Entry { index: reg.as_u32(), ..Entry::default() });
    }

    #[inline]
    pub fn get(&self, position: usize) -> Access {
        self.unpack(self.entries[position])
    }

    #[inline]
    pub fn iter(&self, positions: std::ops::Range<usize>) -> impl DoubleEndedIterator<Item = Access> + Clone {
        self.entries[positions].iter().map(|entry| self.unpack(*entry))
    }

    #[inline(always)]
    pub fn update(&mut self, position: usize, change: impl FnOnce(&mut Access)) {
        let entry = self.entries[position];
        if entry.flags & WIDE != 0 {
            return change(&mut self.wide[entry.index as usize]);
        }
        let mut access = self.unpack(entry);
        change(&mut access);
        self.entries[position] = if (access.read | access.written | access.live_after).0 > u8::MAX.into() {
            self.wide.push(access);
            Entry { index: self.wide.len() as u32 - 1, flags: WIDE, ..entry }
        } else {
            Entry {
                index: entry.index,
                read: access.read.0 as u8,
                written: access.written.0 as u8,
                live_after: access.live_after.0 as u8,
                flags: (EARLY_CLOBBER * u8::from(access.early_clobber)) | (RESETS * u8::from(access.resets)),
            }
        };
    }

    #[inline(always)]
    fn unpack(&self, entry: Entry) -> Access {
        if entry.flags & WIDE != 0 {
            return self.wide[entry.index as usize];
        }
        Access {
            reg: Reg::from_u32(entry.index),
            early_clobber: entry.flags & EARLY_CLOBBER != 0,
            resets: entry.flags & RESETS != 0,
            read: LaneMask(entry.read.into()),
            written: LaneMask(entry.written.into()),
            live_after: LaneMask(entry.live_after.into()),
        }
    }
}
