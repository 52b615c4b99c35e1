use cranelift_entity::EntityRef;
use lanescope_ir::{Block, Form, Function, Operand};
use lanescope_target::{LaneMask, PhysReg, RegFile};

use crate::access::Accesses;
use crate::live_sets::{LiveSets, Side};
use crate::spills::Spills;
use crate::{Access, AgprSkipping, LiveLanes, LiveSet, Point, Points, Pressure, Registers, dataflow};

/// Which lanes of which registers are live everywhere in a function.
///
/// Sets are stored only at block edges. Within a block, each access records its register's lanes
/// after it, so a walk in either direction needs no look-ups.
pub struct Liveness {
    pub points: Points,
    pub registers: Registers,
    pub(crate) accesses: Accesses,
    edges: LiveSets,
}

impl Liveness {
    pub fn new(function: &Function) -> Self {
        Self::with_skipping(function, AgprSkipping::On)
    }

    pub fn with_skipping(function: &Function, skipping: AgprSkipping) -> Self {
        Self::solve(function, skipping, None)
    }

    /// Also tracks each cell of spill space, which a spill writes and a reload reads.
    pub fn with_spill_cells(function: &Function, spills: &Spills) -> Self {
        Self::solve(function, AgprSkipping::On, Some(spills))
    }

    fn solve(function: &Function, skipping: AgprSkipping, spills: Option<&Spills>) -> Self {
        let points = Points::new(function);
        let registers = Registers::new(function, skipping, spills.map_or(0, |spills| spills.cells.len()));
        let accesses = Accesses::collect(function, &points, &registers, spills);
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
        let accesses = &mut self.accesses.all;

        self.edges.get(block, Side::In).for_each(|live| lanes[live.reg.index()] = live.lanes);
        for position in range.clone() {
            accesses.update(position, |access| {
                let defined = &mut lanes[access.reg.index()];
                access.read &= *defined;
                *defined = (*defined - access.overwritten()) | access.written;
            });
        }
        accesses.iter(range.clone()).for_each(|access| lanes[access.reg.index()] = LaneMask::NONE);

        self.edges.get(block, Side::Out).for_each(|live| lanes[live.reg.index()] = live.lanes);
        for position in range.rev() {
            accesses.update(position, |access| {
                let live = &mut lanes[access.reg.index()];
                access.live_after = *live;
                *live = access.live_before();
            });
        }
        self.edges.get(block, Side::In).for_each(|live| lanes[live.reg.index()] = LaneMask::NONE);
    }

    /// One entry for each register that the point touches.
    #[inline]
    pub fn accesses(&self, point: Point) -> impl Iterator<Item = Access> + Clone {
        self.accesses.within(point.as_u32()..point.as_u32() + 1)
    }

    /// What PHIs read, each with the block at whose end it is read.
    pub fn phi_inputs(&self) -> &[(Block, LiveLanes)] {
        &self.accesses.phi_inputs
    }

    pub fn live_in(&self, block: Block) -> LiveSet<'_> {
        self.edges.get(block, Side::In)
    }

    pub fn live_out(&self, block: Block) -> LiveSet<'_> {
        self.edges.get(block, Side::Out)
    }

    /// The lanes that are live in, live out, and not written in between, in register order.
    pub fn live_through(&self, block: Block) -> Vec<LiveLanes> {
        let mut leaving = self.live_out(block).peekable();
        let in_both = |live: LiveLanes| {
            while leaving.next_if(|out| out.reg < live.reg).is_some() {}
            let out = leaving.next_if(|out| out.reg == live.reg)?;
            Some(LiveLanes { lanes: live.lanes & out.lanes, ..live })
        };
        let mut through: Vec<LiveLanes> = self.live_in(block).filter_map(in_both).collect();
        for access in self.accesses.within(self.points.range(block)) {
            if !access.written.is_empty()
                && let Ok(index) = through.binary_search_by_key(&access.reg, |live| live.reg)
            {
                through[index].lanes = through[index].lanes - access.written;
            }
        }
        through.retain(|live| !live.lanes.is_empty());
        through
    }

    pub fn cost(&self, set: impl IntoIterator<Item = LiveLanes>) -> Pressure {
        let mut pressure = Pressure::default();
        set.into_iter().for_each(|live| pressure.charge(self.registers.bank(live.reg), live.lanes.dwords()));
        pressure
    }
}

/// The lanes that hold a value before the first instruction.
fn defined_at_entry(function: &Function, registers: &Registers, accesses: &Accesses) -> Vec<LaneMask> {
    if function.form == Form::Fragment {
        return vec![LaneMask::ALL; registers.count()];
    }
    // The table first holds the lanes that are written anywhere.
    let mut defined = vec![LaneMask::NONE; registers.count()];
    let (mut has_undef_def, mut is_only_read) =
        (vec![false; registers.count()], vec![false; registers.count()]);
    for access in accesses.all.iter(0..accesses.all.len()) {
        let written = &mut defined[access.reg.index()];
        *written |= access.written;
        has_undef_def[access.reg.index()] |= access.resets;
        is_only_read[access.reg.index()] = written.is_empty();
    }
    let units = function.vregs.len()..registers.count();
    let is_written: Vec<bool> = defined[units.clone()].iter().map(|written| !written.is_empty()).collect();
    // Only an `undef` def says that lanes may be read while empty. Without one, a read that no def
    // reaches can only be of a value from outside, and LLVM takes it so.
    for (reg, lanes) in registers.all().zip(&mut defined) {
        *lanes = match (registers.is_virtual(reg), *lanes) {
            (true, _) if has_undef_def[reg.index()] => LaneMask::NONE,
            (true, LaneMask::NONE) => LaneMask::ALL,
            (true, written) => written,
            // Code that reloads what it never spills was cut from a longer function.
            (false, LaneMask::NONE) if registers.cell(reg).is_some() => LaneMask::DWORD,
            (false, _) if registers.cell(reg).is_some() => LaneMask::NONE,
            (false, _) if function.header.tracks_liveness => LaneMask::NONE,
            (false, _) => LaneMask::ALL,
        };
    }
    let define = |defined: &mut [LaneMask], reg: PhysReg| {
        registers.of_physical(reg).for_each(|unit| defined[unit.index()] |= reg.unit_lanes())
    };
    // `liveins:` omits reserved registers. The stack, frame and base pointers are rewritten in
    // place; any other is an operand that nothing writes.
    let listed = function.blocks.values().take(1).flat_map(|entry| entry.live_ins.iter().copied());
    listed.chain(PhysReg::new(RegFile::Sgpr, 32, 3)).for_each(|reg| define(&mut defined, reg));
    if units.clone().any(|unit| is_only_read[unit] && !defined[unit].contains(LaneMask::DWORD)) {
        let is_reserved = |reg: &PhysReg| {
            (reg.file() == RegFile::Sgpr || reg.count() == 1)
                && registers.of_physical(*reg).all(|unit| !is_written[unit.index() - units.start])
        };
        let reserved = function.operand_pool.iter().filter_map(Operand::physical).filter(is_reserved);
        reserved.for_each(|reg| define(&mut defined, reg));
    }
    defined
}
