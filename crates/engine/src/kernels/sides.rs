//! Which builds are compared, and which of their functions go together.

use std::sync::Arc;

use lanescope_ir::Arrange;
use lanescope_protocol::kernels::Comparing;
use lanescope_protocol::workspace::Build;
use rustc_hash::FxHashSet;

use super::measure::{Kernel, Measured};
use crate::pairing::{Identity, pair};

const OLD_WORDS: [&str; 10] =
    ["before", "old", "base", "baseline", "main", "master", "orig", "original", "prev", "previous"];
const NEW_WORDS: [&str; 3] = ["after", "new", "patched"];

type Pair<'a> = (Option<&'a Arc<Kernel>>, Option<&'a Arc<Kernel>>);

/// The oldest first, going by their names and then by when they were opened.
pub(super) fn folders<'a>(builds: &[&'a Measured]) -> Vec<&'a str> {
    let mut seen = FxHashSet::default();
    let firsts = builds.iter().map(|measured| &measured.build).filter(|build| seen.insert(&build.folder));
    // An archive's name may say nothing where that of the folder in it does.
    let age = |build: &Build| match newness(&build.folder) {
        0 => build.path_in_folder().split_once('/').map_or(0, |(inner, _)| newness(inner)),
        own => own,
    };
    let mut folders: Vec<(i32, &str)> = firsts.map(|build| (age(build), build.folder.as_str())).collect();
    folders.arrange_by_key(|(newness, _)| *newness);
    folders.into_iter().map(|(_, folder)| folder).collect()
}

/// Settles `Automatic`, which also stands in for a folder that is not open.
pub(super) fn resolve(builds: &[&Measured], comparing: &Comparing) -> Comparing {
    let folders = folders(builds);
    match comparing {
        Comparing::Automatic => {}
        Comparing::Folders { old, new }
            if ![old, new].iter().all(|side| folders.contains(&side.as_str())) => {}
        chosen => return chosen.clone(),
    }
    let [old, new] = folders[..] else { return Comparing::Off };
    let functions_in = |folder: &str| -> FxHashSet<(&str, Option<&str>)> {
        let kernels = kernels_of(builds, |build| build.folder == folder);
        kernels.into_iter().map(|kernel| (kernel.report.name.as_str(), kernel.processor())).collect()
    };
    let (before, after) = (functions_in(old), functions_in(new));
    // Parts of one build may share a few functions, and builds for two processors share only names.
    let least = if newness(old) < newness(new) { 1 } else { before.len().max(after.len()) / 2 + 1 };
    if before.intersection(&after).count() < least {
        return Comparing::Off;
    }
    Comparing::Folders { old: old.into(), new: new.into() }
}

/// Below zero for a name such as `cache-before`, and above for one such as `new.s`.
fn newness(folder: &str) -> i32 {
    let folder = folder.to_ascii_lowercase();
    let words = folder.split(|letter: char| !letter.is_ascii_alphabetic());
    words.map(|word| i32::from(NEW_WORDS.contains(&word)) - i32::from(OLD_WORDS.contains(&word))).sum()
}

fn kernels_of<'a>(builds: &[&'a Measured], is_wanted: impl Fn(&Build) -> bool) -> Vec<&'a Arc<Kernel>> {
    builds
        .iter()
        .filter(|measured| is_wanted(&measured.build))
        .flat_map(|measured| &measured.kernels)
        .collect()
}

/// Old and new. `None` where nothing is compared.
pub(super) fn pairs<'a>(builds: &[&'a Measured], comparing: &Comparing) -> Option<Vec<Pair<'a>>> {
    let [old, new] = match comparing {
        Comparing::Automatic | Comparing::Off => return None,
        Comparing::Folders { old, new } => {
            [old, new].map(|side| kernels_of(builds, |build| build.folder == *side))
        }
        Comparing::Builds { old, new } => {
            [old, new].map(|side| kernels_of(builds, |build| build.id == *side))
        }
    };
    // As in `diff`, two lone functions are paired whatever their names.
    if let ([old], [new]) = (&old[..], &new[..]) {
        return Some(vec![(Some(*old), Some(*new))]);
    }
    let are_two_files = matches!(comparing, Comparing::Builds { .. });
    let [mut old_identities, mut new_identities] = [&old, &new]
        .map(|side| side.iter().map(|kernel| identity(kernel, are_two_files)).collect::<Vec<_>>());
    // As in `diff`, an archive of a folder stands for that folder.
    if let (Some(before), Some(after)) = (only_folder(&old_identities), only_folder(&new_identities)) {
        old_identities.iter_mut().for_each(|own| own.path = &own.path[before.len() + 1..]);
        new_identities.iter_mut().for_each(|own| own.path = &own.path[after.len() + 1..]);
    }
    let pairs = pair(&old_identities, &new_identities).into_iter();
    Some(
        pairs
            .map(|[before, after]| (before.map(|index| old[index]), after.map(|index| new[index])))
            .collect(),
    )
}

/// The folder that all the paths start with.
fn only_folder<'a>(side: &[Identity<'a>]) -> Option<&'a str> {
    let folder = |own: &Identity<'a>| Some(own.path.split_once('/')?.0);
    folder(side.first()?).filter(|first| side.iter().all(|own| folder(own) == Some(first)))
}

/// Where the user chose two files, their paths and configurations do not matter.
fn identity(kernel: &Kernel, by_name_alone: bool) -> Identity<'_> {
    let by_name =
        Identity { name: &kernel.report.name, processor: kernel.processor(), ..Identity::default() };
    if by_name_alone {
        return by_name;
    }
    Identity { path: kernel.build.path_in_folder(), traits: &kernel.build.traits, ..by_name }
}
