//! Follows a point or a register from one version of a function to another.

use lanescope_ir::{Function, Inst, OperandKind};

use super::Matching;
use crate::{Liveness, Point, Reg};

type Version<'a> = (&'a Function, &'a Liveness);

pub struct Follower<'a> {
    old: Version<'a>,
    new: Version<'a>,
    matching: Matching,
}

/// What a register has become.
pub enum Followed {
    Register(Reg),
    /// The value that is written to this register at this point.
    Write(Reg, Point),
}

impl<'a> Follower<'a> {
    pub fn new(old: Version<'a>, new: Version<'a>) -> Self {
        Self { old, new, matching: Matching::new(old.0, new.0) }
    }

    /// The nearest old point to `start` that has a partner, looking forwards first, and that partner.
    pub fn point(&self, start: u32) -> Option<(Point, Point)> {
        let (points, new_points) = (&self.old.1.points, self.new.1.points.by_inst());
        let partner = |point: Point| {
            points.insts(point).iter().find_map(|inst| new_points[self.matching.insts.to_new(*inst)?])
        };
        let after = points.all().skip(start as usize);
        let before = points.all().rev().skip_while(|point| point.as_u32() >= start);
        after.chain(before).find_map(|point| Some((point, partner(point)?)))
    }

    /// A register without a virtual partner is followed through its last write before `line`.
    pub fn register(&self, reg: Reg, line: u32) -> Option<Followed> {
        if let Some([_, partner]) = self.matching.vregs.iter().find(|[old, _]| Reg::from(*old) == reg) {
            return Some(Followed::Register(partner.into()));
        }
        let writes = self.old.0.insts.iter().filter_map(|(inst, data)| {
            let result = results(self.old, inst).position(|written| written.contains(&reg))?;
            let offset = results(self.old, inst).nth(result)?.iter().position(|unit| *unit == reg)?;
            let partner = self.matching.insts.to_new(inst)?;
            let written = results(self.new, partner).nth(result)?;
            Some((data.line, *written.get(offset).or(written.first())?, partner))
        });
        let (_, reg, partner) =
            writes.min_by_key(|(written, ..)| (*written > line, written.abs_diff(line)))?;
        Some(Followed::Write(reg, self.new.1.points.by_inst()[partner]?))
    }
}

/// The tracked registers of each of an instruction's results.
fn results((function, liveness): Version<'_>, inst: Inst) -> impl Iterator<Item = Vec<Reg>> {
    let defs = function.operands(inst).iter().filter(|operand| operand.is_def());
    defs.map(move |operand| match operand.kind {
        OperandKind::Virtual { reg, .. } => vec![reg.into()],
        OperandKind::Physical(reg) => liveness.registers.of_physical(reg).collect(),
        _ => Vec::new(),
    })
}
