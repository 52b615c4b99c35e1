//! What each instruction of a region does to each register, in terms that hold in any order.

use std::ops::Range;

use cranelift_entity::EntityRef;
use lanescope_analysis::{Liveness, Register};
use lanescope_ir::{Function, Operand, OperandFlags, OperandKind};
use lanescope_target::{Bank, LaneMask, PhysReg, Special};
use rustc_hash::FxHashMap;

use super::load::Load;
use super::region::{Node, Region, Regions};

const HIGH_HALVES: u64 = 0x5555_5555_5555_5555;

/// A virtual register or a 32-bit physical one that the region names.
pub(super) struct Local {
    pub register: Register,
    pub bank: Option<Bank>,
    /// The weight of one of its 32-bit parts.
    pub unit: Load,
    pub lanes: LaneMask,
    pub live_in: LaneMask,
    pub live_out: LaneMask,
    /// Whether the region has an `undef` def of it.
    pub is_reset: bool,
    /// Indexes of the cells that divide its lanes.
    pub cells: Range<usize>,
}

impl Local {
    pub fn is_virtual(&self) -> bool {
        matches!(self.register, Register::Virtual(_))
    }
}

/// All that one node does to one register.
#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    /// An index into [`Touches::locals`].
    pub local: u32,
    pub early_clobber: bool,
    /// An `undef` sub-register def.
    pub resets: bool,
    /// Some def of it has no `dead` flag.
    pub lasting: bool,
    /// Whether liveness knows of it. It does not track special registers, nor operands that are
    /// only LLVM's bookkeeping; but they order instructions all the same.
    pub is_tracked: bool,
    /// For dependences: the lanes that its operands read, whether or not they hold a value.
    pub named: LaneMask,
    /// For dependences: the lanes that its operands write, or more: see [`Touches::seal_resets`].
    pub claimed: LaneMask,
    pub read: LaneMask,
    pub written: LaneMask,
    /// In the order of the input.
    pub old_live_after: LaneMask,
}

impl Touch {
    /// The lanes that are live above the node, given those below it.
    pub fn recede(&self, below: LaneMask) -> LaneMask {
        (below - self.written) | self.read
    }
}

pub(super) struct Touches {
    pub locals: Vec<Local>,
    /// Lanes of one register that no operand tells apart: whole registers, or one half of one.
    pub cells: Vec<LaneMask>,
    all: Vec<Touch>,
    starts: Vec<usize>,
    /// What lives through the region in registers that it never names.
    pub untouched: Load,
}

impl Touches {
    pub fn new(function: &Function, liveness: &Liveness, regions: &Regions, region: &Region) -> Self {
        let mut collector = Collector {
            function,
            numbers: FxHashMap::default(),
            locals: Vec::new(),
            latest: Vec::new(),
            all: Vec::new(),
            start: 0,
        };
        let mut starts = vec![0];
        for point in region.nodes().map(|node| region.point(node)) {
            for &inst in liveness.points.insts(point) {
                function.operands(inst).iter().for_each(|operand| collector.operand(operand));
            }
            for access in liveness.accesses(point) {
                let touch = collector.touch(liveness.registers.get(access.reg));
                (touch.read, touch.resets, touch.old_live_after) =
                    (access.read, access.resets, access.live_after);
                (touch.written, touch.early_clobber, touch.is_tracked) =
                    (access.written, access.early_clobber, true);
            }
            collector.start = collector.all.len();
            starts.push(collector.start);
        }
        let Collector { locals, all, .. } = collector;
        let mut touches = Self { locals, cells: Vec::new(), all, starts, untouched: region.entry };
        touches.find_edges();
        touches.seal_resets(regions);
        touches.divide_lanes();
        touches
    }

    pub fn nodes(&self) -> Range<Node> {
        0..self.starts.len() as Node - 1
    }

    /// Where a node's touches lie among those of the whole region.
    pub fn range(&self, node: Node) -> Range<usize> {
        self.starts[node as usize]..self.starts[node as usize + 1]
    }

    pub fn of(&self, node: Node) -> &[Touch] {
        &self.all[self.range(node)]
    }

    pub fn local(&self, touch: &Touch) -> &Local {
        &self.locals[touch.local as usize]
    }

    /// The cells of a touch's register that lie in `lanes`.
    pub fn cells_in(&self, touch: &Touch, lanes: LaneMask) -> impl Iterator<Item = usize> {
        let cells = if lanes.is_empty() { 0..0 } else { self.local(touch).cells.clone() };
        cells.filter(move |cell| self.cells[*cell].overlaps(lanes))
    }

    fn find_edges(&mut self) {
        let tracked = self.all.iter().filter(|touch| touch.is_tracked);
        tracked.clone().for_each(|touch| self.locals[touch.local as usize].live_out = touch.old_live_after);
        for touch in tracked.rev() {
            self.locals[touch.local as usize].live_in = touch.recede(touch.old_live_after);
        }
        self.locals.iter().for_each(|local| self.untouched -= local.unit.over(local.live_in));
    }

    /// Writes to different lanes are independent even if one is `undef`, because flags are repaired
    /// afterwards. But where the `undef` empties lanes that a later operand names, the flag must
    /// survive or those lanes would come to life. Such a def claims the whole register.
    fn seal_resets(&mut self, regions: &Regions) {
        let inherited = |local: &Local| match local.register {
            Register::Virtual(reg) => regions.inherited[reg],
            Register::Physical(_) => LaneMask::NONE,
        };
        let mut named_later: Vec<LaneMask> = self.locals.iter().map(inherited).collect();
        // A reader of nothing but empty lanes has no writer to hold it below the `undef`.
        let mut has_empty_read = vec![false; self.locals.len()];
        let mut resets = Vec::new();
        for touch in self.all.iter().rev() {
            let local = touch.local as usize;
            let emptied = named_later[local] - touch.written;
            resets.extend(touch.resets.then_some((emptied, has_empty_read[local])));
            named_later[local] = if touch.resets { touch.named } else { emptied | touch.named };
            has_empty_read[local] |= !touch.named.is_empty() && touch.read.is_empty();
        }
        // The lanes that may hold a value if no reset but the sealed ones keeps its flag.
        let mut filled: Vec<Option<LaneMask>> = vec![None; self.locals.len()];
        for touch in &mut self.all {
            let starts_afresh = touch.resets && touch.named.is_empty();
            let filled = filled[touch.local as usize].get_or_insert(if starts_afresh {
                LaneMask::NONE
            } else {
                LaneMask::ALL
            });
            if let Some((emptied, has_empty_read)) = resets.pop_if(|_| touch.resets) {
                let local = &mut self.locals[touch.local as usize];
                local.is_reset = true;
                if emptied.overlaps(*filled) || (has_empty_read && !emptied.is_empty()) {
                    touch.claimed |= local.lanes;
                    *filled = LaneMask::NONE;
                }
            }
            *filled |= touch.written;
        }
    }

    fn divide_lanes(&mut self) {
        // Each bit marks a lane that begins a cell.
        let edges = |lanes: LaneMask| lanes.0 ^ (lanes.0 << 1);
        let mut cuts: Vec<u64> =
            self.locals.iter().map(|local| edges(local.live_in) | edges(local.live_out)).collect();
        for touch in &self.all {
            let local = &mut self.locals[touch.local as usize];
            local.lanes |= touch.named | touch.claimed;
            cuts[touch.local as usize] |=
                edges(touch.named) | edges(touch.claimed) | edges(touch.read) | edges(touch.written);
        }
        for (local, cuts) in self.locals.iter_mut().zip(cuts) {
            // A register that is cut in the middle is cut from its neighbours too.
            let middles = cuts & !HIGH_HALVES;
            let cuts = cuts | middles >> 1 | middles << 1;
            let first = self.cells.len();
            let mut rest = (local.lanes | local.live_in | local.live_out).0;
            while rest != 0 {
                let above = cuts & (u64::MAX << rest.trailing_zeros() << 1);
                let cell = rest & (above & above.wrapping_neg()).wrapping_sub(1);
                self.cells.push(LaneMask(cell));
                rest -= cell;
            }
            local.cells = first..self.cells.len();
        }
    }
}

struct Collector<'a> {
    function: &'a Function,
    numbers: FxHashMap<(bool, usize), u32>,
    locals: Vec<Local>,
    /// Where each register's latest touch is, to merge the operands of one node.
    latest: Vec<usize>,
    all: Vec<Touch>,
    /// The first touch of the node being read.
    start: usize,
}

impl Collector<'_> {
    fn operand(&mut self, operand: &Operand) {
        let note = |touch: &mut Touch, lanes| {
            if operand.is_def() {
                touch.claimed |= lanes;
                touch.lasting |= !operand.flags.contains(OperandFlags::DEAD);
            } else {
                touch.named |= lanes;
            }
        };
        match operand.kind {
            OperandKind::Virtual { reg, sub } if operand.is_def() || operand.reads_value() => {
                let lanes = self.function.lanes(reg, sub);
                note(self.touch(Register::Virtual(reg)), lanes);
            }
            // No region writes `$exec`, and the constants hold no state.
            OperandKind::Physical(reg) if reg != Special::CONSTANT && !reg.overlaps(Special::EXEC) => {
                for unit in reg.units() {
                    note(self.touch(Register::Physical(PhysReg::unit(unit))), reg.unit_lanes());
                }
            }
            _ => {}
        }
    }

    fn touch(&mut self, register: Register) -> &mut Touch {
        let (key, bank, lanes) = match register {
            Register::Virtual(reg) => {
                let data = &self.function.vregs[reg];
                ((true, reg.index()), data.bank, data.lanes)
            }
            Register::Physical(reg) => {
                ((false, reg.units().start.into()), reg.file().bank(), LaneMask::DWORD)
            }
        };
        let local = *self.numbers.entry(key).or_insert_with(|| {
            let (unit, none) = (Load::unit(bank, key.0), LaneMask::NONE);
            self.locals.push(Local {
                register,
                bank,
                unit,
                lanes,
                live_in: none,
                live_out: none,
                is_reset: false,
                cells: 0..0,
            });
            self.latest.push(usize::MAX);
            self.locals.len() as u32 - 1
        });
        let latest = &mut self.latest[local as usize];
        if !(self.start..self.all.len()).contains(latest) {
            *latest = self.all.len();
            self.all.push(Touch { local, ..Touch::default() });
        }
        &mut self.all[*latest]
    }
}
