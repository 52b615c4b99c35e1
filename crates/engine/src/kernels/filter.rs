//! Which rows are listed.

use lanescope_protocol::kernels::{Filter, Role};

use super::measure::Kernel;
use super::sheet::{Entry, Sheet};

/// Those of `order` that pass.
pub(super) fn passing(sheet: &Sheet, order: &[u32], filter: &Filter) -> Vec<u32> {
    let terms = terms(&filter.search);
    let finders: Vec<_> = terms.iter().map(memchr::memmem::Finder::new).collect();
    let passes = |entry: &Entry| {
        let searched = || entry.searched.get_or_init(|| searched(entry)).as_bytes();
        entry.kernels().any(|kernel| admits(filter, kernel))
            && finders.iter().all(|finder| finder.find(searched()).is_some())
    };
    // In the sheet's order, which is the order in memory.
    let passed: Vec<bool> = sheet.entries.iter().map(passes).collect();
    order.iter().copied().filter(|index| passed[*index as usize]).collect()
}

fn admits(filter: &Filter, kernel: &Kernel) -> bool {
    let Filter { search: _, spilling, processor, limiter, folder, role } = filter;
    (!spilling || kernel.spilling.is_some())
        && processor.as_deref().is_none_or(|processor| kernel.processor() == Some(processor))
        && limiter.is_none_or(|limiter| kernel.limiter() == Some(limiter))
        && folder.as_ref().is_none_or(|folder| kernel.build.folder == *folder)
        && role.is_none_or(|role| (role == Role::Callable) == kernel.is_only_called)
}

/// Each word is a term, but a list such as `<float, 8, 8>` is one: its `8` alone would be found anywhere.
fn terms(search: &str) -> Vec<String> {
    let search = search.to_lowercase();
    if search.contains(['<', '(', ',']) {
        vec![search.split_whitespace().collect()]
    } else {
        search.split_whitespace().map(Into::into).collect()
    }
}

/// Its names, labels and paths in lower case without white space, a line for each.
fn searched(entry: &Entry) -> String {
    let report = &entry.kernel.report;
    let names = [&entry.title, &report.name].into_iter().chain(&report.demangled);
    let places = entry.kernels().flat_map(|kernel| [&kernel.label, &kernel.build.path]);
    let mut text = String::new();
    for part in names.chain(places) {
        text.extend(part.split(' '));
        text.push('\n');
    }
    text.to_lowercase()
}
