//! Pairs the lines of a source before and after an edit, by patience diff. Lines that occur once in each
//! text are paired wherever they are, so that one which has moved keeps its figures.

use std::ops::Range;

use lanescope_analysis::matching::longest_rising;
use lanescope_protocol::source::{LinePair, PairLines};
use lanescope_protocol::{Answers, Error};
use rustc_hash::FxHashMap;

use crate::Session;

pub(super) fn pair_lines(texts: [&str; 2]) -> Vec<LinePair> {
    let lines = texts.map(|text| text.lines().map(str::trim_ascii).collect::<Vec<_>>());
    let unique = unique_pairs(&lines);
    let mut partners = lines.each_ref().map(|side| vec![None; side.len()]);
    for &[old, new] in &unique {
        (partners[0][old], partners[1][new]) = (Some(new), Some(old));
    }
    let ends = lines.each_ref().map(Vec::len);
    let in_order = longest_rising(&unique.iter().map(|pair| pair[1] as u32).collect::<Vec<_>>());
    let (mut rows, mut done) = (Vec::new(), [0, 0]);
    for anchor in in_order.into_iter().rev().map(|position| unique[position]).chain([ends]) {
        add_gap(&mut rows, [done[0]..anchor[0], done[1]..anchor[1]], &lines, &partners);
        rows.extend((anchor != ends).then(|| LinePair { lines: anchor.map(number), moved: None }));
        done = anchor.map(|position| position + 1);
    }
    rows
}

fn number(position: usize) -> Option<u32> {
    Some(position as u32 + 1)
}

/// In the order of the old text.
fn unique_pairs(lines: &[Vec<&str>; 2]) -> Vec<[usize; 2]> {
    // How often each side has a line, and where last.
    let mut seen = FxHashMap::<&str, [(u32, usize); 2]>::default();
    for (side, own) in lines.iter().enumerate() {
        for (position, line) in own.iter().enumerate() {
            let (count, last) = &mut seen.entry(line).or_default()[side];
            (*count, *last) = (*count + 1, position);
        }
    }
    let once = |line: &&str| match seen[line] {
        [(1, old), (1, new)] if !line.is_empty() => Some([old, new]),
        _ => None,
    };
    lines[0].iter().filter_map(once).collect()
}

/// Between two anchors. Lines that have not moved are paired in turn, as edits of each other.
fn add_gap(
    rows: &mut Vec<LinePair>,
    mut gap: [Range<usize>; 2],
    lines: &[Vec<&str>; 2],
    partners: &[Vec<Option<usize>>; 2],
) {
    loop {
        let next = gap.each_ref().map(|range| range.clone().next());
        let moved = |side: usize| partners[side][next[side]?];
        let alone = match next {
            [None, None] => return,
            _ if moved(0).is_some() => Some(0),
            _ if moved(1).is_some() => Some(1),
            // The longer side gives way until the lines agree, or the rest is as long.
            [Some(old), Some(new)] if lines[0][old] == lines[1][new] || gap[0].len() == gap[1].len() => None,
            [Some(old), Some(new)] if starts_alike(lines[0][old], lines[1][new]) => None,
            _ => Some(usize::from(gap[1].len() > gap[0].len())),
        };
        let lines = [0, 1].map(|side| {
            alone.is_none_or(|own| own == side).then(|| gap[side].next()).flatten().and_then(number)
        });
        rows.push(LinePair { lines, moved: alone.and_then(moved).and_then(number) });
    }
}

/// Whether they assign to the same thing, or have the same first word.
fn starts_alike(old: &str, new: &str) -> bool {
    let start = |line| str::split(line, ['=', '(']).next();
    start(old) == start(new)
}

impl Answers<PairLines> for Session {
    fn answer(&mut self, PairLines([old, new]): PairLines) -> Result<Vec<LinePair>, Error> {
        Ok(pair_lines([&old, &new]))
    }
}
