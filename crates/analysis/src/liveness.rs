use cranelift_entity::EntityRef;
use lanescope_ir::{Block, Form, Function, OperandKind};
use lanescope_target::{LaneMask, PhysReg, RegFile};

use crate::access::Accesses;
use crate::dataflow::{self, Edges};
use crate::{Access, AgprSkipping, Point, Points, Pressure, Reg, Registers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LiveLanes {
    pub reg: Reg,
    pub lanes: LaneMask,
}

/// Which lanes of which registers are live everywhere in a function.
///
/// Sets are stored only at block edges. Within a block, each access records its register's lanes
/// after it, so a walk in either direction needs no look-ups.
pub struct Liveness {
    pub points: Points,
    pub registers: Registers,
    accesses: Accesses,
    edges: Edges,
}

impl Liveness {
    pub fn new(function: &Function) -> Self {
        Self::with_skipping(function, AgprSkipping::On)
    }

    pub fn with_skipping(function: &Function, skipping: AgprSkipping) -> Self {
        let points = Points::new(function);
        let registers = Registers::new(function, skipping);
        let accesses = Accesses::collect(function, &points, &registers);
        let edges =
            dataflow::solve(function, &points, &accesses, &defined_at_entry(function, &registers, &accesses));
        let mut liveness = Self { points, registers, accesses, edges };
        let mut scratch = vec![LaneMask::NONE; liveness.registers.count()];
        function.blocks.keys().for_each(|block| liveness.fill_block(block, &mut scratch));
        liveness
    }

    /// Narrows each read to the lanes that may be defined, then finds the lanes live after each access.
    fn fill_block(&mut self, block: Block, lanes: &mut [LaneMask]) {
        let range = self.accesses.range(self.points.range(block));
        let accesses = &mut self.accesses.all[range];
        let (live_in, live_out) = (&self.edges.live_in[block.index()], &self.edges.live_out[block.index()]);

        live_in.iter().for_each(|live| lanes[live.reg.index()] = live.lanes);
        for access in accesses.iter_mut() {
            let defined = &mut lanes[access.reg.index()];
            access.read &= *defined;
            *defined = (*defined - access.overwritten()) | access.written;
        }
        accesses.iter().for_each(|access| lanes[access.reg.index()] = LaneMask::NONE);

        live_out.iter().for_each(|live| lanes[live.reg.index()] = live.lanes);
        for access in accesses.iter_mut().rev() {
            let live = &mut lanes[access.reg.index()];
            access.live_after = *live;
            *live = access.live_before();
        }
        live_in.iter().for_each(|live| lanes[live.reg.index()] = LaneMask::NONE);
    }

    /// One entry for each register that the point touches.
    #[inline]
    pub fn accesses(&self, point: Point) -> &[Access] {
        self.accesses.at(point)
    }

    /// What PHIs read, each with the block at whose end it is read.
    pub fn phi_inputs(&self) -> &[(Block, LiveLanes)] {
        &self.accesses.phi_inputs
    }

    /// In register order, as are the other two lists.
    pub fn live_in(&self, block: Block) -> &[LiveLanes] {
        &self.edges.live_in[block.index()]
    }

    pub fn live_out(&self, block: Block) -> &[LiveLanes] {
        &self.edges.live_out[block.index()]
    }

    /// The lanes that are live in, live out, and not written in between.
    pub fn live_through(&self, block: Block) -> Vec<LiveLanes> {
        let lanes_out = |reg| lanes_of(self.live_out(block), reg);
        let mut through: Vec<LiveLanes> = self
            .live_in(block)
            .iter()
            .map(|live| LiveLanes { lanes: live.lanes & lanes_out(live.reg), ..*live })
            .collect();
        for access in &self.accesses.all[self.accesses.range(self.points.range(block))] {
            if !access.written.is_empty()
                && let Ok(index) = through.binary_search_by_key(&access.reg, |live| live.reg)
            {
                through[index].lanes = through[index].lanes - access.written;
            }
        }
        through.retain(|live| !live.lanes.is_empty());
        through
    }

    pub fn cost<'a>(&self, set: impl IntoIterator<Item = &'a LiveLanes>) -> Pressure {
        let mut pressure = Pressure::default();
        set.into_iter().for_each(|live| pressure.charge(self.registers.bank(live.reg), live.lanes.dwords()));
        pressure
    }
}

/// The lanes of `reg` in a list that is in register order.
pub(crate) fn lanes_of(set: &[LiveLanes], reg: Reg) -> LaneMask {
    set.binary_search_by_key(&reg, |live| live.reg).map_or(LaneMask::NONE, |index| set[index].lanes)
}

/// The lanes that hold a value before the first instruction.
fn defined_at_entry(function: &Function, registers: &Registers, accesses: &Accesses) -> Vec<LaneMask> {
    if function.form == Form::Fragment {
        return vec![LaneMask::ALL; registers.count()];
    }
    let mut written = vec![LaneMask::NONE; registers.count()];
    let mut has_undef_def = vec![false; registers.count()];
    for access in &accesses.all {
        written[access.reg.index()] |= access.written;
        has_undef_def[access.reg.index()] |= access.resets;
    }
    // Only an `undef` def says that lanes may be read while empty. Without one, a read that no def
    // reaches can only be of a value from outside, and LLVM takes it so.
    let at_entry = |reg: Reg| match (registers.is_virtual(reg), written[reg.index()]) {
        (true, _) if has_undef_def[reg.index()] => LaneMask::NONE,
        (true, LaneMask::NONE) => LaneMask::ALL,
        (true, lanes) => lanes,
        (false, _) if function.header.tracks_liveness => LaneMask::NONE,
        (false, _) => LaneMask::ALL,
    };
    let mut defined: Vec<LaneMask> = registers.all().map(at_entry).collect();

    // `liveins:` omits reserved registers. The stack, frame and base pointers are rewritten in
    // place; any other is an operand that nothing writes.
    let pointers = PhysReg::new(RegFile::Sgpr, 32, 3);
    let reserved = function.operand_pool.iter().filter_map(|operand| match operand.kind {
        OperandKind::Physical(reg)
            if registers.of_physical(reg).all(|unit| written[unit.index()].is_empty()) =>
        {
            Some(reg).filter(|reg| reg.file() == RegFile::Sgpr || reg.count() == 1)
        }
        _ => None,
    });
    let listed = function.blocks.values().take(1).flat_map(|entry| entry.live_ins.iter().copied());
    for reg in listed.chain(pointers).chain(reserved) {
        registers.of_physical(reg).for_each(|unit| defined[unit.index()] |= reg.unit_lanes());
    }
    defined
}
