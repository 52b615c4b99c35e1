//! The source variables that values are named after.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_ir::locations::Variable;
use lanescope_ir::{Inst, OperandKind};
use rustc_hash::FxHashMap;

use crate::Point;
use crate::values::{Lives, Value};

#[derive(Default)]
pub struct Names(FxHashMap<Value, Variable>);

impl Names {
    /// A value takes the first variable that it is said to be: the function's own, if it is any.
    pub fn new(lives: Lives<'_>, variables: Vec<Variable>) -> Self {
        let mut names = FxHashMap::<Value, Variable>::default();
        let next_points = if variables.is_empty() { SecondaryMap::new() } else { next_points(lives) };
        for variable in variables {
            let Some(value) = holder(lives, variable.register, next_points[variable.before]) else {
                continue;
            };
            if names.get(&value).is_none_or(|known| known.is_inlined && !variable.is_inlined) {
                names.insert(value, variable);
            }
        }
        Self(names)
    }

    pub fn of(&self, value: Value) -> Option<&Variable> {
        self.0.get(&value)
    }
}

/// Each instruction's point or, for a debug instruction, that of the next one in its block.
fn next_points(Lives { function, liveness, .. }: Lives<'_>) -> SecondaryMap<Inst, Option<Point>> {
    let mut points = liveness.points.by_inst();
    for block in function.blocks.values() {
        let mut next = None;
        for &inst in block.insts.iter().rev() {
            next = points[inst].or(next);
            points[inst] = next;
        }
    }
    points
}

fn holder(lives: Lives<'_>, register: OperandKind, before: Option<Point>) -> Option<Value> {
    match register {
        OperandKind::Virtual { reg, .. } => Some(Value::new(reg.index())),
        OperandKind::Physical(reg) => {
            // No instruction may name its bank, and then it is not tracked.
            let registers = &lives.liveness.registers;
            let first =
                registers.of_physical(reg).next().filter(|first| registers.physical(*first).is_some())?;
            Some(lives.values.at(first, before?.reading())?.0)
        }
        OperandKind::Block(_) | OperandKind::Other => None,
    }
}
