//! One move of a tracker, and the sentence that explains it.

use lanescope_analysis::{self as analysis, Access, Point, Reg, Step};
use lanescope_protocol::explore::Bank;
use lanescope_protocol::learn::{TraceStep, TracedValue};
use lanescope_protocol::wording::count;
use lanescope_protocol::{Banks, Tracker, lanes};
use lanescope_target::{LaneMask, OpcodeFlags, SubReg};

use crate::Analysis;
use crate::explore::bank;
use crate::pressure::{banks, direction};

const MOST_VALUES: usize = 64;

impl Analysis<'_> {
    pub fn trace(&self, point: u32, tracker: Tracker) -> Option<TraceStep> {
        let Self { function, liveness, .. } = *self;
        let point = liveness.points.all().find(|own| own.as_u32() == point)?;
        let step = liveness.steps(liveness.points.block(point)).find(|step| step.point == point)?;
        let mut from = analysis::Tracker::before(liveness, point);
        if tracker == Tracker::Upward {
            from.advance(point);
        }
        let mut to = from.clone();
        if tracker == Tracker::Upward {
            to.recede(point)
        } else {
            to.advance(point)
        }

        let touched = liveness.accesses(point);
        let others = from.live().filter(|live| touched.clone().all(|access| access.reg != live.reg));
        let all = touched.clone().chain(others.map(|live| Access {
            reg: live.reg,
            live_after: live.lanes,
            ..Access::default()
        }));
        let mut values: Vec<TracedValue> = all
            .filter_map(|access| {
                let effects =
                    [("defines", access.written), ("reads", access.read), ("frees", freed(&access))];
                let effects = effects.into_iter().filter(|(_, lanes)| !lanes.is_empty());
                Some(TracedValue {
                    register: liveness.registers.name(function, access.reg),
                    bank: bank(liveness.registers.bank(access.reg)?),
                    class_lanes: liveness.registers.lanes(function, access.reg).0,
                    from: from.lanes(access.reg).0,
                    to: to.lanes(access.reg).0,
                    effects: effects.map(|(verb, mask)| format!("{verb} {}", lanes::hex(mask.0))).collect(),
                })
            })
            .collect();
        let omitted = values.len().saturating_sub(MOST_VALUES) as u32;
        values.truncate(MOST_VALUES);
        Some(TraceStep {
            line: self.line(point),
            sentence: self.sentences(&step, tracker).join(" "),
            sums: self.sums(&step, tracker),
            values,
            omitted,
        })
    }

    /// Downward: what was live, plus results, less what is freed. Upward: what was live, less
    /// results, plus operands.
    fn sums(&self, step: &Step, tracker: Tracker) -> Vec<(Bank, String)> {
        let mut through = banks(step.after);
        for access in self.liveness.accesses(step.point) {
            if let Some(own) = self.liveness.registers.bank(access.reg) {
                *through.of_mut(bank(own)) -=
                    access.live_after.dwords() - (access.live_after - access.written).dwords();
            }
        }
        let sum = |bank: Bank| {
            let [before, after, united, through] =
                [banks(step.before), banks(step.after), banks(step.united), through]
                    .map(|banks| banks.of(bank));
            let sum = match tracker {
                Tracker::Downward => format!("{before} + {} − {} = {after}", united - before, united - after),
                Tracker::Upward => format!("{after} − {} + {} = {before}", after - through, before - through),
            };
            (united > 0).then_some((bank, sum))
        };
        Bank::ALL.into_iter().filter_map(sum).collect()
    }

    fn sentences(&self, step: &Step, tracker: Tracker) -> Vec<String> {
        let accesses = self.liveness.accesses(step.point);
        let list = |lanes_of: &dyn Fn(&Access) -> LaneMask| {
            let parts = accesses.clone().filter(|access| !lanes_of(access).is_empty());
            listed(parts.map(|access| self.part_name(access.reg, lanes_of(&access))).collect())
        };
        let used = list(&|access| access.written & access.live_after);
        let dead = list(&|access| access.written - access.live_after);
        let last_read = list(&|access| access.read - access.live_after - access.written);
        let read_again = list(&|access| (access.read & access.live_after) - access.written);
        let replaced = list(&|access| access.read & access.written);
        let clauses = match tracker {
            Tracker::Downward => [
                used.map(|used| format!("It defines {used}.")),
                dead.map(|dead| format!("Nothing reads {dead}: those lanes are dead on arrival.")),
                last_read.map(|read| format!("This is the last read of {read}, so those lanes are freed.")),
                read_again.map(|read| format!("It reads {read}, which a later instruction needs too.")),
                replaced.map(|read| format!("It reads and overwrites {read}.")),
            ],
            Tracker::Upward => [
                used.map(|used| format!("It defines {used}, so those lanes are not live above.")),
                dead.map(|dead| format!("It defines {dead}, which nothing below reads.")),
                last_read.map(|read| format!("It reads {read}: the first read met from below is the last use, so those lanes become live.")),
                read_again.map(|read| format!("It reads {read}, live already.")),
                replaced.map(|read| format!("It also reads the old {read}, so those lanes stay live above.")),
            ],
        };
        let mut sentences: Vec<String> = clauses.into_iter().flatten().collect();
        if sentences.is_empty() {
            sentences.push("It touches no register that counts.".into());
        }
        if accesses.clone().any(|access| access.resets) {
            sentences.push("Its undef flag says that the other lanes hold nothing.".into());
        }
        if accesses.clone().any(|access| access.early_clobber) {
            sentences.push("Its result is early-clobber, and may not share an operand's register.".into());
        }
        if self.function.is(self.liveness.points.head(step.point), OpcodeFlags::PHI) {
            sentences.push(
                "A PHI reads nothing here: each input is read at the end of the block that it comes from."
                    .into(),
            );
        }
        let held = in_words(banks(step.at(direction(tracker))));
        sentences.push(match tracker {
            Tracker::Downward => format!("Before anything is freed, this tracker counts {held}."),
            Tracker::Upward => format!("Pressure at the instruction: {held}."),
        });
        self.block_opening(step.point, tracker).into_iter().chain(sentences).collect()
    }

    fn block_opening(&self, point: Point, tracker: Tracker) -> Option<String> {
        let block = self.liveness.points.block(point);
        let (range, name) = (self.liveness.points.range(block), self.function.block_name(block));
        let (edge, set, side) = match tracker {
            Tracker::Downward => (range.start, self.liveness.live_in(block), "into"),
            Tracker::Upward => (range.end - 1, self.liveness.live_out(block), "out of"),
        };
        let held = in_words(banks(self.liveness.cost(set.clone())));
        (point.as_u32() == edge && set.count() > 0)
            .then(|| format!("The tracker starts from what is live {side} {name}: {held}."))
    }

    /// `%5`, `%5.sub1`, or `lanes 0x33 of %5`.
    fn part_name(&self, reg: Reg, mask: LaneMask) -> String {
        let name = self.liveness.registers.name(self.function, reg);
        match SubReg::covering(mask) {
            _ if mask == self.liveness.registers.lanes(self.function, reg) => name,
            Some(sub) if sub.name().len() <= 19 => format!("{name}.{}", sub.name()),
            _ => format!("lanes {} of {name}", lanes::hex(mask.0)),
        }
    }
}

/// The lanes that hold a value before or at the instruction, and none after it.
fn freed(access: &Access) -> LaneMask {
    (access.read | access.written) - access.live_after
}

fn in_words(banks: Banks) -> String {
    let used = Bank::ALL.into_iter().filter(|bank| banks.of(*bank) > 0);
    listed(used.map(|bank| count(banks.of(bank), bank.label())).collect()).unwrap_or_else(|| "none".into())
}

/// "a", "a and b", "a, b and c".
fn listed(mut parts: Vec<String>) -> Option<String> {
    let last = parts.pop()?;
    Some(if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) })
}
