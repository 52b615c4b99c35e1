//! Paths, with `/` between their parts.

use lanescope_protocol::source::file_name;
use rustc_hash::FxHashSet;

/// Enough of a hashed folder's name to find it by.
const SHORT_HASH: usize = 6;

/// The folder and the name without its ending, which the files of a Triton entry share.
pub(super) fn entry_of(path: &str) -> (&str, &str) {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let name = name.strip_prefix("__grp__").unwrap_or(name);
    (folder, name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}

/// Triton writes each file under such a name first, and renames it when it is whole. macOS puts
/// a `._` file beside each that it copies.
pub(super) fn is_litter(path: &str) -> bool {
    file_name(path).starts_with("._") || path.rsplit('/').take(2).any(|part| part.contains("tmp.pid_"))
}

/// Triton has named its entries in hexadecimal, base 64 and base 32.
fn is_hashed(folder: &str) -> bool {
    let is_all = |is_digit: fn(u8) -> bool| folder.bytes().all(is_digit);
    match folder.len() {
        32 | 64 => is_all(|byte| byte.is_ascii_hexdigit()),
        43 => {
            is_all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
                && folder.contains(char::is_uppercase)
        }
        52 => is_all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()),
        _ => false,
    }
}

/// What each path is listed under: the first folder below those that all share.
pub(super) fn folders<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    let parents = |path: &&'a str| {
        let mut parts: Vec<&str> = path.split('/').collect();
        parts.pop();
        parts.retain(|part| !part.is_empty() && !is_hashed(part));
        parts
    };
    let parents: Vec<Vec<&str>> = paths.iter().map(parents).collect();
    let shared = shared_length(&parents, |parts, index| parts.get(index));
    let folder = |(parents, path): (&Vec<&'a str>, &&'a str)| match parents.get(shared).or(parents.last()) {
        Some(folder) => *folder,
        None if path.split('/').any(is_hashed) => "cache",
        None => file_name(path),
    };
    parents.iter().zip(paths).map(folder).collect()
}

/// How many parts all the lists share, counted as `part` does.
fn shared_length<'a, T: PartialEq + 'a>(
    lists: &'a [Vec<T>],
    part: impl Fn(&'a [T], usize) -> Option<&'a T>,
) -> usize {
    let Some(first) = lists.first() else { return 0 };
    let is_shared = |index: &usize| lists.iter().all(|list| part(list, *index) == part(first, *index));
    (0..first.len()).take_while(is_shared).count()
}

/// The part of each path that tells it from the others, with as little of a hash as will do.
pub(super) fn differing_parts(paths: &[&str]) -> Vec<String> {
    for kept in [0, SHORT_HASH, usize::MAX] {
        let shorten = |path: &&str| {
            let parts = path.split('/').filter(|part| kept > 0 || !is_hashed(part));
            let parts = parts.map(|part| if is_hashed(part) { &part[..kept.min(part.len())] } else { part });
            parts.collect::<Vec<_>>().join("/")
        };
        let parts = without_shared_ends(&paths.iter().map(shorten).collect::<Vec<_>>());
        if parts.iter().collect::<FxHashSet<_>>().len() == parts.len() {
            return parts;
        }
    }
    paths.iter().map(|path| path.to_string()).collect()
}

fn without_shared_ends(paths: &[String]) -> Vec<String> {
    const SEPARATORS: [char; 3] = ['/', '-', '.'];
    let words: Vec<Vec<&str>> = paths.iter().map(|path| path.split_inclusive(SEPARATORS).collect()).collect();
    let spare = words.iter().map(Vec::len).min().unwrap_or(0).saturating_sub(1);
    let start = shared_length(&words, |words, index| words.get(index)).min(spare);
    let end = shared_length(&words, |words, index| words.iter().nth_back(index)).min(spare - start);
    let middle = |words: &Vec<&str>| words[start..words.len() - end].concat();
    words.iter().map(|words| middle(words).trim_end_matches(SEPARATORS).into()).collect()
}
