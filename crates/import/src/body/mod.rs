//! Builds a function from the lines of its body, whatever document they came in.

mod resolve;

use cranelift_entity::EntityRef;
use lanescope_ir::{Block, BlockData, Function, Span};
use lanescope_target::{LaneMask, OpcodeFlags};
use rustc_hash::FxHashMap;

use crate::MAX_INSTRUCTIONS;
use crate::diagnostic::{Diagnostics, Severity, quoted};
use crate::instruction::InstructionParser;
use crate::lines::Line;
use crate::{foreign, paste, shape};

pub(crate) struct BodyReader<'a> {
    source: &'a str,
    pub function: Function,
    pub parser: InstructionParser<'a>,
    by_number: FxHashMap<u32, Block>,
    /// Each `successors:` line, kept until every label is known.
    successor_lines: Vec<(Block, Line<'a>, &'a str)>,
    open_bundle: Option<Line<'a>>,
    in_comment: bool,
    /// The first register or class that belongs to another back end, and that back end.
    foreign: Option<(Line<'a>, &'a str, &'static str)>,
    too_long: bool,
}

impl<'a> BodyReader<'a> {
    pub fn new(source: &'a str, function: Function) -> Self {
        Self {
            source,
            function,
            parser: InstructionParser::new(source),
            by_number: FxHashMap::default(),
            successor_lines: Vec::new(),
            open_bundle: None,
            in_comment: false,
            foreign: None,
            too_long: false,
        }
    }

    pub fn line(&mut self, line: Line<'a>, diagnostics: &mut Diagnostics) {
        let span = Span::locate(self.source, line.text);
        if self.function.body.is_empty() {
            self.function.body.start = span.start - line.indent;
        }
        self.function.body.end = span.end;

        let text = self.without_leading_comment(shape::without_columns(line.text));
        match text.as_bytes().first() {
            _ if self.too_long => {}
            None | Some(b';' | b'#') => {}
            Some(b'b') if text.starts_with("bb.") => self.label(line, text, diagnostics),
            Some(b's') if text.starts_with("successors:") => {
                let block = self.current_block(line);
                self.successor_lines.push((block, line, &text["successors:".len()..]));
            }
            Some(b'l') if text.starts_with("liveins:") => {
                self.live_ins(line, &text["liveins:".len()..], diagnostics)
            }
            Some(b'}') => {
                if self.open_bundle.take().is_none() {
                    diagnostics.about_line(Severity::Warning, line, "this `}` closes no bundle");
                }
                let rest = before_comment(&text[1..]).trim_ascii_start();
                if !rest.is_empty() {
                    self.reject(
                        line,
                        rest,
                        "this needs a line of its own, and is left out".into(),
                        diagnostics,
                    );
                }
            }
            Some(b'@') if text.starts_with(paste::HUNK) => {
                self.doubt(
                    line,
                    "the patch leaves out lines here, so what they read is not counted",
                    diagnostics,
                );
            }
            Some(b'I') if text.starts_with("Irreducible loop header") => {}
            Some(_) => self.instruction(line, text, diagnostics),
        }
    }

    /// Reports text that is not understood. The function's figures are approximate from then on.
    pub fn reject(&mut self, line: Line<'a>, at: &'a str, cause: String, diagnostics: &mut Diagnostics) {
        if self.foreign.is_none() {
            self.foreign = foreign::back_end_of_register(at).map(|back_end| (line, at, back_end));
        }
        self.function.approximate = true;
        diagnostics.at(Severity::Error, line, at, cause);
    }

    /// Reports that code may be missing. The function's figures are approximate from then on.
    pub fn doubt(&mut self, line: Line<'a>, message: &str, diagnostics: &mut Diagnostics) {
        self.function.approximate = true;
        diagnostics.about_line(Severity::Warning, line, message);
    }

    pub fn ends_in_terminator(&self) -> bool {
        let last = self.function.blocks.values().last().and_then(|block| block.insts.last());
        last.is_some_and(|inst| {
            self.parser.opcodes[self.function.insts[*inst].opcode]
                .facts
                .flags
                .contains(OpcodeFlags::TERMINATOR)
        })
    }

    fn without_leading_comment(&mut self, text: &'a str) -> &'a str {
        if !self.in_comment && !text.starts_with("/*") {
            return text;
        }
        let after = text.split_once("*/").map(|(_, after)| after.trim_ascii_start());
        self.in_comment = after.is_none();
        after.unwrap_or("")
    }

    fn current_block(&mut self, line: Line<'a>) -> Block {
        let blocks = &mut self.function.blocks;
        match blocks.len().checked_sub(1) {
            Some(last) => Block::new(last),
            None => blocks.push(BlockData { line: line.number, ..BlockData::default() }),
        }
    }

    fn label(&mut self, line: Line<'a>, text: &'a str, diagnostics: &mut Diagnostics) {
        self.close_bundle(diagnostics);
        let Some((number, _)) = shape::block_label(text) else {
            return self.reject(line, text, "expected a block number after `bb.`".into(), diagnostics);
        };
        let written = before_comment(text);
        let label = written.strip_suffix(':').unwrap_or_else(|| {
            self.reject(
                line,
                written,
                "a block label must end in `:`, alone on its line".into(),
                diagnostics,
            );
            written
        });
        let label_span = Span::locate(self.source, label);
        let block = self.function.blocks.push(BlockData {
            label: label_span,
            line: line.number,
            ..BlockData::default()
        });
        if self.by_number.insert(number, block).is_some() {
            self.reject(line, label, format!("there is already a block bb.{number}"), diagnostics);
        }
    }

    fn live_ins(&mut self, line: Line<'a>, list: &'a str, diagnostics: &mut Diagnostics) {
        let block = self.current_block(line);
        for entry in before_comment(list).split(',').map(str::trim_ascii).filter(|entry| !entry.is_empty()) {
            let (name, mask) = entry.split_once(':').unwrap_or((entry, ""));
            let Some(reg) = name.strip_prefix('$').and_then(|name| self.parser.physical_named(name)) else {
                self.reject(line, name, format!("{} is not an AMDGPU register", quoted(name)), diagnostics);
                continue;
            };
            let live_ins = &mut self.function.blocks[block].live_ins;
            match u64::from_str_radix(mask.trim_ascii().trim_start_matches("0x"), 16) {
                Ok(mask) => live_ins.extend(reg.parts(LaneMask(mask))),
                Err(_) => live_ins.push(reg),
            }
        }
    }

    fn instruction(&mut self, line: Line<'a>, text: &'a str, diagnostics: &mut Diagnostics) {
        if text.starts_with(['L', 'm']) && shape::is_listing_note(text) || text.starts_with("SGPR ") {
            return;
        }
        let known_opcodes = self.parser.opcodes.len();
        let mut parsed = match self.parser.parse(text, line.number) {
            Ok(parsed) => parsed,
            Err(_) if shape::is_listing_note(text) => return,
            Err(fault) => {
                if text.ends_with('{') {
                    self.open_bundle = Some(line);
                }
                return self.reject(
                    line,
                    fault.at,
                    format!("{}; the line is left out", fault.cause),
                    diagnostics,
                );
            }
        };
        for flag in &self.parser.unknown_flags {
            // It may be a misspelt `undef` or `implicit-def`, which would change the figures.
            self.function.approximate = true;
            diagnostics.at(
                Severity::Warning,
                line,
                flag,
                format!("the flag {} is unknown, and ignored", quoted(flag)),
            );
        }
        while let Some(fault) = self.parser.mistyped.pop() {
            self.reject(line, fault.at, fault.cause, diagnostics);
        }
        if text.ends_with(',') {
            self.function.approximate = true;
            let message = "the line ends in a comma; if it was wrapped or cut, join it again";
            diagnostics.at(Severity::Warning, line, &text[text.len() - 1..], message);
        }
        let opcode = &self.parser.opcodes[parsed.data.opcode];
        if self.parser.opcodes.len() > known_opcodes && !opcode.facts.listed {
            let at = text.matches(&*opcode.name).next().unwrap_or(text);
            let message = format!("{} is not a known opcode; its operands are read as written", quoted(at));
            diagnostics.at(Severity::Note, line, at, message);
        }
        let block = self.current_block(line);
        parsed.data.bundled = self.open_bundle.is_some() && !self.function.blocks[block].insts.is_empty();
        if parsed.opens_bundle {
            self.open_bundle = Some(line);
        }
        let inst = self.function.insts.push(parsed.data);
        self.function.blocks[block].insts.push(inst);
        if self.function.insts.len() > MAX_INSTRUCTIONS {
            self.too_long = true;
            diagnostics.about_line(Severity::Error, line, crate::too_many_instructions());
        }
    }

    fn close_bundle(&mut self, diagnostics: &mut Diagnostics) {
        if let Some(line) = self.open_bundle.take() {
            self.reject(line, line.text, "this bundle has no closing `}`".into(), diagnostics);
        }
    }

    /// `None` for a function that cannot be analysed at all; a diagnostic then says why.
    pub fn finish(mut self, diagnostics: &mut Diagnostics) -> Option<Function> {
        if self.too_long {
            return None;
        }
        if let Some((line, at, back_end)) = self.foreign.filter(|_| !self.parser.has_seen_amdgpu_register()) {
            diagnostics.replace_from(self.function.lines.start);
            diagnostics.at(Severity::Error, line, at, foreign::other_target_message(back_end));
            return None;
        }
        self.close_bundle(diagnostics);
        let parser = std::mem::take(&mut self.parser);
        let wave_size = self.function.header.target.map_or(64, |(target, _)| target.wave_size);
        self.function.unused_number = parser.registers.unused_number;
        let (vregs, uncounted) = parser.registers.finish(wave_size);
        (self.function.vregs, self.function.opcodes) = (vregs, parser.opcodes);
        self.function.operand_pool = parser.operands;
        self.function.operand_pool.shrink_to_fit();
        self.function.insts.shrink_to_fit();
        self.function.vregs.shrink_to_fit();
        self.function.blocks.shrink_to_fit();
        self.check_operands(uncounted, diagnostics);
        self.link_blocks(diagnostics);
        Some(self.function)
    }
}

fn before_comment(text: &str) -> &str {
    let end = text.find(';').into_iter().chain(text.find("/*")).min();
    text[..end.unwrap_or(text.len())].trim_ascii_end()
}
