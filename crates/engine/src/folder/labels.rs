//! Labels each build by what differs among its namesakes.
//!
//! Tile shapes and options come first. Each later step adds words only to builds that are still alike.

use std::hash::Hash;

use lanescope_import::HEAD_BYTES;
use lanescope_ir::Arrange;
use lanescope_protocol::source::file_name;
use lanescope_protocol::workspace::{Build, Inspected, Trait};
use rustc_hash::{FxHashMap, FxHashSet};

use super::paths;
use super::traits::{self, ARGUMENT, DOT, PROCESSOR, Sort, TILE, telling, value_of};
use crate::Input;

/// Past this many, the constants that differ come from an edit, and not from one setting.
const MOST_CONSTANTS_SHOWN: usize = 2;

/// The words that a step adds for each of some builds.
type Step = fn(&[&Build]) -> Vec<Vec<String>>;

/// `files` has each build's code.
pub(super) fn label(builds: &mut [Build], files: &[&Inspected]) {
    let steps: [Step; 7] = [tiles_and_options, arguments, compilers, constants, lacking, operations, places];
    let has_company = builds.len() > 1;
    for namesakes in namesakes(builds, files) {
        if let [only] = namesakes[..] {
            if has_company && may_hold_more(&builds[only], files[only]) {
                builds[only].label = file_name(&builds[only].path).into();
            }
            continue;
        }
        for step in steps {
            for alike in groups(namesakes.iter().copied(), |index| builds[index].label.clone()) {
                if alike.len() == 1 {
                    continue;
                }
                let words = step(&alike.iter().map(|index| &builds[*index]).collect::<Vec<_>>());
                for (index, words) in alike.into_iter().zip(words) {
                    let label = &mut builds[index].label;
                    *label = format!("{label} {}", words.join(" ")).trim().into();
                }
            }
        }
    }
}

impl Input {
    /// Each function's label: that of its build, and a word more where the input has namesakes of its own.
    pub fn function_labels(&self, of_build: &str) -> Vec<String> {
        let names: Vec<&str> = self.function_names().collect();
        let mut labels = vec![of_build.to_owned(); names.len()];
        for namesakes in groups(0..names.len(), |index| names[index]).iter().filter(|group| group.len() > 1) {
            let processors: FxHashSet<&str> =
                namesakes.iter().filter_map(|index| self.processor(*index)).collect();
            for (position, &index) in namesakes.iter().enumerate() {
                let processor = self.processor(index).filter(|_| processors.len() == namesakes.len());
                let word = processor.map_or_else(|| format!("#{}", position + 1), String::from);
                labels[index] = format!("{of_build} {word}").trim().into();
            }
        }
        labels
    }
}

/// Whether it may have functions that the look at its start did not find. A Triton entry has one kernel.
fn may_hold_more(build: &Build, file: &Inspected) -> bool {
    build.traits.is_empty() && (file.functions.is_empty() || file.size > HEAD_BYTES as u64)
}

/// The sets of builds that share functions, by union–find with path halving.
fn namesakes(builds: &[Build], files: &[&Inspected]) -> Vec<Vec<usize>> {
    fn leader(leaders: &mut [usize], mut index: usize) -> usize {
        while leaders[index] != index {
            leaders[index] = leaders[leaders[index]];
            index = leaders[index];
        }
        index
    }
    let mut leaders: Vec<usize> = (0..builds.len()).collect();
    let mut holders: FxHashMap<Option<u64>, usize> = FxHashMap::default();
    for (index, (build, file)) in builds.iter().zip(files).enumerate() {
        let unseen = may_hold_more(build, file).then_some(None);
        for function in file.functions.iter().copied().map(Some).chain(unseen) {
            let first = leader(&mut leaders, *holders.entry(function).or_insert(index));
            let own = leader(&mut leaders, index);
            leaders[own] = first;
        }
    }
    groups(0..builds.len(), |index| leader(&mut leaders, index))
}

fn groups<K: Hash + Eq>(
    indexes: impl Iterator<Item = usize>,
    mut key: impl FnMut(usize) -> K,
) -> Vec<Vec<usize>> {
    let mut groups: FxHashMap<K, Vec<usize>> = FxHashMap::default();
    indexes.for_each(|index| groups.entry(key(index)).or_default().push(index));
    groups.into_values().collect()
}

/// The names of the traits of these sorts, as they first come.
fn names<'a>(builds: &[&'a Build], sorts: &[Sort]) -> Vec<&'a str> {
    let mut seen = FxHashSet::default();
    let all = builds.iter().flat_map(|build| &build.traits).map(|own| own.name.as_str());
    all.filter(|name| sorts.contains(&Sort::of(name)) && seen.insert(*name)).collect()
}

/// Those of [`names`] that have more than one value.
fn differing<'a>(builds: &[&'a Build], sorts: &[Sort]) -> Vec<&'a str> {
    let differs = |name: &&str| {
        let mut values = builds.iter().filter_map(|build| value_of(&build.traits, name));
        values.next().is_some_and(|first| values.any(|other| other != first))
    };
    names(builds, sorts).into_iter().filter(differs).collect()
}

/// As few of `candidates` as tell apart all that they can, chosen greedily. The earlier wins a tie.
fn fewest<'a>(builds: &[&Build], candidates: &[&'a str]) -> Vec<&'a str> {
    let distinct = |chosen: &[&str], further: &str| {
        let values = |build: &&Build| -> Vec<Option<String>> {
            chosen
                .iter()
                .chain([&further])
                .map(|name| value_of(&build.traits, name).map(Into::into))
                .collect()
        };
        builds.iter().map(values).collect::<FxHashSet<_>>().len()
    };
    let (mut chosen, mut told_apart) = (Vec::new(), 1);
    loop {
        let scored = candidates.iter().rev().map(|name| (distinct(&chosen, name), *name));
        match scored.max_by_key(|(score, _)| *score) {
            Some((score, name)) if score > told_apart => {
                chosen.push(name);
                told_apart = score;
            }
            _ => return chosen,
        }
    }
}

fn without_sort(name: &str) -> &str {
    name.strip_prefix(TILE).or(name.strip_prefix(ARGUMENT)).unwrap_or(name)
}

/// `name=value` for each. The shape of the result or the product, and the processor, speak for themselves.
fn words(builds: &[&Build], names: &[&str]) -> Vec<Vec<String>> {
    let word = |traits: &[Trait], position: usize, name: &str| {
        let value = value_of(traits, name)?;
        let first_tile = traits.iter().find(|own| Sort::of(&own.name) == Sort::Tile);
        let is_main_shape =
            position == 0 && (name == DOT || first_tile.is_some_and(|tile| tile.name == name));
        Some(match name {
            PROCESSOR => value.into(),
            _ if is_main_shape && value.contains('×') => value.into(),
            _ if is_main_shape => format!("tile={value}"),
            _ => format!("{}={value}", without_sort(name)),
        })
    };
    let of_build = |build: &&Build| {
        names.iter().enumerate().filter_map(|(position, name)| word(&build.traits, position, name)).collect()
    };
    builds.iter().map(of_build).collect()
}

fn tiles_and_options(builds: &[&Build]) -> Vec<Vec<String>> {
    let tiles = fewest(builds, &differing(builds, &[Sort::Tile, Sort::Dot]));
    let mut options = differing(builds, &[Sort::Option]);
    if options.contains(&PROCESSOR) {
        options.retain(|name| *name != "warp_size");
    }
    let mut words = words(builds, &[tiles.clone(), options].concat());
    // A depth that never varies is no tile size, but the likes of attention's head dimension.
    let depths: FxHashSet<_> =
        builds.iter().map(|build| Some(value_of(&build.traits, DOT)?.rsplit_once('×')?.1)).collect();
    if tiles.first() == Some(&DOT) && depths.len() == 1 {
        for shape in words.iter_mut().filter_map(|words| words.first_mut()) {
            shape.truncate(shape.rfind('×').unwrap_or(shape.len()));
        }
    }
    words
}

fn arguments(builds: &[&Build]) -> Vec<Vec<String>> {
    words(builds, &fewest(builds, &differing(builds, &[Sort::Argument])))
}

fn compilers(builds: &[&Build]) -> Vec<Vec<String>> {
    words(builds, &fewest(builds, &names(builds, &[Sort::Compiler])))
}

fn constants(builds: &[&Build]) -> Vec<Vec<String>> {
    let telling =
        telling(&builds.iter().map(|build| &build.traits[..]).collect::<Vec<_>>(), traits::constants);
    let is_one_setting = telling.iter().all(|own| (1..=MOST_CONSTANTS_SHOWN).contains(&own.len()));
    let word = |own: &Vec<&str>| is_one_setting.then(|| format!("const={}", own.join(",")));
    telling.iter().map(|own| word(own).into_iter().collect()).collect()
}

/// Triton drops an argument that is 1 or `None`, and a flag can leave a tile out.
fn lacking(builds: &[&Build]) -> Vec<Vec<String>> {
    let has_ir = |build: &&Build| !names(&[build], &[Sort::Argument]).is_empty();
    if !builds.iter().all(has_ir) {
        return Vec::new();
    }
    let chosen = fewest(builds, &[names(builds, &[Sort::Argument]), names(builds, &[Sort::Tile])].concat());
    let word = |build: &Build, name: &str| match value_of(&build.traits, name) {
        Some(_) => format!("with {}", without_sort(name)),
        None => format!("without {}", without_sort(name)),
    };
    builds.iter().map(|build| chosen.iter().map(|name| word(build, name)).collect()).collect()
}

/// A flag switches some code on. A few of its operations, those of the math library first, stand for it.
fn operations(builds: &[&Build]) -> Vec<Vec<String>> {
    let own = telling(&builds.iter().map(|build| &build.traits[..]).collect::<Vec<_>>(), traits::operations);
    let mut candidates: Vec<&str> = own.concat();
    candidates.arrange_by_key(|name| (name.contains('.'), name.ends_with(['f', 'i']), *name));
    candidates.dedup();
    let as_traits = |names: &Vec<&str>| {
        let traits = names.iter().map(|name| Trait { name: (*name).into(), value: String::new() }).collect();
        Build { traits, ..Build::default() }
    };
    let marked: Vec<Build> = own.iter().map(as_traits).collect();
    let chosen = fewest(&marked.iter().collect::<Vec<_>>(), &candidates);
    let words = |own: &Vec<&str>| {
        chosen.iter().filter(|name| own.contains(name)).map(|name| format!("+{name}")).collect()
    };
    own.iter().map(words).collect()
}

fn places(builds: &[&Build]) -> Vec<Vec<String>> {
    let paths: Vec<&str> = builds.iter().map(|build| build.path.as_str()).collect();
    paths::differing_parts(&paths).into_iter().map(|part| vec![part]).collect()
}
