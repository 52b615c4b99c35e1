//! What a comparison needs to know of one function's values.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::{Inst, OperandKind};

use crate::values::{Life, Lives, Stretch, Value};
use crate::{Instant, Point};

pub(super) struct Table<'a> {
    pub lives: Lives<'a>,
    /// Each value's first def. `None` for an argument.
    pub defs: Vec<Option<Inst>>,
    points: SecondaryMap<Inst, Option<Point>>,
    stretches: Vec<(Value, Stretch)>,
}

impl<'a> Table<'a> {
    pub fn new(lives: Lives<'a>) -> Self {
        let Lives { function, liveness, values, .. } = lives;
        let mut table =
            Self { lives, defs: Vec::new(), points: liveness.points.by_inst(), stretches: Vec::new() };
        let mut life = Life::default();
        for value in values.all() {
            lives.fill(value, &mut life);
            let writes = |inst: &Inst| {
                let mut results = function.operands(*inst).iter().filter(|operand| operand.is_def());
                results.any(|result| table.written(Some(*inst), result.kind) == Some(value))
            };
            let members =
                life.first_write().map_or(&[][..], |point| liveness.points.members(function, point));
            let def = members.iter().copied().find(writes).or(members.first().copied());
            table.defs.push(def);
            table.stretches.extend(life.stretches.iter().map(|stretch| (value, *stretch)));
        }
        table
    }

    /// The value that `inst` writes to an operand or, with none, that the operand holds on entry.
    pub fn written(&self, inst: Option<Inst>, kind: OperandKind) -> Option<Value> {
        let instant = match inst {
            Some(inst) => self.points[inst]?.writing(),
            None => Instant(0),
        };
        match kind {
            OperandKind::Virtual { reg, .. } => Some(Value::new(reg.index())),
            OperandKind::Physical(reg) => {
                let registers = &self.lives.liveness.registers;
                let mut units = registers
                    .of_physical(reg)
                    .filter(|unit| unit.index() < registers.count() && registers.cell(*unit).is_none());
                units.find_map(|unit| self.lives.values.at(unit, instant)).map(|(value, _)| value)
            }
            _ => None,
        }
    }

    /// The registers that each value holds at one instant.
    pub fn held_at(&self, instant: Instant) -> Vec<u32> {
        let Lives { liveness, values, .. } = self.lives;
        let mut held = vec![0; values.count()];
        for reg in liveness.registers.all().filter(|reg| liveness.registers.cell(*reg).is_none()) {
            if let Some(segment) = values.segments.index_at(reg, instant) {
                held[values.owner(reg, segment).0.index()] += values.segments.all()[segment].lanes.dwords();
            }
        }
        held
    }

    /// For each value, the sum of `weight` over the points that `counts` and that it is live into.
    pub fn sums(&self, counts: impl Iterator<Item = bool>, weight: fn(&Stretch) -> u32) -> Vec<u32> {
        let mut before = vec![0];
        counts.for_each(|counts| before.push(before[before.len() - 1] + u32::from(counts)));
        let reached = |instant: Instant| before[instant.0.div_ceil(2) as usize];
        let mut sums = vec![0; self.defs.len()];
        for (value, stretch) in &self.stretches {
            sums[value.index()] += weight(stretch) * (reached(stretch.end) - reached(stretch.start));
        }
        sums
    }
}
