//! Puts into words what set each figure.

use std::cmp::Ordering;

use lanescope_analysis::resources::{Basis, Count, Origin, Usage};
use lanescope_ir::{Figure, Function, Inst};
use lanescope_protocol::resources::{Mention, Reasons};
use lanescope_protocol::wording::count;
use lanescope_target::{AgprFile, RegFile};

use super::Resources;
use crate::names::readable;

/// Register masks and wide tuples make some lines thousands of characters long.
const LONGEST_QUOTE: usize = 160;

pub(super) fn at_instruction(function: &Function, inst: Inst) -> Mention {
    let data = &function.insts[inst];
    let code = function.text(data.text);
    let code = code.strip_suffix(function.text(data.trailer)).unwrap_or(code).trim_end_matches([' ', ',']);
    let code = match code.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("{}…", &code[..cut]),
        None => code.into(),
    };
    Mention { line: Some(data.line), code: Some(code), ..Mention::default() }
}

pub(super) fn words(text: impl Into<String>) -> Mention {
    Mention { text: text.into(), ..Mention::default() }
}

fn stated_at(line: u32) -> Mention {
    Mention { line: Some(line), ..words("as the compiler reports") }
}

fn described_at(line: u32) -> Mention {
    Mention { line: Some(line), ..words("as the kernel descriptor asks") }
}

impl Resources<'_> {
    pub(super) fn reasons(&self, index: usize) -> Reasons {
        let (function, usage) = self.parts(index);
        let reason = |file| self.reason(index, file, usage.counts[file]);
        let mut sgprs = reason(RegFile::Sgpr);
        let extras = usage.extra_sgprs();
        if extras > 0 {
            let is_given =
                matches!(usage.counts[RegFile::Sgpr].origin, Origin::Stated(_) | Origin::Descriptor(_));
            let rest = if is_given { "the rest " } else { "" };
            sgprs.text =
                format!("{extras} for {}, and {rest}{}", extras_for(function, usage, extras), sgprs.text);
        }
        Reasons {
            vgprs: reason(RegFile::Vgpr),
            agprs: reason(RegFile::Agpr),
            total_vgprs: words(total_reason(function, usage)),
            sgprs,
            scratch_bytes: self.scratch_reason(index),
        }
    }

    fn reason(&self, index: usize, file: RegFile, Count { registers, origin }: Count) -> Mention {
        let (function, usage) = self.parts(index);
        let in_another = |other: usize, own: Count, text: String| {
            let line = self.parts(other).0.lines.start;
            let inner = self.reason(other, file, own);
            Mention {
                text: format!("{text}: {}", inner.text),
                line: inner.line.or(Some(line)),
                function: inner.function.or(Some(other)),
                ..inner
            }
        };
        match origin {
            Origin::Nothing if usage.basis == Basis::Reported => words("not in the report"),
            Origin::Nothing => words("none is named"),
            Origin::Instruction(inst) => {
                let highest = file.short_name(usage.own[file].registers.saturating_sub(1));
                Mention { text: format!("{highest} is the highest named"), ..at_instruction(function, inst) }
            }
            Origin::Pressure(inst, live) => {
                let text = match live.cmp(&registers) {
                    Ordering::Equal => format!("{live} are live at once"),
                    Ordering::Greater => format!("the allocator's limit; {live} are live at once"),
                    Ordering::Less => "what the VGPRs have no room for".into(),
                };
                Mention { text, ..at_instruction(function, inst) }
            }
            Origin::Inputs => Mention {
                line: function.blocks.values().next().map(|entry| entry.line),
                ..words(format!("the hardware fills {} at launch", count(registers, "input")))
            },
            Origin::Callee(callee) => {
                let (named, callee_usage) = self.parts(callee);
                // A callee in a cycle may name its caller as its own source, so stop at its own count.
                let own = Some(callee_usage.counts[file])
                    .filter(|count| !matches!(count.origin, Origin::Callee(_)));
                in_another(
                    callee,
                    own.unwrap_or(callee_usage.own[file]),
                    format!("reaches {}", readable(&named.name)),
                )
            }
            Origin::LargestInModule(largest) => {
                let (named, largest_usage) = self.parts(largest);
                let text = format!("an unknown callee is taken to be as large as {}", readable(&named.name));
                in_another(largest, largest_usage.own[file], text)
            }
            Origin::Stated(line) => stated_at(line),
            Origin::Descriptor(line) => described_at(line),
        }
    }

    fn scratch_reason(&self, index: usize) -> Mention {
        let (function, usage) = self.parts(index);
        let stated = function.header.stated.with_line(Figure::ScratchBytes);
        if let Some((bytes, line)) = function.header.stated.with_line(Figure::DescriptorScratchBytes)
            && stated.is_some_and(|(reported, _)| reported != bytes)
        {
            return described_at(line);
        }
        match (usage.scratch_bytes, usage.frame_bytes, usage.deepest_callee, stated) {
            (None, ..) if usage.basis == Basis::Pressure => words("the frame is laid out after allocation"),
            (None, ..) => words("the input does not give it"),
            (Some(0), ..) => words("no stack frame"),
            (total, frame, ..) if total == frame => words("its own stack frame"),
            (_, Some(frame), Some(callee), _) => Mention {
                line: Some(self.parts(callee).0.lines.start),
                function: Some(callee),
                ..words(format!(
                    "a frame of {frame}, and the stack of {}",
                    readable(&self.parts(callee).0.name)
                ))
            },
            (.., Some((_, line))) => stated_at(line),
            _ => words("its frame, and what code object version 4 assumes for an unbounded stack"),
        }
    }
}

fn extras_for(function: &Function, usage: &Usage, extras: u32) -> &'static str {
    let processor = function.header.target.map(|(target, _)| target.processor);
    match extras {
        _ if processor.is_some_and(|processor| processor.fixed_sgprs() == usage.total_sgprs) => {
            "a hardware fault"
        }
        2 => "VCC",
        4 if processor.is_some_and(|processor| processor.generation() >= 8) => "VCC and XNACK",
        4 => "VCC and flat scratch",
        _ => "VCC, XNACK and flat scratch",
    }
}

fn total_reason(function: &Function, usage: &Usage) -> &'static str {
    match function.header.target.map(|(target, _)| target.processor.agprs()) {
        _ if usage.total_vgprs.is_none() => "not in the report",
        _ if usage.counts[RegFile::Agpr].registers == 0 => "the VGPRs alone",
        Some(AgprFile::Unified) => "VGPRs rounded up to 4, then AGPRs",
        Some(_) => "the larger bank, since each has a file of its own",
        None => "both banks, until the processor is known",
    }
}
