//! Lane masks as plain numbers: two bits for each 32-bit register, `hi16` below `lo16`.

/// Registers occupied: either half holds a whole one.
pub fn dwords(mask: u64) -> u32 {
    ((mask | mask >> 1) & 0x5555_5555_5555_5555).count_ones()
}

/// The position of each register that has either half set, in rising order.
pub fn each_dword(mask: u64) -> impl Iterator<Item = u32> {
    (0..32 - mask.leading_zeros() / 2).filter(move |dword| mask & of_dword(*dword) != 0)
}

/// The two bits of register `dword`, in place.
pub fn of_dword(dword: u32) -> u64 {
    0b11 << (2 * dword)
}

pub const LO16: u64 = 0xAAAA_AAAA_AAAA_AAAA;
pub const HI16: u64 = 0x5555_5555_5555_5555;

pub fn hex(mask: u64) -> String {
    format!("0x{mask:X}")
}

/// A 64-bit mask does not fit a JSON number, so it travels as `"0xFF"`.
pub(crate) mod hexadecimal {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(mask: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&super::hex(*mask))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        u64::from_str_radix(String::deserialize(deserializer)?.trim_start_matches("0x"), 16)
            .map_err(de::Error::custom)
    }
}
