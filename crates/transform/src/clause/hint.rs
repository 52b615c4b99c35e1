//! Writes a clause's hint: KILLs after it, or a BUNDLE round it.

use std::cell::OnceCell;
use std::cmp::Reverse;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_analysis::{Liveness, Point, Pressure, Reg, Segments};
use lanescope_ir::edit::Edit;
use lanescope_ir::{Arrange, Block, Function, Inst, Operand, OperandFlags, OperandKind, VReg};
use lanescope_target::{Bank, LaneMask, OpcodeFlags, SubReg};
use rustc_hash::FxHashMap;

use super::limits::Limits;
use super::members::{Attempt, Key};
use super::{Clause, Clauses, Hint};
use crate::wording::{list, operand_name};
use crate::{Outcome, Reason, Remark};

/// All that a clause's loads read, or write, of one register.
#[derive(Clone, Copy)]
struct Merged {
    /// The first such operand, with the flags of all.
    operand: Operand,
    lanes: LaneMask,
}

pub(super) struct Hinter<'e, 'f> {
    pub edit: &'e mut Edit<'f>,
    function: &'f Function,
    liveness: &'e Liveness,
    hint: Hint,
    /// Registers that some operand names in part. llc tracks lanes for these alone.
    split: EntitySet<VReg>,
    /// Seldom needed.
    segments: OnceCell<Segments>,
    /// By a clause's last load.
    kills: SecondaryMap<Inst, Vec<Inst>>,
    /// By a clause's first load: its header and its last load.
    bundles: SecondaryMap<Inst, Option<(Inst, Inst)>>,
}

impl<'e, 'f> Hinter<'e, 'f> {
    pub fn new(edit: &'e mut Edit<'f>, liveness: &'e Liveness, hint: Hint) -> Self {
        let (function, mut split) = (edit.original(), EntitySet::new());
        for inst in function.insts.keys().filter(|inst| !function.is(*inst, OpcodeFlags::DEBUG)) {
            split.extend(function.operands(inst).iter().filter_map(|operand| match operand.kind {
                OperandKind::Virtual { reg, sub: Some(_) } if operand.is_def() || operand.reads_value() => {
                    Some(reg)
                }
                _ => None,
            }));
        }
        Self {
            edit,
            function,
            liveness,
            hint,
            split,
            segments: OnceCell::new(),
            kills: SecondaryMap::new(),
            bundles: SecondaryMap::new(),
        }
    }

    /// Hints a run of two or more loads. Returns what that adds to the pressure at each of its points.
    pub fn hint(&mut self, attempt: &Attempt, limits: &Limits, found: &mut Clauses) -> Vec<Pressure> {
        let loads: Vec<Inst> =
            attempt.members.iter().map(|point| self.liveness.points.head(*point)).collect();
        let span = attempt.first.as_u32()..=attempt.members[loads.len() - 1].as_u32();
        let points: Vec<Point> = span.map(Point::from_u32).collect();
        let dying = self.dying_lanes(&points);
        let mut clause = Clause {
            first: loads[0],
            last: loads[loads.len() - 1],
            length: loads.len() as u32,
            overfull: None,
        };

        let (new, effect) = match self.hint {
            Hint::Kill => self.kill(&loads, &points, &dying),
            Hint::Bundle => (vec![self.bundle(&loads)], "become a bundle with early-clobber results".into()),
        };
        let outcome = if new.is_empty() { Outcome::Note } else { Outcome::Applied };
        let message = format!(
            "{} {} loads {effect}. The clause ends because {}.",
            loads.len(),
            attempt.kind.name(),
            attempt.end
        );
        let remark = Remark::new(outcome, loads.iter().chain(&new).copied(), message);
        found.remarks.push(remark.because(Reason::ClauseEnd(attempt.end.clone())));
        if self.hint == Hint::Bundle
            && let Some((needed, available, noun)) = self.overfull(new[0], limits)
        {
            clause.overfull = Some((needed, available));
            let message = format!(
                "This bundle's operands are {needed} {noun} in whole tuples, all at one instant, and the allocator \
                 has {available}. No spill fits inside a bundle, so allocation can fail here, where KILLs would only spill."
            );
            found.remarks.push(Remark::new(Outcome::Warning, new, message));
        }
        found.clauses.push(clause);
        self.added_pressure(&points, &self.merged(&loads, false), &dying)
    }

    /// For each register that the points touch: its lanes before the first, and after the last.
    fn dying_lanes(&self, points: &[Point]) -> FxHashMap<Reg, (LaneMask, LaneMask)> {
        let mut lanes = FxHashMap::default();
        for access in points.iter().flat_map(|point| self.liveness.accesses(*point)) {
            lanes.entry(access.reg).or_insert((access.live_before(), LaneMask::NONE)).1 = access.live_after;
        }
        lanes
    }

    /// In order of first appearance.
    fn merged(&self, loads: &[Inst], defs: bool) -> Vec<Merged> {
        let (mut merged, mut position) = (Vec::new(), FxHashMap::default());
        let operands = loads.iter().flat_map(|load| self.function.operands(*load));
        for operand in operands.filter(|operand| operand.is_def() == defs) {
            let Some((key, lanes)) = Key::of(self.function, operand) else { continue };
            let at = *position.entry(key).or_insert_with(|| {
                merged.push(Merged { operand: *operand, lanes });
                merged.len() - 1
            });
            merged[at].operand.flags |= operand.flags;
            merged[at].lanes |= lanes;
        }
        merged
    }

    fn kill(
        &mut self,
        loads: &[Inst],
        points: &[Point],
        dying: &FxHashMap<Reg, (LaneMask, LaneMask)>,
    ) -> (Vec<Inst>, String) {
        let last = loads[loads.len() - 1];
        let (mut names, mut killed) = (Vec::new(), Vec::new());
        for Merged { operand, .. } in self.merged(loads, false) {
            let Some(reg) = operand.vreg() else { continue };
            let flags = operand.flags & (OperandFlags::IMPLICIT | OperandFlags::UNDEF);
            let (before, after) =
                dying.get(&reg.into()).copied().unwrap_or_else(|| self.lanes_across(reg, points[0]));
            let operands = match self.split.contains(reg) {
                true => self.cover(reg, before - after, flags),
                false => {
                    after.is_empty().then(|| Operand::of_virtual(reg, None, flags)).into_iter().collect()
                }
            };
            if !operands.is_empty() {
                match self.split.contains(reg) && before - after != self.function.vregs[reg].lanes {
                    true => names.extend(operands.iter().map(|operand| operand_name(self.function, operand))),
                    false => names.push(self.function.vregs[reg].name.to_string()),
                }
                killed.push(reg);
                let kill = self.edit.new_inst("KILL", &operands, last);
                self.kills[last].push(kill);
            }
        }
        killed.arrange();
        for &inst in points.iter().flat_map(|point| self.liveness.points.insts(*point)) {
            for (index, operand) in self.function.operands(inst).iter().enumerate() {
                if operand.vreg().is_some_and(|reg| killed.binary_search(&reg).is_ok()) {
                    self.edit.set_flags(
                        inst,
                        index,
                        operand.flags - OperandFlags::KILLED - OperandFlags::DEAD,
                    );
                }
            }
        }
        let effect = match names.is_empty() {
            true => "form a clause and need no KILL: what they read is live afterwards anyway".into(),
            false => format!("form a clause; KILL keeps {} live to its end", list(&names)),
        };
        (self.kills[last].clone(), effect)
    }

    /// The lanes of a register that a clause reads only as `undef`, and so passes by.
    fn lanes_across(&self, reg: VReg, from: Point) -> (LaneMask, LaneMask) {
        let own = self.segments.get_or_init(|| Segments::new(self.function, self.liveness)).of(reg.into());
        let holding = own.get(own.partition_point(|segment| segment.end <= from.reading()));
        let lanes = holding
            .filter(|segment| segment.start <= from.reading())
            .map_or(LaneMask::NONE, |segment| segment.lanes);
        (lanes, lanes)
    }

    fn bundle(&mut self, loads: &[Inst]) -> Inst {
        let mut operands = Vec::new();
        for Merged { operand, lanes } in [true, false].into_iter().flat_map(|defs| self.merged(loads, defs)) {
            let mut flags =
                operand.flags & (OperandFlags::DEF | OperandFlags::IMPLICIT | OperandFlags::UNDEF);
            flags.set(OperandFlags::EARLY_CLOBBER, operand.is_def());
            match operand.vreg() {
                Some(reg) if lanes != self.function.vregs[reg].lanes => {
                    operands.extend(self.cover(reg, lanes, flags))
                }
                Some(reg) if operand.is_def() => {
                    operands.push(Operand::of_virtual(reg, None, flags - OperandFlags::UNDEF))
                }
                Some(reg) => operands.push(Operand::of_virtual(reg, None, flags)),
                None => operands.push(Operand { flags, ..operand }),
            }
        }
        operands.arrange_by_key(|operand| operand.flags.contains(OperandFlags::IMPLICIT));
        for &load in loads {
            for (index, operand) in self.function.operands(load).iter().enumerate() {
                let keeps_other_lanes = matches!(operand.kind, OperandKind::Virtual { sub: Some(_), .. })
                    && operand.flags & (OperandFlags::DEF | OperandFlags::UNDEF) == OperandFlags::DEF;
                let mut flags = operand.flags - OperandFlags::KILLED - OperandFlags::DEAD;
                flags.set(OperandFlags::INTERNAL, keeps_other_lanes);
                self.edit.set_flags(load, index, flags);
            }
        }
        let header = self.edit.new_inst("BUNDLE", &operands, loads[0]);
        self.bundles[loads[0]] = Some((header, loads[loads.len() - 1]));
        header
    }

    /// The bank in which a bundle's whole tuples exceed what the allocator has.
    fn overfull(&self, header: Inst, limits: &Limits) -> Option<(u32, u32, &'static str)> {
        let mut registers: Vec<VReg> = self.edit.operands(header).iter().filter_map(Operand::vreg).collect();
        registers.arrange();
        registers.dedup();
        let mut whole = Pressure::default();
        registers
            .iter()
            .map(|reg| &self.function.vregs[*reg])
            .for_each(|data| whole.charge(data.bank, data.lanes.dwords()));
        let banks = [
            (whole[Bank::Vgpr], limits.vgprs, "VGPRs"),
            (whole.agpr(), limits.agprs, "AGPRs"),
            (whole.vgpr() + whole.agpr(), limits.vgprs + limits.agprs, "vector registers"),
            (whole.sgpr(), limits.sgprs, "SGPRs"),
        ];
        banks.into_iter().find(|(needed, available, _)| needed > available)
    }

    /// Operands for exactly these lanes: each time, the widest index that fits and starts lowest.
    fn cover(&self, reg: VReg, mut lanes: LaneMask, flags: OperandFlags) -> Vec<Operand> {
        let data = &self.function.vregs[reg];
        let is_aligned = |part: LaneMask| {
            let step =
                if data.bank == Some(Bank::Sgpr) { part.dwords().next_power_of_two().min(4) } else { 1 };
            (part.0.trailing_zeros() / 2).is_multiple_of(step)
        };
        let mut operands = Vec::new();
        while !lanes.is_empty() {
            let fits = |sub: &SubReg| {
                lanes.contains(sub.lanes()) && sub.lanes() != data.lanes && is_aligned(sub.lanes())
            };
            let rank = |sub: &SubReg| (Reverse(sub.lanes().0.count_ones()), sub.lanes().0.trailing_zeros());
            let sub = SubReg::all().filter(fits).min_by_key(rank);
            lanes = lanes - sub.map_or(lanes, SubReg::lanes);
            operands.push(Operand::of_virtual(reg, sub, flags));
        }
        operands
    }

    /// At each point, the lanes that would be dead by then but for the hint.
    fn added_pressure(
        &self,
        points: &[Point],
        reads: &[Merged],
        dying: &FxHashMap<Reg, (LaneMask, LaneMask)>,
    ) -> Vec<Pressure> {
        let read = reads.iter().filter_map(|read| Some(Reg::from(read.operand.vreg()?)));
        let held: FxHashMap<Reg, LaneMask> =
            read.filter_map(|reg| dying.get(&reg).map(|(before, after)| (reg, *before - *after))).collect();
        let mut added = Pressure::default();
        let at = |point: &Point| {
            let mut at = added;
            for access in self.liveness.accesses(*point) {
                let Some(&held) = held.get(&access.reg) else { continue };
                let extra = |lanes: LaneMask| (lanes | held).dwords() - lanes.dwords();
                let (bank, before) = (self.liveness.registers.bank(access.reg), access.live_before());
                at.replace(bank, extra(before), extra(before | access.written));
                added.replace(bank, extra(before), extra(access.live_after));
            }
            at
        };
        points.iter().map(at).collect()
    }

    /// Puts the block's hints in their places.
    pub fn finish_block(&mut self, block: Block) {
        let (mut order, mut bundle_end) = (Vec::new(), None);
        for &inst in &self.function.blocks[block].insts {
            if let Some((header, last)) = self.bundles[inst] {
                order.push(header);
                bundle_end = Some(last);
            }
            if bundle_end.is_some() {
                self.edit.set_bundled(inst, true);
            }
            bundle_end.take_if(|last| *last == inst);
            order.push(inst);
            order.extend(&self.kills[inst]);
        }
        self.edit.set_order(block, order);
    }
}
