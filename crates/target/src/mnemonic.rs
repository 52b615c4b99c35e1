use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::opcode::{family_flags, flags_in_name};
use crate::{OpcodeFacts, OpcodeFlags, PhysReg};

const TABLE: &str = include_str!("../data/mnemonics.tsv");

/// Each mnemonic's row, without the list of mnemonics.
static ROWS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let rows = TABLE.lines().filter_map(|line| line.rsplit_once('\t'));
    rows.flat_map(|(row, names)| names.split(' ').map(move |name| (name, row))).collect()
});

/// What assembly text does not show about a mnemonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mnemonic {
    /// Its results are the leading operands, as printed.
    pub facts: OpcodeFacts,
    /// Whether some encodings lack the last result.
    pub last_result_is_optional: bool,
    tied: &'static str,
    implicit: &'static str,
}

impl Mnemonic {
    /// The facts of a mnemonic in lower case, with any encoding suffix. One that LLVM 22 lacks is
    /// classified by its family, and is `None` if it is of none.
    pub fn named(name: &str) -> Option<Self> {
        let stem =
            ["_dpp", "_sdwa", "_e32", "_e64"].iter().fold(name, |name, suffix| name.trim_end_matches(suffix));
        let row = match stem {
            // Assemblers take these two without their type.
            "v_accvgpr_read" | "v_accvgpr_write" => ROWS.get("v_accvgpr_read_b32"),
            // This half of a VOPD pair has no instruction of its own.
            "v_dual_dot2acc_f32_bf16" => ROWS.get("v_dot2acc_f32_f16"),
            _ => match stem.strip_prefix("v_dual_") {
                Some(half) => ROWS.get(&*format!("v_{half}")),
                None => ROWS.get(stem),
            },
        };
        let mut found = row.map_or_else(|| Self::of_family(stem), |row| Self::parse(row))?;
        found.facts.flags |= flags_in_name(name);
        // Encodings do not record this flag, so the type in the name stands in for it.
        if found.facts.flags.contains(OpcodeFlags::VALU)
            && ["f16", "f32", "f64"].iter().any(|float| stem.contains(float))
        {
            found.facts.flags |= OpcodeFlags::FP_EXCEPTION;
        }
        Some(found)
    }

    fn parse(row: &'static str) -> Option<Self> {
        let mut fields = row.split('\t');
        let (results, tied, implicit) = (fields.next()?, fields.next()?, fields.next()?);
        let flags =
            fields.next()?.split_terminator(',').map(OpcodeFlags::from_name).collect::<Option<_>>()?;
        let facts = OpcodeFacts::without_operands(flags, true, results.trim_end_matches('?').parse().ok()?);
        Some(Self { facts, last_result_is_optional: results.ends_with('?'), tied, implicit })
    }

    fn of_family(name: &str) -> Option<Self> {
        let flags = match family_flags(&name.to_ascii_uppercase()) {
            flags if !flags.contains(OpcodeFlags::UNKNOWN) => flags,
            _ if name.starts_with("s_") => OpcodeFlags::SALU,
            _ => return None,
        };
        let has_result = !flags.intersects(OpcodeFlags::STORES | OpcodeFlags::TERMINATOR);
        let facts = OpcodeFacts::without_operands(flags, false, has_result.into());
        Some(Self { facts, last_result_is_optional: false, tied: "", implicit: "" })
    }

    /// Whether the instruction also reads the register of this result.
    pub fn is_tied(self, result: usize) -> bool {
        self.tied.bytes().any(|digit| usize::from(digit - b'0') == result)
    }

    /// The registers that it touches without naming them, each with whether it writes it.
    pub fn implicit(self) -> impl Iterator<Item = (PhysReg, bool)> {
        let names = self.implicit.split_terminator(',');
        names.filter_map(|name| Some((PhysReg::named(name.trim_start_matches('='))?, name.starts_with('='))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mnemonic_is_found_with_all_its_implicit_registers() {
        for (name, row) in ROWS.iter() {
            let mnemonic = Mnemonic::named(name).filter(|mnemonic| mnemonic.facts.listed).expect(row);
            assert_eq!(
                mnemonic.implicit().count(),
                mnemonic.implicit.split_terminator(',').count(),
                "{name}"
            );
        }
    }
}
