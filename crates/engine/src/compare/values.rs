//! The registers whose bank or live range differs between two aligned functions.

use std::cmp::Reverse;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_analysis::{Instant, Point, Reg, Register};
use lanescope_ir::{Arrange, OperandKind};
use lanescope_protocol::compare::{ChangedValue, Stretch, ValueChange};

use super::rows::Rows;
use crate::explore::bank;

/// A new order changes nearly every range. Only the largest such changes are worth a row each.
const MOST_RESIZED: usize = 200;

struct Candidate {
    change: ValueChange,
    registers: [Reg; 2],
    /// Registers times half rows, gained or lost.
    weight: u64,
    row: u32,
}

/// The values to show, and how many more changed.
pub(super) fn changed_values(rows: &Rows<'_>) -> (Vec<ChangedValue>, u32) {
    let finder = Finder::new(rows);
    let mut found = finder.bank_changes();
    let mut listed = EntitySet::new();
    listed.extend(found.iter().map(|candidate| candidate.registers[0]));
    let hints = finder.hints();
    let pairs = finder.pairs().into_iter().filter(|pair| !listed.contains(pair[0]));
    let (hinted, mut resized): (Vec<_>, Vec<_>) = pairs
        .filter_map(|pair| finder.resizing(pair, hints[pair[1]]))
        .partition(|value| value.change < ValueChange::Longer);
    resized.arrange_by_key(|value| Reverse(value.weight));
    let more = resized.len().saturating_sub(MOST_RESIZED);
    found.extend(hinted);
    found.arrange_by_key(|value| (value.change, value.row));
    found.extend(resized.into_iter().take(MOST_RESIZED));
    (found.into_iter().filter_map(|candidate| finder.describe(candidate)).collect(), more as u32)
}

struct Finder<'a> {
    rows: &'a Rows<'a>,
    /// For each row, how many before it hold an instruction on both sides.
    shared_before: Vec<u32>,
}

impl<'a> Finder<'a> {
    fn new(rows: &'a Rows<'a>) -> Self {
        let running = rows.shared().scan(0, |count, shared| {
            *count += u32::from(shared);
            Some(*count)
        });
        Self { rows, shared_before: [0].into_iter().chain(running).collect() }
    }

    /// Paired instructions whose results are in different banks.
    fn bank_changes(&self) -> Vec<Candidate> {
        let mut seen = EntitySet::new();
        let changes = self.rows.alignment.insts.iter().filter_map(|&(was, now)| {
            let [old, new] = [(0, was), (1, now)].map(|(side, inst)| {
                let function = self.rows.sides[side].function;
                let reg = function.operands(inst).first().filter(|first| first.is_def())?.vreg()?;
                Some((Reg::from(reg), bank(function.vregs[reg].bank?)))
            });
            let ((old, old_bank), (new, new_bank)) = old.zip(new)?;
            let (registers, row) = ([old, new], self.rows.of(1, now));
            (old_bank != new_bank && seen.insert(old)).then_some(Candidate {
                change: ValueChange::Bank,
                registers,
                weight: 0,
                row,
            })
        });
        changes.collect()
    }

    fn pairs(&self) -> Vec<[Reg; 2]> {
        let [before, after] = self.rows.sides.map(|side| &side.liveness.registers);
        let named = self.rows.alignment.registers.iter().map(|&(was, now)| [was.into(), now.into()]);
        let physical = before.all().filter(|_| self.rows.alignment.matching.is_none()).filter_map(|reg| {
            let Register::Physical(physical) = before.get(reg) else { return None };
            let now =
                after.of_physical(physical).next().filter(|now| (now.as_u32() as usize) < after.count())?;
            Some([reg, now])
        });
        named.chain(physical).collect()
    }

    /// The registers that a new KILL or bundle header names.
    fn hints(&self) -> SecondaryMap<Reg, Option<ValueChange>> {
        let (function, registers) = (self.rows.sides[1].function, &self.rows.sides[1].liveness.registers);
        let mut hints = SecondaryMap::new();
        for inst in function.insts.keys().filter(|inst| !self.rows.is_paired(1, *inst)) {
            let hint = match &*function.opcode(inst).name {
                "KILL" => Some(ValueChange::HeldByKill),
                "BUNDLE" => Some(ValueChange::HeldByBundle),
                _ => continue,
            };
            for operand in function.operands(inst) {
                match operand.kind {
                    OperandKind::Virtual { reg, .. } => hints[Reg::from(reg)] = hint,
                    OperandKind::Physical(reg) => {
                        registers.of_physical(reg).for_each(|unit| hints[unit] = hint)
                    }
                    _ => {}
                }
            }
        }
        hints
    }

    fn resizing(&self, registers: [Reg; 2], hint: Option<ValueChange>) -> Option<Candidate> {
        let [old, new] = [0, 1].map(|side| self.live(side, registers[side]));
        if old == new {
            return None;
        }
        let (gained, lost) = (self.excess(&new, &old), self.excess(&old, &new));
        let weigh = |stretches: &[Stretch]| -> u64 {
            stretches
                .iter()
                .map(|stretch| u64::from(stretch.registers) * u64::from(self.shared_halves(stretch)))
                .sum()
        };
        let (change, shown) = match hint {
            Some(hint) if !gained.is_empty() => (hint, &gained),
            _ if weigh(&gained) > weigh(&lost) => (ValueChange::Longer, &gained),
            _ => (ValueChange::Shorter, &lost),
        };
        Some(Candidate {
            change,
            registers,
            weight: weigh(&gained).abs_diff(weigh(&lost)),
            row: shown.first()?.start / 2,
        })
    }

    /// A register's live range, on the axis of half rows.
    fn live(&self, side: usize, reg: Reg) -> Vec<Stretch> {
        let analysis = self.rows.sides[side];
        let row = |point: Point, last: bool| {
            let insts = analysis.liveness.points.insts(point);
            self.rows.of(side, insts[if last { insts.len() - 1 } else { 0 }])
        };
        let begins = |at: Instant| 2 * row(at.point(), !at.is_reading()) + u32::from(!at.is_reading());
        let (mut stretches, mut reached): (Vec<Stretch>, _) = (Vec::new(), None);
        for segment in analysis.lives().values.segments.of(reg) {
            let (start, last) = (begins(segment.start), Instant(segment.end.0 - 1));
            let end = 2 * row(last.point(), true) + 1 + u32::from(!last.is_reading());
            let registers = segment.lanes.dwords();
            match stretches.last_mut().filter(|_| reached == Some(segment.start)) {
                Some(before) if before.registers == registers => before.end = end,
                before => {
                    before.into_iter().for_each(|before| before.end = start);
                    stretches.push(Stretch { start, end, registers });
                }
            }
            reached = Some(segment.end);
        }
        stretches
    }

    /// Where `more` holds more registers than `less`, at an instruction that both sides have.
    fn excess(&self, more: &[Stretch], less: &[Stretch]) -> Vec<Stretch> {
        let mut edges: Vec<u32> =
            more.iter().chain(less).flat_map(|stretch| [stretch.start, stretch.end]).collect();
        edges.arrange();
        let held = |stretches: &[Stretch], at: u32| {
            let found = stretches.get(stretches.partition_point(|stretch| stretch.end <= at));
            found.filter(|stretch| stretch.start <= at).map_or(0, |stretch| stretch.registers)
        };
        let between = edges.windows(2).map(|edges| Stretch {
            start: edges[0],
            end: edges[1],
            registers: held(more, edges[0]).saturating_sub(held(less, edges[0])),
        });
        between.filter(|stretch| stretch.registers > 0 && self.shared_halves(stretch) > 0).collect()
    }

    fn shared_halves(&self, stretch: &Stretch) -> u32 {
        let before =
            |half: u32| self.shared_before[half as usize / 2] + self.shared_before[half.div_ceil(2) as usize];
        before(stretch.end) - before(stretch.start)
    }

    fn describe(&self, Candidate { change, registers, row, .. }: Candidate) -> Option<ChangedValue> {
        let tables = self.rows.sides.map(|side| &side.liveness.registers);
        let live = [0, 1].map(|side| self.live(side, registers[side]));
        Some(ChangedValue {
            change,
            names: [0, 1].map(|side| tables[side].name(self.rows.sides[side].function, registers[side])),
            banks: [bank(tables[0].bank(registers[0])?), bank(tables[1].bank(registers[1])?)],
            size: tables[1].lanes(self.rows.sides[1].function, registers[1]).dwords(),
            gained: if change == ValueChange::Bank { Vec::new() } else { self.excess(&live[1], &live[0]) },
            live,
            row,
        })
    }
}
