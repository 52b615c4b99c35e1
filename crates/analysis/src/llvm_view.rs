//! What `amdgpu-print-rp` would print, from the true liveness.

use lanescope_ir::{Block, Function, OperandFlags, OperandKind};
use lanescope_target::Bank;

use crate::{Direction, LiveLanes, Liveness, Point, Pressure, Reg, Step};

/// Why LLVM's figure at an instruction is not the true one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quirks {
    /// It takes the maximum of VGPR and `av_*` values separately, then adds them.
    pub separate_maxima: bool,
    /// It adds a def to lanes of the same register that are counted already.
    pub double_count: bool,
    /// It prints the larger vector bank, not both.
    pub one_vector_column: bool,
    /// It leaves physical registers out.
    pub ignores_physical: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LlvmRow {
    pub point: Point,
    pub at: Pressure,
    pub after: Pressure,
    virtual_only: Step,
}

impl LlvmRow {
    /// Compares the row with the true step at the same point.
    pub fn quirks(&self, truth: &Step, direction: Direction) -> Quirks {
        let counted = self.virtual_only.at(direction);
        let by_bank = match direction {
            Direction::Upward => self.virtual_only.reading.max_by_bank(self.virtual_only.writing),
            Direction::Downward => counted,
        };
        let figures = |pressure: Pressure| (pressure.sgpr(), pressure.vgpr(), pressure.agpr());
        Quirks {
            separate_maxima: by_bank.vgpr() != counted.vgpr(),
            double_count: figures(self.at) != figures(by_bank),
            one_vector_column: self.at.vgpr() > 0 && self.at.agpr() > 0,
            ignores_physical: figures(counted) != figures(truth.at(direction)),
        }
    }
}

pub struct LlvmView<'a> {
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    pub direction: Direction,
}

impl LlvmView<'_> {
    /// The printer's two columns.
    pub fn columns(pressure: Pressure) -> (u32, u32) {
        (pressure.sgpr(), pressure.vgpr().max(pressure.agpr()))
    }

    pub fn cost(&self, set: impl IntoIterator<Item = LiveLanes>) -> Pressure {
        self.liveness.cost(set.into_iter().filter(|live| self.liveness.registers.is_virtual(live.reg)))
    }

    pub fn rows(&self, block: Block) -> impl Iterator<Item = LlvmRow> {
        self.liveness.points.of_block(block).scan(self.cost(self.liveness.live_in(block)), |before, point| {
            let step = Step::new(point, *before, self.liveness.accesses(point), |reg| self.bank(reg));
            *before = step.after;
            let at = if self.direction == Direction::Upward { self.upward(&step) } else { step.united };
            Some(LlvmRow { point, at, after: step.after, virtual_only: step })
        })
    }

    fn bank(&self, reg: Reg) -> Option<Bank> {
        self.liveness.registers.bank(reg).filter(|_| self.liveness.registers.is_virtual(reg))
    }

    /// LLVM prices each def operand on its own, on top of whatever else is live.
    fn upward(&self, step: &Step) -> Pressure {
        let mut through = step.after;
        for access in self.liveness.accesses(step.point).filter(|access| !access.written.is_empty()) {
            through.replace(
                self.bank(access.reg),
                access.live_after.dwords(),
                (access.live_after - access.written).dwords(),
            );
        }
        let (mut defs, mut early_defs) = (Pressure::default(), Pressure::default());
        for operand in self.function.operands(self.liveness.points.head(step.point)) {
            if let (true, OperandKind::Virtual { reg, sub }) = (operand.is_def(), operand.kind) {
                let (bank, registers) =
                    (self.function.vregs[reg].bank, self.function.lanes(reg, sub).dwords());
                defs.charge(bank, registers);
                if operand.flags.contains(OperandFlags::EARLY_CLOBBER) {
                    early_defs.charge(bank, registers);
                }
            }
        }
        step.after.max_by_bank(through + defs).max_by_bank(step.before + early_defs)
    }
}
