//! The copies into vector registers that run on every trip round a loop.

use lanescope_ir::{Block, Function, Inst};
use lanescope_target::Bank;
use rustc_hash::FxHashMap;

use super::{Cause, Crossing, PlainCopy, Tracer};
use crate::Loops;

pub struct LoopCopy {
    pub inst: Inst,
    /// The header of its innermost loop.
    pub header: Block,
    /// In 32-bit registers.
    pub registers: u32,
    pub cause: Option<Cause>,
    /// The bank that a crossing writes; a plain copy has none.
    pub into: Option<Bank>,
}

/// The crossings that later passes cannot remove, then the plain copies. `tracer` is called only if there
/// are candidates, since it is costly.
pub fn in_loops<'a>(
    function: &Function,
    loops: &Loops,
    tracer: impl FnOnce() -> Tracer<'a>,
) -> Vec<LoopCopy> {
    let in_loops = function
        .blocks
        .iter()
        .filter_map(|(block, data)| Some((loops.header(loops.innermost(block)?), data)));
    let headers: FxHashMap<Inst, _> =
        in_loops.flat_map(|(header, data)| data.insts.iter().map(move |inst| (*inst, header))).collect();
    let looping = || function.layout().filter(|inst| headers.contains_key(inst));
    let crossings: Vec<Crossing> = looping().filter_map(|inst| Crossing::of(function, inst)).collect();
    let plain = PlainCopy::among(function, looping());
    if crossings.is_empty() && plain.is_empty() {
        return Vec::new();
    }
    let tracer = tracer();
    let lasting = crossings.iter().filter(|crossing| !tracer.is_transient(crossing));
    let crossings = lasting
        .map(|crossing| (crossing.inst, crossing.registers, tracer.cause(crossing), Some(crossing.into)));
    let plain = plain.iter().map(|copy| (copy.inst, copy.registers, tracer.cause_of_plain(copy), None));

    let copies = crossings.chain(plain);
    copies
        .map(|(inst, registers, cause, into)| LoopCopy {
            inst,
            header: headers[&inst],
            registers,
            cause,
            into,
        })
        .collect()
}
