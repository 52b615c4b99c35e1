//! Where the exec mask switches lanes off, and where it brings them back.
//!
//! Each narrowing opens a region, inside the one in force. The SGPR that a later instruction
//! restores the mask from tells which regions end there, since it was written outside them.

use lanescope_ir::{Function, Inst};
use lanescope_target::{PhysReg, RegFile, Special};
use rustc_hash::FxHashMap;

use super::flow::{LaneLiveness, Node, registers, writes_exec};
use super::register_set::RegisterSet;

const WHOLE_WAVE: usize = 0;

#[derive(Default)]
struct Region {
    parent: usize,
    depth: usize,
    opened_by: usize,
    /// The nodes at which the lanes that it switched off carry on.
    resumes: Vec<usize>,
}

/// What an SGPR has to do with the mask.
#[derive(Clone, Copy)]
struct Saved {
    region: usize,
    /// Whether it is that region's mask, rather than some of its lanes.
    is_copy: bool,
}

enum Change {
    Narrow,
    /// Back out to this region.
    Restore(usize),
    /// From the lanes that took an `if` to the rest of this region's.
    Flip(usize),
}

pub(super) struct Masks {
    regions: Vec<Region>,
    /// The region in force on entering and on leaving each node that can be reached.
    around: Vec<Option<(usize, usize)>>,
    saved: FxHashMap<PhysReg, Saved>,
}

impl Masks {
    /// Finds the regions, and points each node's lane edges at where its lanes really go.
    pub fn new(function: &Function, nodes: &mut [Node]) -> Self {
        let mut masks = Self {
            regions: vec![Region::default()],
            around: vec![None; nodes.len()],
            saved: FxHashMap::default(),
        };
        if !nodes.iter().any(|node| writes_exec(function, node.last())) {
            return masks;
        }
        let mut flips = vec![false; nodes.len()];
        let mut work = vec![(0, WHOLE_WAVE)];
        while let Some((node, region)) = work.pop() {
            if masks.around[node].is_some() {
                continue;
            }
            let change = masks.change(function, nodes, node, region);
            nodes[node].insts().for_each(|inst| masks.note_saved(function, inst, region));
            flips[node] = matches!(change, Some(Change::Flip(_)));
            let after = match change {
                None => region,
                Some(Change::Narrow) => masks.open(region, node),
                Some(Change::Restore(outer)) => masks.close(region, outer, nodes, node),
                Some(Change::Flip(outer)) => {
                    masks.close(region, outer, nodes, node);
                    masks.open(outer, node)
                }
            };
            masks.around[node] = Some((region, after));
            work.extend(nodes[node].successors.iter().map(|next| (*next, after)));
        }
        masks.redirect_lanes(function, nodes, &flips);
        masks
    }

    fn change(&self, function: &Function, nodes: &[Node], node: usize, region: usize) -> Option<Change> {
        let inst = nodes[node].last();
        if !writes_exec(function, inst) {
            return None;
        }
        let name = &*function.opcode(inst).name;
        let saved = self.sources(function, inst).next();
        let outer = || saved.map(|saved| saved.region).filter(|outer| self.is_inside(region, *outer));
        let parent = self.regions[region].parent;
        let sets_all = function.text(function.insts[inst].text).ends_with(" -1");
        let was_inverted = || {
            let opener = nodes[self.regions[region].opened_by].last();
            region != WHOLE_WAVE && function.opcode(opener).name.starts_with("s_not")
        };
        Some(match name.trim_end_matches("_b32").trim_end_matches("_b64") {
            // Whole-wave and whole-quad code switches no lane off.
            "s_or_saveexec" if sets_all => return None,
            "s_wqm" => return None,
            "s_or" | "s_or_saveexec" => Change::Restore(outer().unwrap_or(parent)),
            "s_andn2_saveexec" | "s_and_not1_saveexec" if region != WHOLE_WAVE => {
                Change::Flip(outer().unwrap_or(parent))
            }
            "s_xor" if outer() == Some(parent) => Change::Flip(parent),
            "s_mov" if sets_all => Change::Restore(WHOLE_WAVE),
            "s_mov" => match saved.filter(|saved| saved.is_copy) {
                Some(copy) if copy.region == region || outer().is_some() => Change::Restore(copy.region),
                _ => Change::Narrow,
            },
            "s_not" if was_inverted() => Change::Restore(parent),
            _ => Change::Narrow,
        })
    }

    fn sources(&self, function: &Function, inst: Inst) -> impl Iterator<Item = Saved> {
        registers(function, inst, false).filter_map(|reg| self.saved.get(&first_of(reg)).copied())
    }

    fn note_saved(&mut self, function: &Function, inst: Inst, region: usize) {
        let holds_masks = |reg: &PhysReg| reg.file() == RegFile::Sgpr || reg.overlaps(Special::VCC);
        let Some(result) = registers(function, inst, true).next().filter(holds_masks) else { return };
        let name = &*function.opcode(inst).name;
        let reads_exec = registers(function, inst, false).any(|reg| reg.overlaps(Special::EXEC));
        let here = Saved { region, is_copy: false };
        let saved = if name.contains("saveexec") || (name.starts_with("s_mov") && reads_exec) {
            Saved { region, is_copy: true }
        } else if name.starts_with("s_mov") {
            self.sources(function, inst).next().unwrap_or(here)
        } else if name.starts_with("s_xor") {
            // The lanes of an `else` are worked out just inside the `if`.
            let parent = self.regions[region].parent;
            let from_parent =
                self.sources(function, inst).any(|saved| saved.is_copy && saved.region == parent);
            Saved { region: if from_parent { parent } else { region }, is_copy: false }
        } else {
            here
        };
        self.saved.insert(first_of(result), saved);
    }

    /// Whether `inner` lies strictly inside `outer`.
    fn is_inside(&self, inner: usize, outer: usize) -> bool {
        self.child_towards(outer, inner).is_some()
    }

    /// The region directly inside `outer` that is, or holds, `inner`.
    fn child_towards(&self, outer: usize, inner: usize) -> Option<usize> {
        let steps = self.regions[inner].depth.checked_sub(self.regions[outer].depth + 1)?;
        let child = (0..steps).fold(inner, |region, _| self.regions[region].parent);
        (self.regions[child].parent == outer).then_some(child)
    }

    fn open(&mut self, parent: usize, opened_by: usize) -> usize {
        let depth = self.regions[parent].depth + 1;
        self.regions.push(Region { parent, depth, opened_by, resumes: Vec::new() });
        self.regions.len() - 1
    }

    /// Lanes that inner regions switched off rejoin before the node acts; the outermost's, after it.
    fn close(&mut self, mut region: usize, outer: usize, nodes: &[Node], node: usize) -> usize {
        while region != outer {
            let closed = &mut self.regions[region];
            closed.resumes.extend(if closed.parent == outer {
                &nodes[node].successors[..]
            } else {
                std::slice::from_ref(&node)
            });
            region = closed.parent;
        }
        outer
    }

    fn redirect_lanes(&self, function: &Function, nodes: &mut [Node], flips: &[bool]) {
        for node in 0..nodes.len() {
            let is_flip =
                |node: usize| flips[node] || matches!(nodes[node].successors[..], [next] if flips[next]);
            // No lane follows a wave that skips an empty `if` on its way to the `else`.
            let skips = &*function.opcode(nodes[node].last()).name == "s_cbranch_execz"
                && matches!(nodes[node].successors[..], [taken, _] if is_flip(taken));
            if flips[node] {
                nodes[node].lane_successors.clear();
            } else if skips {
                nodes[node].lane_successors.remove(0);
            }
        }
        for region in &self.regions[1..] {
            nodes[region.opened_by].lane_successors.extend(&region.resumes);
        }
    }

    /// For each node, the vector registers that lanes switched off there will need again.
    pub fn parked(&self, nodes: &[Node], liveness: &LaneLiveness<'_>) -> Vec<RegisterSet> {
        let mut by_region = vec![RegisterSet::default()];
        for region in &self.regions[1..] {
            by_region.push(by_region[region.parent] | liveness.at_any(&region.resumes).vectors());
        }
        let on_entry =
            |around: &Option<(usize, usize)>| by_region[around.map_or(WHOLE_WAVE, |(before, _)| before)];
        let mut parked: Vec<RegisterSet> = self.around.iter().map(on_entry).collect();

        // A loop's back edge carries a region into code that the first trip ran outside it.
        for (node, data) in nodes.iter().enumerate() {
            for &header in &data.successors {
                let Some(((_, from), (to, _))) = self.around[node].zip(self.around[header]) else { continue };
                let Some(carried) = self.child_towards(to, from) else { continue };
                let mut work = vec![header];
                while let Some(inside) = work.pop() {
                    let grown = parked[inside] | by_region[from];
                    let has_grown = std::mem::replace(&mut parked[inside], grown) != grown;
                    let depth = self.around[inside].map_or(0, |(_, after)| self.regions[after].depth);
                    if has_grown
                        && inside != self.regions[carried].opened_by
                        && depth >= self.regions[to].depth
                    {
                        work.extend(&nodes[inside].successors);
                    }
                }
            }
        }
        parked
    }
}

fn first_of(reg: PhysReg) -> PhysReg {
    PhysReg::unit(reg.units().start)
}
