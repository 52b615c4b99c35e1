//! Values that are copies of one another, in either of two builds.
//!
//! PHI elimination, two-address lowering and coalescing only move a datum from one name to another.
//! A value is therefore to blame only if its whole family holds more than it did.

use cranelift_entity::EntityRef;
use lanescope_ir::OperandKind;

use super::values::Table;
use crate::operation::{Kind, Operations};
use crate::values::Value;
use crate::values::sets::{Overlap, Tuples};

pub(super) struct Families {
    /// Each value's family: those of the old build, then those of the new.
    roots: Vec<usize>,
    old_count: usize,
}

impl Families {
    /// `links` pair a value of the old build with one of the new.
    pub fn new([old, new]: &[Table<'_>; 2], links: &[[Value; 2]]) -> Self {
        let (old_count, count) = (old.defs.len(), old.defs.len() + new.defs.len());
        let mut sets = Tuples::new(count);
        let mut join = |one: usize, other: usize| sets.join(one, other, 0, Overlap::Allowed);
        links.iter().for_each(|[was, now]| join(was.index(), old_count + now.index()));
        each_copy(old, |result, source| join(result.index(), source.index()));
        each_copy(new, |result, source| join(old_count + result.index(), old_count + source.index()));
        Self { roots: (0..count).map(|member| sets.find(member).0).collect(), old_count }
    }

    /// For each value of the new build, whether its family's total of some amount has risen.
    pub fn have_grown(&self, before: &[u32], after: &[u32]) -> Vec<bool> {
        let mut changes = vec![0i64; self.roots.len()];
        let signed = before
            .iter()
            .map(|amount| -i64::from(*amount))
            .chain(after.iter().map(|amount| i64::from(*amount)));
        self.roots.iter().zip(signed).for_each(|(root, change)| changes[*root] += change);
        self.roots[self.old_count..].iter().map(|root| changes[*root] > 0).collect()
    }
}

pub(super) fn is_copy(kind: Kind) -> bool {
    matches!(kind, Kind::Move | Kind::Assembles | Kind::Phi)
}

/// Visits the result and each source of every copy that stays among the vector or the scalar registers.
fn each_copy(table: &Table<'_>, mut visit: impl FnMut(Value, Value)) {
    let (function, liveness, values) = (table.lives.function, table.lives.liveness, table.lives.values);
    let operations = Operations::new(function);
    let is_scalar = |value| values.bank(function, value) == Some(lanescope_target::Bank::Sgpr);
    for point in liveness.points.all() {
        let members = liveness.points.members(function, point).iter();
        for copy in members.flat_map(|inst| operations.of(*inst)).filter(|operation| is_copy(operation.kind))
        {
            let result = copy.operands().next().filter(|result| result.is_def());
            let Some(result) = result.and_then(|result| table.written(Some(copy.inst), result.kind)) else {
                continue;
            };
            let sources = copy.sources().filter_map(|source| match source.kind {
                OperandKind::Virtual { reg, .. } => Some(Value::new(reg.index())),
                _ => Some(
                    values.at(liveness.registers.dwords_of(function, source).next()?.0, point.reading())?.0,
                ),
            });
            sources
                .filter(|source| is_scalar(*source) == is_scalar(result))
                .for_each(|source| visit(result, source));
        }
    }
}
