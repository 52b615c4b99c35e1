use std::fmt::Write;

use lanescope_analysis::resources::Spills;
use lanescope_analysis::{Direction, LlvmView, Reg, Register, Step};
use lanescope_protocol::explore::{
    Bank, BlockSpan, LlvmPoint, PointPressure, Profile, Quirk, Segment, Touch, Value,
};
use lanescope_protocol::{Column, Tracker};
use lanescope_target::{self as target, AgprFile, OpcodeFlags};

use super::explanation::origin;
use crate::Analysis;
use crate::pressure::{banks, direction};

pub(crate) fn bank(bank: target::Bank) -> Bank {
    match bank {
        target::Bank::Sgpr => Bank::Sgpr,
        target::Bank::Vgpr | target::Bank::Av => Bank::Vgpr,
        target::Bank::Agpr => Bank::Agpr,
    }
}

impl Analysis<'_> {
    /// All that the charts draw.
    pub fn profile(&self) -> Profile {
        let mut profile = self.outline();
        self.liveness.registers.all().for_each(|reg| self.add_value(&mut profile, reg));
        profile
    }

    /// The profile without its values, which are most of its size.
    pub fn outline(&self) -> Profile {
        let Self { function, liveness, .. } = *self;
        let blocks = function.blocks.keys().map(|block| self.block_span(block, liveness.points.range(block)));
        let spills = Spills::new(function);
        Profile {
            points: liveness.all_steps(function).map(|step| self.point_pressure(step, &spills)).collect(),
            opcodes: function.opcodes.values().map(|opcode| opcode.name.to_string()).collect(),
            blocks: blocks.collect(),
            ..Profile::default()
        }
    }

    pub(crate) fn block_span(&self, block: lanescope_ir::Block, points: std::ops::Range<u32>) -> BlockSpan {
        let loops = self.loops;
        BlockSpan {
            name: self.function.block_name(block).into(),
            line: self.function.blocks[block].line,
            points,
            loop_depth: loops.depth(block),
            is_loop_header: loops.innermost(block).is_some_and(|innermost| loops.header(innermost) == block),
        }
    }

    fn point_pressure(&self, step: Step, spills: &Spills) -> PointPressure {
        let spill = self.liveness.points.insts(step.point).iter().find_map(|inst| spills.of(*inst));
        let inst = &self.function.insts[self.liveness.points.head(step.point)];
        PointPressure {
            line: inst.line,
            opcode: inst.opcode.as_u32(),
            spill: spill.map_or(0, |spill| {
                if spill.is_reload { PointPressure::RELOADS } else { PointPressure::SPILLS }
            }),
            before: banks(step.before),
            reading: banks(step.reading),
            writing: banks(step.writing),
        }
    }

    fn add_value(&self, profile: &mut Profile, reg: Reg) {
        let (ranges, registers) = (self.ranges(), &self.liveness.registers);
        let Some(own_bank) = registers.bank(reg).filter(|_| !ranges.segments.of(reg).is_empty()) else {
            return;
        };
        // Writing to a string cannot fail.
        let _ = write!(profile.names, "{}", registers.get(reg).name(self.function));
        profile.segments.0.extend(ranges.segments.indexes(reg).map(|index| {
            let segment = ranges.segments.all()[index];
            let origin = origin(ranges.origins.of_segment(index).0) as u64;
            Segment { lanes: segment.lanes.0, start: segment.start.0, end: segment.end.0, origin }
        }));
        profile.touches.0.extend(ranges.touches.of(self.liveness, reg).iter().map(|touch| Touch {
            read: touch.read.0,
            written: touch.written.0,
            dead: touch.dead.0,
            point: touch.point.as_u32(),
            by_phi: touch.by_phi.into(),
        }));
        let class = self.class_name(reg);
        let class = profile.classes.iter().position(|known| known == class).unwrap_or_else(|| {
            profile.classes.push(class.into());
            profile.classes.len() - 1
        });
        profile.values.0.push(Value {
            lanes: registers.lanes(self.function, reg).0,
            name_end: profile.names.len() as u32,
            segments_end: profile.segments.len() as u32,
            touches_end: profile.touches.len() as u32,
            length: ranges.length(reg),
            class: class as u32,
            bank: bank(own_bank) as u32,
        });
    }

    pub(crate) fn class_name(&self, reg: Reg) -> &'static str {
        match self.liveness.registers.get(reg) {
            Register::Virtual(reg) => self.function.vregs[reg].class.map_or("generic", |class| class.name()),
            Register::Physical(_) => "physical",
        }
    }

    /// What `amdgpu-print-rp` prints at each point, and why that is not the true figure.
    pub fn llvm_overlay(&self, tracker: Tracker) -> Column<LlvmPoint> {
        let Self { function, liveness, .. } = *self;
        let view = LlvmView { function, liveness, direction: direction(tracker) };
        let separate_agprs =
            function.target().is_some_and(|target| target.processor.agprs() == AgprFile::Separate);
        let rows = function.blocks.keys().flat_map(|block| view.rows(block));
        rows.zip(liveness.all_steps(function))
            .map(|(row, truth)| {
                let found = row.quirks(&truth, view.direction);
                let is_phi = function.is(liveness.points.head(row.point), OpcodeFlags::PHI);
                let applies = |quirk: &Quirk| match quirk {
                    Quirk::SeparateMaxima => found.separate_maxima,
                    Quirk::DoubleCount => found.double_count,
                    Quirk::OneVectorColumn => found.one_vector_column && !separate_agprs,
                    Quirk::IgnoresPhysical => found.ignores_physical,
                    Quirk::HoldsOperands => {
                        banks(truth.at(view.direction)) != banks(truth.at(Direction::Upward))
                    }
                    Quirk::PhiInputs => is_phi && tracker == Tracker::Upward,
                };
                let (sgpr, vector) = LlvmView::columns(row.at);
                LlvmPoint {
                    sgpr,
                    vector,
                    quirks: Quirk::ALL.into_iter().filter(applies).map(|quirk| 1 << quirk as u32).sum(),
                }
            })
            .collect()
    }
}
