//! Traces a spilled value back to the instruction that made it.

use cranelift_entity::SecondaryMap;
use lanescope_ir::{Block, Function, Inst, Operand, OperandKind, VReg};
use lanescope_target::OpcodeFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Spill, Spills};
use crate::Predecessors;

/// Bounds the search for one value, so that thousands of spills in thousands of blocks stay linear.
const MOST_BLOCKS_SEARCHED: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Unit(u16),
    Virtual(VReg),
}

fn holders(operand: &Operand) -> impl Iterator<Item = Holder> + use<> {
    let units = if let OperandKind::Physical(reg) = operand.kind { reg.units() } else { 0..0 };
    units.map(Holder::Unit).chain(operand.vreg().map(Holder::Virtual))
}

pub struct Producers<'a> {
    spills: &'a Spills,
    predecessors: Predecessors,
    last_in_block: FxHashMap<(Block, Holder), Inst>,
    /// For each spill, the writer before it in its block, or else the block.
    local: SecondaryMap<Inst, Option<Result<Inst, Block>>>,
}

impl<'a> Producers<'a> {
    pub fn new(function: &Function, spills: &'a Spills) -> Self {
        let mut last_in_block = FxHashMap::default();
        let mut local = SecondaryMap::new();
        let spilled: FxHashSet<Holder> =
            spills.all.iter().filter_map(|spill| holders(&spill.value).next()).collect();
        for (block, data) in function.blocks.iter().filter(|_| !spilled.is_empty()) {
            for &inst in data.insts.iter().filter(|inst| !function.is(**inst, OpcodeFlags::META)) {
                if let Some(holder) = spills.of(inst).and_then(|spill| holders(&spill.value).next()) {
                    local[inst] = Some(last_in_block.get(&(block, holder)).copied().ok_or(block));
                }
                let results =
                    function.explicit_operands(inst).filter(|operand| operand.is_def()).flat_map(holders);
                last_in_block.extend(
                    results.filter(|holder| spilled.contains(holder)).map(|holder| ((block, holder), inst)),
                );
            }
        }
        Self { spills, predecessors: Predecessors::new(function), last_in_block, local }
    }

    /// The nearest writer of the register that `spill` saves. A reload counts only if no other
    /// is found, since round a loop it is the spill's own. `None` for an argument.
    pub fn of(&self, spill: &Spill) -> Option<Inst> {
        let start = match self.local[spill.inst]? {
            Ok(writer) => return Some(writer),
            Err(block) => block,
        };
        let holder = holders(&spill.value).next()?;
        let mut seen = FxHashSet::from_iter([start]);
        let (mut queue, mut reload) = (vec![start], None);
        for position in 0..MOST_BLOCKS_SEARCHED {
            let Some(&reached) = queue.get(position) else { break };
            for &block in self.predecessors.of(reached).iter().take(MOST_BLOCKS_SEARCHED) {
                match self.last_in_block.get(&(block, holder)) {
                    Some(&writer) if self.spills.of(writer).is_some_and(|own| own.is_reload) => {
                        reload = Some(writer)
                    }
                    Some(&writer) => return Some(writer),
                    None => queue.extend(seen.insert(block).then_some(block)),
                }
            }
        }
        reload
    }
}
