use std::fmt;
use std::ops::Range;

use crate::{Bank, LaneMask};

/// A file of physical registers. Units are numbered in this order, so that a function without
/// AGPRs can end its tables where they begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegFile {
    Special,
    Ttmp,
    Sgpr,
    Vgpr,
    Agpr,
}

impl RegFile {
    const ALL: [Self; 5] = [Self::Special, Self::Ttmp, Self::Sgpr, Self::Vgpr, Self::Agpr];

    const STARTS: [u16; 5] = [
        0,
        Self::Ttmp.units().start,
        Self::Sgpr.units().start,
        Self::Vgpr.units().start,
        Self::Agpr.units().start,
    ];

    /// The files that a function is charged for.
    pub const COUNTED: [Self; 3] = [Self::Sgpr, Self::Vgpr, Self::Agpr];

    /// The file's 32-bit registers, in the numbering shared by all files.
    pub const fn units(self) -> Range<u16> {
        match self {
            Self::Special => 0..Special::NAMES.len() as u16,
            Self::Ttmp => Self::Special.followed_by(16),
            Self::Sgpr => Self::Ttmp.followed_by(106),
            Self::Vgpr => Self::Sgpr.followed_by(1024),
            Self::Agpr => Self::Vgpr.followed_by(256),
        }
    }

    const fn followed_by(self, count: u16) -> Range<u16> {
        self.units().end..self.units().end + count
    }

    /// The bank whose pressure the file counts towards. Special and trap registers are in none.
    pub fn bank(self) -> Option<Bank> {
        match self {
            Self::Sgpr => Some(Bank::Sgpr),
            Self::Vgpr => Some(Bank::Vgpr),
            Self::Agpr => Some(Bank::Agpr),
            Self::Special | Self::Ttmp => None,
        }
    }

    /// How assembly and people write one of its registers: `v12`.
    pub fn short_name(self, index: u32) -> String {
        format!("{}{index}", self.letter())
    }

    fn letter(self) -> &'static str {
        ["", "ttmp", "s", "v", "a"][self as usize]
    }

    fn prefix(self) -> &'static str {
        ["", "ttmp", "sgpr", "vgpr", "agpr"][self as usize]
    }
}

/// The special registers that analyses ask about by name.
pub struct Special;

impl Special {
    /// A pair's `_lo` is followed by its `_hi`.
    const NAMES: [&str; 23] = [
        "vcc_lo",
        "vcc_hi",
        "exec_lo",
        "exec_hi",
        "flat_scr_lo",
        "flat_scr_hi",
        "m0",
        "scc",
        "mode",
        "xnack_mask_lo",
        "xnack_mask_hi",
        "tba_lo",
        "tba_hi",
        "tma_lo",
        "tma_hi",
        "sp_reg",
        "fp_reg",
        "private_rsrc_reg",
        "pc_reg",
        "lds_direct",
        "asynccnt",
        "tensorcnt",
        "sgpr_null",
    ];
    pub const VCC: PhysReg = PhysReg::whole(0, 2);
    pub const EXEC: PhysReg = PhysReg::whole(2, 2);
    pub const FLAT_SCRATCH: PhysReg = PhysReg::whole(4, 2);
    pub const M0: PhysReg = PhysReg::whole(6, 1);
    pub const SCC: PhysReg = PhysReg::whole(7, 1);
    pub const MODE: PhysReg = PhysReg::whole(8, 1);
    /// Stands for every register that holds no state: the null register and the `src_*` constants.
    pub const CONSTANT: PhysReg = PhysReg::whole(22, 1);

    fn named(name: &str) -> Option<PhysReg> {
        let pair = |single: &&str| single.strip_suffix("_lo") == Some(name);
        if let Some(first) = Self::NAMES.iter().position(pair) {
            return Some(PhysReg::whole(first as u16, 2));
        }
        if let Some(unit) = Self::NAMES.iter().position(|single| *single == name) {
            return Some(PhysReg::whole(unit as u16, 1));
        }
        if name.starts_with("src_") || name.starts_with("sgpr_null") {
            return Some(Self::CONSTANT);
        }
        Self::named(name.strip_suffix("_ci").or_else(|| name.strip_suffix("_vi"))?)
    }
}

/// A physical register, a tuple of consecutive ones, or a 16-bit half of one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg {
    first_unit: u16,
    count: u8,
    halves: u8,
}

impl PhysReg {
    pub const UNITS: u16 = RegFile::Agpr.units().end;
    /// `s32`, in a function that is called.
    pub const STACK_POINTER: Self = Self::whole(RegFile::Sgpr.units().start + 32, 1);

    const fn whole(first_unit: u16, count: u8) -> Self {
        Self { first_unit, count, halves: LaneMask::DWORD.0 as u8 }
    }

    /// The single 32-bit register with this unit number.
    pub const fn unit(unit: u16) -> Self {
        Self::whole(unit, 1)
    }

    /// `count` registers from `index`, if the file has them.
    pub fn new(file: RegFile, index: u32, count: u32) -> Option<Self> {
        let fits = (1..=32).contains(&count) && index.checked_add(count)? <= file.units().len() as u32;
        fits.then(|| Self::whole(file.units().start + index as u16, count as u8))
    }

    /// The same register narrowed to `LaneMask::LO16` or `LaneMask::HI16`.
    pub fn half(self, half: LaneMask) -> Self {
        Self { halves: half.0 as u8, ..self }
    }

    /// The registers and halves of a tuple that `lanes` selects.
    pub fn parts(self, lanes: LaneMask) -> impl Iterator<Item = Self> {
        let halves = (0..).map(move |offset| LaneMask(lanes.0 >> (2 * offset)) & self.unit_lanes());
        self.units()
            .zip(halves)
            .filter(|(_, half)| !half.is_empty())
            .map(|(unit, half)| Self::unit(unit).half(half))
    }

    /// Reads a MIR name without its `$`: `vgpr0_vgpr1`, `vgpr3_hi16`, `vcc`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "exec" => return Some(Special::EXEC),
            "mode" => return Some(Special::MODE),
            "scc" => return Some(Special::SCC),
            _ => {}
        }
        let half =
            |whole, half| Self::named_whole(whole).filter(|reg| reg.count == 1).map(|reg| reg.half(half));
        if let Some(whole) = name.strip_suffix("_lo16") {
            half(whole, LaneMask::LO16)
        } else if let Some(whole) = name.strip_suffix("_hi16") {
            half(whole, LaneMask::HI16)
        } else {
            Self::named_whole(name)
        }
    }

    fn named_whole(name: &str) -> Option<Self> {
        Self::numbered(name.as_bytes()).or_else(|| Special::named(name))
    }

    /// Most operands of allocated code come through here, so it reads each byte once.
    fn numbered(name: &[u8]) -> Option<Self> {
        let prefix: &[u8; 4] = name.first_chunk()?;
        let file = *RegFile::ALL[1..].iter().find(|file| file.prefix().as_bytes() == prefix)?;
        let (first, mut rest) = leading_index(&name[prefix.len()..])?;
        let mut count = 1;
        while !rest.is_empty() {
            let (index, after) = leading_index(rest.strip_prefix(b"_")?.strip_prefix(prefix)?)?;
            (count, rest) = ((index == first + count).then_some(count + 1)?, after);
        }
        Self::new(file, first, count)
    }

    #[inline]
    pub fn file(self) -> RegFile {
        RegFile::ALL[RegFile::STARTS[1..].iter().filter(|start| **start <= self.first_unit).count()]
    }

    /// The first register's number within its file.
    #[inline]
    pub fn index(self) -> u32 {
        u32::from(self.first_unit - RegFile::STARTS[self.file() as usize])
    }

    /// One more than the last register's number within its file.
    pub fn end(self) -> u32 {
        self.index() + self.count()
    }

    pub fn count(self) -> u32 {
        u32::from(self.count)
    }

    pub fn units(self) -> Range<u16> {
        self.first_unit..self.first_unit + u16::from(self.count)
    }

    /// As assembly writes a numbered register: `v3` or `v[4:7]`.
    pub fn short_name(self) -> String {
        match self.count {
            1 => self.file().short_name(self.index()),
            _ => format!("{}[{}:{}]", self.file().letter(), self.index(), self.end() - 1),
        }
    }

    /// The halves touched in each of its units.
    pub fn unit_lanes(self) -> LaneMask {
        LaneMask(u64::from(self.halves))
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.units().start < other.units().end
            && other.units().start < self.units().end
            && self.halves & other.halves != 0
    }
}

/// No file has more than four digits' worth of registers.
#[inline]
fn leading_index(mut text: &[u8]) -> Option<(u32, &[u8])> {
    let (mut index, length) = (0, text.len());
    while let [digit @ b'0'..=b'9', rest @ ..] = text
        && index < 1000
    {
        (index, text) = (10 * index + u32::from(digit - b'0'), rest);
    }
    (text.len() < length).then_some((index, text))
}

impl fmt::Display for PhysReg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("$")?;
        if self.file() == RegFile::Special {
            let name = Special::NAMES[usize::from(self.first_unit)];
            out.write_str(if self.count == 2 { name.trim_end_matches("_lo") } else { name })?;
        } else {
            for offset in 0..self.count() {
                let separator = if offset == 0 { "" } else { "_" };
                write!(out, "{separator}{}{}", self.file().prefix(), self.index() + offset)?;
            }
        }
        match self.unit_lanes() {
            LaneMask::LO16 => out.write_str("_lo16"),
            LaneMask::HI16 => out.write_str("_hi16"),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for PhysReg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
