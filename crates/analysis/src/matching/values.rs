//! The values of one function: each virtual register, and each write to physical ones.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use lanescope_ir::{Function, Inst, OperandKind};
use lanescope_target::{Bank, PhysReg};
use rustc_hash::FxHashMap;

use super::graph::{code, flowing};
use crate::{Instant, Liveness, Reg, Register, Segment, Segments};

/// Those of the virtual registers come first, and have their numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Value(u32);
entity_impl!(Value, "value");

pub(super) struct ValueData {
    pub register: Register,
    pub bank: Option<Bank>,
    /// The first, where there are several. `None` for an argument.
    pub def: Option<Inst>,
}

pub(super) struct Values {
    pub all: PrimaryMap<Value, ValueData>,
    physical: FxHashMap<(Option<Inst>, PhysReg), Value>,
    /// By register, then in order.
    segments: Vec<(Value, Reg, Segment)>,
}

impl Values {
    pub fn new(function: &Function, liveness: &Liveness) -> Self {
        let virtuals = function.vregs.iter().map(|(reg, data)| ValueData {
            register: Register::Virtual(reg),
            bank: data.bank,
            def: None,
        });
        let mut values =
            Self { all: virtuals.collect(), physical: FxHashMap::default(), segments: Vec::new() };
        for inst in code(function) {
            for reg in flowing(function, inst)
                .iter()
                .filter(|operand| operand.is_def())
                .filter_map(|operand| operand.vreg())
            {
                values.all[Value::new(reg.index())].def.get_or_insert(inst);
            }
        }
        let segments = Segments::new(function, liveness);
        for reg in liveness.registers.all() {
            let mut before = None;
            for segment in segments.of(reg) {
                let value = match liveness.registers.get(reg) {
                    Register::Virtual(reg) => Value::new(reg.index()),
                    Register::Physical(unit) => values.in_physical(function, liveness, unit, segment, before),
                };
                values.segments.push((value, reg, *segment));
                before = Some(value);
            }
        }
        values
    }

    /// A segment that no write starts is taken to carry on the value `before` it in the layout.
    fn in_physical(
        &mut self,
        function: &Function,
        liveness: &Liveness,
        unit: PhysReg,
        segment: &Segment,
        before: Option<Value>,
    ) -> Value {
        let point = segment.start.point();
        let written = liveness.points.insts(point).iter().rev().find_map(|&inst| {
            flowing(function, inst).iter().find_map(|operand| match operand.kind {
                OperandKind::Physical(reg) if operand.is_def() && reg.overlaps(unit) => {
                    Some((Some(inst), reg))
                }
                _ => None,
            })
        });
        let key = match (written.filter(|_| segment.end > point.writing()), before) {
            (Some(key), _) => key,
            (None, Some(value)) => return value,
            (None, None) => (None, unit),
        };
        let data = ValueData { register: Register::Physical(key.1), bank: unit.file().bank(), def: key.0 };
        *self.physical.entry(key).or_insert_with(|| self.all.push(data))
    }

    pub fn written(&self, inst: Option<Inst>, kind: OperandKind) -> Option<Value> {
        match kind {
            OperandKind::Virtual { reg, .. } => Some(Value::new(reg.index())),
            OperandKind::Physical(reg) => self.physical.get(&(inst, reg)).copied(),
            _ => None,
        }
    }

    /// The registers that each value holds at one instant.
    pub fn held_at(&self, instant: Instant) -> Vec<u32> {
        let mut held = vec![0; self.all.len()];
        for (value, _, segment) in
            self.segments.iter().filter(|(.., segment)| (segment.start..segment.end).contains(&instant))
        {
            held[value.index()] += segment.lanes.dwords();
        }
        held
    }

    /// How many of the points that `counts` each value is live into.
    pub fn lengths(&self, counts: impl Iterator<Item = bool>) -> Vec<u32> {
        let mut before = vec![0];
        counts.for_each(|counts| before.push(before[before.len() - 1] + u32::from(counts)));
        let reached = |instant: Instant| before[instant.0.div_ceil(2) as usize];
        let mut lengths = vec![0; self.all.len()];
        for run in self.segments.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let length: u32 =
                run.iter().map(|(.., segment)| reached(segment.end) - reached(segment.start)).sum();
            lengths[run[0].0.index()] = length.max(lengths[run[0].0.index()]);
        }
        lengths
    }
}
