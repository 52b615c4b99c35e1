//! What Triton's MLIR shows of a kernel's `constexpr` values and specialisation.
//!
//! A tile is named after the argument that it is loaded from or stored to. That name outlives
//! edits which move, add or rename other values.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use lanescope_ir::Arrange;
use lanescope_protocol::workspace::Trait;
use rustc_hash::FxHashMap;

use super::traits::{ARGUMENT, CONSTANTS, DOT, OPERATIONS, TILE};

/// A kernel with more than these has been unrolled, and they tell nothing.
const MOST_CONSTANTS: usize = 64;
const MOST_TILES: usize = 256;
const LONGEST_NUMBER: usize = 24;

struct Tile<'a> {
    argument: &'a str,
    shape: Vec<u64>,
    is_stored: bool,
}

/// The stored tiles come first, then the product, the loaded tiles, the arguments and the constants.
pub(super) fn read(text: &str) -> Vec<Trait> {
    let mut lines = text.lines().map(str::trim_ascii).skip_while(|line| !line.starts_with("tt.func public"));
    let arguments = arguments(lines.next().unwrap_or_default());
    // For each value that derives from a pointer argument, that argument.
    let pointers = arguments.iter().filter(|(_, signature)| signature.starts_with('*'));
    let mut roots: FxHashMap<&str, &str> = pointers.map(|(name, _)| (*name, *name)).collect();
    let (mut tiles, mut dot, mut constants) = (Vec::<Tile<'_>>::new(), None, Vec::<i64>::new());
    let mut operations = BTreeSet::new();
    for line in lines.take_while(|line| !line.starts_with("tt.func")) {
        let (results, operation) =
            line.split_once(" = ").filter(|_| line.starts_with('%')).unwrap_or(("", line));
        let root = values(operation).find_map(|value| roots.get(value).copied());
        let name = operation.split(' ').next().unwrap_or_default();
        operations.extend(kind_of_operation(name, operation));
        let is_stored = name.ends_with("store") || name.starts_with("tt.atomic");
        if let Some(argument) = root.filter(|_| is_stored || name.ends_with("load")) {
            let shape = shapes(operation).next().unwrap_or_default();
            let is_known = |tile: &Tile<'_>| tile.argument == argument && tile.shape == shape;
            if !shape.is_empty() && tiles.len() < MOST_TILES && !tiles.iter().any(is_known) {
                tiles.push(Tile { argument, shape, is_stored });
            }
        } else if name == "tt.dot" && dot.is_none() {
            dot = product(operation);
        } else if name == "arith.constant" {
            constants.extend(operation.split(' ').nth(1).and_then(|number| number.parse::<i64>().ok()));
        }
        // A loop names what it carries anew, as `%inner = %outer`.
        let carried = operation.split_once("iter_args(").and_then(|(_, list)| list.split(')').next());
        for (inner, outer) in carried.unwrap_or("").split(',').filter_map(|pair| pair.split_once('=')) {
            let root = values(outer).find_map(|value| roots.get(value).copied());
            set_roots(&mut roots, inner, root);
        }
        set_roots(&mut roots, results, root);
    }

    let (stored, loaded) = tile_traits(tiles);
    let arguments =
        arguments.into_iter().map(|(name, value)| Trait { name: format!("{ARGUMENT}{name}"), value });
    constants.arrange();
    constants.dedup();
    let constants = (1..=MOST_CONSTANTS)
        .contains(&constants.len())
        .then(|| Trait { name: CONSTANTS.into(), value: joined(&constants, " ") });
    let operations = (!operations.is_empty())
        .then(|| Trait { name: OPERATIONS.into(), value: joined(&Vec::from_iter(operations), " ") });
    stored.into_iter().chain(dot).chain(loaded).chain(arguments).chain(constants).chain(operations).collect()
}

/// `exp` for `math.exp`, and the value of a floating-point constant. Shapes and addresses come and go with tile sizes.
fn kind_of_operation<'a>(name: &'a str, operation: &'a str) -> Option<&'a str> {
    if name == "arith.constant" {
        let value = operation.split(' ').nth(1)?.trim_start_matches("dense<").trim_end_matches('>');
        return Some(value).filter(|value| value.contains('.') && value.len() <= LONGEST_NUMBER);
    }
    let (dialect, kind) = name.trim_matches('"').split_once('.')?;
    let is_arithmetic =
        matches!(dialect, "arith" | "math") || kind.starts_with("dot") || kind.starts_with("atomic");
    is_arithmetic.then(|| kind.split(['"', '(']).next())?
}

fn set_roots<'a>(roots: &mut FxHashMap<&'a str, &'a str>, results: &'a str, root: Option<&'a str>) {
    for result in values(results) {
        match root {
            Some(root) => roots.insert(result, root),
            // Another region may have used the name.
            None => roots.remove(result),
        };
    }
}

/// The stored and the loaded. An argument's further shapes are numbered, from the largest down.
fn tile_traits(mut tiles: Vec<Tile<'_>>) -> (Vec<Trait>, Vec<Trait>) {
    tiles.arrange_by_key(|tile| Reverse(tile.shape.iter().copied().fold(1, u64::saturating_mul)));
    let (mut stored, mut loaded) = (Vec::new(), Vec::new());
    for (index, Tile { argument, shape, is_stored }) in tiles.iter().enumerate() {
        let name = match tiles[..index].iter().filter(|earlier| earlier.argument == *argument).count() {
            0 => format!("{TILE}{argument}"),
            earlier => format!("{TILE}{argument}#{}", earlier + 1),
        };
        let list = if *is_stored { &mut stored } else { &mut loaded };
        list.push(Trait { name, value: joined(shape, "×") });
    }
    (stored, loaded)
}

fn product(operation: &str) -> Option<Trait> {
    let mut shapes = shapes(operation);
    let (left, right) = (shapes.next()?, shapes.next()?);
    let (&[.., rows, depth], &[.., columns]) = (&left[..], &right[..]) else { return None };
    Some(Trait { name: DOT.into(), value: joined(&[rows, columns, depth], "×") })
}

/// Each argument with its type as Triton's signatures spell it: `*fp16:16` is a pointer that 16 divides.
fn arguments(header: &str) -> Vec<(&str, String)> {
    let argument = |declaration| {
        let (name, rest) = str::split_once(declaration, ": ")?;
        let written = rest.split([' ', ')']).next()?.trim_end_matches(',');
        let (star, element) =
            match written.strip_prefix("!tt.ptr<").or(written.strip_prefix("!tt.tensordesc<")) {
                Some(pointee) => ("*", pointee.strip_suffix('>').unwrap_or(pointee)),
                None => ("", written),
            };
        let element = element.strip_prefix('f').map_or(element.into(), |bits| format!("fp{bits}"));
        let divisor = rest.split_once("tt.divisibility = ").and_then(|(_, rest)| rest.split(' ').next());
        let divisor = divisor.map(|divisor| format!(":{divisor}")).unwrap_or_default();
        let range = if rest.contains("tt.pointer_range") { ":2GB" } else { "" };
        Some((name, format!("{star}{element}{divisor}{range}")))
    };
    header.split('%').skip(1).filter_map(argument).collect()
}

/// The names after each `%`.
fn values(text: &str) -> impl Iterator<Item = &str> {
    let ends_name = |next: char| !(next.is_alphanumeric() || "_.$-".contains(next));
    text.split('%').skip(1).filter_map(move |rest| rest.split(ends_name).next())
}

/// The dimensions of each `tensor<64x128xf16>`.
fn shapes(text: &str) -> impl Iterator<Item = Vec<u64>> {
    text.split("tensor<").skip(1).map(|rest| rest.split('x').map_while(|size| size.parse().ok()).collect())
}

fn joined<T: ToString>(numbers: &[T], separator: &str) -> String {
    numbers.iter().map(T::to_string).collect::<Vec<_>>().join(separator)
}
