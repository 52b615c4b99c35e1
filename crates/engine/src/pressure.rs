use lanescope_analysis::{Direction, LiveLanes, Pressure};
use lanescope_ir::Block;
use lanescope_protocol::{Banks, BlockPressure, InstructionPressure, LiveRegister, PressureReport, Tracker};
use serde::{Serialize, Serializer};

use crate::Analysis;

/// A list that is serialised an item at a time, and never held whole.
struct Listed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Listed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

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
    pub fn pressure(self, tracker: Tracker, in_full: bool) -> PressureReport<impl Serialize + use<'a>> {
        let Self { function, liveness, loops, .. } = self;
        let block = move |block| BlockPressure {
            name: function.block_name(block),
            line: function.blocks[block].line,
            loop_depth: loops.depth(block),
            live_in: self.live_registers(liveness.live_in(block)),
            live_out: self.live_registers(liveness.live_out(block)),
            live_through: self.live_registers(liveness.live_through(block)),
            instructions: Listed(move || self.instructions(block, tracker)),
        };
        let blocks = in_full.then_some(Listed(move || function.blocks.keys().map(block)));
        PressureReport { summary: self.summary(tracker), tracker, blocks }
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

    fn live_registers(&self, set: impl IntoIterator<Item = LiveLanes>) -> Vec<LiveRegister> {
        let name = |reg| self.liveness.registers.name(self.function, reg);
        set.into_iter()
            .map(|live| LiveRegister { register: name(live.reg), lanes: format!("{:?}", live.lanes) })
            .collect()
    }
}
