//! Turns a VGPR PHI of values copied out of AGPRs into an AGPR PHI.

use lanescope_ir::{Block, Inst, OperandFlags, OperandKind, VReg};
use lanescope_target::{AgprFile, Bank, OpcodeFlags, RegClass, RegFile};

use super::ssa::{Position, Value};
use super::{Folder, NoFold};
use crate::wording::{class_name, list};
use crate::{Outcome, Remark};

const WRITE: &str = "V_ACCVGPR_WRITE_B32_e64";

struct Input {
    index: usize,
    value: Value,
    from: Block,
    backing: Option<Backing>,
}

/// The AGPR that an input is a copy of.
#[derive(Clone, Copy)]
struct Backing {
    agpr: Value,
    /// The last copy, and the one before it in the two-copy shape.
    copies: (Inst, Option<Inst>),
}

impl Folder<'_, '_> {
    pub(super) fn fold_phi(&mut self, phi: Inst, result: VReg) -> Result<(), NoFold> {
        let inputs = self.inputs(phi).ok_or(NoFold::MalformedPhi)?;
        let class = self.choose_class(&inputs)?;
        inputs.iter().try_for_each(|input| self.check_input(input, class))?;
        if self.ssa.class(result).is_none_or(|own| own.bits() != class.bits()) {
            return Err(NoFold::ResultSize { class: class.name() });
        }

        let mut touched = vec![phi];
        let mut how: Vec<String> = Vec::new();
        for input in &inputs {
            match input.backing {
                Some(backing) => {
                    self.ssa.extend_to((phi, input.index), backing.agpr);
                    how.push(self.describe(backing));
                }
                None => {
                    let copy = self.copy_in(phi, input, class);
                    let verb = if self.ssa.is_copy(copy) { "a new copy" } else { "a V_ACCVGPR_WRITE" };
                    how.push(format!("{verb} of {}", self.ssa.name(input.value)));
                    touched.push(copy);
                }
            }
        }
        let folded = self.ssa.new_register(class);
        self.ssa.set_result(phi, folded);
        let at = self.ssa.after(self.ssa.last_phi_beside(phi), |_| false);
        touched.push(self.ssa.insert_move("COPY", result, Value::whole(folded), at, phi));

        let (old, new) = (&self.ssa.vregs[result].name, &self.ssa.vregs[folded].name);
        let message = format!("The PHI of {old} folds to {new}:{}. It reads {}.", class.name(), list(&how));
        self.remarks.push(Remark::new(Outcome::Applied, touched, message));
        Ok(())
    }

    fn inputs(&self, phi: Inst) -> Option<Vec<Input>> {
        let pairs = self.ssa.operands(phi)[1..].chunks(2).enumerate();
        let inputs = pairs.map(|(position, pair)| {
            let (value, OperandKind::Block(from)) = (Value::of(&pair[0])?, pair.get(1)?.kind) else {
                return None;
            };
            let backing = self.backing(value.reg, self.options.two_copies);
            Some(Input { index: 1 + 2 * position, value, from, backing })
        });
        inputs.collect()
    }

    fn backing(&self, reg: VReg, two_copies: bool) -> Option<Backing> {
        let is_agpr = |value: &Value| self.ssa.bank(value.reg) == Some(Bank::Agpr);
        let last = self.ssa.defining_copy(reg)?;
        let source = self.forwarding.source(&self.ssa, last)?;
        if is_agpr(&source) {
            return Some(Backing { agpr: source, copies: (last, None) });
        }
        let first = self.ssa.defining_copy(source.reg).filter(|_| two_copies)?;
        let whole =
            self.forwarding.source(&self.ssa, first).filter(|whole| is_agpr(whole) && whole.sub.is_none())?;
        Some(Backing { agpr: Value { reg: whole.reg, sub: source.sub }, copies: (last, Some(first)) })
    }

    /// Each offer must be the one before it or a subclass of that, and the last wins.
    fn choose_class(&self, inputs: &[Input]) -> Result<RegClass, NoFold> {
        let mut chosen: Option<RegClass> = None;
        for backing in inputs.iter().filter_map(|input| input.backing) {
            let name = || self.ssa.name(backing.agpr);
            let offer = self.offer(backing.agpr).ok_or_else(|| NoFold::NoClassHolds(name()))?;
            let widens = |earlier: &RegClass| {
                earlier.bits() != offer.bits() || (earlier.is_aligned() && !offer.is_aligned())
            };
            if let Some(earlier) = chosen.replace(offer).filter(widens) {
                return Err(NoFold::WiderClass {
                    input: name(),
                    class: offer.name(),
                    earlier: earlier.name(),
                });
            }
        }
        chosen.ok_or_else(|| {
            let near_miss = inputs.iter().find_map(|input| self.near_miss(input.value.reg));
            near_miss.unwrap_or(NoFold::NoAgprInput)
        })
    }

    fn offer(&self, agpr: Value) -> Option<RegClass> {
        let class = self.ssa.class(agpr.reg)?;
        let Some(lanes) = agpr.sub.map(|sub| sub.lanes()) else { return Some(class) };
        let starts_even = lanes.0.trailing_zeros() % 4 == 0;
        let bits = 16 * lanes.0.count_ones();
        RegClass::holding(Bank::Agpr, bits, class.is_aligned() && starts_even)
            .filter(|held| held.bits() == bits)
    }

    /// Why an input that comes from an AGPR, or nearly, does not count.
    fn near_miss(&self, reg: VReg) -> Option<NoFold> {
        let (ssa, input) = (&self.ssa, self.ssa.vregs[reg].name.clone());
        if ssa.bank(reg) == Some(Bank::Agpr) {
            return Some(NoFold::InputIsAgpr(input));
        }
        if self.backing(reg, true).is_some() {
            return Some(NoFold::TwoCopiesOff(input));
        }
        let mut current = reg;
        for copies in 1..=8 {
            let def = ssa.def(current).filter(|def| ssa.is_copy_or_move(*def))?;
            let source = &ssa.operands(def)[1];
            let bank = match source.kind {
                OperandKind::Physical(agpr) if agpr.file() == RegFile::Agpr => {
                    return Some(NoFold::PhysicalAgpr { input, agpr });
                }
                _ => ssa.bank(source.vreg()?),
            };
            current = source.vreg()?;
            let origin = ssa.vregs[current].name.clone();
            return Some(match bank {
                Some(Bank::Av) => NoFold::FromEitherBank { input, origin, class: class_name(ssa, current) },
                Some(Bank::Agpr) if !ssa.is_copy(def) => {
                    NoFold::NotByCopy { input, opcode: ssa.opcode(def).name.clone() }
                }
                Some(Bank::Agpr) if ssa.def(reg).is_some_and(|last| self.forwarding.is_forwarded(last)) => {
                    NoFold::Forwarded { input, origin }
                }
                Some(Bank::Agpr) if copies > 2 => NoFold::TooManyCopies { input, origin, copies },
                Some(Bank::Agpr) if Value::of(source)?.sub.is_some() => {
                    NoFold::FirstCopyIsPartial { input, origin }
                }
                _ => continue,
            });
        }
        None
    }

    /// Declines the valid inputs that llc 22 turns into broken code.
    fn check_input(&self, input: &Input, class: RegClass) -> Result<(), NoFold> {
        let (ssa, name) = (&self.ssa, self.ssa.name(input.value));
        let is_undefined = |reg| ssa.def(reg).is_none() && ssa.form != lanescope_ir::Form::Fragment;
        Err(match (input.backing, input.value.sub) {
            (Some(_), Some(_)) => NoFold::PartOfCopy(name),
            (None, Some(_)) => NoFold::SubRegisterInput(name),
            (Some(Backing { agpr, .. }), _) if is_undefined(agpr.reg) => {
                NoFold::UndefinedAgpr { input: name, agpr: ssa.name(agpr) }
            }
            (Some(_), _) => return Ok(()),
            (None, _) if is_undefined(input.value.reg) => NoFold::UndefinedInput(name),
            (None, _) if ssa.def(input.value.reg).is_some_and(|def| ssa.is(def, OpcodeFlags::TERMINATOR)) => {
                NoFold::InputFromTerminator(name)
            }
            (None, _) if ssa.vregs[input.value.reg].lanes != class.lanes() => {
                NoFold::InputSize { input: name, class: class.name() }
            }
            (None, _) => return Ok(()),
        })
    }

    /// Brings an input that no AGPR backs into a new one.
    fn copy_in(&mut self, phi: Inst, input: &Input, class: RegClass) -> Inst {
        let reg = input.value.reg;
        // A plain copy would be forwarded to the SGPR, and gfx908 needs a VGPR for each such copy.
        let writes = self.file == AgprFile::Separate
            && class.bits() == 32
            && self.ssa.reader_count(reg) > 1
            && self.is_copy_of_sgpr(reg);
        let at = self
            .ssa
            .def(reg)
            .map_or_else(|| self.ssa.before_terminators(input.from), |def| self.after_def(def));
        let new = self.ssa.new_register(class);
        let copy = self.ssa.insert_move(if writes { WRITE } else { "COPY" }, new, input.value, at, phi);
        let slot = (phi, input.index);
        self.ssa.set_input(slot, Value::whole(new));
        self.ssa.set_flags(slot, self.ssa.operands(phi)[input.index].flags - OperandFlags::KILLED);
        copy
    }

    fn is_copy_of_sgpr(&self, reg: VReg) -> bool {
        self.ssa.defining_copy(reg).is_some_and(|copy| match self.ssa.operands(copy)[1].kind {
            OperandKind::Physical(source) => source.file() < RegFile::Vgpr,
            _ => {
                self.forwarding.source(&self.ssa, copy).and_then(|source| self.ssa.bank(source.reg))
                    == Some(Bank::Sgpr)
            }
        })
    }

    fn after_def(&self, def: Inst) -> Position {
        let ssa = &self.ssa;
        let def = if ssa.is(def, OpcodeFlags::PHI) { ssa.last_phi_beside(def) } else { def };
        ssa.after(def, |next| ssa.is(next, OpcodeFlags::DEBUG) || ssa.opcode(next).name.ends_with("_LABEL"))
    }

    fn describe(&self, backing: Backing) -> String {
        let (last, first) = backing.copies;
        let forwarded = first.into_iter().chain([last]).any(|copy| self.forwarding.is_forwarded(copy));
        let past = match first {
            _ if forwarded => "a chain of copies that llc forwards",
            Some(_) => "two copies",
            None => "one copy",
        };
        format!("{} past {past}", self.ssa.name(backing.agpr))
    }
}
