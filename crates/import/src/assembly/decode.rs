//! What one instruction reads and writes: the generated facts, and the modifiers that change them.

use cranelift_entity::PrimaryMap;
use lanescope_ir::{Opcode, OpcodeData, Operand, OperandFlags, OperandKind, Span};
use lanescope_target::{LaneMask, Mnemonic, OpcodeFacts, OpcodeFlags, PhysReg, RegFile, has_dpp_control};
use rustc_hash::FxHashMap;

use super::listing::split_word;
use super::operands::{Token, tokenise};
use crate::diagnostic::quoted;
use crate::instruction::Fault;

/// What may stand as a result, and is no register of a wave's own.
const UNCOUNTED_RESULTS: [&str; 5] = ["null", "off", "xnack_mask", "tba", "tma"];

/// What a mnemonic's name says beyond its row in the table.
struct Known {
    mnemonic: Mnemonic,
    opcode: Opcode,
    implicit: Vec<(PhysReg, bool)>,
    /// The half of its result that a 16-bit load or mix writes.
    written_half: Option<LaneMask>,
    /// The operand that a narrow store takes its data from, and the half that it reads.
    stored_half: Option<(usize, LaneMask)>,
    /// Whether it computes on single 16-bit values, and whether `op_sel_hi` says which sources are those.
    has_narrow_sources: bool,
    is_mix: bool,
    /// Set for the few that may keep their result's old value, though LLVM ties nothing to it.
    keeps_result: bool,
}

pub(super) struct Decoder<'a> {
    source: &'a str,
    known: FxHashMap<&'a str, Known>,
    marked: FxHashMap<(&'a str, u64), Opcode>,
    pub opcodes: PrimaryMap<Opcode, OpcodeData>,
    pub operands: Vec<Operand>,
    /// The operands of the last instruction, as written.
    pub tokens: Vec<Token<'a>>,
}

impl<'a> Decoder<'a> {
    pub fn new(source: &'a str) -> Self {
        let (known, marked) = Default::default();
        Self { source, known, marked, opcodes: PrimaryMap::new(), operands: Vec::new(), tokens: Vec::new() }
    }

    /// Adds the operands of an instruction, or of both halves of a VOPD pair, to the pool.
    pub fn decode(&mut self, code: &'a str) -> Result<Opcode, Fault<'a>> {
        let first = self.operands.len();
        let pair = code.starts_with("v_dual_").then(|| code.split_once("::")).flatten();
        let opcode = match pair {
            Some((x, y)) => {
                self.single(x.trim_ascii()).and_then(|opcode| self.single(y.trim_ascii()).and(Ok(opcode)))
            }
            None => self.single(code),
        };
        opcode.inspect_err(|_| self.operands.truncate(first))
    }

    /// The opcode of this name with other flags: `s_setpc_b64` may jump, return or call.
    pub fn opcode_with(&mut self, name: &'a str, flags: OpcodeFlags) -> Opcode {
        *self.marked.entry((name, flags.bits())).or_insert_with(|| {
            self.opcodes
                .push(OpcodeData { name: name.into(), facts: OpcodeFacts::without_operands(flags, true, 0) })
        })
    }

    pub fn push(&mut self, kind: OperandKind, flags: OperandFlags, text: &str) {
        self.operands.push(Operand { kind, flags, text: Span::locate(self.source, text) });
    }

    fn single(&mut self, code: &'a str) -> Result<Opcode, Fault<'a>> {
        let (name, rest) = split_word(code);
        if !self.known.contains_key(name) {
            let unknown =
                || Fault { at: name, cause: format!("{} is not an AMDGPU instruction", quoted(name)) };
            let mnemonic = Mnemonic::named(name).ok_or_else(unknown)?;
            let opcode = self.opcodes.push(OpcodeData { name: name.into(), facts: mnemonic.facts });
            self.known.insert(name, Known::new(name, mnemonic, opcode));
        }
        let known = &self.known[name];
        let flags = known.mnemonic.facts.flags;
        tokenise(rest, flags.intersects(OpcodeFlags::IMAGE), &mut self.tokens)?;
        let written = self.tokens.last().map_or(0, |last| last.position + 1);
        let results = known.results(name, rest, written);
        let least = results + usize::from(results == 1 && flags.contains(OpcodeFlags::VALU));
        if written < least && known.mnemonic.facts.listed {
            return Err(Fault { at: code, cause: format!("{} needs more operands", quoted(name)) });
        }
        if let Some(first) = self.tokens.first().filter(|first| results > 0 && first.reg.is_none())
            && known.mnemonic.facts.listed
            && !UNCOUNTED_RESULTS.iter().any(|start| first.text.starts_with(start))
        {
            let cause = format!("expected a register for the result, not {}", quoted(first.text));
            return Err(Fault { at: first.text, cause });
        }
        let (written_half, keeps) = if results > 0 { known.partial_write(rest) } else { (None, false) };

        let source = self.source;
        let operand = |kind, flags, text| Operand { kind, flags, text: Span::locate(source, text) };
        for token in &self.tokens {
            let is_result = token.position < results;
            let half = if is_result { written_half } else { known.read_half(token.position, results, rest) };
            let narrowed =
                |reg: PhysReg| half.filter(|_| is_whole_vector(reg)).map_or(reg, |half| reg.half(half));
            let kind = token.reg.map_or(OperandKind::Other, |reg| OperandKind::Physical(narrowed(reg)));
            let flags =
                if is_result && token.reg.is_some() { OperandFlags::DEF } else { OperandFlags::empty() };
            self.operands.push(operand(kind, flags, token.text));
        }
        for token in self.tokens.iter().take_while(|token| token.position < results) {
            let is_tied = known.mnemonic.is_tied(token.position) && written_half.is_none();
            if let Some(reg) = token.reg.filter(|_| is_tied || (keeps && token.position == 0)) {
                let flags = OperandFlags::IMPLICIT | OperandFlags::TIED;
                let accumulates_half = is_tied && known.has_narrow_sources && is_whole_vector(reg);
                let reg = if accumulates_half { reg.half(LaneMask::LO16) } else { reg };
                self.operands.push(operand(OperandKind::Physical(reg), flags, token.text));
            }
        }
        for &(reg, is_written) in &known.implicit {
            let direction = if is_written { OperandFlags::DEF } else { OperandFlags::empty() };
            self.operands.push(operand(
                OperandKind::Physical(reg),
                OperandFlags::IMPLICIT | direction,
                &name[..0],
            ));
        }
        Ok(known.opcode)
    }
}

fn is_whole_vector(reg: PhysReg) -> bool {
    reg.count() == 1 && reg.unit_lanes() == LaneMask::DWORD && reg.file() >= RegFile::Vgpr
}

/// The last type in a name is that of the sources, except in the families listed.
fn has_narrow_sources(name: &str) -> bool {
    let name = name.trim_end_matches("_dpp").trim_end_matches("_e32").trim_end_matches("_e64");
    let has_wider = ["pk", "dot", "sad", "interp", "scale", "32_i16", "32_u16", "_sr_"];
    name.ends_with("16")
        && (name.starts_with("v_cvt_f32") || !has_wider.iter().any(|family| name.contains(family)))
}

impl Known {
    fn new(name: &str, mnemonic: Mnemonic, opcode: Opcode) -> Self {
        let flags = mnemonic.facts.flags;
        let has = |part| name.split('_').any(|word| word == part);
        let half = if has("hi") || has("mixhi") { LaneMask::HI16 } else { LaneMask::LO16 };
        let loads_half = flags.contains(OpcodeFlags::LOADS) && has("d16") && (has("hi") || !has("format"));
        let is_narrow = ["b8", "b16", "byte", "short"].into_iter().any(has) || (has("d16") && has("hi"));
        let data = usize::from(!flags.contains(OpcodeFlags::BUFFER));
        Self {
            mnemonic,
            opcode,
            implicit: mnemonic.implicit().collect(),
            written_half: (loads_half || has("mixlo") || has("mixhi")).then_some(half),
            stored_half: (is_narrow && (has("store") || has("write"))).then_some((data, half)),
            has_narrow_sources: flags.contains(OpcodeFlags::VALU)
                && !flags.intersects(OpcodeFlags::MAI | OpcodeFlags::WMMA)
                && has_narrow_sources(name),
            is_mix: has("mix") || has("mixlo") || has("mixhi"),
            keeps_result: ["s_cmov", "v_pk_fmac", "v_cvt_pkaccum"]
                .iter()
                .any(|start| name.starts_with(start)),
        }
    }

    /// The half that an operand reads, where it names a whole register for a 16-bit value.
    fn read_half(&self, position: usize, results: usize, operands: &str) -> Option<LaneMask> {
        if !self.has_narrow_sources && !self.is_mix {
            return self.stored_half.filter(|(data, _)| *data == position).map(|(_, half)| half);
        }
        let source = position.checked_sub(results)?;
        let is_set = |key| {
            operands.split_once(key).is_some_and(|(_, bits)| bits.as_bytes().get(2 * source) == Some(&b'1'))
        };
        let half = if is_set("op_sel:[") { LaneMask::HI16 } else { LaneMask::LO16 };
        (!self.is_mix || is_set("op_sel_hi:[")).then_some(half)
    }

    /// How many of its `written` operands are results.
    fn results(&self, name: &str, operands: &str, written: usize) -> usize {
        let OpcodeFacts { flags, results, .. } = self.mnemonic.facts;
        let most = usize::from(results);
        let has = |modifier| operands.split_ascii_whitespace().any(|word| word == modifier);
        if name.starts_with("v_cmp")
            || (self.mnemonic.last_result_is_optional && flags.contains(OpcodeFlags::VALU))
        {
            // A compare or a carry has two sources, and whatever comes before them is a result.
            written.saturating_sub(2).min(most)
        } else if flags.intersects(OpcodeFlags::IMAGE) && !flags.contains(OpcodeFlags::ATOMIC) {
            most.min(1)
        } else if !self.mnemonic.last_result_is_optional {
            most
        } else if flags.contains(OpcodeFlags::ATOMIC) {
            let returns =
                has("glc") || has("sc0") || operands.contains("_RETURN") || operands.contains("_RT_RET");
            usize::from(returns)
        } else {
            usize::from(!has("lds"))
        }
    }

    /// The half that the first result is narrowed to, and whether the write may leave the old value.
    fn partial_write(&self, operands: &str) -> (Option<LaneMask>, bool) {
        if self.mnemonic.facts.flags.intersects(OpcodeFlags::VECTOR_MEMORY) {
            // A failed fetch leaves its result as it was.
            let may_fail = operands.split_ascii_whitespace().any(|word| matches!(word, "tfe" | "lwe"));
            return (self.written_half, may_fail);
        }
        // Every SDWA and DPP control has an underscore, and no register has.
        let has_modifiers = operands.contains('_');
        if !has_modifiers || !self.mnemonic.facts.flags.contains(OpcodeFlags::VALU) {
            return (self.written_half, self.keeps_result);
        }
        let value = |key| operands.split_once(key).and_then(|(_, rest)| rest.split_ascii_whitespace().next());
        if let Some(selected) = value("dst_sel:") {
            return match selected {
                _ if value("dst_unused:").is_some_and(|unused| unused != "UNUSED_PRESERVE") => (None, false),
                "WORD_0" => (Some(LaneMask::LO16), false),
                "WORD_1" => (Some(LaneMask::HI16), false),
                _ => (None, selected != "DWORD"),
            };
        }
        // DPP skips lanes that are masked out and, without `bound_ctrl`, those with no source.
        let is_dpp = has_dpp_control(operands);
        let masks_lanes =
            ["row_mask:", "bank_mask:"].iter().any(|key| value(key).is_some_and(|mask| mask != "0xf"));
        (
            self.written_half,
            self.keeps_result || (is_dpp && (masks_lanes || !operands.contains("bound_ctrl"))),
        )
    }
}
