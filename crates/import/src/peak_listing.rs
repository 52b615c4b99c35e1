//! What llc's `-amdgpu-print-max-reg-pressure-regusage-*` options list: the registers that are live at
//! the peak of each bank. llc prints the function's dump next, and where that is there it is read instead.

use lanescope_ir::{BlockData, InstData, Marks, Operand, OperandFlags, OperandKind, Span};
use lanescope_target::{LaneMask, RegClass, SubReg};

use crate::body::BodyReader;
use crate::diagnostic::Diagnostics;
use crate::lines::{Line, Lines};
use crate::shape::leading_number;

const BANNER: &str = "*** Register pressure info (";
const PEAK: &str = "Max pressure is ";
/// A register has at most this many 32-bit parts.
const MOST_DWORDS: u32 = 32;

#[inline]
pub(crate) fn opens(text: &str) -> bool {
    text.starts_with(BANNER) || text.starts_with(PEAK)
}

pub(crate) struct PeakListing<'a> {
    pub first: Line<'a>,
    pub name: Option<&'a str>,
    lines: Vec<Line<'a>>,
}

impl<'a> PeakListing<'a> {
    /// Takes the lines of one function, of which `first` is the next in `lines`. Its VGPRs come first.
    pub fn take(lines: &mut Lines<'a>, first: Line<'a>) -> Self {
        let name_in = |text: &'a str| {
            Some(text.strip_prefix(BANNER)?.split_once(") for ")?.1.trim_end_matches([' ', '*']))
        };
        let name = name_in(first.text);
        let continues = |line: &Line<'a>| match line.text.strip_prefix(BANNER) {
            Some(bank) => !bank.starts_with('V') && name.is_none_or(|name| name_in(line.text) == Some(name)),
            None => ["%", "def ", "use ", "Live registers", PEAK, "..."]
                .iter()
                .any(|start| line.text.starts_with(start)),
        };
        lines.advance();
        let rest = std::iter::from_fn(|| lines.next_if(continues));
        Self { first, name, lines: std::iter::once(first).chain(rest).collect() }
    }

    /// Makes a function in which the first definition of each register writes just its live lanes, and
    /// the end of each bank's list reads them all. Returns the last line, if any register is listed.
    pub fn read(&self, reader: &mut BodyReader<'a>, diagnostics: &mut Diagnostics) -> Option<u32> {
        let last = self.lines.last()?;
        let source = reader.function.source.clone();
        for bank in self.lines.chunk_by(|_, next| !opens(next.text)) {
            let mut reads = Vec::new();
            for entry in bank.chunk_by(|_, next| !next.text.starts_with('%')) {
                let Some(parts) = live_parts(entry[0].text, reader) else { continue };
                let operand = |flags| {
                    let text =
                        Span::locate(&source, entry[0].text.split(':').next().unwrap_or(entry[0].text));
                    move |kind: &OperandKind| Operand { kind: *kind, flags, text }
                };
                let writes = parts.iter().map(operand(OperandFlags::DEF | OperandFlags::UNDEF)).collect();
                reads.extend(parts.iter().map(operand(OperandFlags::IMPLICIT)));
                let data = entry.iter().find_map(|line| definition(*line, reader));
                let data = data.unwrap_or_else(|| stand_in("IMPLICIT_DEF", entry[0], reader));
                add(data, writes, reader);
            }
            if let Some(end) = bank.last().filter(|_| !reads.is_empty()) {
                add(stand_in("KILL", *end, reader), reads, reader);
            }
        }
        if reader.function.insts.is_empty() {
            return None;
        }
        let insts = reader.function.insts.keys().collect();
        reader.function.blocks.push(BlockData { line: self.first.number, insts, ..BlockData::default() });
        reader.function.body =
            Span { end: Span::locate(&source, last.text).end, ..Span::locate(&source, self.first.text) };
        let message = "only the registers listed as live at the peak are counted; \
                       for the whole function, include the dump that llc prints after them";
        reader.doubt(self.first, message, diagnostics);
        Some(last.number)
    }
}

/// Reads `%1:VReg_128, LiveMask 00000000000000F0 (2 VGPRs)` as an operand for each live 32-bit part.
fn live_parts(text: &str, reader: &mut BodyReader<'_>) -> Option<Vec<OperandKind>> {
    let (number, rest) = leading_number(text.strip_prefix('%')?)?;
    let (class, mask) = rest.strip_prefix(':')?.split_once(", LiveMask ")?;
    let class = RegClass::recognise(&class.to_ascii_lowercase())?;
    let live = LaneMask(u64::from_str_radix(mask.split(' ').next()?, 16).ok()?);
    let reg = reader.parser.registers.numbered(number);
    reader.parser.registers.set_class(reg, class.name()).ok()?;
    if live.dwords() >= class.lanes().dwords() {
        return Some(vec![OperandKind::Virtual { reg, sub: None }]);
    }
    let dwords =
        (0..MOST_DWORDS).map(|dword| LaneMask::dword_range(dword, 1)).filter(|dword| dword.overlaps(live));
    Some(dwords.map(|dword| OperandKind::Virtual { reg, sub: SubReg::covering(dword) }).collect())
}

/// The instruction in `def 192r:%bb.0 (LoopHdr %bb.0, Depth 1): %1:vreg_128 = …`, less its operands.
fn definition<'a>(line: Line<'a>, reader: &mut BodyReader<'a>) -> Option<InstData> {
    let (_, code) = line.text.strip_prefix("def ")?.split_once(": ")?;
    let parsed = reader.parser.parse(code, line.number).ok()?;
    reader.parser.operands.truncate(parsed.data.operands.start as usize);
    Some(parsed.data)
}

fn stand_in<'a>(opcode: &'a str, line: Line<'a>, reader: &mut BodyReader<'a>) -> InstData {
    InstData {
        opcode: reader.parser.opcode_named(opcode),
        operands: 0..0,
        results: 0,
        bundled: false,
        marks: Marks::empty(),
        line: line.number,
        text: Span::locate(&reader.function.source, line.text),
        modifiers: Span::default(),
        trailer: Span::default(),
    }
}

fn add(data: InstData, operands: Vec<Operand>, reader: &mut BodyReader<'_>) {
    let results = operands.iter().filter(|operand| operand.is_def()).count() as u16;
    let start = reader.parser.operands.len() as u32;
    reader.parser.operands.extend(operands);
    let operands = start..reader.parser.operands.len() as u32;
    reader.function.insts.push(InstData { operands, results, ..data });
}
