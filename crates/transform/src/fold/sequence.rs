//! Assembles a tuple of AGPR values in AGPRs, where its one reader takes either bank.

use lanescope_ir::{Inst, Operand, OperandFlags, OperandKind, VReg};
use lanescope_target::{Bank, OpcodeFlags, PhysReg, RegFile};

use super::ssa::{Slot, Value};
use super::{Folder, NoFold, agpr_twin};
use crate::wording::class_name;
use crate::{Outcome, Remark};

/// How far a physical register is followed, so that the search stays linear.
const FARTHEST_PHYSICAL: usize = 512;

impl Folder<'_, '_> {
    pub(super) fn fold_sequence(&mut self, sequence: Inst, result: VReg) -> Result<(), NoFold> {
        let parts: Vec<Operand> = self.ssa.operands(sequence).iter().skip(1).step_by(2).copied().collect();
        let sources: Vec<Operand> =
            parts.iter().map(|part| self.trace(part, sequence)).collect::<Result<_, _>>()?;
        self.check_alike(&parts)?;
        let reader = self.last_reader(result)?;
        let class = self.ssa.class(result).and_then(agpr_twin).ok_or(NoFold::NoClassOfSize)?;

        let last_copy =
            self.ssa.operands(reader.0)[reader.1].vreg().and_then(|read| self.ssa.defining_copy(read));
        let folded = self.ssa.new_register(class);
        self.ssa.set_input(reader, Value::whole(folded));
        last_copy.into_iter().for_each(|copy| self.erase_chain(copy));
        self.ssa.set_result(sequence, folded);
        for (source, index) in sources.iter().zip((1..).step_by(2)) {
            self.ssa.set_flags((sequence, index), source.flags & OperandFlags::UNDEF);
            match Value::of(source) {
                Some(value) => self.ssa.extend_to((sequence, index), value),
                None => self.ssa.set_physical_input((sequence, index), source.kind),
            }
        }
        let message = format!(
            "The REG_SEQUENCE of {} folds to {}:{}: every part comes from an AGPR, and {} reads either bank.",
            self.ssa.vregs[result].name,
            self.ssa.vregs[folded].name,
            class.name(),
            self.ssa.opcode(reader.0).name
        );
        self.remarks.push(Remark::new(Outcome::Applied, [sequence, reader.0], message));
        Ok(())
    }

    /// The AGPR operand that a part comes from.
    fn trace(&mut self, part: &Operand, sequence: Inst) -> Result<Operand, NoFold> {
        let start = Value::of(part).ok_or(NoFold::PartNotVirtual)?;
        let (end, ssa) = (self.start_of_chain(*part), &self.ssa);
        let foreign = || NoFold::PartNotFromAgpr(ssa.name(start));
        let value = Value::of(&end).ok_or_else(foreign)?;
        if ssa.bank(value.reg) == Some(Bank::Agpr) {
            return Ok(end);
        }
        let copy = ssa.defining_copy(value.reg).ok_or_else(foreign)?;
        let source = ssa.operands(copy)[1];
        if let OperandKind::Physical(agpr) = source.kind
            && agpr.file() == RegFile::Agpr
        {
            let usable = value.sub.is_none() && self.still_holds(agpr, copy, sequence);
            return usable
                .then_some(source)
                .ok_or_else(|| NoFold::AgprOverwritten { agpr, part: ssa.name(start) });
        }
        let whole =
            Value::of(&source).filter(|whole| whole.sub.is_none() && ssa.bank(whole.reg) == Some(Bank::Agpr));
        Ok(Operand::of_virtual(whole.ok_or_else(foreign)?.reg, value.sub, source.flags))
    }

    /// Follows copies and moves back to a sub-register or a constant, or to just before a physical
    /// register. Every register on the way remembers the answer, so no chain is walked twice.
    fn start_of_chain(&mut self, mut operand: Operand) -> Operand {
        let mut passed = Vec::new();
        while let Some(Value { reg, sub: None }) = Value::of(&operand) {
            passed.push(reg);
            // Marking it now also ends a cycle of copies, which is not valid but must not hang.
            if let Some(known) = self.chain_starts[reg].replace(operand) {
                operand = if known.vreg() == Some(reg) { operand } else { known };
                break;
            }
            let def = self.ssa.def(reg).filter(|def| self.ssa.is_copy_or_move(*def));
            match def.map(|def| self.ssa.operands(def)[1]) {
                Some(source) if !matches!(source.kind, OperandKind::Physical(_)) => operand = source,
                _ => break,
            }
        }
        passed.into_iter().for_each(|reg| self.chain_starts[reg] = Some(operand));
        operand
    }

    /// Whether a physical register is surely live and unchanged from a copy of it to `reader`.
    fn still_holds(&self, agpr: PhysReg, copy: Inst, reader: Inst) -> bool {
        let ssa = &self.ssa;
        let ends_it = |operand: &Operand| {
            matches!(operand.kind, OperandKind::Physical(other) if other.overlaps(agpr))
                && operand.flags.intersects(OperandFlags::DEF | OperandFlags::KILLED)
        };
        let is_safe =
            |inst: &Inst| !ssa.is(*inst, OpcodeFlags::CALL) && !ssa.operands(*inst).iter().any(ends_it);
        let following = std::iter::successors(Some(copy), |inst| ssa.next(*inst)).take(FARTHEST_PHYSICAL);
        following.take_while(is_safe).any(|inst| inst == reader)
    }

    /// Every part's class must share a subclass with the first part's.
    fn check_alike(&self, parts: &[Operand]) -> Result<(), NoFold> {
        let ssa = &self.ssa;
        let mut values = parts.iter().filter_map(Value::of);
        let first = values.next().ok_or(NoFold::NoParts)?;
        let width = |value: Value| ssa.lanes(value.reg, value.sub).0.count_ones();
        for other in values {
            let banks = [ssa.bank(first.reg), ssa.bank(other.reg)];
            let differ = match banks {
                _ if width(first) != width(other) => NoFold::WidthsDiffer,
                [Some(Bank::Av), Some(Bank::Vgpr | Bank::Agpr)]
                | [Some(Bank::Vgpr | Bank::Agpr), Some(Bank::Av)] => continue,
                [one, another] if one != another => NoFold::BanksDiffer,
                _ => continue,
            };
            return Err(differ(ssa.name(first), ssa.name(other)));
        }
        Ok(())
    }

    /// The operand that takes the tuple, past any whole copies.
    fn last_reader(&self, result: VReg) -> Result<Slot, NoFold> {
        let ssa = &self.ssa;
        let mut reg = result;
        loop {
            let name = &ssa.vregs[reg].name;
            if ssa.bank(reg) != Some(Bank::Vgpr) {
                return Err(NoFold::CopiedToOtherBank { copy: name.clone(), class: class_name(ssa, reg) });
            }
            let only = ssa.readers(reg).next().filter(|_| ssa.reader_count(reg) == 1);
            let (reader, index) = only.ok_or_else(|| NoFold::NotOneReader {
                register: name.clone(),
                readers: ssa.reader_count(reg),
            })?;
            let (operand, opcode) = (&ssa.operands(reader)[index], ssa.opcode(reader));
            if Value::of(operand).is_some_and(|value| value.sub.is_some()) {
                return Err(NoFold::PartlyRead { opcode: opcode.name.clone(), register: name.clone() });
            }
            if ssa.is_copy(reader) && index == 1 {
                reg = ssa.result(reader).ok_or(NoFold::CopiedToPhysical)?;
                continue;
            }
            let takes_either = !operand.flags.contains(OperandFlags::IMPLICIT)
                && opcode.facts.operands().nth(index).is_some_and(|facts| facts.accepts(Bank::Av));
            return if takes_either {
                Ok((reader, index))
            } else {
                Err(NoFold::ReaderNeedsVgpr { opcode: opcode.name.clone(), register: name.clone() })
            };
        }
    }
}
