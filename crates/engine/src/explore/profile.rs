use std::cmp::Reverse;

use lanescope_analysis::spills::SpillKind;
use lanescope_analysis::values::{Home, Value};
use lanescope_analysis::{Direction, LlvmView, Resource, Step, VectorFiles};
use lanescope_ir::Arrange;
use lanescope_protocol::explore::{Bank, BlockSpan, Figure, LlvmPoint, PointPressure, Profile, Quirk};
use lanescope_protocol::source::{SourceLine, SourceMap};
use lanescope_protocol::{Column, Tracker};
use lanescope_target::{self as target, AgprFile, OpcodeFlags};

use super::ranges::RangeWriter;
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
        profile.source = self.source_outline();
        let mut writer = RangeWriter::new(*self, &mut profile);
        self.lives().values.all().for_each(|value| writer.add(value));
        profile
    }

    /// The source map without its values.
    fn source_outline(&self) -> SourceMap {
        let Some((lines, makers)) = self.attribution() else { return SourceMap::default() };
        let (report, focus) = (self.source_report(), self.kept_summary().0.focus());
        let cost = |line: &SourceLine| match focus {
            Resource::Vector => (line.held, line.lifetimes.first().map_or(0, |lifetime| lifetime.registers)),
            Resource::Scalar => (line.sgprs_held, 0),
        };
        let mut layers: Vec<u32> = (1..report.lines.len() as u32).collect();
        layers.arrange_by_key(|line| Reverse(cost(&report.lines[*line as usize])));
        layers.truncate(SourceMap::OTHER_LINES);
        let of_points =
            self.liveness.points.all().map(|point| lines.of(makers.running(point)).as_u32()).collect();
        SourceMap { report, of_points, layers, ..SourceMap::default() }
    }

    /// The profile without its values, which are most of its size.
    pub fn outline(&self) -> Profile {
        let Self { function, liveness, .. } = *self;
        let blocks = function.blocks.keys().map(|block| self.block_span(block, liveness.points.range(block)));
        let files = VectorFiles::of(function);
        Profile {
            points: liveness.all_steps(function).map(|step| self.point_pressure(step, files)).collect(),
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

    fn point_pressure(&self, step: Step, files: VectorFiles) -> PointPressure {
        let (function, demand, insts) =
            (self.function, self.demand(), self.liveness.points.insts(step.point));
        let spill = insts
            .iter()
            .find_map(|inst| demand.spills.of(*inst))
            .filter(|spill| spill.kind != SpillKind::Agpr);
        let [(vector, fuller), (scalar, _)] = [Resource::Vector, Resource::Scalar].map(|resource| {
            let load = demand.fuller_half(&step, resource, files);
            let demand = load.demand.of(resource, files);
            (
                Figure { instant: load.instant.0, live: load.live.of(resource, files).min(demand), demand },
                load,
            )
        });
        let wanted = fuller.demand.placed(files);
        PointPressure {
            line: function.insts[insts[0]].line,
            opcode: function.insts[insts[0]].opcode.as_u32(),
            spill: spill.map_or(0, |spill| {
                if spill.is_reload { PointPressure::RELOADS } else { PointPressure::SPILLS }
            }),
            agprs_are_fuller: (files != VectorFiles::Shared && wanted.agpr() > wanted.vgpr()).into(),
            instructions: insts.iter().filter(|inst| function.counts_as_instruction(**inst)).count() as u16,
            before: banks(step.before),
            at: banks(step.at(Direction::Upward)),
            fuller: banks(fuller.live.placed(files)),
            vector,
            scalar,
        }
    }

    pub(crate) fn class_name(&self, value: Value) -> &'static str {
        match self.lives().values.home(value) {
            Home::Virtual(reg) => self.function.vregs[reg].class.map_or("generic", |class| class.name()),
            Home::Physical(_) => "physical",
            Home::Cell(_) => "spill slot",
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
