//! Which instructions a processor lacks. `data/README.md` describes the tables.

use crate::Processor;

const MNEMONICS: &str = include_str!("../data/lacked-mnemonics.tsv");
const OPCODES: &str = include_str!("../data/lacked-opcodes.tsv");

impl Processor {
    /// Whether LLVM 22 has a mnemonic, but not for this processor. The answer means nothing for a
    /// mnemonic that it does not have at all.
    pub fn lacks_mnemonic(self, name: &str) -> bool {
        lacks(MNEMONICS, self, if name.starts_with("v_dual_") { "v_dual_mov_b32" } else { name })
    }

    /// The same for a MIR opcode. Only matrix, AGPR, packed and dot-product opcodes are known to be lacked.
    pub fn lacks_opcode(self, name: &str) -> bool {
        lacks(OPCODES, self, name)
    }
}

fn lacks(table: &str, processor: Processor, name: &str) -> bool {
    let mut rows = table.lines();
    let mut groups = rows.next().unwrap_or_default().split('\t').zip('a'..);
    let Some((_, letter)) =
        groups.find(|(group, _)| group.split(' ').any(|member| member == processor.name()))
    else {
        return false;
    };
    let is_prefix = |prefix: &&str| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    let matches = rows.filter_map(|row| {
        let (letters, prefixes) = row.split_once('\t')?;
        Some((prefixes.split(' ').filter(is_prefix).map(str::len).max()?, letters))
    });
    matches.max().is_some_and(|(_, letters)| letters.contains(letter))
}
