//! Dependences on a `SCHED_BARRIER` whose mask lets some kinds of instruction cross.

use lanescope_ir::{Function, Inst};
use lanescope_target::OpcodeFlags;

use super::{Dependence, Edges};
use crate::schedule::manual_waits::LDS_TRANSFER;
use crate::schedule::region::{Node, barrier_mask};

/// For each kind of instruction, the mask bits of which any one lets it cross.
const PASSES: [u32; 10] = [
    0x1 | 0x2,            // VALU
    0x1 | 0x4,            // SALU
    0x1 | 0x8,            // MFMA and WMMA
    0x1 | 0x400,          // transcendental
    0x10 | 0x20,          // vector memory reads
    0x10 | 0x40,          // vector memory writes
    0x80 | 0x100,         // DS reads
    0x80 | 0x200,         // DS writes
    0x80 | 0x100 | 0x200, // any DS instruction
    0,                    // side effects, other barriers, and inline assembly
];

/// Whether an instruction is of each kind in [`PASSES`].
fn kinds(function: &Function, inst: Inst) -> [bool; PASSES.len()] {
    use OpcodeFlags as F;
    let is = |flags| function.is(inst, flags);
    let matrix = is(F::WMMA) || (is(F::MAI) && !function.opcode(inst).name.starts_with("V_ACCVGPR"));
    let memory = is(F::LOADS | F::STORES);
    [
        is(F::VALU) && !matrix && !is(F::TRANSCENDENTAL) && !memory,
        is(F::SALU),
        matrix,
        is(F::TRANSCENDENTAL),
        is(F::VECTOR_MEMORY | LDS_TRANSFER) && is(F::LOADS),
        is(F::VECTOR_MEMORY | LDS_TRANSFER) && is(F::STORES),
        is(F::LDS) && is(F::LOADS),
        is(F::LDS) && is(F::STORES),
        is(F::LDS),
        (is(F::SIDE_EFFECTS) && !memory) || &*function.opcode(inst).name == "INLINEASM",
    ]
}

#[derive(Default)]
struct Kind {
    /// The latest barrier that stops this kind, with its mask.
    barrier: Option<(Node, u32)>,
    since: Vec<Node>,
}

#[derive(Default)]
pub(super) struct Barriers([Kind; PASSES.len()]);

impl Barriers {
    pub fn add(&mut self, function: &Function, inst: Inst, edges: &mut Edges) {
        let Some(mask) = barrier_mask(function, inst) else {
            for (kind, _) in self.0.iter_mut().zip(kinds(function, inst)).filter(|(_, is)| *is) {
                kind.barrier.inspect(|(barrier, mask)| edges.add(*barrier, Dependence::Barrier(*mask)));
                kind.since.push(edges.to);
            }
            return;
        };
        for (kind, _) in self.0.iter_mut().zip(PASSES).filter(|(_, passes)| mask & passes == 0) {
            let earlier = kind.barrier.replace((edges.to, mask)).map(|(barrier, _)| barrier);
            kind.since.drain(..).chain(earlier).for_each(|node| edges.add(node, Dependence::Barrier(mask)));
        }
    }
}
