use std::fmt;

use lanescope_terms::Resource;

use crate::LaneMask;
use crate::table::find_row;

/// The kind of register that a value needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bank {
    Sgpr,
    Vgpr,
    Agpr,
    /// An `av_*` class: the allocator may choose either vector bank.
    Av,
}

impl Bank {
    /// The figure that its registers count towards.
    pub fn resource(self) -> Resource {
        if self == Self::Sgpr { Resource::Scalar } else { Resource::Vector }
    }
}

/// A register class of LLVM 22, such as `vreg_128_align2`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RegClass {
    /// Where the name is in the table. It keeps the class small, for there is one per register.
    name_start: u32,
    name_length: u16,
    bits: u16,
    bank: Bank,
    lane_count: u8,
    aligned: bool,
}

static TABLE: &str = include_str!("../data/classes.tsv");

impl RegClass {
    /// The class of exactly this name.
    pub fn named(name: &str) -> Option<Self> {
        let (name, row) = find_row(TABLE, name)?;
        let mut fields = row.split('\t');
        Some(Self {
            name_start: (name.as_ptr() as usize - TABLE.as_ptr() as usize) as u32,
            name_length: name.len() as u16,
            bank: match fields.next()? {
                "s" => Bank::Sgpr,
                "a" => Bank::Agpr,
                "va" => Bank::Av,
                _ => Bank::Vgpr,
            },
            bits: fields.next()?.parse().ok()?,
            lane_count: u64::from_str_radix(fields.next()?, 16).ok()?.count_ones() as u8,
            aligned: fields.next()? == "2",
        })
    }

    /// The class of this name or, for a name from another LLVM version, the plain class of its
    /// bank and size.
    pub fn recognise(name: &str) -> Option<Self> {
        Self::named(name).or_else(|| {
            let mut words = name.split('_').skip_while(|word| matches!(*word, "ccr" | "gfx"));
            let bank = match words.next()? {
                "sgpr" | "sreg" | "ttmp" => Bank::Sgpr,
                "vgpr" | "vreg" => Bank::Vgpr,
                "agpr" | "areg" => Bank::Agpr,
                "av" => Bank::Av,
                _ => return None,
            };
            let size = words.next()?;
            let bits = size.trim_start_matches("lo").trim_start_matches("hi").parse().ok()?;
            Self::holding(bank, bits, name.contains("_align2"))
        })
    }

    /// The smallest plain class of `bank` that holds `bits`.
    pub fn holding(bank: Bank, bits: u32, aligned: bool) -> Option<Self> {
        let (single, tuple) = match bank {
            Bank::Sgpr => ("sreg_32", "sreg"),
            Bank::Vgpr => ("vgpr_32", "vreg"),
            Bank::Agpr => ("agpr_32", "areg"),
            Bank::Av => ("av_32", "av"),
        };
        let bits = match bits.div_ceil(32) {
            0 | 1 => return Self::named(single),
            dwords @ 2..=12 => dwords * 32,
            13..=16 => 512,
            17..=32 => 1024,
            _ => return None,
        };
        let suffix = if aligned && bank != Bank::Sgpr { "_align2" } else { "" };
        Self::named(&format!("{tuple}_{bits}{suffix}"))
    }

    #[inline]
    pub fn name(self) -> &'static str {
        &TABLE[self.name_start as usize..][..usize::from(self.name_length)]
    }

    pub fn bank(self) -> Bank {
        self.bank
    }

    pub fn bits(self) -> u32 {
        self.bits.into()
    }

    pub fn lanes(self) -> LaneMask {
        LaneMask(u64::MAX >> (64 - self.lane_count))
    }

    /// Whether a tuple must start at an even register.
    pub fn is_aligned(self) -> bool {
        self.aligned
    }
}

impl fmt::Debug for RegClass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_class_keeps_its_name_and_lanes() {
        for row in TABLE.lines() {
            let fields: Vec<&str> = row.split('\t').collect();
            let class = RegClass::named(fields[0]).unwrap();
            assert_eq!((class.name(), format!("{:x}", class.lanes().0).as_str()), (fields[0], fields[3]));
        }
    }
}
