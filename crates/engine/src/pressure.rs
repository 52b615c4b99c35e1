use lanescope_analysis::{Direction, LiveLanes, Pressure};
use lanescope_ir::Block;
use lanescope_protocol::{Banks, BlockPressure, InstructionPressure, LiveRegister, PressureReport, Tracker};

use crate::Analysis;

pub(crate) fn direction(tracker: Tracker) -> Direction {
    match tracker {
        Tracker::Upward => Direction::Upward,
        Tracker::Downward => Direction::Downward,
    }
}

pub(crate) fn banks(pressure: Pressure) -> Banks {
    Banks { sgpr: pressure.sgpr(), vgpr: pressure.vgpr(), agpr: pressure.agpr() }
}

impl<'a> Analysis<'a> {
    /// The summary and, if `in_full`, every block's live sets and instructions.
    pub fn pressure(&self, tracker: Tracker, in_full: bool) -> PressureReport<'a> {
        let blocks = self.function.blocks.iter().map(|(block, data)| BlockPressure {
            name: self.function.block_name(block),
            line: data.line,
            loop_depth: self.loops.depth(block),
            live_in: self.live_registers(self.liveness.live_in(block)),
            live_out: self.live_registers(self.liveness.live_out(block)),
            live_through: self.live_registers(&self.liveness.live_through(block)),
            instructions: self.instructions(block, tracker).collect(),
        });
        PressureReport { summary: self.summary(tracker), tracker, blocks: in_full.then(|| blocks.collect()) }
    }

    pub(crate) fn instructions(
        &self,
        block: Block,
        tracker: Tracker,
    ) -> impl Iterator<Item = InstructionPressure<'a>> + use<'a> {
        let Self { function, liveness, .. } = *self;
        liveness.steps(block).map(move |step| {
            let inst = &function.insts[liveness.points.head(step.point)];
            let at = banks(step.at(direction(tracker)));
            InstructionPressure {
                line: inst.line,
                before: banks(step.before),
                at,
                text: function.text(inst.text),
            }
        })
    }

    fn live_registers(&self, set: &[LiveLanes]) -> Vec<LiveRegister> {
        let name = |reg| self.liveness.registers.name(self.function, reg);
        set.iter()
            .map(|live| LiveRegister { register: name(live.reg), lanes: format!("{:?}", live.lanes) })
            .collect()
    }
}
