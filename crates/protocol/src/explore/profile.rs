//! All that the charts draw for one function, in flat columns.
//!
//! A *point* is an instruction or bundle, numbered from 0. An *instant* is half of one: `2p` while
//! point `p` reads, and `2p + 1` once it has written.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::Origin;
use crate::{Banks, Column};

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
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub points: Column<PointPressure>,
    pub opcodes: Vec<String>,
    pub blocks: Vec<BlockSpan>,
    /// Every register that is ever live and has a bank.
    pub values: Column<Value>,
    /// The values' names, end to end.
    pub names: String,
    pub classes: Vec<String>,
    pub segments: Column<Segment>,
    pub touches: Column<Touch>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct PointPressure {
    pub line: u32,
    /// An index into [`Profile::opcodes`].
    pub opcode: u32,
    /// [`Self::SPILLS`], [`Self::RELOADS`], or else 0.
    pub spill: u32,
    pub before: Banks,
    pub reading: Banks,
    pub writing: Banks,
}

impl PointPressure {
    pub const SPILLS: u32 = 1;
    pub const RELOADS: u32 = 2;

    /// The figure at the instruction, in each bank.
    pub fn at(&self) -> Banks {
        self.reading.max(self.writing)
    }

    /// Whether the vector file is fuller once the point has written than while it reads.
    pub fn writes_more(&self, separate_agprs: bool) -> bool {
        self.writing.vector(separate_agprs) > self.reading.vector(separate_agprs)
    }

    /// The half that presses harder on the vector file.
    pub fn fuller(&self, separate_agprs: bool) -> Banks {
        if self.writes_more(separate_agprs) { self.writing } else { self.reading }
    }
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
    /// Where its name, segments and touches end; each starts where the previous value's end.
    pub name_end: u32,
    pub segments_end: u32,
    pub touches_end: u32,
    /// The number of instructions at which it is live.
    pub length: u32,
    /// An index into [`Profile::classes`].
    pub class: u32,
    pub bank: u32,
}

impl Value {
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
    pub origin: u64,
}

impl Segment {
    pub fn origin(&self) -> Origin {
        Origin::ALL[self.origin as usize]
    }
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
    pub by_phi: u32,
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

    pub fn value_named(&self, name: &str) -> Option<usize> {
        (0..self.values.len()).find(|value| self.name(*value) == name)
    }

    /// In order; never empty.
    pub fn segments_of(&self, value: usize) -> &[Segment] {
        &self.segments[self.span(value, |value| value.segments_end)]
    }

    pub fn touches_of(&self, value: usize) -> &[Touch] {
        &self.touches[self.span(value, |value| value.touches_end)]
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
            .map_or(Origin::Copy, Segment::origin)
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
