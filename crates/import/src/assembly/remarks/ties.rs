//! Figures that may be either of two kernels'.

use lanescope_ir::{Figure, Stated};

use super::pieces::Key;
use super::{ADVICE, Kernel, may_be_same};
use crate::diagnostic::{Diagnostics, Severity, quoted};
use crate::lines::Line;

/// A figure went to one kernel, and could as well have been another's.
pub(super) struct Tie<'a> {
    pub taker: usize,
    pub rival: usize,
    pub key: Key,
    pub message: usize,
    pub line: Line<'a>,
}

/// Leaves out each figure that tied kernels do not agree on.
pub(super) fn settle(ties: &[Tie<'_>], kernels: &mut [Kernel<'_>], diagnostics: &mut Diagnostics) {
    let mut is_reported = vec![false; kernels.len()];
    for key in Key::all() {
        // Once two kernels have been in step, only their places tell them apart again.
        let holds = |tie: &&Tie<'_>| {
            let (taker, rival) = (&kernels[tie.taker], &kernels[tie.rival]);
            let are_placed = taker.placed_keys.contains(&key) && rival.placed_keys.contains(&key);
            tie.key <= key && (!are_placed || may_be_same(taker.place, rival.place))
        };
        let holding: Vec<&Tie<'_>> = ties.iter().filter(holds).collect();
        let mut stated: Vec<&mut Stated> =
            kernels.iter_mut().map(|kernel| &mut kernel.record.stated).collect();
        for tie in leave_out_disputed(key.figure(), &holding, &mut stated) {
            let pair = [tie.taker, tie.rival];
            if pair.iter().all(|kernel| is_reported[*kernel]) {
                continue;
            }
            let [taker, rival] = pair.map(|kernel| {
                is_reported[kernel] = true;
                kernels[kernel].record.is_doubtful = true;
                quoted(kernels[kernel].record.name.unwrap_or("a kernel with no name"))
            });
            let message = format!(
                "the remarks for {rival} and {taker} are mixed here, so the figures on which they differ \
                     are left out; {ADVICE}"
            );
            diagnostics.about_line(Severity::Warning, tie.line, message);
        }
    }
}

/// Removes `figure` from tied kernels that differ on it, and then from any tied to those. Returns the ties
/// that did so.
fn leave_out_disputed<'t, 'a>(
    figure: Figure,
    ties: &[&'t Tie<'a>],
    stated: &mut [&mut Stated],
) -> Vec<&'t Tie<'a>> {
    let mut disputed = Vec::new();
    loop {
        let known = disputed.len();
        for tie in ties {
            if stated[tie.taker].get(figure) != stated[tie.rival].get(figure) {
                stated[tie.taker].remove(figure);
                stated[tie.rival].remove(figure);
                disputed.push(*tie);
            }
        }
        if disputed.len() == known {
            return disputed;
        }
    }
}
