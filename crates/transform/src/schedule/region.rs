//! The stretches of a block within which instructions may be reordered.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_analysis::{Liveness, Point};
use lanescope_ir::{Block, Function, Inst, Opcode, OperandKind, VReg};
use lanescope_target::{LaneMask, OpcodeFlags, Special};

use super::asm::InlineAsm;
use super::fixed_order::{FixedOrder, asks_for_pipeline};
use super::load::Load;
use super::manual_waits::ManualWaits;

/// An instruction or bundle of a region, numbered from 0 in the order of the input.
pub type Node = u32;

/// Two or more points between boundaries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub block: Block,
    pub points: Range<u32>,
    /// What is live above its first instruction, in any order.
    pub entry: Load,
    /// In the order of the input.
    pub peak: Load,
    /// Set where the order of the input is the only legal one.
    pub fixed_order: Option<FixedOrder>,
}

impl Region {
    pub fn nodes(&self) -> Range<Node> {
        0..self.points.end - self.points.start
    }

    pub fn point(&self, node: Node) -> Point {
        Point::from_u32(self.points.start + node)
    }
}

/// Every region of a function, in layout order.
pub struct Regions {
    pub all: Vec<Region>,
    /// The peak outside the regions, which no order changes.
    pub fixed_peak: Load,
    /// Lanes that some operand names before its own region has written them.
    pub(super) inherited: SecondaryMap<VReg, LaneMask>,
    pub(super) manual_waits: ManualWaits,
}

impl Regions {
    pub fn new(function: &Function, liveness: &Liveness) -> Self {
        let mut regions = Self {
            all: Vec::new(),
            fixed_peak: Load::default(),
            inherited: SecondaryMap::new(),
            manual_waits: ManualWaits::new(function),
        };
        let boundaries = Boundaries::new(function);
        for block in function.blocks.keys() {
            regions.cut(block, liveness, &boundaries);
        }
        regions.find_fixed_orders(function, liveness);
        regions.find_inherited(function, liveness);
        regions
    }

    /// The peak of the whole function.
    pub fn peak(&self) -> Load {
        self.all.iter().fold(self.fixed_peak, |peak, region| peak.max(region.peak))
    }

    /// The index of the region that holds `point`.
    pub fn holding(&self, point: u32) -> Option<usize> {
        let index = self.all.partition_point(|region| region.points.end <= point);
        self.all.get(index).is_some_and(|region| region.points.contains(&point)).then_some(index)
    }

    /// The index of the region that holds `point`, or else of the one that ends or starts nearest.
    pub fn nearest(&self, point: u32) -> Option<usize> {
        let next = self.all.partition_point(|region| region.points.end <= point);
        let distance = |index: &usize| {
            let points = &self.all[*index].points;
            point.abs_diff(point.clamp(points.start, points.end - 1))
        };
        (next.saturating_sub(1)..self.all.len().min(next + 1)).min_by_key(distance)
    }

    fn cut(&mut self, block: Block, liveness: &Liveness, boundaries: &Boundaries<'_>) {
        let opening = |start, entry| Region {
            block,
            points: start..start,
            entry,
            peak: Load::default(),
            fixed_order: None,
        };
        let mut live = Load::of_set(liveness, liveness.live_in(block));
        let mut open = opening(liveness.points.range(block).start, live);
        for point in liveness.points.of_block(block) {
            let at = live.advance(liveness, point);
            if liveness.points.insts(point).iter().any(|inst| boundaries.contains(*inst)) {
                self.fixed_peak = self.fixed_peak.max(at);
                self.close(std::mem::replace(&mut open, opening(point.as_u32() + 1, live)));
            } else {
                open.points.end += 1;
                open.peak = open.peak.max(at);
            }
        }
        self.close(open);
    }

    fn close(&mut self, region: Region) {
        if region.points.len() > 1 {
            self.all.push(region);
        } else {
            self.fixed_peak = self.fixed_peak.max(region.peak);
        }
    }

    fn find_fixed_orders(&mut self, function: &Function, liveness: &Liveness) {
        let of_function = FixedOrder::of_function(function);
        for region in &mut self.all {
            let mut insts = region.nodes().flat_map(|node| liveness.points.insts(region.point(node)));
            let has_pipeline = insts.any(|inst| asks_for_pipeline(function, *inst));
            region.fixed_order = of_function.or(has_pipeline.then_some(FixedOrder::Pipeline));
        }
    }

    fn find_inherited(&mut self, function: &Function, liveness: &Liveness) {
        // For each register, the lanes written since the point that is stored with them.
        let mut written = vec![(0, LaneMask::NONE); function.vregs.len()];
        let mut regions = self.all.iter().peekable();
        for point in liveness.points.all() {
            let here = point.as_u32();
            regions.next_if(|region| region.points.end == here);
            let start = regions.peek().map_or(here, |region| region.points.start.min(here));
            let operands = liveness.points.insts(point).iter().flat_map(|inst| function.operands(*inst));
            for operand in operands.filter(|operand| operand.reads_value()) {
                if let OperandKind::Virtual { reg, sub } = operand.kind {
                    let (since, lanes) = written[reg.index()];
                    let own = if since == start { lanes } else { LaneMask::NONE };
                    self.inherited[reg] |= function.lanes(reg, sub) - own;
                }
            }
            for access in liveness.accesses(point).filter(|access| !access.written.is_empty()) {
                if let Some(entry) = written.get_mut(access.reg.index()) {
                    *entry =
                        (start, if entry.0 == start { entry.1 | access.written } else { access.written });
                }
            }
        }
    }
}

/// Tells the instructions that stay in place.
struct Boundaries<'a> {
    function: &'a Function,
    by_opcode: SecondaryMap<Opcode, bool>,
}

impl<'a> Boundaries<'a> {
    const NAMES: [&'static str; 13] = [
        "ANNOTATION_LABEL",
        "CFI_INSTRUCTION",
        "EH_LABEL",
        "FAKE_USE",
        "GC_LABEL",
        "INLINEASM_BR",
        "S_SETPRIO",
        "S_SETPRIO_INC_WG",
        "S_SETREG_B32",
        "S_SETREG_IMM32_B32",
        "S_SET_GPR_IDX_MODE",
        "S_SET_GPR_IDX_OFF",
        "S_SET_GPR_IDX_ON",
    ];

    fn new(function: &'a Function) -> Self {
        let fixed = OpcodeFlags::TERMINATOR | OpcodeFlags::CALL | OpcodeFlags::PHI | OpcodeFlags::UNKNOWN;
        let mut by_opcode = SecondaryMap::new();
        for (opcode, data) in function.opcodes.iter() {
            by_opcode[opcode] = data.facts.flags.intersects(fixed) || Self::NAMES.contains(&&*data.name);
        }
        Self { function, by_opcode }
    }

    fn contains(&self, inst: Inst) -> bool {
        let writes_exec = self.function.operands(inst).iter().any(|operand| {
            operand.is_def()
                && matches!(operand.kind, OperandKind::Physical(reg) if reg.overlaps(Special::EXEC))
        });
        writes_exec
            || self.by_opcode[self.function.insts[inst].opcode]
            || barrier_mask(self.function, inst) == Some(0)
            || InlineAsm::of(self.function, inst).is_some_and(|asm| asm.changes_wave_state())
    }
}

/// The mask of a `SCHED_BARRIER`. One that cannot be read lets nothing cross.
pub(super) fn barrier_mask(function: &Function, inst: Inst) -> Option<u32> {
    let mask = || function.text(function.operands(inst).first()?.text).parse().ok();
    (&*function.opcode(inst).name == "SCHED_BARRIER").then(|| mask().unwrap_or(0))
}
