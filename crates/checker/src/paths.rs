//! Paths from the entry that together take every reachable edge. Branch conditions are ignored.

use std::collections::VecDeque;

use lanescope_ir::{Block, Function};
use rustc_hash::{FxHashMap, FxHashSet};

/// How often one path may take an edge. Twice round a loop shows what one round leaves to the next.
const MOST_REPEATS: u32 = 2;

pub(crate) fn covering(function: &Function) -> Vec<Vec<Block>> {
    let mut paths: Vec<Vec<Block>> = Vec::new();
    let mut covered = FxHashSet::default();
    for route in shortest_routes(function) {
        let block = route[route.len() - 1];
        for &successor in &function.blocks[block].successors {
            if !covered.contains(&(block, successor)) {
                let path = extended(function, [&route[..], &[successor]].concat());
                covered.extend(path.windows(2).map(|edge| (edge[0], edge[1])));
                paths.push(path);
            }
        }
    }
    if paths.is_empty() {
        paths.push(function.blocks.keys().take(1).collect());
    }
    paths
}

/// A route from the entry to each reachable block, breadth first.
fn shortest_routes(function: &Function) -> Vec<Vec<Block>> {
    let mut pending: VecDeque<Vec<Block>> = function.blocks.keys().take(1).map(|entry| vec![entry]).collect();
    let (mut routes, mut reached) = (Vec::new(), FxHashSet::default());
    while let Some(route) = pending.pop_front() {
        let block = route[route.len() - 1];
        if reached.insert(block) {
            pending
                .extend(function.blocks[block].successors.iter().map(|next| [&route[..], &[*next]].concat()));
            routes.push(route);
        }
    }
    routes
}

/// Goes on to an exit, round each loop while it may.
fn extended(function: &Function, mut path: Vec<Block>) -> Vec<Block> {
    let mut taken: FxHashMap<(Block, Block), u32> = FxHashMap::default();
    loop {
        let block = path[path.len() - 1];
        let times = |next: Block| taken.get(&(block, next)).copied().unwrap_or(0);
        let open =
            function.blocks[block].successors.iter().copied().filter(|next| times(*next) < MOST_REPEATS);
        let Some(next) = open.min_by_key(|next| (*next > block, times(*next))) else { return path };
        *taken.entry((block, next)).or_default() += 1;
        path.push(next);
    }
}
