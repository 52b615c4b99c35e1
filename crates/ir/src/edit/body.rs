//! The lines of the blocks that an edit changed. A comment travels with the instruction below it.

use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet};

use super::Edit;
use super::print::{Patch, line_around, newline_at};
use crate::{Block, Inst, Span};

/// In bytes.
const LEAST_WORTH_A_PATCH: usize = 128;

pub(super) fn patches(edit: &Edit<'_>, patches: &mut Vec<Patch>) {
    if std::ptr::eq(&**edit, edit.original) && edit.spelled.is_empty() {
        return;
    }
    let mut kept = EntitySet::new();
    kept.extend(edit.layout());
    for block in edit.blocks.keys().filter(|block| is_changed(edit, *block)) {
        BlockPrinter::new(edit, block).print(&kept, patches);
    }
}

fn is_changed(edit: &Edit<'_>, block: Block) -> bool {
    let insts = &edit.blocks[block].insts;
    let changed = |&inst: &Inst| {
        edit.is_rewritten(inst) || edit.insts[inst].bundled != edit.original.insts[inst].bundled
    };
    *insts != edit.original.blocks[block].insts || insts.iter().any(changed)
}

struct BlockPrinter<'a> {
    edit: &'a Edit<'a>,
    source: &'a str,
    /// The original instructions. Their ids are consecutive.
    before: &'a [Inst],
    after: &'a [Inst],
    /// The whole lines that hold the original instructions, less those that have been passed.
    range: Range<usize>,
    indent: String,
    newline: &'static str,
    out: String,
}

impl<'a> BlockPrinter<'a> {
    fn new(edit: &'a Edit<'a>, block: Block) -> Self {
        let (source, data) = (edit.source.as_str(), &edit.original.blocks[block]);
        let blanks_before = |span: Span| -> String {
            let margin = &source[line_around(source, span).start..span.start as usize];
            margin.chars().filter(char::is_ascii_whitespace).collect()
        };
        let (range, indent) = match data.insts.first().zip(data.insts.last()) {
            Some((&first, &last)) => {
                let (first, last) = (&edit.insts[first], &edit.original.insts[last]);
                let mut end = line_around(source, last.text).end;
                if last.bundled {
                    end = past_closing_brace(source, end, edit.body.end as usize);
                }
                (line_around(source, first.text).start..end, blanks_before(first.text))
            }
            None => {
                let end = past_block_header(source, line_around(source, data.label).end);
                (end..end, blanks_before(data.label) + "  ")
            }
        };
        let (newline, out) = (newline_at(source, range.end), String::new());
        Self {
            edit,
            source,
            before: &data.insts,
            after: &edit.blocks[block].insts,
            range,
            indent,
            newline,
            out,
        }
    }

    fn print(mut self, kept: &EntitySet<Inst>, patches: &mut Vec<Patch>) {
        if self.range.start > 0 && !self.source[..self.range.start].ends_with('\n') {
            self.out.push_str(self.newline);
        }
        let mut rest = self.after;
        while let Some(&inst) = rest.first() {
            if !self.edit.is_new(inst) {
                self.comments_above(inst.index() - self.before[0].index(), kept);
            }
            let untouched = self.untouched_run(rest);
            match untouched {
                [.., last] => self.keep_lines(inst, *last, patches),
                [] => self.changed_line(inst, self.starts_bundled(&rest[1..])),
            }
            rest = &rest[untouched.len().max(1)..];
        }
        self.comments_above(self.before.len(), kept);
        patches.push(Patch { range: self.range, text: self.out });
    }

    fn starts_bundled(&self, insts: &[Inst]) -> bool {
        insts.first().is_some_and(|inst| self.edit.insts[*inst].bundled)
    }

    /// The leading instructions that follow each other as they did, unchanged and outside any bundle.
    fn untouched_run(&self, insts: &'a [Inst]) -> &'a [Inst] {
        let edit = self.edit;
        let was_bundled = |index| edit.original.insts.get(Inst::new(index)).is_some_and(|data| data.bundled);
        let is_untouched = |position: &usize| {
            let inst = insts[*position];
            inst.index() == insts[0].index() + position
                && !(edit.is_new(inst) || edit.is_rewritten(inst))
                && !(was_bundled(inst.index()) || was_bundled(inst.index() + 1))
                && !(edit.insts[inst].bundled || self.starts_bundled(&insts[position + 1..]))
        };
        &insts[..(0..insts.len()).take_while(is_untouched).count()]
    }

    /// Leaves lines where they stand in the source if it can, which saves copying most of a large block.
    fn keep_lines(&mut self, first: Inst, last: Inst, patches: &mut Vec<Patch>) {
        let line = |inst: Inst| line_around(self.source, self.edit.insts[inst].text);
        let lines = line(first).start..line(last).end;
        if lines.start >= self.range.start && lines.len() >= LEAST_WORTH_A_PATCH {
            patches.push(Patch { range: self.range.start..lines.start, text: std::mem::take(&mut self.out) });
            self.range.start = lines.end;
        } else {
            self.out.push_str(&self.source[lines.clone()]);
        }
        if !self.source[lines].ends_with('\n') {
            self.out.push_str(self.newline);
        }
    }

    fn changed_line(&mut self, inst: Inst, followed: bool) {
        let bundled = self.edit.insts[inst].bundled;
        if self.edit.is_new(inst) {
            self.new_line(inst, bundled, followed && !bundled);
        } else {
            self.original_line(inst, bundled, followed && !bundled);
        }
        if bundled && !followed {
            self.out.extend([self.indent.as_str(), "}", self.newline]);
        }
    }

    /// Copies what stood above an original position, and above the removed instructions before it.
    fn comments_above(&mut self, position: usize, kept: &EntitySet<Inst>) {
        let removed = self.before[..position].iter().rev().take_while(|inst| !kept.contains(**inst)).count();
        for below in (position - removed).max(1)..=position {
            let line = |inst: &Inst| line_around(self.source, self.edit.insts[*inst].text);
            let end = self.before.get(below).map_or(self.range.end, |inst| line(inst).start);
            let between = self.source[line(&self.before[below - 1]).end..end].split_inclusive('\n');
            self.out.extend(between.filter(|line| !closes_bundle(line)));
        }
    }

    fn new_line(&mut self, inst: Inst, bundled: bool, opens: bool) {
        self.out.extend([self.indent.as_str(), if bundled { "  " } else { "" }]);
        self.edit.write_inst(&mut self.out, inst);
        self.out.extend([if opens { " {" } else { "" }, self.newline]);
    }

    fn original_line(&mut self, inst: Inst, bundled: bool, opens: bool) {
        let was = &self.edit.original.insts[inst];
        let line = line_around(self.source, was.text);
        self.out.push_str(&self.source[line.start..was.text.start as usize]);
        self.out.push_str(if bundled && !was.bundled { "  " } else { "" });
        self.edit.write_inst(&mut self.out, inst);
        let rest = &self.source[was.text.end as usize..line.end];
        match (rest.trim_ascii_start().strip_prefix('{'), opens) {
            (Some(after_brace), false) => self.out.push_str(after_brace),
            (None, true) => self.out.extend([" {", rest]),
            _ => self.out.push_str(rest),
        }
        if !rest.ends_with('\n') {
            self.out.push_str(self.newline);
        }
    }
}

/// A dump may have a slot number before the brace.
fn closes_bundle(line: &str) -> bool {
    line.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == 'B')
        .trim_ascii_start()
        .starts_with('}')
}

fn past_closing_brace(source: &str, from: usize, body_end: usize) -> usize {
    let mut end = from;
    for line in source[from..].split_inclusive('\n') {
        if end >= body_end || line.trim_ascii_start().starts_with("bb.") {
            break;
        }
        end += line.len();
        if closes_bundle(line) {
            return end;
        }
    }
    from
}

/// The end of the `successors:` and `liveins:` lines that follow a label.
fn past_block_header(source: &str, label_end: usize) -> usize {
    let (mut at, mut end) = (label_end, label_end);
    for line in source[label_end..].split_inclusive('\n') {
        at += line.len();
        match line.trim_ascii() {
            text if text.starts_with("successors:") || text.starts_with("liveins:") => end = at,
            text if text.is_empty() || text.starts_with(';') => {}
            _ => break,
        }
    }
    end
}
