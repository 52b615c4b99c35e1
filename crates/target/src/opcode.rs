use bitflags::bitflags;

use crate::Bank;
use crate::table::find_row;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct OpcodeFlags: u64 {
        const LOADS = 1 << 0;
        const STORES = 1 << 1;
        const SIDE_EFFECTS = 1 << 2;
        const FP_EXCEPTION = 1 << 3;
        const CALL = 1 << 4;
        const RETURN = 1 << 5;
        const BRANCH = 1 << 6;
        /// Control never reaches the next instruction.
        const BARRIER = 1 << 7;
        const TERMINATOR = 1 << 8;
        /// Emits no code.
        const META = 1 << 9;
        const MOVE_IMMEDIATE = 1 << 10;
        const REMATERIALIZABLE = 1 << 11;
        const SALU = 1 << 12;
        const VALU = 1 << 13;
        const TRANSCENDENTAL = 1 << 14;
        const BUFFER = 1 << 15;
        const TYPED_BUFFER = 1 << 16;
        const SCALAR_MEMORY = 1 << 17;
        const MIMG = 1 << 18;
        const VIMAGE = 1 << 19;
        const VSAMPLE = 1 << 20;
        const EXPORT = 1 << 21;
        /// Any of the flat, global and scratch encodings.
        const FLAT = 1 << 22;
        const LDS = 1 << 23;
        const SPILL = 1 << 24;
        const GLOBAL = 1 << 25;
        /// MFMA, and the moves to and from AGPRs.
        const MAI = 1 << 26;
        const SCRATCH = 1 << 27;
        const ATOMIC = 1 << 28;
        const ATOMIC_RETURN = 1 << 29;
        const WMMA = 1 << 30;
        const PHI = 1 << 31;
        const COPY = 1 << 32;
        const DEBUG = 1 << 33;
        /// Neither in LLVM 22 nor of a known family: nothing may be moved across it.
        const UNKNOWN = 1 << 34;
        /// Its effect depends on which threads are active, so it may not run under another EXEC.
        const CONVERGENT = 1 << 35;
        /// A load that goes straight into LDS. The `LDS` flag is for the DS encoding alone.
        const WRITES_LDS = 1 << 36;
        /// A store that comes straight from LDS.
        const READS_LDS = 1 << 37;

        const IMAGE = Self::MIMG.bits() | Self::VIMAGE.bits() | Self::VSAMPLE.bits();
        const VECTOR_MEMORY =
            Self::BUFFER.bits() | Self::TYPED_BUFFER.bits() | Self::IMAGE.bits() | Self::FLAT.bits();
    }
}

/// What MIR text does not show about an opcode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpcodeFacts {
    pub flags: OpcodeFlags,
    /// Whether LLVM 22 has it. If not, the flags are those of its name's family.
    pub listed: bool,
    /// Explicit results. Zero for an opcode that is not in the table.
    pub results: u8,
    operands: &'static str,
}

/// One explicit operand of an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandFacts {
    banks: &'static str,
    /// The result that must share this operand's register.
    pub tied_to: Option<usize>,
}

impl OperandFacts {
    /// Whether the operand has a register class, as opposed to an immediate or any register.
    pub fn has_class(self) -> bool {
        self.banks != "_"
    }

    /// Whether a register of this bank is legal here on gfx90a.
    pub fn accepts(self, bank: Bank) -> bool {
        self.banks.contains(match bank {
            Bank::Sgpr => "s",
            Bank::Vgpr => "v",
            Bank::Agpr => "a",
            Bank::Av => "va",
        })
    }
}

const TABLE: &str = include_str!("../data/opcodes.tsv");

impl OpcodeFacts {
    pub fn of(name: &str) -> Self {
        let listed = find_row(TABLE, table_name(name)).and_then(parse_row);
        let mut facts = listed.unwrap_or_else(|| Self { flags: family_flags(name), ..Self::default() });
        // A row for each pairing of two halves would double the table, and say only that they are VALU.
        facts.listed |= name.starts_with("V_DUAL_");
        facts.flags |= flags_in_name(name);
        facts.flags |= match name {
            "PHI" | "G_PHI" => OpcodeFlags::PHI,
            "COPY" => OpcodeFlags::COPY,
            _ if name.starts_with("DBG_") => OpcodeFlags::DEBUG | OpcodeFlags::META,
            _ => OpcodeFlags::empty(),
        };
        facts
    }

    /// For an assembly mnemonic, whose operand classes are not kept.
    pub fn without_operands(flags: OpcodeFlags, listed: bool, results: u8) -> Self {
        Self { flags, listed, results, operands: "" }
    }

    /// The explicit operands, results first.
    pub fn operands(self) -> impl Iterator<Item = OperandFacts> {
        self.operands.split_terminator(',').map(|operand| {
            let (banks, tied) = operand.split_once('=').unwrap_or((operand, ""));
            OperandFacts { banks, tied_to: tied.parse().ok() }
        })
    }
}

fn table_name(name: &str) -> &str {
    // The thousands of VOPD pairs share one row.
    if name.starts_with("V_DUAL_") && name.contains("_X_") {
        return "V_DUAL";
    }
    let starts_widths = |at: &usize| name.as_bytes().get(at + 2).is_some_and(u8::is_ascii_digit);
    let widths = name.match_indices("_V").map(|(at, _)| at).find(starts_widths);
    widths.filter(|_| name.starts_with("IMAGE_")).map_or(name, |at| &name[..at])
}

fn parse_row((_, row): (&str, &'static str)) -> Option<OpcodeFacts> {
    let mut fields = row.split('\t');
    Some(OpcodeFacts {
        listed: true,
        results: fields.next()?.parse().ok()?,
        operands: fields.next()?,
        flags: fields.next()?.split_terminator(',').map(OpcodeFlags::from_name).collect::<Option<_>>()?,
    })
}

/// The flags that an opcode or a mnemonic shows in its name, in any version of LLVM.
pub(crate) fn flags_in_name(name: &str) -> OpcodeFlags {
    // LLVM 22 leaves some members of these families unmarked. It marks no plain compare, although
    // a compare clears the bits of inactive threads, which is how a ballot is made.
    const ACROSS_THREADS: &[&str] = &[
        "_DPP",
        "PERMLANE",
        "READLANE",
        "READFIRSTLANE",
        "READANYLANE",
        "WRITELANE",
        "DS_SWIZZLE",
        "DS_PERMUTE",
        "DS_BPERMUTE",
        "DS_APPEND",
        "DS_CONSUME",
        "MFMA",
        "WMMA",
        "V_CMP",
        "_LOAD_TR",
        "DS_READ_B64_TR",
        "DS_READ_B96_TR",
    ];
    let name = name.to_ascii_uppercase();
    let mut flags = OpcodeFlags::empty();
    flags.set(OpcodeFlags::CONVERGENT, ACROSS_THREADS.iter().any(|word| name.contains(word)));
    if name.contains("_LDS") {
        flags.set(OpcodeFlags::WRITES_LDS, name.contains("_LOAD_"));
        flags.set(OpcodeFlags::READS_LDS, name.contains("_STORE_"));
    }
    flags
}

/// Classifies an opcode of another LLVM version by how its name begins.
pub(crate) fn family_flags(name: &str) -> OpcodeFlags {
    use OpcodeFlags as F;
    let leaves = F::BARRIER | F::TERMINATOR;
    let families = [
        ("V_MFMA", F::VALU | F::MAI),
        ("V_SMFMAC", F::VALU | F::MAI),
        ("V_WMMA", F::VALU | F::WMMA),
        ("V_SWMMAC", F::VALU | F::WMMA),
        ("V_", F::VALU | F::FP_EXCEPTION),
        ("S_CBRANCH", F::SALU | F::BRANCH | F::TERMINATOR),
        ("S_BRANCH", F::SALU | F::BRANCH | leaves),
        ("S_ENDPGM", F::SALU | F::RETURN | leaves),
        ("S_SETPC", F::SALU | F::BRANCH | leaves),
        ("SI_TCRETURN", F::CALL | F::RETURN | leaves),
        ("SI_RETURN", F::RETURN | leaves),
        ("SI_NON_UNIFORM_BRCOND", F::BRANCH | F::TERMINATOR),
    ];
    let memories = [
        ("GLOBAL_", F::FLAT | F::GLOBAL),
        ("SCRATCH_", F::FLAT | F::SCRATCH),
        ("FLAT_", F::FLAT),
        ("BUFFER_", F::BUFFER),
        ("TBUFFER_", F::TYPED_BUFFER),
        ("IMAGE_", F::MIMG),
        ("DS_", F::LDS),
        ("S_LOAD", F::SCALAR_MEMORY),
        ("S_BUFFER_LOAD", F::SCALAR_MEMORY),
        ("SI_SPILL", F::SPILL),
    ];
    let family =
        |table: &[(&str, F)]| table.iter().find(|(start, _)| name.starts_with(start)).map(|row| row.1);
    let mentions = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let direction = if mentions(&["LOAD", "READ", "SAMPLE", "GATHER", "RESTORE"]) && !mentions(&["_LDS"]) {
        F::LOADS
    } else if mentions(&["STORE", "WRITE", "SAVE"]) {
        F::STORES
    } else {
        F::LOADS | F::STORES | F::SIDE_EFFECTS
    };
    family(&families)
        .or_else(|| family(&memories).map(|encoding| encoding | direction))
        .unwrap_or(F::UNKNOWN | F::SIDE_EFFECTS)
}

/// Whether assembly text has a DPP control. With one, the `_dpp` suffix may be left out.
pub fn has_dpp_control(text: &str) -> bool {
    ["row_", "quad_perm", "wave_sh", "wave_ro"].iter().any(|control| text.contains(control))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_and_parses() {
        for row in TABLE.lines() {
            let name = row.split('\t').next().unwrap();
            assert!(find_row(TABLE, name).and_then(parse_row).is_some(), "{row}");
        }
    }
}
