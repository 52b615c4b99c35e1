//! Live lanes at block edges. A lane is live where some path reads it later and some path may
//! have defined it.
//!
//! Each register is solved alone: needed lanes spread backwards from its reads, then defined lanes
//! spread forwards through the blocks that the first pass reached. The cost is the total size of
//! the live sets, whatever the shape of the graph, and registers local to a block cost nothing.

use cranelift_entity::EntityRef;
use lanescope_ir::{Block, Function};
use lanescope_target::LaneMask;

use crate::access::Accesses;
use crate::live_sets::{LiveSets, Side};
use crate::{Grouped, LiveLanes, Points, Predecessors, Reg};

/// The slot of a register that no block reads from outside.
const LOCAL: u32 = u32::MAX;

/// What one block does to one register.
#[derive(Clone, Copy, Default)]
struct Effect {
    /// Read before any write.
    exposed: LaneMask,
    /// Whose value on entry does not survive.
    overwritten: LaneMask,
    /// Written, and still holding that value at the end.
    defined: LaneMask,
    /// Read by a successor's PHI.
    passed_to_phi: LaneMask,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    effect: Effect,
    needed_in: LaneMask,
    needed_out: LaneMask,
    defined_in: LaneMask,
    reached: bool,
}

impl BlockState {
    fn defined_out(&self) -> LaneMask {
        (self.defined_in - self.effect.overwritten) | self.effect.defined
    }
}

/// `at_entry` gives the lanes of each register that hold a value when the function starts.
pub(crate) fn solve(
    function: &Function,
    points: &Points,
    accesses: &Accesses,
    at_entry: &[LaneMask],
) -> LiveSets {
    let blocks = function.blocks.len();
    let effects = effects(function, points, accesses, at_entry.len());
    let by_register =
        Grouped::new(at_entry.len(), effects.iter().zip(0u32..).map(|((reg, ..), at)| (reg.index(), at)));
    let mut solver = Solver {
        function,
        predecessors: Predecessors::new(function),
        is_start: entry_and_unreachable(function),
        states: vec![BlockState::default(); blocks],
        reached: Vec::new(),
        work: Vec::new(),
    };
    let mut sets = LiveSets::new(blocks);
    for (index, &at_entry) in at_entry.iter().enumerate() {
        let effects = by_register.get(index).iter().map(|at| &effects[*at as usize]);
        if effects.clone().all(|(.., effect)| (effect.exposed | effect.passed_to_phi).is_empty()) {
            continue;
        }
        solver.spread_needed(effects);
        solver.spread_defined(at_entry);
        for block in solver.reached.drain(..) {
            let state = std::mem::take(&mut solver.states[block.index()]);
            let sides = [
                (Side::In, state.needed_in & state.defined_in),
                (Side::Out, state.needed_out & state.defined_out()),
            ];
            for (side, lanes) in sides.into_iter().filter(|(_, lanes)| !lanes.is_empty()) {
                sets.add(block, side, LiveLanes { reg: Reg::new(index), lanes });
            }
        }
    }
    sets
}

fn entry_and_unreachable(function: &Function) -> Vec<bool> {
    let mut unreached = vec![true; function.blocks.len()];
    let mut work: Vec<Block> = function.blocks.keys().take(1).collect();
    while let Some(block) = work.pop() {
        let successors = function.blocks[block].successors.iter();
        work.extend(
            successors.filter(|next| next.index() > 0 && std::mem::take(&mut unreached[next.index()])),
        );
    }
    unreached
}

/// Each block's effects on the registers that some block reads from outside.
fn effects(
    function: &Function,
    points: &Points,
    accesses: &Accesses,
    registers: usize,
) -> Vec<(Reg, Block, Effect)> {
    let phi_inputs =
        Grouped::by(function.blocks.len(), &accesses.phi_inputs, |(from, input)| (from.index(), *input));
    let in_block = |block| accesses.within(points.range(block));

    // Most registers are local to a block, so those that are not get a table of their own.
    let mut slots = vec![LOCAL; registers];
    let mut scratch = Vec::new();
    let mut overwritten = vec![0u64; registers];
    for block in function.blocks.keys() {
        let exposed = in_block(block).filter(|access| {
            let earlier = LaneMask(overwritten[access.reg.index()]);
            overwritten[access.reg.index()] |= access.overwritten().0;
            !earlier.contains(access.read)
        });
        for reg in exposed
            .map(|access| access.reg)
            .chain(phi_inputs.get(block.index()).iter().map(|input| input.reg))
        {
            if slots[reg.index()] == LOCAL {
                slots[reg.index()] = scratch.len() as u32;
                scratch.push(Effect::default());
            }
        }
        in_block(block).for_each(|access| overwritten[access.reg.index()] = 0);
    }

    drop(overwritten);

    let mut found = Vec::new();
    for block in function.blocks.keys() {
        let slot = |reg: Reg| slots[reg.index()] as usize;
        for access in in_block(block) {
            let Some(effect) = scratch.get_mut(slot(access.reg)) else { continue };
            effect.exposed |= access.read - effect.overwritten;
            effect.overwritten |= access.overwritten();
            effect.defined = (effect.defined - access.overwritten()) | access.written;
        }
        let passed = phi_inputs.get(block.index());
        passed.iter().for_each(|input| scratch[slot(input.reg)].passed_to_phi |= input.lanes);
        for reg in in_block(block).map(|access| access.reg).chain(passed.iter().map(|input| input.reg)) {
            let effect = scratch.get_mut(slot(reg)).map(std::mem::take).unwrap_or_default();
            if !(effect.exposed | effect.passed_to_phi | effect.overwritten).is_empty() {
                found.push((reg, block, effect));
            }
        }
    }
    found
}

struct Solver<'a> {
    function: &'a Function,
    predecessors: Predecessors,
    is_start: Vec<bool>,
    states: Vec<BlockState>,
    /// The blocks whose state the current register has touched.
    reached: Vec<Block>,
    work: Vec<Block>,
}

impl Solver<'_> {
    fn spread_needed<'e>(&mut self, effects: impl Iterator<Item = &'e (Reg, Block, Effect)>) {
        for &(_, block, effect) in effects {
            let needed_in = effect.exposed | (effect.passed_to_phi - effect.overwritten);
            let state = BlockState {
                effect,
                needed_in,
                needed_out: effect.passed_to_phi,
                reached: true,
                ..BlockState::default()
            };
            self.states[block.index()] = state;
            self.reached.push(block);
            self.work.extend((!needed_in.is_empty()).then_some(block));
        }
        while let Some(block) = self.work.pop() {
            let needed = self.states[block.index()].needed_in;
            for &predecessor in self.predecessors.of(block) {
                let state = &mut self.states[predecessor.index()];
                if !std::mem::replace(&mut state.reached, true) {
                    self.reached.push(predecessor);
                }
                state.needed_out |= needed;
                let passes_through = needed - state.effect.overwritten;
                if !state.needed_in.contains(passes_through) {
                    state.needed_in |= passes_through;
                    self.work.push(predecessor);
                }
            }
        }
    }

    fn spread_defined(&mut self, at_entry: LaneMask) {
        // Unreachable code is entered from nowhere, so it starts as the function does.
        for block in self.reached.iter().filter(|block| self.is_start[block.index()]) {
            self.states[block.index()].defined_in = at_entry;
        }
        self.work
            .extend(self.reached.iter().filter(|block| !self.states[block.index()].defined_out().is_empty()));
        while let Some(block) = self.work.pop() {
            let defined = self.states[block.index()].defined_out();
            for &successor in &self.function.blocks[block].successors {
                let state = &mut self.states[successor.index()];
                let arriving = defined & state.needed_in;
                if !state.defined_in.contains(arriving) {
                    state.defined_in |= arriving;
                    self.work.push(successor);
                }
            }
        }
    }
}
