//! The processors that the compiler commands in a build log name.

use lanescope_target::Target;
use rustc_hash::FxHashMap;

use crate::assembly::listing::{target_of_id, unquoted};

const OPTIONS: [&str; 3] = ["--offload-arch=", "--amdgpu-target=", "-mcpu="];

/// The target IDs of some commands, such as `gfx90a:xnack-`.
#[derive(Clone, Copy)]
enum Named<'a> {
    One(&'a str),
    Several,
}

impl Named<'_> {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::One(id), Self::One(other)) if id == other => self,
            _ => Self::Several,
        }
    }
}

#[derive(Default)]
pub(super) struct Commands<'a> {
    of_all: Option<Named<'a>>,
    /// By the last component of each word of a command, and so by the name of each file that it compiles.
    by_file: FxHashMap<&'a str, Named<'a>>,
}

impl<'a> Commands<'a> {
    pub fn consider(&mut self, line: &'a str) {
        if !OPTIONS.iter().any(|option| line.contains(option)) {
            return;
        }
        let words = line.split_ascii_whitespace().map(unquoted);
        let lists =
            words.clone().filter_map(|word| OPTIONS.iter().find_map(|option| word.strip_prefix(option)));
        let Some(named) = lists.flat_map(|list| list.split(',')).map(Named::One).reduce(Named::and) else {
            return;
        };
        self.of_all = Some(self.of_all.map_or(named, |earlier| earlier.and(named)));
        for word in words.filter(|word| !word.starts_with('-')) {
            let entry = self.by_file.entry(file_name(word)).or_insert(named);
            *entry = entry.and(named);
        }
    }

    /// The target of the remarks at `file:line:column`, if the commands leave no doubt.
    pub fn target_at(&self, place: &str) -> Option<Target> {
        let file = file_name(place.rsplitn(3, ':').last()?);
        match self.by_file.get(file).copied().or(self.of_all)? {
            Named::One(id) => target_of_id(id).map(|target| Target { hsa: true, ..target }),
            Named::Several => None,
        }
    }

    pub fn names_several(&self) -> bool {
        matches!(self.of_all, Some(Named::Several))
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
