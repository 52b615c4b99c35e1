//! The Python names that Triton's MLIR gives to the values of each source line.

use std::collections::BTreeMap;

use lanescope_protocol::source::LineVariable;
use rustc_hash::FxHashMap;

/// A loop's line has a name for each value that it carries, one inside another.
const DEEPEST_NAME: usize = 32;

/// Reads `#loc7 = loc("res"(#loc3))` and `#loc3 = loc("attn.py":19:11)`. A line with several names gets none.
pub(super) fn read(text: &str) -> Vec<LineVariable> {
    let definitions =
        text.lines().filter(|line| line.starts_with("#loc")).filter_map(|line| line.split_once(" = loc(\""));
    let definitions: FxHashMap<&str, (&str, &str)> =
        definitions.filter_map(|(id, rest)| Some((id, rest.split_once('"')?))).collect();
    let mut names = BTreeMap::<(&str, u32), Option<&str>>::new();
    for &(name, rest) in definitions.values().filter(|(_, rest)| rest.starts_with('(')) {
        let inner = |(_, rest): &(&str, &str)| {
            definitions.get(rest.strip_prefix('(')?.trim_end_matches([')', '\r'])).copied()
        };
        let Some((path, place)) = std::iter::successors(Some((name, rest)), inner).take(DEEPEST_NAME).last()
        else {
            continue;
        };
        let Some(line) = place.strip_prefix(':').and_then(|place| place.split(':').next()?.parse().ok())
        else {
            continue;
        };
        let known =
            names.entry((path.rsplit(['/', '\\']).next().unwrap_or(path), line)).or_insert(Some(name));
        known.take_if(|known| *known != name);
    }
    let named = names.into_iter().filter_map(|((file, line), name)| {
        Some(LineVariable { file: file.into(), line, name: name?.into() })
    });
    named.collect()
}
