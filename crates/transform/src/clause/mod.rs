//! Soft clauses, as `si-form-memory-clauses` forms them.
//!
//! With XNACK a run of loads may be replayed from its start, so no load may overwrite the address
//! of another. The pass tells the allocator so with a hint round each run.

mod end;
mod hint;
mod limits;
mod members;

use lanescope_analysis::{Direction, Liveness, LlvmView, Point, Pressure};
use lanescope_ir::edit::Edit;
use lanescope_ir::{Block, Function, Inst};
use lanescope_terms::options::{ClauseOptions, Hint, PressureCheck};

use crate::{Outcome, Reason, Refusal, Remark};
pub use end::{ClauseEnd, Excess, Load, LoadKind};
use hint::Hinter;
use limits::Limits;
use members::{Attempt, Scanner};

/// A run of memory instructions that a transform took as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clause {
    pub first: Inst,
    pub last: Inst,
    /// Its memory instructions.
    pub length: u32,
    /// For a bundle that needs more whole registers at once than the allocator has: both figures.
    pub overfull: Option<(u32, u32)>,
}

#[derive(Default)]
pub struct Clauses {
    /// In layout order.
    pub clauses: Vec<Clause>,
    pub remarks: Vec<Remark>,
}

impl Clauses {
    pub(crate) fn refused(why: Refusal) -> Self {
        Self { clauses: Vec::new(), remarks: vec![why.into()] }
    }
}

/// `liveness` is that of the function before the edit, which must be fresh.
pub fn form_clauses(edit: &mut Edit<'_>, liveness: &Liveness, options: ClauseOptions) -> Clauses {
    let function = edit.original();
    let limits = match Limits::new(function, options) {
        Ok(limits) => limits,
        Err(why) => return Clauses::refused(why),
    };
    let mut former = Former {
        function,
        liveness,
        scanner: Scanner::new(function, liveness, options.hint),
        hinter: Hinter::new(edit, liveness, options.hint),
        limits,
        found: Clauses::default(),
    };
    function.blocks.keys().for_each(|block| former.form_block(block));
    if options.hint == Hint::Bundle && !former.found.clauses.is_empty() {
        former.hinter.edit.leave_ssa();
    }
    former.finish()
}

struct Former<'e, 'f> {
    function: &'f Function,
    liveness: &'e Liveness,
    scanner: Scanner<'e>,
    hinter: Hinter<'e, 'f>,
    limits: Limits,
    found: Clauses,
}

impl Former<'_, '_> {
    /// Walks the block with llc's downward tracker, which counts virtual registers only.
    fn form_block(&mut self, block: Block) {
        let view =
            LlvmView { function: self.function, liveness: self.liveness, direction: Direction::Downward };
        let end = Point::from_u32(self.liveness.points.range(block).end);
        let mut before = view.cost(self.liveness.live_in(block));
        // The peak since the previous attempt's first load, which llc charges to the next attempt.
        let mut history: Option<Pressure> = None;
        // What the latest clause's hints add at each of its points that are still to come.
        let mut held = Vec::new().into_iter();
        for row in view.rows(block) {
            if held.len() == 0 && self.scanner.kind(row.point, Load::First).is_ok() {
                let earlier = history.replace(Pressure::default()).unwrap_or_default();
                let attempt = self.scanner.attempt(row.point..end, before, earlier, &self.limits);
                held = self.conclude(&attempt).into_iter();
            } else if let Some(why) = self.scanner.exclusion(row.point).filter(|_| held.len() == 0) {
                self.decline(row.point, why);
            }
            let at = row.at + held.next().unwrap_or_default();
            history = history.map(|peak| peak.max_by_bank(at));
            before = row.after;
        }
        self.hinter.finish_block(block);
    }

    fn conclude(&mut self, attempt: &Attempt) -> Vec<Pressure> {
        if attempt.members.len() < 2 {
            self.decline(attempt.first, attempt.end.clone());
            return Vec::new();
        }
        self.limits.lower_occupancy(attempt.waves);
        self.hinter.hint(attempt, &self.limits, &mut self.found)
    }

    fn decline(&mut self, load: Point, why: ClauseEnd) {
        let message = format!("This load is in no clause: {why}.");
        self.found.remarks.push(
            Remark::new(Outcome::Declined, [self.liveness.points.head(load)], message)
                .because(Reason::ClauseEnd(why)),
        );
    }

    fn finish(mut self) -> Clauses {
        let is_changed = self.found.remarks.iter().any(|remark| remark.outcome == Outcome::Applied);
        let why_unchanged = match (self.found.remarks.is_empty(), self.found.clauses.is_empty()) {
            (true, _) => "No clause forms: the function has no scalar or vector memory load.",
            (_, true) => "No clause forms. The remark on each load says why.",
            _ => "The text does not change: every clause's addresses are live past its end already.",
        };
        let notes = (!is_changed).then(|| why_unchanged.to_owned()).into_iter().chain(self.limits.notes());
        self.found.remarks.extend(notes.map(|note| Remark::about_function(Outcome::Note, note)));
        if let Some(waves) = self.limits.lowered_occupancy() {
            self.hinter.edit.set_occupancy(waves);
        }
        self.found
    }
}
