//! Traces a spilt value back to the instruction that made it.

use cranelift_entity::SecondaryMap;
use lanescope_ir::{Block, Function, Inst, Operand, OperandKind, VReg};
use lanescope_target::OpcodeFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spills::explicit;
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

pub struct Producers {
    predecessors: Predecessors,
    last_in_block: FxHashMap<(Block, Holder), Inst>,
    /// For each spill, the writer before it in its block, or else the block.
    local: SecondaryMap<Inst, Option<Result<Inst, Block>>>,
}

impl Producers {
    pub fn new(function: &Function, spills: &Spills) -> Self {
        let mut last_in_block = FxHashMap::default();
        let mut local = SecondaryMap::new();
        let spilt: FxHashSet<Holder> =
            spills.all.iter().filter_map(|spill| holders(&spill.value).next()).collect();
        for (block, data) in function.blocks.iter().filter(|_| !spilt.is_empty()) {
            for &inst in data.insts.iter().filter(|inst| !function.is(**inst, OpcodeFlags::META)) {
                if let Some(holder) = spills.of(inst).and_then(|spill| holders(&spill.value).next()) {
                    local[inst] = Some(last_in_block.get(&(block, holder)).copied().ok_or(block));
                }
                let results = explicit(function, inst).filter(|operand| operand.is_def()).flat_map(holders);
                last_in_block.extend(
                    results.filter(|holder| spilt.contains(holder)).map(|holder| ((block, holder), inst)),
                );
            }
        }
        Self { predecessors: Predecessors::new(function), last_in_block, local }
    }

    /// The nearest writer of the register that `spill` saves. `None` for an argument.
    pub fn of(&self, spill: &Spill) -> Option<Inst> {
        let start = match self.local[spill.inst]? {
            Ok(writer) => return Some(writer),
            Err(block) => block,
        };
        let holder = holders(&spill.value).next()?;
        let mut seen = FxHashSet::from_iter([start]);
        let mut queue = vec![start];
        for position in 0..MOST_BLOCKS_SEARCHED {
            for &block in self.predecessors.of(*queue.get(position)?).iter().take(MOST_BLOCKS_SEARCHED) {
                if let Some(writer) = self.last_in_block.get(&(block, holder)) {
                    return Some(*writer);
                }
                queue.extend(seen.insert(block).then_some(block));
            }
        }
        None
    }
}
