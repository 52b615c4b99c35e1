//! Pressure as a running total over a block's accesses.

use std::ops::{Add, Index};

use lanescope_ir::{Block, Function};
use lanescope_target::{AgprFile, Bank};
use lanescope_terms::Resource;

use crate::{Access, Instant, Limit, Liveness, Point, Reg};

/// How the two vector banks add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorFiles {
    Shared,
    /// gfx908 has a file for each. The allocator may use `limit` registers of either.
    Separate {
        limit: u32,
    },
}

impl VectorFiles {
    pub fn of(function: &Function) -> Self {
        match function.target().filter(|target| target.processor.agprs() == AgprFile::Separate) {
            Some(target) => Self::Separate {
                limit: Limit::of_launch(function, target, function.header.launch).budget.vector_limit(),
            },
            None => Self::Shared,
        }
    }
}

/// 32-bit registers in each [`Bank`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure([u32; 4]);

impl Pressure {
    #[inline]
    pub fn charge(&mut self, bank: Option<Bank>, registers: u32) {
        self.replace(bank, 0, registers);
    }

    /// Accounts for a value going from `old` registers to `new`.
    #[inline]
    pub fn replace(&mut self, bank: Option<Bank>, old: u32, new: u32) {
        if let Some(bank) = bank {
            self.0[bank as usize] = self.0[bank as usize] + new - old;
        }
    }

    pub fn sgpr(self) -> u32 {
        self[Bank::Sgpr]
    }

    /// With `av_*` values, which take VGPRs unless the allocator decides otherwise.
    pub fn vgpr(self) -> u32 {
        self[Bank::Vgpr] + self[Bank::Av]
    }

    pub fn agpr(self) -> u32 {
        self[Bank::Agpr]
    }

    /// Where the banks have a file each, the `av_*` values that the VGPRs have no room for go to
    /// the AGPRs. Past both limits, the two share the excess.
    #[inline]
    pub fn placed(mut self, files: VectorFiles) -> Self {
        if let VectorFiles::Separate { limit } = files {
            let room = limit.max((self.vgpr() + self.agpr()).div_ceil(2));
            let moved = self.vgpr().saturating_sub(room).min(self[Bank::Av]);
            self.0[Bank::Av as usize] -= moved;
            self.0[Bank::Agpr as usize] += moved;
        }
        self
    }

    /// What presses on the vector file: both banks, or the fuller where each has a file of its own.
    #[inline]
    pub fn vector(self, files: VectorFiles) -> u32 {
        let placed = self.placed(files);
        if files == VectorFiles::Shared {
            self.vgpr() + self.agpr()
        } else {
            placed.vgpr().max(placed.agpr())
        }
    }

    pub fn of(self, resource: Resource, files: VectorFiles) -> u32 {
        if resource == Resource::Scalar { self.sgpr() } else { self.vector(files) }
    }

    /// Orders instants by [`Self::of`] and, where that ties between separate files, by what both hold.
    #[inline]
    pub fn rank(self, resource: Resource, files: VectorFiles) -> (u32, u32) {
        let both = if resource == Resource::Vector { self.vgpr() + self.agpr() } else { 0 };
        (self.of(resource, files), both)
    }

    /// With a signed change to each bank.
    pub(crate) fn offset(self, changes: [i64; 4]) -> Self {
        Self(std::array::from_fn(|bank| (i64::from(self.0[bank]) + changes[bank]).max(0) as u32))
    }

    /// The larger of each reported figure. `av_*` values come from the side with more VGPRs.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        let mut larger = if other.vgpr() > self.vgpr() { other } else { self };
        larger.0[Bank::Sgpr as usize] = self.sgpr().max(other.sgpr());
        larger.0[Bank::Agpr as usize] = self.agpr().max(other.agpr());
        larger
    }

    /// The larger of each of the four banks, as LLVM takes it.
    #[inline]
    pub fn max_by_bank(self, other: Self) -> Self {
        Self(std::array::from_fn(|bank| self.0[bank].max(other.0[bank])))
    }
}

impl Index<Bank> for Pressure {
    type Output = u32;
    #[inline]
    fn index(&self, bank: Bank) -> &u32 {
        &self.0[bank as usize]
    }
}

impl Add for Pressure {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|bank| self.0[bank] + other.0[bank]))
    }
}

/// Which way a tracker walks a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// Knows each last use when it meets it, so a result may take an operand's register.
    #[default]
    Upward,
    /// Releases an instruction's operands only at the next instruction.
    Downward,
}

/// The pressure round one point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub point: Point,
    pub before: Pressure,
    pub reading: Pressure,
    pub writing: Pressure,
    /// Operands and results together.
    pub united: Pressure,
    pub after: Pressure,
}

impl Step {
    #[inline]
    pub(crate) fn new(
        point: Point,
        before: Pressure,
        accesses: impl Iterator<Item = Access>,
        bank: impl Fn(Reg) -> Option<Bank>,
    ) -> Self {
        let mut step =
            Self { point, before, reading: before, writing: before, united: before, after: before };
        for access in
            accesses.filter(|access| !access.written.is_empty() || !access.live_after.contains(access.read))
        {
            let bank = bank(access.reg);
            let old = access.live_before().dwords();
            let united = (access.live_before() | access.written).dwords();
            step.united.replace(bank, old, united);
            if access.early_clobber {
                step.reading.replace(bank, old, united);
            }
            step.writing.replace(bank, old, access.held_writing().dwords());
            step.after.replace(bank, old, access.live_after.dwords());
        }
        step
    }

    /// The figure at the instruction.
    #[inline]
    pub fn at(&self, direction: Direction) -> Pressure {
        match direction {
            Direction::Upward => self.reading.max(self.writing),
            Direction::Downward => self.united,
        }
    }

    /// The two halves as the tracker sees them.
    #[inline]
    pub fn instants(&self, direction: Direction) -> [(Instant, Pressure); 2] {
        let writing = if direction == Direction::Downward { self.united } else { self.writing };
        [(self.point.reading(), self.reading), (self.point.writing(), writing)]
    }
}

impl Liveness {
    pub fn steps(&self, block: Block) -> impl Iterator<Item = Step> {
        self.points.of_block(block).scan(self.cost(self.live_in(block)), |before, point| {
            let step = Step::new(point, *before, self.accesses(point), |reg| self.registers.bank(reg));
            *before = step.after;
            Some(step)
        })
    }

    /// Every step of the function, in layout order.
    pub fn all_steps(&self, function: &Function) -> impl Iterator<Item = Step> {
        function.blocks.keys().flat_map(|block| self.steps(block))
    }
}

/// The highest value of one figure, and the first instant that reaches it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Peak {
    pub registers: u32,
    pub at: Instant,
}

impl Peak {
    #[inline]
    fn raise(&mut self, registers: u32, at: Instant) {
        if registers > self.registers {
            *self = Self { registers, at };
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Peaks {
    pub sgpr: Peak,
    pub vgpr: Peak,
    pub agpr: Peak,
    /// See [`Pressure::vector`].
    pub vector: Peak,
    /// VGPRs without the `av_*` values.
    pub strict_vgpr: Peak,
    /// AGPRs with the `av_*` values that are [`Pressure::placed`] there.
    pub placed_agpr: Peak,
}

impl Peaks {
    pub fn new(function: &Function, liveness: &Liveness, direction: Direction) -> Self {
        Self::of(function, liveness.all_steps(function).flat_map(|step| step.instants(direction)))
    }

    pub(crate) fn of(function: &Function, curve: impl Iterator<Item = (Instant, Pressure)>) -> Self {
        let files = VectorFiles::of(function);
        let (mut peaks, mut highest) = (Self::default(), (0, 0));
        curve.for_each(|(instant, pressure)| {
            peaks.sgpr.raise(pressure.sgpr(), instant);
            peaks.vgpr.raise(pressure.vgpr(), instant);
            peaks.agpr.raise(pressure.agpr(), instant);
            let rank = pressure.rank(Resource::Vector, files);
            if rank > highest {
                (highest, peaks.vector) = (rank, Peak { registers: rank.0, at: instant });
            }
            peaks.strict_vgpr.raise(pressure[Bank::Vgpr], instant);
            peaks.placed_agpr.raise(pressure.placed(files).agpr(), instant);
        });
        peaks
    }
}
