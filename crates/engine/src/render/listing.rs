//! The layout of `amdgpu-print-rp`, with the user's register names and instruction text.

use std::io::{self, Write};

use lanescope_analysis::{LiveLanes, LlvmView, Pressure, Register};
use lanescope_ir::{Block, Function, RegisterName};
use lanescope_protocol::Tracker;
use lanescope_target::OpcodeFlags;

use crate::Analysis;
use crate::pressure::direction;

pub fn llvm_listing(out: &mut impl Write, analysis: Analysis<'_>, tracker: Tracker) -> io::Result<()> {
    let Analysis { function, liveness, .. } = analysis;
    let view = LlvmView { function, liveness, direction: direction(tracker) };
    writeln!(out, "---\nname: {}\nbody:             |", function.name)?;
    for (block, data) in function.blocks.iter() {
        writeln!(out, "  {}:", if data.label.is_empty() { "bb.0" } else { function.text(data.label) })?;
        live_set(out, "    Live-in: ", &view, liveness.live_in(block))?;
        out.write_all(b"    SGPR  VGPR\n")?;
        figures(out, view.cost(liveness.live_in(block)), None)?;
        rows(out, &view, function, block)?;
        live_set(out, "    Live-out:", &view, liveness.live_out(block))?;
        let through = liveness.live_through(block);
        live_set(out, "    Live-thr:", &view, through.iter().copied())?;
        figures(out, view.cost(through), None)?;
    }
    out.write_all(b"...\n")
}

fn rows(out: &mut impl Write, view: &LlvmView<'_>, function: &Function, block: Block) -> io::Result<()> {
    let mut rows = view.rows(block).peekable();
    for bundle in function.bundles(block) {
        let text = function.text(function.insts[bundle[0]].text);
        match rows.next_if(|_| bundle.iter().any(|inst| !function.is(*inst, OpcodeFlags::DEBUG))) {
            Some(row) => {
                figures(out, row.at, Some(text))?;
                figures(out, row.after, None)?;
            }
            None => writeln!(out, "{:17}{text}", "")?,
        }
    }
    Ok(())
}

#[inline]
fn figures(out: &mut impl Write, pressure: Pressure, instruction: Option<&str>) -> io::Result<()> {
    let (scalar, vector) = LlvmView::columns(pressure);
    let mut row = [b' '; 32];
    let mut end = 3;
    for figure in [scalar, vector] {
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(figure).as_bytes();
        row[end + 1..].iter_mut().zip(digits).for_each(|(cell, digit)| *cell = *digit);
        end += 1 + digits.len().max(5);
    }
    out.write_all(&row[..if instruction.is_some() { end + 2 } else { end }])?;
    out.write_all(instruction.unwrap_or_default().as_bytes())?;
    out.write_all(b"\n")
}

fn live_set(
    out: &mut impl Write,
    title: &str,
    view: &LlvmView<'_>,
    set: impl Iterator<Item = LiveLanes>,
) -> io::Result<()> {
    out.write_all(title.as_bytes())?;
    let named = |live: LiveLanes| match view.liveness.registers.get(live.reg) {
        Register::Virtual(reg) => Some((&view.function.vregs[reg].name, live.lanes)),
        Register::Physical(_) => None,
    };
    let mut entries: Vec<_> = set.filter_map(named).collect();
    entries.sort_unstable();
    for (name, lanes) in entries {
        out.write_all(b" %")?;
        match name {
            RegisterName::Number(number) => out.write_all(itoa::Buffer::new().format(*number).as_bytes())?,
            RegisterName::Word(word) => out.write_all(word.as_bytes())?,
        }
        let hex: [u8; 16] =
            std::array::from_fn(|digit| b"0123456789ABCDEF"[(lanes.0 >> (60 - 4 * digit) & 15) as usize]);
        out.write_all(b":")?;
        out.write_all(&hex)?;
    }
    out.write_all(b"\n")
}
