//! Every row of the table, before it is sorted or filtered.

use std::cell::OnceCell;
use std::sync::Arc;

use lanescope_protocol::difference::Status;
use lanescope_protocol::kernels::{Comparing, Outline};
use lanescope_protocol::wording::title;

use super::measure::{Kernel, Measured};
use super::{outline, sides};
use crate::names::short_titles;

pub(super) struct Sheet {
    pub entries: Vec<Entry>,
    /// The parts of the outline that no filter changes.
    pub outline: Outline,
}

pub(super) struct Entry {
    /// The new one of a pair, or the only one.
    pub kernel: Arc<Kernel>,
    /// The old one, where there are both.
    pub old: Option<Arc<Kernel>>,
    /// `None` outside a comparison.
    pub status: Option<Status>,
    pub title: String,
    /// What a search looks through, made by the first.
    pub searched: OnceCell<String>,
}

impl Entry {
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        [Some(&*self.kernel), self.old.as_deref()].into_iter().flatten()
    }

    /// What was removed spills no longer.
    pub fn is_spilling(&self) -> bool {
        self.kernel.spilling.is_some() && self.status != Some(Status::Removed)
    }

    fn new(kernel: &Arc<Kernel>, old: Option<&Arc<Kernel>>, status: Option<Status>) -> Self {
        Self {
            kernel: kernel.clone(),
            old: old.cloned(),
            status,
            title: String::new(),
            searched: OnceCell::new(),
        }
    }

    fn of_pair(old: Option<&Arc<Kernel>>, new: Option<&Arc<Kernel>>) -> Option<Self> {
        let status = match (old, new) {
            (Some(old), Some(new)) => match Status::between(&old.figures, &new.figures) {
                Status::Same if old.report.lds_bytes != new.report.lds_bytes => Status::Changed,
                status => status,
            },
            (None, _) => Status::Added,
            (_, None) => Status::Removed,
        };
        Some(Self::new(new.or(old)?, new.and(old), Some(status)))
    }
}

impl Sheet {
    pub fn new(builds: &[&Measured], comparing: &Comparing) -> Self {
        let comparing = sides::resolve(builds, comparing);
        let mut entries: Vec<Entry> = match sides::pairs(builds, &comparing) {
            Some(pairs) => pairs.into_iter().filter_map(|(old, new)| Entry::of_pair(old, new)).collect(),
            None => {
                let kernels = builds.iter().flat_map(|measured| &measured.kernels);
                kernels.map(|kernel| Entry::new(kernel, None, None)).collect()
            }
        };
        let names: Vec<&str> = entries.iter().map(|entry| entry.kernel.report.name.as_str()).collect();
        let titles = short_titles(&names);
        for (entry, short) in entries.iter_mut().zip(titles) {
            entry.title = title(&short, entry.kernel.report.pass.as_deref());
        }
        Self { outline: outline::of_sheet(builds, &entries, comparing), entries }
    }
}
