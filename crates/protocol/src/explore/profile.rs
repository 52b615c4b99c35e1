//! All that the charts draw for one function, in flat columns.
//!
//! A *point* is an instruction or bundle, numbered from 0. An *instant* is half of one: `2p` while
//! point `p` reads, and `2p + 1` once it has written.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Origin, Stacking};
use crate::source::{SourceMap, file_name};
use crate::{Banks, Column, Resource};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bank {
    Vgpr,
    Agpr,
    Sgpr,
}

impl Bank {
    pub const ALL: [Self; 3] = [Self::Vgpr, Self::Agpr, Self::Sgpr];

    pub fn label(self) -> &'static str {
        ["VGPR", "AGPR", "SGPR"][self as usize]
    }

    /// As assembly writes its registers.
    pub fn letter(self) -> char {
        ['v', 'a', 's'][self as usize]
    }

    /// As MIR writes one: `$vgpr12`.
    pub fn mir_name(self, index: u32) -> String {
        format!("${}gpr{index}", self.letter())
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub points: Column<PointPressure>,
    pub opcodes: Vec<String>,
    pub blocks: Vec<BlockSpan>,
    /// Every value that is ever live and has a bank.
    pub values: Column<Value>,
    /// The values' names, end to end.
    pub names: String,
    pub classes: Vec<String>,
    pub segments: Column<Segment>,
    pub touches: Column<Touch>,
    pub seats: Column<Seat>,
    /// In no order. At any instant, those of a bank add up to its demand.
    pub shares: Column<Share>,
    pub source: SourceMap,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct PointPressure {
    pub line: u32,
    /// An index into [`Profile::opcodes`].
    pub opcode: u32,
    /// [`Self::SPILLS`], [`Self::RELOADS`], or else 0.
    pub spill: u8,
    /// 1 where the AGPRs have a file of their own and are in higher demand than the VGPRs.
    pub agprs_are_fuller: u8,
    /// Several for a bundle.
    pub instructions: u16,
    pub before: Banks,
    /// The figure at the instruction, in each bank.
    pub at: Banks,
    /// The registers that are live at the instant of `vector`.
    pub fuller: Banks,
    pub vector: Figure,
    pub scalar: Figure,
}

impl PointPressure {
    pub const SPILLS: u8 = 1;
    pub const RELOADS: u8 = 2;

    pub fn figure(&self, resource: Resource) -> Figure {
        if resource == Resource::Vector { self.vector } else { self.scalar }
    }
}

/// One resource, in the half of a point where its demand is higher.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Figure {
    pub instant: u32,
    pub live: u32,
    /// With what is spilled.
    pub demand: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockSpan {
    pub name: String,
    pub line: u32,
    pub points: Range<u32>,
    pub loop_depth: u32,
    pub is_loop_header: bool,
}

impl BlockSpan {
    pub(crate) fn holding(blocks: &[Self], point: u32) -> Option<&Self> {
        blocks.get(blocks.partition_point(|block| block.points.end <= point))
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Value {
    /// Every lane of its class.
    pub lanes: u64,
    /// Where its name, segments, touches and seats end; each starts where the previous value's end.
    pub name_end: u32,
    pub segments_end: u32,
    pub touches_end: u32,
    pub seats_end: u32,
    /// Of its first write; 0 for an input, and [`Self::VIRTUAL`] where its name alone is unique.
    pub line: u32,
    /// The number of instructions at which it is live.
    pub length: u32,
    /// An index into [`Profile::classes`].
    pub class: u32,
    pub bank: u32,
}

impl Value {
    pub const VIRTUAL: u32 = u32::MAX;

    pub fn first_line(&self) -> Option<u32> {
        (self.line != Self::VIRTUAL).then_some(self.line)
    }

    pub fn bank(&self) -> Bank {
        Bank::ALL[self.bank as usize]
    }

    /// In 32-bit registers.
    pub fn size(&self) -> u32 {
        crate::lanes::dwords(self.lanes)
    }
}

/// A run of instants over which a value holds the same lanes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    pub lanes: u64,
    pub start: u32,
    pub end: u32,
    /// A bit for each of its registers that is only in scratch, or in the lane of a VGPR.
    pub spilled: u32,
    /// Likewise for those of a VGPR's value that are only in AGPRs.
    pub parked: u32,
    /// Four bits for each of its registers: a position in [`Origin::ALL`].
    pub origins: [u8; 16],
}

impl Segment {
    pub fn origin_of(&self, dword: u32) -> Origin {
        Origin::ALL[usize::from(self.origins[dword as usize / 2] >> (4 * (dword % 2)) & 0xF)]
    }

    pub fn set_origin(&mut self, dword: u32, origin: Origin) {
        let (byte, shift) = (&mut self.origins[dword as usize / 2], 4 * (dword % 2));
        *byte = *byte & !(0xF << shift) | (origin as u8) << shift;
    }

    /// The origin of each live register among the lanes of `mask`.
    pub fn origins(&self, mask: u64) -> impl Iterator<Item = Origin> {
        crate::lanes::each_dword(self.lanes & mask).map(|dword| self.origin_of(dword))
    }

    /// The commonest of those.
    pub fn origin(&self, mask: u64) -> Origin {
        let mut counts = [0u8; Origin::ALL.len()];
        self.origins(mask).for_each(|origin| counts[origin as usize] += 1);
        Origin::ALL.into_iter().rev().max_by_key(|origin| counts[*origin as usize]).unwrap_or(Origin::Copy)
    }
}

/// A run of instants over which a physical register holds part of a value.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Seat {
    pub start: u32,
    pub end: u32,
    /// A position in [`Bank::ALL`].
    pub bank: u16,
    pub index: u16,
}

impl Seat {
    pub fn register(&self) -> (Bank, u32) {
        (Bank::ALL[usize::from(self.bank)], self.index.into())
    }
}

/// Demand of one layer of the chart, in one bank, over a run of instants.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Share {
    pub start: u32,
    pub end: u32,
    /// Negative where it takes back part of another share.
    pub registers: i16,
    /// A position in [`Origin::ALL`], or what [`SourceMap::layer_of`] gives.
    pub layer: u8,
    /// A position in [`Bank::ALL`].
    pub bank: u8,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Touch {
    pub read: u64,
    pub written: u64,
    /// The written lanes that nothing reads.
    pub dead: u64,
    pub point: u32,
    /// 1 for a PHI's read at the end of the block.
    pub by_phi: u16,
    /// [`PointPressure::SPILLS`], [`PointPressure::RELOADS`], or else 0.
    pub spill: u16,
}

impl Profile {
    fn span(&self, value: usize, end: impl Fn(&Value) -> u32) -> Range<usize> {
        value.checked_sub(1).map_or(0, |previous| end(&self.values[previous])) as usize
            ..end(&self.values[value]) as usize
    }

    pub fn name(&self, value: usize) -> &str {
        &self.names[self.span(value, |value| value.name_end)]
    }

    pub fn class(&self, value: usize) -> &str {
        &self.classes[self.values[value].class as usize]
    }

    /// In order; never empty.
    pub fn segments_of(&self, value: usize) -> &[Segment] {
        &self.segments[self.span(value, |value| value.segments_end)]
    }

    pub fn touches_of(&self, value: usize) -> &[Touch] {
        &self.touches[self.span(value, |value| value.touches_end)]
    }

    pub fn seats_of(&self, value: usize) -> &[Seat] {
        &self.seats[self.span(value, |value| value.seats_end)]
    }

    pub fn segment_at(&self, value: usize, instant: u32) -> Option<&Segment> {
        let segments = self.segments_of(value);
        segments
            .get(segments.partition_point(|segment| segment.end <= instant))
            .filter(|segment| segment.start <= instant)
    }

    pub fn lanes_at(&self, value: usize, instant: u32) -> u64 {
        self.segment_at(value, instant).map_or(0, |segment| segment.lanes)
    }

    /// The lanes that are live in either half of a point.
    pub fn lanes_at_point(&self, value: usize, point: u32) -> u64 {
        self.lanes_at(value, 2 * point) | self.lanes_at(value, 2 * point + 1)
    }

    /// The origin of its longest segment.
    pub fn origin(&self, value: usize) -> Origin {
        self.segments_of(value)
            .iter()
            .max_by_key(|segment| segment.end - segment.start)
            .map_or(Origin::Copy, |segment| segment.origin(u64::MAX))
    }

    /// What a choice of colours comes to, since a function may have no source lines.
    pub fn stacking(&self, wanted: Stacking) -> Stacking {
        if wanted == Stacking::Source && self.source.layers.is_empty() { Stacking::Bank } else { wanted }
    }

    pub fn shares_by(&self, stacking: Stacking) -> &[Share] {
        if stacking == Stacking::Source { &self.source.shares } else { &self.shares }
    }

    /// The layers of a stack that are in use, from the bottom, each with its label.
    pub fn layers(&self, stacking: Stacking) -> Vec<(usize, String)> {
        let mut is_used = [false; Origin::ALL.len()];
        self.shares_by(stacking).iter().for_each(|share| is_used[usize::from(share.layer)] = true);
        let label = |layer: usize| match (stacking, self.source.layers.get(layer)) {
            (Stacking::Source, Some(line)) => {
                let line = &self.source.report.lines[*line as usize];
                let is_plain = layer > 0 && self.source.report.file() == Some(&line.file);
                line.title().split_off(if is_plain { file_name(&line.file).len() } else { 0 })
            }
            (Stacking::Source, None) => "other lines".into(),
            _ => Origin::ALL[layer].label().into(),
        };
        (0..is_used.len()).filter(|layer| is_used[*layer]).map(|layer| (layer, label(layer))).collect()
    }

    pub fn opcode(&self, point: u32) -> &str {
        &self.opcodes[self.points[point as usize].opcode as usize]
    }

    /// The last point at or before `line`; but on a block's opening lines, that block's first.
    pub fn point_at_line(&self, line: u32) -> u32 {
        let reached = self.points.partition_point(|point| point.line <= line).saturating_sub(1) as u32;
        let block = self.blocks[..self.blocks.partition_point(|block| block.line <= line)].last();
        block
            .filter(|block| !block.points.is_empty())
            .map_or(reached, |block| reached.max(block.points.start))
    }

    pub fn block_of(&self, point: u32) -> Option<&BlockSpan> {
        BlockSpan::holding(&self.blocks, point)
    }
}

/// What `amdgpu-print-rp` prints at one point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct LlvmPoint {
    pub sgpr: u32,
    pub vector: u32,
    /// A bit for each [`Quirk`] that applies.
    pub quirks: u32,
}

impl LlvmPoint {
    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks >> quirk as u32 & 1 == 1
    }
}

/// A reason why LLVM's figure is not the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    SeparateMaxima,
    DoubleCount,
    OneVectorColumn,
    IgnoresPhysical,
    HoldsOperands,
    PhiInputs,
}

impl Quirk {
    pub const ALL: [Self; 6] = [
        Self::SeparateMaxima,
        Self::DoubleCount,
        Self::OneVectorColumn,
        Self::IgnoresPhysical,
        Self::HoldsOperands,
        Self::PhiInputs,
    ];

    pub fn describe(self) -> &'static str {
        match self {
            Self::SeparateMaxima => {
                "It takes the maxima of VGPR and av_* values apart and adds them, though they fall at different instants."
            }
            Self::DoubleCount => {
                "It adds a def to a register that is counted already: a tied early-clobber result, or the other half of a live register."
            }
            Self::OneVectorColumn => "It prints the larger of VGPRs and AGPRs, not both.",
            Self::IgnoresPhysical => "It does not count physical registers.",
            Self::HoldsOperands => {
                "The downward tracker frees an operand only at the next instruction, so no result can reuse its register."
            }
            Self::PhiInputs => {
                "llc's upward tracker would also make every PHI input live here, and print “mis LIS”; this curve leaves that out."
            }
        }
    }
}
