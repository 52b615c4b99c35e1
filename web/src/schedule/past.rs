//! What Undo and Back have taken away in each function, or can return to. A link keeps none of it.

use lanescope_protocol::schedule::{Picks, Reordering, Subject};

#[derive(Clone, Default)]
pub struct Past {
    pub(super) subject: Subject,
    /// The function's orders, as the latest change left them. The stacks are about no others.
    pub(super) orders: Vec<Reordering>,
    pub(super) undo: Vec<Vec<Reordering>>,
    pub(super) redo: Vec<Vec<Reordering>>,
    /// For a region and direction, the picks as they were before Back shortened them.
    pub(super) longest_picks: Vec<Picks>,
}

impl Past {
    /// Notes a change of the orders. `continues` joins it to the last one.
    pub(super) fn record(&mut self, before: Vec<Reordering>, after: Vec<Reordering>, continues: bool) {
        // A link or Back has brought other orders since.
        if self.orders != before {
            self.undo.clear();
        }
        if !continues {
            self.undo.push(before);
        }
        self.redo.clear();
        self.orders = after;
    }

    pub(super) fn undo(&mut self) {
        if let Some(earlier) = self.undo.pop() {
            self.redo.push(std::mem::replace(&mut self.orders, earlier));
        }
    }

    pub(super) fn redo(&mut self) {
        if let Some(later) = self.redo.pop() {
            self.undo.push(std::mem::replace(&mut self.orders, later));
        }
    }

    /// The pick that was taken back from after these.
    pub(super) fn pick_after(&self, picks: &Picks) -> Option<u32> {
        let longest = self.longest_picks.iter().find(|own| is_same_list(own, picks))?;
        longest.nodes.strip_prefix(&picks.nodes[..])?.first().copied()
    }

    /// Keeps picks that are about to be shortened.
    pub(super) fn keep_picks(&mut self, picks: Picks) {
        if self.pick_after(&picks).is_none() {
            self.longest_picks.retain(|own| !is_same_list(own, &picks));
            self.longest_picks.push(picks);
        }
    }
}

fn is_same_list(one: &Picks, other: &Picks) -> bool {
    one.region == other.region && one.direction == other.direction
}
