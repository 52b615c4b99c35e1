//! Which files are builds, which only say something of one, and which are passed over.

use lanescope_import::is_named_as_code;
use lanescope_ir::Arrange;
use lanescope_protocol::Error;
use lanescope_protocol::source::{MOST_SOURCE_BYTES, file_name};
use lanescope_protocol::wording::count;
use lanescope_protocol::workspace::{Build, BuildId, Catalogue, Inspected, Kind, MOST_FILES};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{labels, paths};

/// What becomes of a file among others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Build,
    /// Another file of a Triton entry whose code is there.
    Companion,
    Log,
    Source,
    /// Device code, or what may be, that cannot be read. Its `refusal` says why.
    Unreadable,
    HostCode,
    CompiledObject,
    Archive,
    Other,
}

/// A file that is alone is a build if it is any text, so that its diagnostics are shown.
pub fn assemble(files: &[Inspected]) -> Result<Catalogue, Error> {
    let fates = match files {
        _ if files.len() > MOST_FILES => return Err(Error::TooManyFiles),
        [Inspected { refusal: Some(refusal), .. }] => return Err(refusal.clone()),
        [Inspected { kind: Kind::PassLog, .. }] => vec![Fate::Log],
        [_] => vec![Fate::Build],
        _ => fates(files),
    };
    let paths_of = |wanted: Fate| {
        let own = files.iter().zip(&fates).filter(|(_, fate)| **fate == wanted);
        let mut paths: Vec<String> = own.map(|(file, _)| file.path.clone()).collect();
        paths.arrange();
        paths
    };
    let (logs, sources) = (paths_of(Fate::Log), paths_of(Fate::Source));
    let builds = builds(files, &fates);
    if builds.is_empty() && logs.is_empty() {
        return Err(no_build(fates.into_iter()));
    }
    Ok(Catalogue {
        builds,
        logs,
        sources,
        passed_over: passed_over(fates.into_iter().filter(|fate| *fate != Fate::Log)),
    })
}

pub fn fates(files: &[Inspected]) -> Vec<Fate> {
    let mut fates: Vec<Fate> = files.iter().map(fate).collect();
    let entries = |is_wanted: &dyn Fn(usize) -> bool| -> FxHashSet<(&str, &str)> {
        let wanted = (0..files.len()).filter(|index| is_wanted(*index));
        wanted.map(|index| paths::entry_of(&files[index].path)).collect()
    };
    let with_code = entries(&|index| fates[index] == Fate::Build);
    let of_triton = entries(&|index| matches!(files[index].kind, Kind::LaunchSettings | Kind::TritonIr));
    for (file, fate) in files.iter().zip(&mut fates) {
        let entry = paths::entry_of(&file.path);
        let is_unused = matches!(fate, Fate::CompiledObject | Fate::Other) || file.path.ends_with(".source");
        if is_unused && with_code.contains(&entry) && of_triton.contains(&entry) {
            *fate = Fate::Companion;
        }
    }
    fates
}

fn fate(file: &Inspected) -> Fate {
    let is_code = file.kind.is_code();
    match (file.kind, &file.refusal) {
        _ if paths::is_litter(&file.path) => Fate::Other,
        (Kind::HostCode, _) => Fate::HostCode,
        (_, Some(Error::Unreadable { .. } | Error::Archive { .. })) => Fate::Unreadable,
        (_, Some(_)) if is_code || is_named_as_code(&file.path) => Fate::Unreadable,
        _ if is_code => Fate::Build,
        (Kind::PassLog, _) => Fate::Log,
        (Kind::Source, None) if file.size <= MOST_SOURCE_BYTES => Fate::Source,
        _ if file.is_compiled => Fate::CompiledObject,
        (kind, _) if kind.is_packed() => Fate::Archive,
        _ => Fate::Other,
    }
}

/// A build for each file whose fate it is to be one, in path order.
pub fn builds(files: &[Inspected], fates: &[Fate]) -> Vec<Build> {
    let beside = |kind: Kind| -> FxHashMap<(&str, &str), &Inspected> {
        let telling = files.iter().filter(|file| file.kind == kind && !file.traits.is_empty());
        telling.map(|file| (paths::entry_of(&file.path), file)).collect()
    };
    let (settings, irs) = (beside(Kind::LaunchSettings), beside(Kind::TritonIr));
    let code = files.iter().zip(fates).filter(|(_, fate)| **fate == Fate::Build);
    let mut code: Vec<&Inspected> = code.map(|(file, _)| file).collect();
    code.arrange_by(|one, other| one.path.split('/').cmp(other.path.split('/')));
    let paths: Vec<&str> = code.iter().map(|file| file.path.as_str()).collect();
    let folders = if let [_] = files { vec![file_name(&files[0].path)] } else { paths::folders(&paths) };
    let build = |(index, (path, folder)): (usize, (&str, &str))| {
        let entry = paths::entry_of(path);
        let (settings, ir) = (settings.get(&entry), irs.get(&entry));
        Build {
            id: BuildId(index as u32),
            path: path.into(),
            folder: folder.into(),
            traits: settings.into_iter().chain(ir).flat_map(|file| file.traits.clone()).collect(),
            launch: settings.map(|file| file.launch).unwrap_or_default(),
            variables: ir.map(|file| file.variables.clone()).unwrap_or_default(),
            ..Build::default()
        }
    };
    let mut builds: Vec<Build> = paths.into_iter().zip(folders).enumerate().map(build).collect();
    labels::label(&mut builds, &code);
    builds
}

pub fn no_build(fates: impl Iterator<Item = Fate> + Clone) -> Error {
    Error::NoBuild { found: tally(fates) }
}

pub fn passed_over(fates: impl Iterator<Item = Fate> + Clone) -> Option<String> {
    Some(format!("Passed over {}.", tally(fates.filter(|fate| *fate != Fate::Source))?))
}

/// "3 files of host code, 16 compiled objects and 5 other files". Builds and their companions do not count.
fn tally(fates: impl Iterator<Item = Fate> + Clone) -> Option<String> {
    const NOUNS: [(Fate, &str, &str); 7] = [
        (Fate::Unreadable, "file", " that cannot be read"),
        (Fate::HostCode, "file", " of host code"),
        (Fate::CompiledObject, "compiled object", ""),
        (Fate::Log, "pass log", ""),
        (Fate::Source, "source file", ""),
        (Fate::Archive, "archive", ""),
        (Fate::Other, "other file", ""),
    ];
    let mut parts = Vec::new();
    for (fate, noun, rest) in NOUNS {
        let number = fates.clone().filter(|own| *own == fate).count() as u32;
        if number > 0 {
            parts.push(count(number, noun) + rest);
        }
    }
    let last = parts.pop()?;
    Some(if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) })
}
