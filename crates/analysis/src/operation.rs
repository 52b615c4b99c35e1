//! What an instruction does to the values that it reads, as far as its opcode's name and flags tell.

use lanescope_ir::{Form, Function, Inst, Operand, OperandKind};
use lanescope_target::{LaneMask, OpcodeFlags as Is, SubReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Hands its source on unchanged; with none, it makes a constant.
    Move,
    /// Puts a tuple together from several sources, or takes one apart.
    Assembles,
    Phi,
    IntegerArithmetic,
    Matrix,
    Load,
    Compare,
    Undefined,
    Other,
}

impl Kind {
    pub fn of(name: &str, flags: Is) -> Self {
        const MOVES: [&str; 9] = [
            "COPY",
            "KILL",
            "V_MOV_B",
            "S_MOV",
            "AV_MOV",
            "V_ACCVGPR_",
            "V_READFIRSTLANE",
            "G_CONSTANT",
            "G_FCONSTANT",
        ];
        const ASSEMBLERS: [&str; 5] =
            ["REG_SEQUENCE", "INSERT_SUBREG", "EXTRACT_SUBREG", "SUBREG_TO_REG", "V_PK_MOV"];
        let name = name.to_ascii_uppercase();
        let starts_with = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        if flags.contains(Is::PHI) {
            Self::Phi
        } else if starts_with(&MOVES) && !name.contains("DPP") && !name.contains("MOVREL") {
            Self::Move
        } else if starts_with(&ASSEMBLERS) {
            Self::Assembles
        } else if flags.intersects(Is::MAI | Is::WMMA) {
            Self::Matrix
        } else if flags.contains(Is::LOADS) {
            Self::Load
        } else if name.contains("CMP") || name.contains("SAVEEXEC") || starts_with(&["SI_IF", "SI_ELSE"]) {
            Self::Compare
        } else if name.ends_with("IMPLICIT_DEF") {
            Self::Undefined
        } else if flags.intersects(Is::FP_EXCEPTION | Is::CALL | Is::LDS | Is::SIDE_EFFECTS) {
            Self::Other
        } else {
            Self::IntegerArithmetic
        }
    }

    /// `name` is that of a VOPD half, without its prefix.
    fn of_half(name: &str) -> Self {
        let name = name.to_ascii_uppercase();
        match name.starts_with("MOV_") {
            true => Self::Move,
            false if name.contains("_F32") || name.contains("_F64") => Self::Other,
            false => Self::IntegerArithmetic,
        }
    }
}

/// An instruction, or one half of a VOPD pair.
#[derive(Clone, Copy)]
pub(crate) struct Operation<'a> {
    pub inst: Inst,
    pub kind: Kind,
    /// A half's result, where the operands of MIR have both results first.
    result: Option<&'a Operand>,
    rest: &'a [Operand],
}

impl<'a> Operation<'a> {
    pub fn operands(&self) -> impl Iterator<Item = &'a Operand> + Clone + use<'a> {
        self.result.into_iter().chain(self.rest)
    }

    /// The explicit operands after the results, immediates included.
    pub fn sources(&self) -> impl Iterator<Item = &'a Operand> + Clone + use<'a> {
        self.operands().filter(|operand| !operand.is_def() && !operand.is_implicit())
    }
}

pub(crate) struct Operations<'a> {
    function: &'a Function,
    kinds: Vec<Kind>,
}

/// Some registers of a source, and where they go in the result.
pub(crate) struct Piece<'a> {
    pub source: &'a Operand,
    pub from: LaneMask,
    pub to: LaneMask,
}

impl<'a> Operations<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self {
            function,
            kinds: function
                .opcodes
                .values()
                .map(|opcode| Kind::of(&opcode.name, opcode.facts.flags))
                .collect(),
        }
    }

    pub fn of(&self, inst: Inst) -> impl Iterator<Item = Operation<'a>> + use<'a> {
        let kind = self.kinds[self.function.insts[inst].opcode.as_u32() as usize];
        let whole = Operation { inst, kind, result: None, rest: self.function.operands(inst) };
        let (first, second) =
            self.halves(inst).map_or((whole, None), |[first, second]| (first, Some(second)));
        std::iter::once(first).chain(second)
    }

    fn halves(&self, inst: Inst) -> Option<[Operation<'a>; 2]> {
        let (function, operands) = (self.function, self.function.operands(inst));
        let name = &*function.opcode(inst).name;
        let half = |name, result, rest| Operation { inst, kind: Kind::of_half(name), result, rest };
        if function.form == Form::Assembly {
            let first = name.strip_prefix("v_dual_")?;
            let second = function.text(function.insts[inst].text).split_once("::")?.1.trim_start();
            let second = second.strip_prefix("v_dual_")?.split(' ').next()?;
            let divide = operands.iter().rposition(|operand| operand.is_def() && !operand.is_implicit())?;
            return Some([half(first, None, &operands[..divide]), half(second, None, &operands[divide..])]);
        }
        let (first, second) = name.strip_prefix("V_DUAL_")?.split_once("_X_")?;
        let first_sources = match first {
            _ if first.starts_with("MOV_") => 1,
            _ if first.starts_with("FMA") || first.starts_with("DOT2") => 3,
            _ => 2,
        };
        let [first_result, second_result, sources @ ..] = operands else { return None };
        let (own, others) = sources.split_at_checked(first_sources)?;
        Some([half(first, Some(first_result), own), half(second, Some(second_result), others)])
    }

    /// How a move or an assembly of a tuple fills its result. Lanes count from each operand's first register.
    pub fn each_piece(&self, operation: Operation<'a>, mut visit: impl FnMut(Piece<'a>)) {
        let function = self.function;
        let mut put = |source, from, to| visit(Piece { source, from, to });
        let all = LaneMask::ALL;
        if operation.kind == Kind::Move {
            return operation.sources().take(1).for_each(|source| put(source, all, all));
        }
        let lanes = |index: &Operand| {
            let text = function.text(index.text);
            let named = text.strip_prefix("%subreg.").and_then(SubReg::named);
            named.or_else(|| SubReg::numbered(text.parse().ok()?)).map_or(all, SubReg::lanes)
        };
        let sources: Vec<&Operand> = operation.sources().collect();
        match (&*function.opcode(operation.inst).name, &sources[..]) {
            ("REG_SEQUENCE", _) => sources.chunks_exact(2).for_each(|pair| put(pair[0], all, lanes(pair[1]))),
            ("INSERT_SUBREG", [base, inserted, index]) => {
                put(base, all - lanes(index), all - lanes(index));
                put(inserted, all, lanes(index));
            }
            ("EXTRACT_SUBREG", [source, index]) => put(source, lanes(index), all),
            ("SUBREG_TO_REG", [_, source, index]) => put(source, all, lanes(index)),
            _ => {
                for (position, (source, is_high)) in (0..).zip(self.packed_sources(operation.inst, &sources))
                {
                    put(source, LaneMask::of_dword(is_high.into()), LaneMask::of_dword(position));
                }
            }
        }
    }

    /// The two sources of `v_pk_mov_b32`, each with whether its upper register is the one taken.
    fn packed_sources(&self, inst: Inst, sources: &[&'a Operand]) -> Vec<(&'a Operand, bool)> {
        const SELECTS_HIGH: u32 = 4;
        let function = self.function;
        if function.form == Form::Assembly {
            let bits =
                function.text(function.insts[inst].text).split_once("op_sel:[").map_or("", |(_, bits)| bits);
            let is_high = |position: usize| bits.as_bytes().get(2 * position) == Some(&b'1');
            return sources
                .iter()
                .take(2)
                .enumerate()
                .map(|(position, source)| (*source, is_high(position)))
                .collect();
        }
        let is_high = |modifiers: &Operand| {
            modifiers.kind == OperandKind::Other
                && function.text(modifiers.text).parse().is_ok_and(|bits: u32| bits & SELECTS_HIGH != 0)
        };
        sources.chunks_exact(2).take(2).map(|pair| (pair[1], is_high(pair[0]))).collect()
    }
}
